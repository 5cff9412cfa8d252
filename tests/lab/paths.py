"""Where the product and the fetched tools are. The Makefile sets IBC_BUILD and IBC_TOOLS."""

import os
import sysconfig
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("IBC_BUILD", SOURCE / "build")).resolve()
TOOLS = Path(os.environ.get("IBC_TOOLS", SOURCE / "build/tools")).resolve() / "root"

AGENT = BUILD / "ibcounters-agent"
CLI = BUILD / "ibcounters"
PLUGIN = BUILD / "ibcounters.so"
HOOK = BUILD / "ibsim-hook.so"
RELEASED = Path(os.environ.get("IBC_RELEASED", BUILD / "release-1.0.0"))
MIBS = SOURCE / "mibs"

OPENSM = TOOLS / "usr/sbin/opensm"
SNMPD = TOOLS / "usr/sbin/snmpd"
SNMPTRAPD = TOOLS / "usr/sbin/snmptrapd"
COLLECTD = TOOLS / "usr/sbin/collectd"
COLLECTD_PLUGINS = TOOLS / "usr/lib/collectd"
COLLECTD_TYPES = TOOLS / "usr/share/collectd/types.db"
UMAD2SIM = Path(f"/usr/lib/{sysconfig.get_config_var('MULTIARCH')}/umad2sim/libumad2sim.so")


def base_mibs() -> Path:
    return max(TOOLS.glob("usr/lib/erlang/lib/snmp-*/mibs"))
