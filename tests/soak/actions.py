"""What befalls the fabric. Each action enters in the books what it must bring about."""

from random import Random
from typing import Callable

from lab import counters, wait_equal, wait_until

from .books import ERRORS, GROUPS, KEPT, Port, SoakError
from .stage import LOCAL, Stage

HISTORY_ROWS = 1000


def _mask(attribute: list[counters.Counter], names: list[str]) -> int:
    return sum(1 << bit for bit, counter in enumerate(attribute) if counter.name in names)


class Actions:
    def __init__(self, stage: Stage, seed: int) -> None:
        self.stage = stage
        self.books = stage.books
        self.random = Random(seed)
        self.beside_a_walk: list[Callable[[], None]] = [
            self.reset_group,
            self.reset_named,
            self.reset_by_mask,
            self.reset_by_extended_mask,
            self.baseline,
            self.reset_job,
            self.baseline_job,
            self.auto_clear,
            self.outside_clear,
            self.flap_link,
        ]
        self.alone: list[Callable[[], None]] = [self.walk_everything, self.restart_snmpd]

    def _add(self, port: Port, name: str, amount: int) -> None:
        """Waits for AutoClear if that is now due."""
        sim, bits = self.stage.sim, counters.BY_NAME[name].bits
        self.books.count((port, name), amount)
        held = self.books.hardware[port, name]
        sim.set_counters(port[0], port[1], **{name: held})
        if bits and held >= 0.75 * (2**bits - 1):
            wait_equal(lambda: sim.perfquery(*port)[name], 0, f"{name} at {port} under AutoClear")
            self.books.hardware[port, name] = 0

    def _busy_port(self) -> Port:
        """One that has just counted: what follows finds counts that no sweep has seen."""
        port = LOCAL if self.random.random() < 0.3 else self.random.choice(self.stage.ports)
        for name in KEPT:
            self._add(port, name, self.random.randint(1, 9))
        return port

    def _write(self, column: str, port: Port, value: str | int) -> None:
        stage = self.stage
        serial = ("ibcResetSerial.0", stage.snmpd.number("ibcResetSerial.0"))
        stage.snmpd.set(f"{column}.{stage.fabric.index(*port)}", value, *serial)

    def _reset(self, column: str, value: str | int, names: list[str]) -> None:
        port = self._busy_port()
        self._write(column, port, value)
        self.books.reset([port], names)
        self.stage.check_hardware([port])

    def _group(self) -> tuple[str, list[str]]:
        return self.random.choice(list(GROUPS.items()))

    def fill_history(self) -> None:
        """Memory grows until the log of resets has all the rows that it keeps, of both kinds."""
        stage = self.stage
        names = [f"ibcReset.{stage.fabric.index(*port)}" for port in stage.ports]
        for _ in range(0, HISTORY_ROWS, len(names)):
            stage.snmpd.set(*(word for name in names for word in (name, "errors")))
        for _ in range(0, HISTORY_ROWS, len(stage.fabric.nodes)):
            stage.snmpd.set("ibcJobTarget.0", "*", "ibcJobReset.0", "errors")
            stage.snmpd.wait_for("ibcJobState.0", "done")
        self.books.reset(stage.ports, ERRORS)

    def reset_group(self) -> None:
        self._reset("ibcReset", *self._group())

    def reset_named(self) -> None:
        names = self.random.sample(KEPT, 3)
        self._reset("ibcResetCounters", " ".join(counters.BY_NAME[n].label for n in names), names)

    def reset_by_mask(self) -> None:
        names = self.random.sample([*ERRORS, "XmitWait"], 2)
        self._reset("ibcResetCounterSelect", _mask(counters.PORT_COUNTERS, names), names)

    def reset_by_extended_mask(self) -> None:
        names = ["MulticastXmitPackets"]
        self._reset(
            "ibcResetExtCounterSelect", _mask(counters.PORT_COUNTERS_EXTENDED, names), names
        )

    def baseline(self) -> None:
        port, (group, names) = self._busy_port(), self._group()
        self.stage.check_views()
        self._write("ibcResetBaseline", port, group)
        self.books.baseline([port], names)

    def _run_job(self, column: str, node: str, group: str) -> list[Port]:
        """On that node or on everything. Returns the ports that it covered."""
        stage, everything = self.stage, self.random.random() < 0.25
        key = stage.fabric.index(node, 1).split('"')[1]
        stage.snmpd.set("ibcJobTarget.0", "*" if everything else key, f"{column}.0", group)
        wait_until(lambda: stage.snmpd.get("ibcJobState.0") != "active", "the job's end")
        if stage.snmpd.get("ibcJobState.0") != "done":
            raise SoakError(f"a job failed: {stage.snmpd.get('ibcJobLastFailure.0')!r}")
        return [port for port in stage.ports if everything or port[0] == node]

    def reset_job(self) -> None:
        (node, _), (group, names) = self._busy_port(), self._group()
        self.books.reset(self._run_job("ibcJobReset", node, group), names)

    def baseline_job(self) -> None:
        (node, _), (group, names) = self._busy_port(), self._group()
        self.stage.check_views()
        self.books.baseline(self._run_job("ibcJobResetBaseline", node, group), names)

    def auto_clear(self) -> None:
        port, name = self._busy_port(), "RcvConstraintErrors"
        self._add(port, name, 200 - self.books.hardware[port, name])

    def outside_clear(self) -> None:
        """It loses nothing only if both front ends read the port just before and just after."""
        port, name = self._busy_port(), "SymbolErrors"
        self.stage.check_views()
        self.stage.sim.clear(*port, _mask(counters.PORT_COUNTERS, [name]))
        self.books.clear_outside(port, name)
        self.stage.settle(port)

    def flap_link(self) -> None:
        """The link of an adapter, or one that cuts off switches as well."""
        stage = self.stage
        node, number = near = self.random.choice(
            [("leaf1", 2), ("leaf1", 8), ("spine", 2), ("leaf2", 1), ("leaf2", 2)]
        )
        link = stage.fabric.nodes[node].links[number]
        stage.sim.unlink(*near)
        stage.expect_column("ibcPortState", {near: "down"})
        stage.sim.relink(*near)
        for end in (near, (link.peer, link.peer_port)):
            self._add(end, "LinkDowned", 1)
        stage.expect_column("ibcPortState", dict.fromkeys(stage.ports, "active"))
        stage.expect_column("ibcPortReachable", dict.fromkeys(stage.ports, "true"))

    def walk_everything(self) -> None:
        """snmpbulkwalk itself fails on OIDs that do not increase."""
        stage = self.stage
        walked = stage.snmpd.walk("ibcountersMIB")
        for port in stage.ports:
            seen = walked.get(f"ibcPortOutsideResets.{stage.fabric.index(*port)}")
            if seen != (made := self.books.outside_clears[port]):
                raise SoakError(f"{port} shows {seen!r} outside clears, not {made}")

    def restart_snmpd(self) -> None:
        snmpd = self.stage.snmpd
        self.random.choice([snmpd.stop, snmpd.process.kill])()
        self._busy_port()
        snmpd.start()
        self.stage.agent.process.wait_until(self.stage.agent.sweeps, "its return to snmpd")
