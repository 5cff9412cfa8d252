"""How fast the subagent answers."""

import statistics
import time
from typing import Iterator

from lab import LabError, Snmpd
from lab.process import Command
from lab.snmp import V2C_READER

from .report import Row, at_least, at_most
from .stage import PROGRAMS, Stage

DEFAULT_INTERVAL = 5


def numeric(snmpd: Snmpd, name: str) -> str:
    return snmpd.lab.run(["snmptranslate", "-On", "-IR", name], snmpd.environment).stdout.strip()


def _walk(snmpd: Snmpd, oid: str) -> list[str]:
    """The OIDs that it got. Without MIBs the client starts faster, and so hides less."""
    flags = [*V2C_READER, "-m", "", "-Onq", "-Cr50"]
    lines = snmpd.run("snmpbulkwalk", oid, security=flags).stdout.splitlines()
    return [line.split()[0] for line in lines if line.split()[1].isdigit()]


def walk(stage: Stage) -> Iterator[Row]:
    column = numeric(stage.snmpd, "ibcTotalSymbolErrors")

    def rate(snmpd: Snmpd) -> float:
        began = time.monotonic()
        if (count := len(_walk(snmpd, column))) != stage.ports:
            raise LabError(f"a walk got {count} of {stage.ports} rows")
        return count / (time.monotonic() - began)

    with stage.agent(Interval=DEFAULT_INTERVAL):
        other = Snmpd(stage.lab)
        oids = other.folder / "oids"
        oids.write_text("\n".join(_walk(stage.snmpd, column)))
        table = numeric(other, "ibcTotalTable")
        bare = stage.lab.start(
            [PROGRAMS / "bare_subagent", other.agentx, table, oids], other.folder, other.environment
        )
        bare.wait_until(lambda: _walk(other, column), "its table")
        rates = stage.medians({"ours": lambda: rate(stage.snmpd), "bare": lambda: rate(other)})
        bare.stop()
        other.stop()
    yield at_least(
        "snmpbulkwalk's rate over that with a bare subagent",
        rates["ours"] / rates["bare"],
        0.9,
        "x",
        f"{rates['ours']:,.0f} and {rates['bare']:,.0f} values a second",
    )


def get_during_sweeps(stage: Stage) -> Iterator[Row]:
    """The interval is shorter than a sweep, so one is always running."""
    oid = numeric(stage.snmpd, f'ibcPortNodeGuid."{stage.sim.topology.nodes["core1"].key}".1')
    command: Command = [PROGRAMS / "get_latency", stage.snmpd.address, "public"]
    with stage.agent(Interval=max(0.01, round(stage.sweep_guess * 0.75, 2))) as agent:
        before = agent.sweeps()
        output = stage.lab.run(
            [*command, 2 * stage.settings.rounds, oid], stage.snmpd.environment, timeout=600
        ).stdout
        sweeps = agent.sweeps() - before
    times = [1000 * float(line) for line in output.split()]
    yield at_most(
        "A GET during a sweep, 99th percentile",
        statistics.quantiles(times, n=100)[-1],
        10,
        " ms",
        f"{len(times):,} GETs in {sweeps} sweeps; median {statistics.median(times):.2f} ms, "
        f"slowest {max(times):.1f} ms",
    )
