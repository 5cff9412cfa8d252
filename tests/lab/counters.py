"""The counters as other programs name them. Kept apart from the product's table, to check it."""

from typing import NamedTuple


class Counter(NamedTuple):
    name: str
    bits: int  # in PortCounters; 0 if that lacks it
    field: str  # in ibsim and perfquery
    sysfs_file: str
    series: str  # collectd's type and type instance
    column: int = 0  # of that series: 0 is rx, 1 is tx

    @property
    def scale(self) -> int:
        """Hardware counts octets in fours. The lab takes and gives true octets."""
        return 4 if self.name.endswith("Octets") else 1

    @property
    def label(self) -> str:
        """Its name among the MIB's BITS."""
        return self.name[0].lower() + self.name[1:]


# fmt: off
ALL = [
    Counter("SymbolErrors", 16, "SymbolErrorCounter", "symbol_error", "ib_errors-symbol_errors"),
    Counter("LinkRecoveries", 8, "LinkErrorRecoveryCounter", "link_error_recovery",
            "ib_link_error_recovery-recovered"),
    Counter("LinkDowned", 8, "LinkDownedCounter", "link_downed", "ib_link_error_recovery-downed"),
    Counter("RcvErrors", 16, "PortRcvErrors", "port_rcv_errors", "ib_packets-errors"),
    Counter("RcvRemotePhysErrors", 16, "PortRcvRemotePhysicalErrors",
            "port_rcv_remote_physical_errors", "ib_packets-remote_physical_errors"),
    Counter("RcvSwitchRelayErrors", 16, "PortRcvSwitchRelayErrors", "port_rcv_switch_relay_errors",
            "ib_packets-switch_relay_errors"),
    Counter("XmitDiscards", 16, "PortXmitDiscards", "port_xmit_discards", "ib_packets-discards", 1),
    Counter("XmitConstraintErrors", 8, "PortXmitConstraintErrors", "port_xmit_constraint_errors",
            "ib_packets-constraint_errors", 1),
    Counter("RcvConstraintErrors", 8, "PortRcvConstraintErrors", "port_rcv_constraint_errors",
            "ib_packets-constraint_errors"),
    Counter("LinkIntegrityErrors", 4, "LocalLinkIntegrityErrors", "local_link_integrity_errors",
            "ib_errors-local_link_integrity_errors"),
    Counter("BufferOverruns", 4, "ExcessiveBufferOverrunErrors", "excessive_buffer_overrun_errors",
            "ib_errors-excessive_buffer_overrun_errors"),
    Counter("Vl15Dropped", 16, "VL15Dropped", "VL15_dropped", "ib_packets-vl15_dropped"),
    Counter("XmitOctets", 32, "PortXmitData", "port_xmit_data", "ib_octets", 1),
    Counter("RcvOctets", 32, "PortRcvData", "port_rcv_data", "ib_octets"),
    Counter("XmitPackets", 32, "PortXmitPkts", "port_xmit_packets", "ib_packets-total", 1),
    Counter("RcvPackets", 32, "PortRcvPkts", "port_rcv_packets", "ib_packets-total"),
    Counter("XmitWait", 32, "PortXmitWait", "port_xmit_wait", "ib_xmit_wait"),
    Counter("Qp1Dropped", 16, "QP1Dropped", "", "ib_packets-qp1_dropped"),
    Counter("UnicastXmitPackets", 0, "PortUnicastXmitPkts", "unicast_xmit_packets",
            "ib_packets-unicast", 1),
    Counter("UnicastRcvPackets", 0, "PortUnicastRcvPkts", "unicast_rcv_packets",
            "ib_packets-unicast"),
    Counter("MulticastXmitPackets", 0, "PortMulticastXmitPkts", "multicast_xmit_packets",
            "ib_packets-multicast", 1),
    Counter("MulticastRcvPackets", 0, "PortMulticastRcvPkts", "multicast_rcv_packets",
            "ib_packets-multicast"),
]
# fmt: on

BY_NAME = {counter.name: counter for counter in ALL}
ERRORS = ALL[:12] + [BY_NAME["Qp1Dropped"]]
TRAFFIC = [counter for counter in ALL if counter not in ERRORS]

# What ibsim keeps in each attribute, in the order of the select bits. It has no Qp1Dropped.
PORT_COUNTERS = ALL[:17]
PORT_COUNTERS_EXTENDED = ALL[12:16] + ALL[18:]
