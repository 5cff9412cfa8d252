"""The product's SNMP proxy, and Net-SNMP's client tools aimed at one of its switches.

    proxy = Proxy(lab, agent.control_socket)
    leaf = proxy.switch("leaf1")
    leaf.wait_for("ifOperStatus.1", 1)
    assert leaf.column("ifAlias")["8"] == "spine:1"
"""

from pathlib import Path
from typing import Sequence

from . import paths
from .host import Host
from .process import Command, Lab, Result
from .snmp import SnmpError, environment
from .snmp_values import OUTPUT_FLAGS, Value, parse_bindings
from .waiting import TIMEOUT, wait_equal

PROGRAM = paths.BUILD / "ibcounters-proxy"
ACCESS = """
rocommunity public 127.0.0.0/8
createUser reader SHA-256 lab-passphrase AES
rouser reader priv
"""


def _numbered(parent: str, first: int, names: str) -> dict[str, str]:
    return {name: f"{parent}.{n}" for n, name in enumerate(names.split(), first)}


# Debian's main archive has neither IF-MIB nor LLDP-MIB, so their enumerations come as numbers.
STANDARD = {
    "ifNumber": ".1.3.6.1.2.1.2.1",
    **_numbered(
        ".1.3.6.1.2.1.2.2.1",
        1,
        """ifIndex ifDescr ifType ifMtu ifSpeed ifPhysAddress ifAdminStatus ifOperStatus
        ifLastChange ifInOctets ifInUcastPkts ifInNUcastPkts ifInDiscards ifInErrors
        ifInUnknownProtos ifOutOctets ifOutUcastPkts ifOutNUcastPkts ifOutDiscards ifOutErrors""",
    ),
    **_numbered(
        ".1.3.6.1.2.1.31.1.1.1",
        1,
        """ifName ifInMulticastPkts ifInBroadcastPkts ifOutMulticastPkts ifOutBroadcastPkts
        ifHCInOctets ifHCInUcastPkts ifHCInMulticastPkts ifHCInBroadcastPkts ifHCOutOctets
        ifHCOutUcastPkts ifHCOutMulticastPkts ifHCOutBroadcastPkts ifLinkUpDownTrapEnable
        ifHighSpeed ifPromiscuousMode ifConnectorPresent ifAlias ifCounterDiscontinuityTime""",
    ),
    **_numbered(".1.0.8802.1.1.2.1.3", 2, "lldpLocChassisId lldpLocSysName"),
    **_numbered(
        ".1.0.8802.1.1.2.1.4.1.1",
        5,
        "lldpRemChassisId lldpRemPortIdSubtype lldpRemPortId lldpRemPortDesc lldpRemSysName",
    ),
    "lldpRemManAddrIfSubtype": ".1.0.8802.1.1.2.1.4.2.1.3",
    **_numbered(".1.3.6.1.6.3.10.2.1", 1, "snmpEngineID snmpEngineBoots"),
}


def _resolved(name: str) -> str:
    first, dot, index = name.partition(".")
    return STANDARD.get(first, first) + dot + index


def v2c(community: str) -> list[str]:
    return ["-v2c", "-c", community]


