"""The daemons, and the checks of what they serve against the books."""

import itertools
from typing import Callable, Iterable, Mapping

from integration.remote_ports import Fabric
from lab import Collectd, Lab, counters, wait_until
from lab.collectd import HOSTNAME, LOCAL_PORT
from lab.waiting import TIMEOUT

from .books import KEPT, Books, Cell, Port, SoakError

LOCAL: Port = ("host1", 1)


class Stage:
    def __init__(self, lab: Lab) -> None:
        self.books = Books()
        self.fabric = Fabric(lab)
        self.sim = self.fabric.sim
        self.ports = self.fabric.links
        self.cells = list(itertools.product(self.ports, KEPT))
        self.agent = self.fabric.start_agent(AllowReset="fabric", DiscoveryInterval=1)
        self.snmpd = self.fabric.snmpd
        # With AutoClear here, each front end has resets of the other to account for.
        self.collectd = Collectd(
            lab,
            self.fabric.host,
            interval=0.2,
            AutoClear="fabric",
            RemoteSeries=["errors", "traffic"],
            Fabric="all",
            DiscoveryInterval=1,
        )
        self.values_checked = 0
        self._walked: dict[str, int] = {}
        self._sent: dict[tuple[str, int], float] = {}

    def _series(self, cell: Cell) -> tuple[str, int]:
        port, counter = cell[0], counters.BY_NAME[cell[1]]
        prefix = f"{HOSTNAME}/{LOCAL_PORT}" if port == LOCAL else self.fabric.series(*port)
        return f"{prefix}/{counter.series}", counter.column

    def walk_totals(self) -> None:
        """No total may fall, whether or not the books keep it."""
        for name, value in self.snmpd.walk("ibcTotalTable").items():
            if not isinstance(value, int) or value < self._walked.get(name, 0):
                raise SoakError(f"{name} went from {self._walked.get(name)} to {value!r}")
            self._walked[name] = value
            self.values_checked += 1

    def _read_collectd(self) -> dict[Cell, float | None]:
        """Also holds each total that it has sent since the last call to the one before."""
        totals = {counter.series for counter in counters.ALL}
        for series, history in self.collectd.drain().items():
            for sent in history if series.rpartition("/")[2] in totals else []:
                for column, value in enumerate(sent.values):
                    before = self._sent.get((series, column), 0)
                    if value is None or value < before:
                        raise SoakError(f"collectd's {series} went from {before} to {value}")
                    self._sent[series, column] = value
                    self.values_checked += 1
        return {cell: self._sent.get(self._series(cell)) for cell in self.cells}

    def _read_snmp(self, view: str) -> dict[Cell, object]:
        names = [f"ibc{view}{name}.{self.fabric.index(*port)}" for port, name in self.cells]
        return dict(zip(self.cells, self.snmpd.get_many(*names)))

    def _differences(self) -> list[str]:
        views: list[tuple[str, Mapping[Cell, object], Mapping[Cell, int]]] = [
            ("SNMP's Total", self._read_snmp("Total"), self.books.total),
            ("SNMP's Current", self._read_snmp("Current"), self.books.current),
            ("collectd's total", self._read_collectd(), self.books.total),
        ]
        return [
            f"{what} of {name} at {port} is {seen[port, name]}, not {wanted[port, name]}"
            for what, seen, wanted in views
            for port, name in self.cells
            if seen[port, name] != wanted[port, name]
        ]

    def expect(self, differences: Callable[[], list[str]], timeout: float = TIMEOUT) -> None:
        """Waits until there are none."""
        found: list[str] = []

        def agree() -> bool:
            for process in (self.agent.process, self.collectd.process):
                if not process.running():
                    raise SoakError(f"{process.name} ended with {process.popen.returncode}")
            found[:] = differences()
            return not found

        try:
            wait_until(agree, "agreement", timeout)
        except TimeoutError:
            raise SoakError("\n".join(found)) from None

    def check_views(self, timeout: float = TIMEOUT) -> None:
        self.expect(self._differences, timeout)

    def check_hardware(self, ports: Iterable[Port]) -> None:
        """perfquery shows whether a Set was missing or went astray."""
        for port in ports:
            held = self.sim.hardware(*port)
            for name in KEPT:
                if held[name] != (wanted := self.books.hardware[port, name]):
                    raise SoakError(f"perfquery's {name} at {port} is {held[name]}, not {wanted}")

    def expect_column(self, name: str, wanted: Mapping[Port, object]) -> None:
        def differences() -> list[str]:
            column = self.fabric.column(name)
            return [
                f"{name} at {port} is {seen!r}, not {value!r}"
                for port, value in wanted.items()
                if (seen := column.get(self.fabric.index(*port))) != value
            ]

        self.expect(differences)

    def settle(self, port: Port) -> None:
        """Waits until both front ends have read the port anew."""
        self._read_collectd()
        self.agent.settle()
        self.collectd.settle(self._series((port, KEPT[0]))[0])
