"""Drop reasons, FEC counts and the tick: setting them, and perfquery as their witness.

ibsim keeps the drop reasons. The hook serves the rest, from bytes that are laid out here.
"""

import enum
import re
from typing import NamedTuple

from .hook import Attribute
from .ibsim import Ibsim
from .process import LabError


class Reason(NamedTuple):
    name: str  # in the MIB, after "ibcDrop"
    parent: str
    field: str  # in perfquery

    @property
    def label(self) -> str:
        """Its name among the MIB's BITS."""
        return self.name[0].lower() + self.name[1:]

    @property
    def series(self) -> str:
        return "derive-drop" + re.sub("([A-Z])", r"_\1", self.name).lower()

    @property
    def is_of_sending(self) -> bool:
        return self.parent == "XmitDiscards"


REASONS = [
    Reason("LocalPhysical", "RcvErrors", "PortLocalPhysicalErrors"),
    Reason("Malformed", "RcvErrors", "PortMalformedPktErrors"),
    Reason("BufferOverrun", "RcvErrors", "PortBufferOverrunErrors"),
    Reason("DlidMapping", "RcvSwitchRelayErrors", "PortDLIDMappingErrors"),
    Reason("VlMapping", "RcvSwitchRelayErrors", "PortVLMappingErrors"),
    Reason("Looping", "RcvSwitchRelayErrors", "PortLoopingErrors"),
    Reason("Inactive", "XmitDiscards", "PortInactiveDiscards"),
    Reason("NeighborMtu", "XmitDiscards", "PortNeighborMTUDiscards"),
    Reason("SwLifetime", "XmitDiscards", "PortSwLifetimeLimitDiscards"),
    Reason("HoqLifetime", "XmitDiscards", "PortSwHOQLifetimeLimitDiscards"),
]


class FecMode(enum.IntEnum):
    """FECModeActive in PortInfoExtended."""

    NONE = 0
    FIRE_CODE = 1
    RS_528 = 2
    RS_271 = 3
    RS_544 = 4


def _lanes(name: str, offset: int, size: int) -> dict[str, tuple[int, int]]:
    return {f"{name}Lane{lane}": (offset + size * lane, size) for lane in range(12)}


# Offset and size by perfquery's name, for both layouts of PortExtendedSpeedsCounters.
FEC_FIELDS = {
    "SyncHeaderErrorCounter": (16, 2),
    "UnknownBlockCounter": (18, 2),
    **_lanes("ErrorDetectionCounter", 20, 2),
    **_lanes("FECCorrectableBlockCtr", 44, 4),
    **_lanes("FECCorrectableSymbolCtr", 44, 4),
    **_lanes("FECUncorrectableBlockCtr", 92, 4),
    "PortFECCorrectableBlockCtr": (140, 4),
    "PortFECUncorrectableBlockCtr": (144, 4),
    "PortFECCorrectedSymbolCtr": (148, 4),
}
EVERY_PORT = (-1, -1)


class Details:
    """Call give_fec() before the product starts, since it reads a node's capabilities only once."""

    def __init__(self, sim: Ibsim) -> None:
        self._sim = sim

    def _put(self, attribute: int, place: tuple[int, int], at: int, size: int, value: int) -> None:
        self._sim.hook.ask("put", attribute, *place, at, size, value)

    def _ask(self, node: str, port: int, flag: str) -> dict[str, int]:
        output = self._sim.run_perfquery(node, port, [flag])
        return {name: int(n, 0) for name, n in re.findall(r"^(\w+):\.*(\w+)$", output, re.M)}

    def set_reasons(self, node: str, port: int, **values: int) -> None:
        """ibsim leaves their parent counters alone."""
        by_name = {reason.name: reason for reason in REASONS}
        for name, value in values.items():
            reason = by_name[name]
            attribute = "PortXmitDiscardDetails" if reason.is_of_sending else "PortRcvErrorDetails"
            setting = f"{attribute}.{reason.field.replace('Pkt', 'Packet')}={value}"
            answer = self._sim.console(f'PerformanceSet "{node}"[{port}] {setting}')
            if "has been set" not in answer:
                raise LabError(f"ibsim refused {setting}: {answer}")

    def reasons(self, node: str, port: int) -> dict[str, int]:
        """What perfquery -E and -D show, by the MIB's names."""
        fields = self._ask(node, port, "-E") | self._ask(node, port, "-D")
        return {reason.name: fields[reason.field] for reason in REASONS}

    def give_fec(self, mode: int) -> None:
        """Every port gets that mode, and counts of 0."""
        self._put(Attribute.PORT_INFO_EXTENDED, EVERY_PORT, 0, 4, 1)
        self._put(Attribute.PORT_INFO_EXTENDED, EVERY_PORT, 4, 2, mode)
        self._put(Attribute.EXTENDED_SPEEDS_COUNTERS, EVERY_PORT, 0, 1, 0)

    def set_fec(self, node: str, port: int, **values: int) -> None:
        place = (self._sim.lid(node, port), port)
        for name, value in values.items():
            self._put(Attribute.EXTENDED_SPEEDS_COUNTERS, place, *FEC_FIELDS[name], value)

    def fec(self, node: str, port: int) -> dict[str, int]:
        """What perfquery -T shows, by its own names, which depend on the layout that it chose."""
        return {name: n for name, n in self._ask(node, port, "-T").items() if name in FEC_FIELDS}

    def give_tick(self, tick: int) -> None:
        self._put(Attribute.PORT_SAMPLES_CONTROL, EVERY_PORT, 2, 1, tick)

    def tick(self, node: str, port: int) -> int:
        """What perfquery -c shows."""
        return self._ask(node, port, "-c")["Tick"]
