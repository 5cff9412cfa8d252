"""snmpd, snmptrapd and Net-SNMP's client tools. Objects go by their names in the MIB."""

import re
import threading
from pathlib import Path
from typing import NamedTuple, Sequence

from . import paths
from .console import Console
from .process import Command, Environment, Lab, LabError, Process, Result
from .snmp_values import OUTPUT_FLAGS, Value, parse_bindings
from .waiting import TIMEOUT, wait_equal

MODULE = "IBCOUNTERS-MIB"


def v3(user: str, passphrase: str = "lab-passphrase") -> list[str]:
    keys = ["-a", "SHA-256", "-A", passphrase, "-x", "AES", "-X", passphrase]
    return ["-v3", "-l", "authPriv", "-u", user, *keys]


V2C_READER = ["-v2c", "-c", "public"]
V2C_WRITER = ["-v2c", "-c", "private"]
V3_READER = v3("reader")
V3_WRITER = v3("writer")

# A retry would repeat a SET.
NO_RETRIES = ["-r0", f"-t{TIMEOUT:g}"]
BY_NAME = [OUTPUT_FLAGS, "-IR"]

# Writes reach only Net-SNMP's area for unregistered modules: elsewhere they can run commands.
ACCESS = """
rocommunity public 127.0.0.1
rwcommunity private 127.0.0.1 .1.3.6.1.4.1.8072.9999
createUser reader SHA-256 lab-passphrase AES
createUser writer SHA-256 lab-passphrase AES
rouser reader priv
rwuser writer priv .1.3.6.1.4.1.8072.9999
"""


class SnmpError(LabError):
    """Its reason is the error's name, such as "wrongValue", or "timeout"."""

    def __init__(self, message: str) -> None:
        super().__init__(message)
        found = re.search(r"Reason: \(?(\w+)", message)
        self.reason = found[1] if found else "timeout" if "Timeout" in message else message


def environment(folder: Path, mibs: Path = paths.MIBS) -> Environment:
    """Loads our MIB from mibs, and keeps Net-SNMP from the machine's own settings and state."""
    (folder / "persistent/cert_indexes").mkdir(parents=True, exist_ok=True)
    return {
        "MIBDIRS": f"{paths.base_mibs()}:{mibs}",
        "MIBS": f"SNMPv2-MIB:{MODULE}",
        "SNMPCONFPATH": folder / "persistent",
        "SNMP_PERSISTENT_DIR": folder / "persistent",
    }


class _Daemon:
    process: Process

    def __init__(
        self, lab: Lab, program: Path, flags: Command, config: str, mibs: Path = paths.MIBS
    ) -> None:
        self.lab = lab
        self.folder = lab.folder(program.name)
        self.environment = environment(self.folder, mibs)
        self.config = self.folder / "lab.conf"
        self.config.write_text(config.replace("{folder}", str(self.folder)))
        self.address = f"udp:127.0.0.1:{lab.reserve_port()}"
        self._command: Command = [program, "-f", "-C", "-c", self.config, *flags, self.address]

    def start(self) -> None:
        self.process = self.lab.start(self._command, self.folder, self.environment)
        self.process.wait_for_output("NET-SNMP version")

    def stop(self) -> None:
        self.process.stop()


class Trap(NamedTuple):
    name: str
    values: dict[str, Value]


class Snmptrapd(_Daemon):
    """Pass it to Snmpd, which then sends it every notification."""

    def __init__(self, lab: Lab) -> None:
        flags = ["-n", "-X", "-Le", OUTPUT_FLAGS, "-F", r"TRAP\t%v\tEND\n"]
        super().__init__(lab, paths.SNMPTRAPD, flags, "authCommunity log public\n")
        self.start()

    def traps(self, name: str | None = None) -> list[Trap]:
        """All of our MIB's so far, or those with that name."""
        found = []
        for text in re.findall(r"^TRAP\t(.*?)\tEND$", self.process.output(), re.M | re.S):
            _, (_, trap), *values = parse_bindings(text, "\t")
            if trap == name or (name is None and str(trap).startswith("ibc")):
                found.append(Trap(str(trap), dict(values)))
        return found

    def wait_for(self, name: str, count: int = 1) -> list[Trap]:
        self.process.wait_until(lambda: len(self.traps(name)) >= count, f"{count} of {name}")
        return self.traps(name)


