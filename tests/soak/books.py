"""What the hardware and the product's two views must show, worked out without asking either."""

import itertools
from collections import Counter
from typing import Iterable

Port = tuple[str, int]
Cell = tuple[Port, str]

# ibsim moves none of these by itself, as it does traffic, discards and relay errors.
ERRORS = ["SymbolErrors", "LinkRecoveries", "LinkDowned", "RcvConstraintErrors", "Vl15Dropped"]
TRAFFIC = ["XmitWait", "MulticastXmitPackets"]
KEPT = ERRORS + TRAFFIC
GROUPS = {"errors": ERRORS, "traffic": TRAFFIC, "all": KEPT}


class SoakError(Exception):
    pass


class Books:
    def __init__(self) -> None:
        self.hardware: Counter[Cell] = Counter()
        self.total: Counter[Cell] = Counter()
        self.current: Counter[Cell] = Counter()
        self.outside_clears: Counter[Port] = Counter()

    def count(self, cell: Cell, amount: int) -> None:
        for view in (self.hardware, self.total, self.current):
            view[cell] += amount

    def baseline(self, ports: Iterable[Port], names: Iterable[str]) -> None:
        for cell in itertools.product(ports, names):
            self.current[cell] = 0

    def reset(self, ports: Iterable[Port], names: Iterable[str]) -> None:
        for cell in itertools.product(ports, names):
            self.current[cell] = self.hardware[cell] = 0

    def clear_outside(self, port: Port, name: str) -> None:
        self.reset([port], [name])
        self.outside_clears[port] += 1