class Device:
    """What one address and one set of credentials lead to."""

    def __init__(self, proxy: "Proxy", security: Sequence[str], address: str) -> None:
        self.proxy = proxy
        self.security = security
        self.address = address

    def run(self, tool: str, *arguments: str, wait: float = TIMEOUT) -> Result:
        command = [tool, *self.security, "-r0", f"-t{wait:g}", self.address, *arguments]
        proxy = self.proxy
        return proxy.lab.run(
            command, proxy.environment, check=False, timeout=600, prefix=proxy.prefix
        )

    def _ask(self, tool: str, *arguments: str, wait: float = TIMEOUT) -> list[tuple[str, Value]]:
        flagged = Device(self.proxy, [*self.security, OUTPUT_FLAGS], self.address)
        result = flagged.run(tool, *arguments, wait=wait)
        if result.returncode:
            raise SnmpError(result.stderr)
        return parse_bindings(result.stdout)

    def get_many(self, *names: str, wait: float = TIMEOUT) -> list[Value]:
        return [value for _, value in self._ask("snmpget", *map(_resolved, names), wait=wait)]

    def get(self, name: str) -> Value:
        return self.get_many(name)[0]

    def poll(self, name: str) -> Value:
        """Like get(), but soon gives "timeout" or another error's name if there is no value."""
        try:
            return self.get_many(name, wait=0.3)[0]
        except SnmpError as error:
            return error.reason

    def wait_for(self, name: str, value: Value, timeout: float = TIMEOUT) -> None:
        wait_equal(lambda: self.poll(name), value, name, timeout)

    def walk(self, name: str) -> dict[str, Value]:
        bindings = self._ask("snmpbulkwalk", _resolved(name))
        return {name: value for name, value in bindings if value is not None}

    def column(self, name: str) -> dict[str, Value]:
        """One of STANDARD, by index."""
        numeric = Device(self.proxy, [*self.security, "-On"], self.address)
        bindings = parse_bindings(numeric.run("snmpbulkwalk", STANDARD[name]).stdout)
        start = len(STANDARD[name]) + 1
        return {oid[start:]: value for oid, value in bindings if value is not None}


class Proxy:
    """control is the subagent's socket. config is added to the file, after access.

    It listens on hosts, which are loopback addresses. In a namespace of private_network(), given as
    prefix, it has port 161 of every address instead.
    """

    def __init__(
        self,
        lab: Lab,
        control: Path,
        config: str = "",
        access: str = ACCESS,
        prefix: Command = (),
        hosts: Sequence[str] = ("127.0.0.1",),
    ) -> None:
        self.lab = lab
        self.prefix = prefix
        self.folder = lab.folder("proxy")
        self.environment = environment(self.folder)
        self.state_dir = self.folder / "state"
        self.config = self.folder / "proxy.conf"
        self.config.write_text(f"{access}\n{config}\npersistentDir {self.state_dir}\n")
        self.port = 161 if prefix else lab.reserve_port()
        self.address = f"udp:127.0.0.1:{self.port}"
        listen = ",".join(f"udp:{host}:{self.port}" for host in (["0.0.0.0"] if prefix else hosts))
        self.command: Command = [PROGRAM, "-c", self.config, "-s", control, listen]
        self.start()

    def start(self) -> None:
        env = Host().environment(PROGRAM)
        self.process = self.lab.start(self.command, self.folder, env, prefix=self.prefix)
        self.process.must_exit_cleanly = True
        self.process.wait_for_output("listening on")

    def stop(self) -> None:
        self.process.stop()

    def log(self) -> str:
        """Of the latest start."""
        return self.process.output()

    def device(self, security: Sequence[str] = v2c("public"), host: str = "127.0.0.1") -> Device:
        """As it stands, the proxy itself, with the whole of IBCOUNTERS-MIB."""
        return Device(self, security, f"udp:{host}:{self.port}")

    def switch(self, name: str) -> Device:
        """By COMMUNITY@NODE. Returns once it answers."""
        device = self.device(v2c(f"public@{name}"))
        device.wait_for("sysServices.0", 2)
        return device

    def addresses(self) -> dict[str, str]:
        """By the switches' keys, from the file that the proxy keeps."""
        lines = (self.state_dir / "addresses").read_text().splitlines()
        return dict(line.split() for line in lines if not line.startswith("#"))


def private_network(lab: Lab) -> Command:
    """Makes a network namespace with only a loopback interface. Returns a wrapper to enter it."""
    script = "ip link set lo up && echo ready && exec sleep infinity"
    command = ["unshare", "--map-root-user", "--net", "sh", "-c", script]
    holder = lab.start(command, lab.folder("network"))
    holder.wait_for_output("ready")
    return ["nsenter", f"--target={holder.pid}", "--user", "--net", "--preserve-credentials"]
