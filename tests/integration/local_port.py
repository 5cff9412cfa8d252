"""Shared by the tests that reset ibsim0:1 of host1 and watch both front ends."""

import contextlib
import signal
from pathlib import Path
from typing import Iterator

from lab import Agent, Collectd, Ibsim, Snmpd, counters
from lab.agent import LOCAL_PORT
from lab.snmp_values import Value

# An Interval so long that the subagent sweeps once, and every later MAD belongs to a reset.
SWEEP_ONCE = 3600

# A different value in each counter: within its narrow form, and above opensm's own traffic.
DISTINCT = {
    counter.name: ({4: 0, 8: 100, 16: 100}.get(counter.bits, 10000) + number) * counter.scale
    for number, counter in enumerate(counters.ALL)
    if counter.name not in ("Qp1Dropped", "MulticastRcvPackets")
}


def put(sim: Ibsim, **values: int) -> None:
    sim.set_counters("host1", 1, **values)


def hardware(sim: Ibsim) -> dict[str, int]:
    return sim.hardware("host1", 1)


def column(snmpd: Snmpd, name: str) -> Value:
    return snmpd.get(f"{name}.{LOCAL_PORT}")


def write(snmpd: Snmpd, name: str, value: str | int) -> None:
    snmpd.set(f"{name}.{LOCAL_PORT}", value)


def reset(snmpd: Snmpd, *names: str) -> None:
    write(snmpd, "ibcResetCounters", " ".join(counters.BY_NAME[name].label for name in names))


def history(snmpd: Snmpd, *columns: str) -> list[tuple[Value, ...]]:
    """Those columns of ibcResetLogTable, oldest row first."""
    table = snmpd.walk("ibcResetLogTable")
    rows = [name.partition(".")[2] for name in table if name.startswith("ibcResetLogCause.")]
    return [tuple(table.get(f"ibcResetLog{name}.{row}") for name in columns) for row in rows]


def assert_totals(*front_ends: Agent | Collectd, **wanted: int) -> None:
    """Checks fresh totals, and that collectd never sent one that was too large or fell."""
    for front_end in front_ends:
        front_end.settle()
        totals = front_end.totals()
        assert {name: totals.get(name) for name in wanted} == wanted, type(front_end).__name__
        if isinstance(front_end, Collectd):
            for name in wanted:
                sent = [value for value in front_end.total_history(name) if value is not None]
                assert sent == sorted(sent), name


@contextlib.contextmanager
def between_reads(collectd: Collectd) -> Iterator[None]:
    """Freezes collectd, at a moment when it is not writing the ledger."""
    process = collectd.process

    def frozen() -> bool:
        threads = Path(f"/proc/{process.pid}/task").glob("*/status")
        return all("(stopped)" in thread.read_text() for thread in threads)

    def freeze_outside_a_transaction() -> bool:
        process.signal(signal.SIGSTOP)
        process.wait_until(frozen, "a stop")
        if f" WRITE {process.pid} " not in Path("/proc/locks").read_text():
            return True
        process.signal(signal.SIGCONT)
        return False

    process.wait_until(freeze_outside_a_transaction, "a pause")
    yield
    process.signal(signal.SIGCONT)