class _Getter:
    """Sends GETs with snmptest, Net-SNMP's interactive client.

    Tests poll, and starting an snmpget for each poll would take much of their CPU time.
    """

    def __init__(self, lab: Lab, address: str, env: Environment) -> None:
        command = ["snmptest", *V2C_READER, *NO_RETRIES, *BY_NAME, address]
        self._process = lab.start(command, lab.folder("snmptest"), env, console=True)
        self._console = Console(self._process, "Variable: ")
        self._console.read()
        self._lock = threading.Lock()

    def get(self, names: Sequence[str]) -> list[tuple[str, Value]]:
        with self._lock:
            earlier = self._process.output()
            for name in names:
                self._console.ask(name)
            # An empty line sends the request. snmptest's own timeout comes before ours.
            answer = self._console.ask("", 2 * TIMEOUT)
            # This is where it complains of an unknown name, which it then leaves out.
            complaint = self._process.output().removeprefix(earlier)
        _, success, bindings = answer.partition(" errstat 0x0 errindex 0x0\n")
        if complaint or not success:
            raise SnmpError(complaint or answer)
        return parse_bindings(bindings)


class Snmpd(_Daemon):
    """An AgentX master. config is added to its file, and access says who may do what."""

    def __init__(
        self,
        lab: Lab,
        trapd: Snmptrapd | None = None,
        config: str = "",
        access: str = ACCESS,
        start: bool = True,
        mibs: Path = paths.MIBS,
    ) -> None:
        lines = [
            "master agentx",
            "agentXSocket unix:{folder}/agentx",
            "agentXPerms 0666 0755",
            "dontLogTCPWrappersConnects yes",
            f"trap2sink {trapd.address} public" if trapd else "",
        ]
        # SMUX would listen on every interface.
        flags = ["-Le", "-r", "-I", "-smux"]
        super().__init__(lab, paths.SNMPD, flags, "\n".join([*lines, access, config, ""]), mibs)
        self._getter = _Getter(lab, self.address, self.environment)
        self.agentx = f"unix:{self.folder}/agentx"
        if start:
            self.start()

    def run(self, tool: str, *arguments: str, security: Sequence[str] = V2C_WRITER) -> Result:
        """Runs a client as it is, but for retries."""
        command = [tool, *security, *NO_RETRIES, self.address, *arguments]
        return self.lab.run(command, self.environment, check=False, timeout=600)

    def _ask(
        self, tool: str, arguments: Sequence[str], security: Sequence[str]
    ) -> list[tuple[str, Value]]:
        result = self.run(tool, *arguments, security=[*security, *BY_NAME])
        if result.returncode:
            raise SnmpError(result.stderr)
        return parse_bindings(result.stdout)

    def get_many(self, *names: str, security: Sequence[str] = V2C_READER) -> list[Value]:
        """One GET, and so one snapshot."""
        if security == V2C_READER:
            return [value for _, value in self._getter.get(names)]
        return [value for _, value in self._ask("snmpget", names, security)]

    def get(self, name: str, security: Sequence[str] = V2C_READER) -> Value:
        return self.get_many(name, security=security)[0]

    def number(self, name: str) -> int:
        value = self.get(name)
        if not isinstance(value, int):
            raise LabError(f"{name} is {value!r}, not a number")
        return value

    def walk(self, name: str, security: Sequence[str] = V2C_READER) -> dict[str, Value]:
        bindings = self._ask("snmpbulkwalk", [name], [*security, "-Cr50"])
        return {name: value for name, value in bindings if value is not None}

    def set(self, *pairs: str | int, security: Sequence[str] = V2C_WRITER) -> None:
        """One SET of name, value, name, value... Checking values is left to the agent."""
        typed = [str(w) for name, value in zip(pairs[::2], pairs[1::2]) for w in (name, "=", value)]
        self._ask("snmpset", typed, [*security, "-Ir"])

    def wait_for(self, name: str, value: Value, timeout: float = TIMEOUT) -> None:
        wait_equal(lambda: self.get(name), value, name, timeout)
