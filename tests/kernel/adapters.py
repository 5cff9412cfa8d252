"""The test module's adapters: their controls, and what the kernel and perfquery say of them."""

import enum
import re
from pathlib import Path

from lab import Lab, counters

CONTROLS = Path("/sys/kernel/debug/fakeib")
DEVICES = Path("/sys/class/infiniband")

# Parameters of the module. By default it has 64-bit traffic counters and XmitWait.
WIDE_ERRORS = {"cap_mask2": 2}

# Without the capability for Qp1Dropped.
COUNTERS = [counter for counter in counters.ALL if counter.name != "Qp1Dropped"]
# No two are the same, and each fits its counter however narrow.
SOME_COUNTS = {counter.name: (i + 1) * counter.scale for i, counter in enumerate(COUNTERS)}


class Fault(enum.IntEnum):
    NONE = 0
    PMA_FAILS = 1
    PMA_SILENT = 2
    PMA_BUSY = 3
    DRIVER_HANGS = 4
    PMA_HANGS = 5


class Port:
    """Counts go in and come out by the product's names, in true octets."""

    def __init__(self, lab: Lab, device: str, number: int, lid: int) -> None:
        self.lab = lab
        self.device = device
        self.number = number
        self.lid = lid

    @property
    def index(self) -> str:
        """In the MIB's tables."""
        return f'"{self.device}".{self.number}'

    @property
    def series(self) -> str:
        """collectd's plugin and plugin instance."""
        return f"ibcounters-{self.device}:{self.number}"

    @property
    def folder(self) -> Path:
        return DEVICES / self.device / "ports" / str(self.number)

    def read(self, control: str) -> int:
        return int((CONTROLS / str(self.lid) / control).read_text())

    def write(self, control: str, value: int) -> None:
        (CONTROLS / str(self.lid) / control).write_text(f"{value:d}")

    def add(self, **counts: int) -> None:
        for name, count in counts.items():
            counter = counters.BY_NAME[name]
            self.write(counter.field, count // counter.scale)

    def truth(self) -> dict[str, int]:
        """All that the port has counted, whatever was cleared."""
        return {counter.name: self.read(counter.field) * counter.scale for counter in COUNTERS}

    def sysfs(self) -> dict[str, int]:
        folder = self.folder / "counters"
        return {c.name: int((folder / c.sysfs_file).read_text()) * c.scale for c in COUNTERS}

    def perfquery(self, *flags: str) -> dict[str, int]:
        output = self.lab.run(
            ["perfquery", "-C", self.device, "-P", self.number, *flags, self.lid, self.number]
        ).stdout
        fields = dict(re.findall(r"^(\w+):\.*(\d+)$", output, re.MULTILINE))
        return {c.name: int(fields[c.field]) * c.scale for c in COUNTERS if c.field in fields}

    def hardware(self) -> dict[str, int]:
        """What perfquery shows, in the 64-bit form where there is one."""
        return self.perfquery() | self.perfquery("-x")


class Adapters:
    def __init__(self, lab: Lab) -> None:
        self.lab = lab

    def load(self, devices: int = 1, ports: int = 1, **parameters: int) -> list[Port]:
        parameters |= {"devices": devices, "ports": ports}
        self.lab.run(["modprobe", "fakeib", *(f"{k}={v}" for k, v in parameters.items())])
        return [
            Port(self.lab, f"fake{i // ports}", i % ports + 1, lid=i + 1)
            for i in range(devices * ports)
        ]

    def unload(self) -> None:
        """Does nothing if the module is not loaded."""
        for control in CONTROLS.glob("*/fault"):
            control.write_text(f"{Fault.NONE:d}")
        if CONTROLS.exists():
            self.lab.run(["rmmod", "fakeib"])
