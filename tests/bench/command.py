"""How soon the ibcounters command answers, from its start to its end."""

import time
from typing import Iterator

from lab import Agent, Cli, Host, LabError, SysfsTree, counters
from lab.ibsim import DEVICE, LONG_TIMEOUT

from .report import Row, at_least, at_most
from .serving import DEFAULT_INTERVAL
from .stage import Stage

HOST_PORTS = 8


def _milliseconds(cli: Cli, *arguments: str, ending: str) -> float:
    """An answer that is wrong must not pass for a fast one."""
    began = time.monotonic()
    text = cli.text(*arguments)
    elapsed = time.monotonic() - began
    if ending not in text:
        raise LabError(f"ibcounters {arguments} printed no {ending!r}:\n{text}")
    return 1000 * elapsed


def _problems(stage: Stage) -> Iterator[Row]:
    links = f"{stage.ports // 2:,} links, and none needs attention"

    def ibqueryerrors() -> float:
        began = time.monotonic()
        flags = ["--skip-sl", "--load-cache", str(stage.cache)]
        result = stage.sim.run(
            ["ibqueryerrors", "-C", DEVICE, *flags], check=False, timeout=LONG_TIMEOUT
        )
        if "ports checked" not in result.stdout:
            raise LabError(f"ibqueryerrors did not finish:\n{result.stderr}")
        return 1000 * (time.monotonic() - began)

    with stage.agent(Interval=DEFAULT_INTERVAL) as agent:
        cli = Cli(stage.lab, Host(SysfsTree(stage.lab)), agent)

        def problems() -> float:
            """Each is the first to ask for its snapshot, and so waits for it to be encoded."""
            stage.next_sweep(agent)
            return _milliseconds(cli, "problems", ending=links)

        ours = stage.medians({"ours": problems})["ours"]
    theirs = stage.medians({"theirs": ibqueryerrors}, brief=True)["theirs"]
    yield at_most(f"`ibcounters problems` at {stage.ports:,} ports", ours, 50, " ms")
    yield at_least("ibqueryerrors' time over that", theirs / ours, 50, "x", f"{theirs:,.0f} ms")


def _check(stage: Stage) -> Iterator[Row]:
    """ibsim gives a host only one port, so these are files."""
    tree = SysfsTree(stage.lab)
    zeros = {counter.name: 0 for counter in counters.ALL if counter.sysfs_file}
    for number in range(HOST_PORTS):
        tree.add_port(f"mlx5_{number}", guid=16 * (number + 1))
        tree.set_counters(f"mlx5_{number}", 1, **zeros)
    host, state = Host(tree), stage.lab.folder("state")
    agent = Agent(
        stage.lab, host, stage.snmpd, Interval=DEFAULT_INTERVAL, Source="sysfs", StateDir=state
    )
    asking = Cli(stage.lab, host, agent)
    alone = Cli(stage.lab, host, Source="sysfs", StateDir=state)
    links = f" links={HOST_PORTS};"

    def check(cli: Cli, *flags: str) -> float:
        # The subagent allows only so many extra sweeps a second.
        time.sleep(0.1)
        return _milliseconds(cli, "check", *flags, ending=links)

    files = [str(cli.snapshot()) for cli in (asking, alone)]
    times = stage.medians(
        {
            "`ibcounters check`": lambda: check(asking),
            "`check --since`": lambda: check(asking, "--since", files[0]),
            "`check --since` without the subagent": lambda: check(alone, "--since", files[1]),
        }
    )
    agent.stop()
    for name, milliseconds in times.items():
        yield at_most(f"{name}, on a host with {HOST_PORTS} ports", milliseconds, 50, " ms")


def answers(stage: Stage) -> Iterator[Row]:
    yield from _problems(stage)
    yield from _check(stage)
