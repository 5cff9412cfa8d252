"""How long it takes to clear the errors of the whole fabric."""

import random
import time
from typing import Iterator

from lab import Agent, LabError
from lab.hook import Method
from lab.ibsim import DEVICE, LONG_TIMEOUT

from .report import Row, at_most
from .stage import QUIET, Stage, span

FEW = 0.05


def _plant_errors(stage: Stage, share: float) -> int:
    """On the same ports each time. Returns how many."""
    ports = stage.sim.topology.linked_ports()
    chosen = random.Random(1).sample(ports, round(share * len(ports)))
    for node, port in chosen:
        stage.sim.set_counters(node.name, port, SymbolErrors=7)
    return len(chosen)


def _job(stage: Stage, agent: Agent, share: float) -> float:
    """From the snmpset to the job's last request."""
    planted = _plant_errors(stage, share)
    stage.hook.record()
    began = time.monotonic()
    stage.snmpd.set("ibcJobTarget.0", "*", "ibcJobReset.0", "errors")
    while (state := stage.snmpd.get("ibcJobState.0")) == "active":
        time.sleep(5 * QUIET)
    requests = stage.hook.requests(None)
    cleared = {(r.lid, r.port) for r in requests if r.method == Method.SET}
    if state != "done" or len(cleared) != planted:
        raise LabError(f"a job cleared {len(cleared)} of {planted} ports:\n{agent.log()}")
    return requests[-1].microseconds / 1e6 - began


def _ibqueryerrors(stage: Stage, share: float) -> float:
    _plant_errors(stage, share)
    stage.hook.record()
    flags = ["--skip-sl", "--clear-errors", "--load-cache", str(stage.cache)]
    # It exits with 1 when it finds errors.
    stage.sim.run(["ibqueryerrors", "-C", DEVICE, *flags], check=False, timeout=LONG_TIMEOUT)
    if not stage.hook.sets():
        raise LabError("ibqueryerrors cleared nothing")
    return span(stage.hook.requests())


def _beside_ibqueryerrors(stage: Stage, agent: Agent, share: float, limit: float) -> Row:
    ours, theirs = stage.medians(
        {"ours": lambda: _job(stage, agent, share), "theirs": lambda: _ibqueryerrors(stage, share)},
        brief=True,
    ).values()
    return at_most(
        f"A job's time over that of `ibqueryerrors -k`, with errors on {share:.0%} of the ports",
        ours / theirs,
        limit,
        "x",
        f"{ours:.2f} s and {theirs:.2f} s",
    )


def clear_errors(stage: Stage) -> Iterator[Row]:
    with stage.agent(AllowReset="fabric", Interval=3600) as agent:
        yield _beside_ibqueryerrors(stage, agent, FEW, 0.2)
        yield _beside_ibqueryerrors(stage, agent, 1, 0.6)


def scale(stage: Stage) -> Iterator[Row]:
    large = stage.large
    with (
        stage.agent(AllowReset="fabric", Interval=3600) as small_agent,
        large.agent(AllowReset="fabric", Interval=3600) as large_agent,
    ):
        small, big = stage.medians(
            {
                "small": lambda: _job(stage, small_agent, 1),
                "large": lambda: _job(large, large_agent, 1),
            },
            brief=True,
        ).values()
    yield at_most(
        f"A job's time per port at {large.ports:,} ports over that at {stage.ports:,}",
        (big / large.ports) / (small / stage.ports),
        1.3,
        "x",
        f"{big:.1f} s and {small:.2f} s, with errors on every port",
    )
