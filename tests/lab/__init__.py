"""Real daemons on private sockets and a simulated fabric, for tests, the demo and benchmarks.

    with Lab() as lab:
        sim = Ibsim(lab, topology.pair())
        snmpd = Snmpd(lab)
        Agent(lab, sim.host(), snmpd)
        sim.set_counters("host1", 1, SymbolErrors=7)
        snmpd.wait_for('ibcTotalSymbolErrors."ibsim0".1', 7)
"""

from . import counters, paths, topology
from .agent import Agent, run_agent
from .cli import Cli
from .collectd import Collectd
from .hook import Action, Attribute, Method
from .host import Host
from .ibsim import Ibsim
from .process import Lab, LabError, Process
from .snmp import Snmpd, SnmpError, Snmptrapd
from .sysfs import SysfsTree
from .tmux import Tmux
from .waiting import wait_equal, wait_until

__all__ = [
    "Action",
    "Agent",
    "Attribute",
    "Cli",
    "Collectd",
    "Host",
    "Ibsim",
    "Lab",
    "LabError",
    "Method",
    "Process",
    "SnmpError",
    "Snmpd",
    "Snmptrapd",
    "SysfsTree",
    "Tmux",
    "counters",
    "paths",
    "run_agent",
    "topology",
    "wait_equal",
    "wait_until",
]
