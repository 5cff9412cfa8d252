"""Outlines of IF-MIB and LLDP-MIB, for the clients that need a MIB to turn names into OIDs.

Debian's main archive has neither text, for their licences. These give names, numbers and types.
"""

from pathlib import Path
from typing import Mapping

from lab import paths
from lab.proxy import STANDARD

IMPORTS = """IMPORTS OBJECT-TYPE, Counter32, Counter64, Gauge32, Integer32, TimeTicks, mib-2
    FROM SNMPv2-SMI DisplayString, PhysAddress, TruthValue FROM SNMPv2-TC;"""
TEXT = "DisplayString"
STATUS = "INTEGER { up(1), down(2), testing(3), unknown(4), dormant(5), notPresent(6) }"
CHASSIS_TYPE = "INTEGER { macAddress(4), local(7) }"
PORT_TYPE = "INTEGER { macAddress(3), interfaceName(5), local(7) }"
CAPABILITIES = "BITS { other(0), repeater(1), bridge(2) }"

# The rest are counters.
IF_TYPES = {
    **dict.fromkeys(["ifIndex", "ifMtu"], "Integer32"),
    **dict.fromkeys(["ifDescr", "ifName", "ifAlias"], TEXT),
    **dict.fromkeys(["ifSpeed", "ifHighSpeed"], "Gauge32"),
    **dict.fromkeys(["ifAdminStatus", "ifOperStatus"], STATUS),
    **dict.fromkeys(["ifLastChange", "ifCounterDiscontinuityTime"], "TimeTicks"),
    **dict.fromkeys(["ifPromiscuousMode", "ifConnectorPresent"], "TruthValue"),
    "ifType": "INTEGER { other(1), infiniband(199) }",
    "ifPhysAddress": "PhysAddress",
    "ifLinkUpDownTrapEnable": "INTEGER { enabled(1), disabled(2) }",
}


def _object(name: str, syntax: str, parent: str, number: int | str, index: str = "") -> str:
    clauses = f'SYNTAX {syntax} MAX-ACCESS read-only STATUS current DESCRIPTION ""'
    return f"{name} OBJECT-TYPE {clauses} {index} ::= {{ {parent} {number} }}\n"


def _node(name: str, parent: str, number: int) -> str:
    return f"{name} OBJECT IDENTIFIER ::= {{ {parent} {number} }}\n"


def _objects(parent: str, first: int, **syntaxes: str) -> str:
    numbered = enumerate(syntaxes.items(), first)
    return "".join(_object(name, syntax, parent, number) for number, (name, syntax) in numbered)


def _table(stem: str, parent: str, number: int, index: str) -> str:
    entry = _object(f"{stem}Entry", "Row", f"{stem}Table", 1, f"INDEX {{ {index} }}")
    table = _object(f"{stem}Table", "SEQUENCE OF Row", parent, number)
    return (table + entry).replace("read-only", "not-accessible")


def _if_mib() -> str:
    text = _node("interfaces", "mib-2", 2) + _node("ifMIBObjects", "mib-2 ifMIB(31)", 1)
    text += _objects("interfaces", 1, ifNumber="Integer32")
    text += _table("if", "interfaces", 2, "ifIndex") + _table("ifX", "ifMIBObjects", 1, "ifIndex")
    entries = {".1.3.6.1.2.1.2.2.1": "ifEntry", ".1.3.6.1.2.1.31.1.1.1": "ifXEntry"}
    for name, oid in STANDARD.items():
        parent, _, number = oid.rpartition(".")
        if parent in entries:
            counter = "Counter64" if name.startswith("ifHC") else "Counter32"
            text += _object(name, IF_TYPES.get(name, counter), entries[parent], number)
    return text


def _lldp_mib() -> str:
    neighbour = "lldpRemTimeMark, lldpRemLocalPortNum, lldpRemIndex"
    return "".join(
        [
            _node("lldpObjects", "iso std(0) iso8802(8802) dot1(1) mibs(1) lldpMIB(2)", 1),
            _node("lldpLocalSystemData", "lldpObjects", 3),
            _node("lldpRemoteSystemsData", "lldpObjects", 4),
            _objects(
                "lldpLocalSystemData",
                1,
                lldpLocChassisIdSubtype=CHASSIS_TYPE,
                lldpLocChassisId=TEXT,
                lldpLocSysName=TEXT,
                lldpLocSysDesc=TEXT,
                lldpLocSysCapSupported=CAPABILITIES,
                lldpLocSysCapEnabled=CAPABILITIES,
            ),
            _table("lldpLocPort", "lldpLocalSystemData", 7, "lldpLocPortNum"),
            _objects(
                "lldpLocPortEntry",
                1,
                lldpLocPortNum="Integer32",
                lldpLocPortIdSubtype=PORT_TYPE,
                lldpLocPortId=TEXT,
                lldpLocPortDesc=TEXT,
            ),
            _table("lldpRem", "lldpRemoteSystemsData", 1, neighbour),
            _objects(
                "lldpRemEntry",
                1,
                lldpRemTimeMark="TimeTicks",
                lldpRemLocalPortNum="Integer32",
                lldpRemIndex="Integer32",
                lldpRemChassisIdSubtype=CHASSIS_TYPE,
                lldpRemChassisId=TEXT,
                lldpRemPortIdSubtype=PORT_TYPE,
                lldpRemPortId=TEXT,
                lldpRemPortDesc=TEXT,
                lldpRemSysName=TEXT,
                lldpRemSysDesc=TEXT,
                lldpRemSysCapSupported=CAPABILITIES,
                lldpRemSysCapEnabled=CAPABILITIES,
            ),
            _table("lldpRemManAddr", "lldpRemoteSystemsData", 2, neighbour),
            _objects("lldpRemManAddrEntry", 3, lldpRemManAddrIfSubtype="Integer32"),
        ]
    )


def write(folder: Path, others: Mapping[str, str] = {}) -> Path:
    """others names further modules, each with the one object by which a client checks for it."""
    modules = {
        module: _node(name, "mib-2 unused(9999)", number)
        for number, (module, name) in enumerate(others.items())
        if module != "SNMPv2-MIB"
    }
    for module, body in {**modules, "IF-MIB": _if_mib(), "LLDP-MIB": _lldp_mib()}.items():
        (folder / module).write_text(f"{module} DEFINITIONS ::= BEGIN\n{IMPORTS}\n{body}END\n")
    # Not the others there: RFC1213-MIB has an older ifTable, which would hide this one.
    for base in paths.base_mibs().glob("SNMPv2-*.mib"):
        (folder / base.name).symlink_to(base)
    return folder
