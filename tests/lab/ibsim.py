"""ibsim, its subnet manager, and the InfiniBand tools as witnesses."""

import re
import threading
from pathlib import Path

from . import counters, paths
from .console import Console
from .hook import Hook
from .host import Host
from .process import Command, Environment, Lab, LabError, Process, Result
from .sysfs import SysfsTree
from .topology import Topology
from .waiting import TIMEOUT

DEVICE = "ibsim0"
MAX_CLIENTS = 10
# Loading and routing the largest fat tree takes this long on a busy machine.
LONG_TIMEOUT = 600


class Ibsim:
    """A running fabric with LIDs and routes. Every client sees one port, ibsim0:1."""

    def __init__(self, lab: Lab, topology: Topology) -> None:
        self.lab = lab
        self.topology = topology
        self.folder = lab.folder("ibsim")
        self.hook = Hook(lab, self.folder / "requests")
        self._console_lock = threading.Lock()

        net = self.folder / "net"
        net.write_text(topology.text())
        nodes = topology.nodes.values()
        switches = sum(node.is_switch for node in nodes)
        ports = sum(node.ports + 1 for node in nodes)
        with self.hook.far_end as far_end:
            self.process = lab.start(
                ["ibsim", "-s", "-N", len(nodes) + 1, "-S", switches + 1, "-P", ports + 1, net],
                self.folder,
                {"IBSIM_SOCKNAME": self.folder, **self.hook.environment()},
                console=True,
                pass_fds=[far_end.fileno()],
            )
        self._console = Console(self.process, "sim> ")
        self._console.read(LONG_TIMEOUT)
        # The first prompt comes before the sockets are bound; the second after.
        self.console("")
        self._check_preload()
        self.route()

    def _check_preload(self) -> None:
        """A preload that fails is only a warning, and opensm would go on to a real adapter."""
        if not paths.UMAD2SIM.is_file():
            raise LabError(f"{paths.UMAD2SIM} is missing")
        devices = self.run(["ibstat", "--list_of_cas"], check=False).stdout.split()
        if devices != [DEVICE]:
            raise LabError(f"{paths.UMAD2SIM} does not work: ibstat saw {devices}")

    def console(self, command: str) -> str:
        """Gives ibsim a command, such as 'Unlink "leaf1"[2]', and returns its answer."""
        with self._console_lock:
            return self._console.ask(command)

    def environment(self, node: str = "host1") -> Environment:
        """Attaches a program to node. It needs a working folder that it can write."""
        self._free_dead_clients()
        return {"LD_PRELOAD": paths.UMAD2SIM, "IBSIM_SOCKNAME": self.folder, "SIM_HOST": node}

    def _free_dead_clients(self) -> None:
        """A killed client keeps its slot. Freeing it loses its held MADs, so that is put off."""
        clients = re.findall(r"Client (\d+): pid (\d+)", self.console("Attached"))
        for slot, pid in clients if len(clients) >= MAX_CLIENTS - 3 else []:
            if not Path("/proc", pid).exists():
                self.console(f"X {slot}")

    def host(self, node: str = "host1") -> Host:
        """For the product. Its sysfs tree is made up, so that a test can change it."""
        tree = SysfsTree(self.lab)
        guid = self.topology.nodes[node].guid
        tree.add_port(DEVICE, 1, guid, lid=hex(self.lid(node)), sm_lid=hex(self.lid("host1")))
        tree.write(tree.devices / DEVICE, {"node_desc": self.topology.nodes[node].description})
        tree.map_umad(DEVICE)
        return Host(tree, self.environment(node))

    def run(
        self, command: Command, node: str = "host1", check: bool = True, timeout: float = TIMEOUT
    ) -> Result:
        """Runs an InfiniBand tool on node."""
        return self.lab.run(command, self.environment(node), None, self.folder, check, timeout)

    def start_opensm(self, *arguments: str, node: str = "host1") -> Process:
        folder = self.lab.folder("opensm")
        port_guid = hex(self.topology.nodes[node].guid + 1)
        return self.lab.start(
            [paths.OPENSM, "-F", "/dev/null", "-g", port_guid, "-f", folder / "log", *arguments],
            folder,
            {**self.environment(node), "OSM_TMP_DIR": folder, "OSM_CACHE_DIR": folder},
        )

    def route(self, *arguments: str) -> None:
        """Runs opensm once: it assigns LIDs and routes, and makes new links active."""
        opensm = self.start_opensm("--once", *arguments)
        if opensm.wait(LONG_TIMEOUT):
            raise LabError(f"opensm failed:\n{opensm.output()}")

    def lid(self, node: str, port: int = 1) -> int:
        """The LID at which the PMA of that port answers."""
        port = 0 if self.topology.nodes[node].is_switch else port
        dump = self.console(f'Dump "{node}"')
        return int(re.findall(rf"^\w+\t\[{port}\].* lid (\d+) ", dump, re.MULTILINE)[0])

    def unlink(self, node: str, port: int | None = None) -> None:
        """Takes down one link, or all of a node's. LinkDowned does not move."""
        self.console(f'Unlink "{node}"' + (f"[{port}]" if port else ""))

    def relink(self, node: str, port: int | None = None) -> None:
        self.console(f'ReLink "{node}"' + (f"[{port}]" if port else ""))
        self.route()

    def set_counters(self, node: str, port: int, **values: int) -> None:
        """Sets counters in each attribute that holds them. A narrow one stops at its maximum."""
        for name, value in values.items():
            counter = counters.BY_NAME[name]
            for attribute, held in (
                ("PortCounters", counters.PORT_COUNTERS),
                ("PortCountersExtended", counters.PORT_COUNTERS_EXTENDED),
            ):
                setting = f"{attribute}.{counter.field}={value // counter.scale}"
                if counter in held:
                    answer = self.console(f'PerformanceSet "{node}"[{port}] {setting}')
                    if "has been set" not in answer:
                        raise LabError(f"ibsim refused {setting}: {answer}")

    def perfquery(self, node: str, port: int, extended: bool = False) -> dict[str, int]:
        """One attribute by the product's names, asked on the node itself to move no counter."""
        output = self.run_perfquery(node, port, ["-x"] if extended else [])
        fields = dict(re.findall(r"^(\w+):\.*(\d+)$", output, re.MULTILINE))
        held = counters.PORT_COUNTERS_EXTENDED if extended else counters.PORT_COUNTERS
        return {c.name: int(fields[c.field]) * c.scale for c in held if c.field in fields}

    def hardware(self, node: str, port: int) -> dict[str, int]:
        """What perfquery shows, in the 64-bit form where there is one."""
        return self.perfquery(node, port) | self.perfquery(node, port, extended=True)

    def clear(self, node: str, port: int, mask: int, extended: bool = False) -> None:
        """An outside clear, by perfquery."""
        self.run_perfquery(node, port, ["-R", "-x"] if extended else ["-R"], hex(mask))

    def run_perfquery(self, node: str, port: int, flags: list[str], *mask: str) -> str:
        lid = self.lid(node, port)
        return self.run(["perfquery", "-C", DEVICE, *flags, lid, port, *mask], node).stdout

    def ibnetdiscover(self, *arguments: str) -> str:
        return self.run(["ibnetdiscover", "-C", DEVICE, *arguments], timeout=LONG_TIMEOUT).stdout
