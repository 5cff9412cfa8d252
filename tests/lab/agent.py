"""The product's SNMP subagent. Keyword arguments with a capital are its options."""

import shutil
from pathlib import Path
from typing import Mapping, Sequence

from . import counters, paths
from .host import Host, Option
from .process import Command, Environment, Lab, Result
from .snmp import Snmpd
from .snmp_values import Value

LOCAL_PORT = '"ibsim0".1'


def _invocation(
    lab: Lab, host: Host, program: Path, user: str | None, options: Mapping[str, Option]
) -> tuple[Command, Path, Environment]:
    folder = lab.folder("agent", user)
    env: Environment = {**host.environment(program), "SNMP_PERSISTENT_DIR": folder}
    # Another user may be unable to reach the build folder.
    command = [shutil.copy(program, folder) if user else program]
    options = {**options, "ControlSocket": options.get("ControlSocket") or folder / "control"}
    for key, value in host.options(lab, options):
        command += ["-o", f"{key}={str(value).lower() if isinstance(value, bool) else value}"]
    return command, folder, env


def run_agent(
    lab: Lab, host: Host, *arguments: str | Path, user: str | None = None, **options: Option
) -> Result:
    """For --dump, --check and the like. The exit status is the caller's to judge."""
    command, folder, env = _invocation(lab, host, paths.AGENT, user, options)
    return lab.run([*command, *arguments], env, user, folder, check=False, prefix=host.prefix)


class Agent:
    """With wait, the constructor returns once snmpd serves the first sweep."""

    def __init__(
        self,
        lab: Lab,
        host: Host,
        snmpd: Snmpd,
        *,
        arguments: Sequence[str | Path] = (),
        program: Path = paths.AGENT,
        user: str | None = None,
        wait: bool = True,
        **options: Option,
    ) -> None:
        self.lab = lab
        self.host = host
        self.snmpd = snmpd
        self._user = user
        command, self.folder, self._env = _invocation(
            lab, host, program, user, {"Interval": 0.1, **options}
        )
        self.control_socket = Path(str(options.get("ControlSocket") or self.folder / "control"))
        self._command = [*command, "-x", snmpd.agentx, *arguments]
        self.start(wait)

    def start(self, wait: bool = True) -> None:
        self.process = self.lab.start(
            self._command, self.folder, self._env, self._user, prefix=self.host.prefix
        )
        self.process.must_exit_cleanly = True
        if wait:
            self.process.wait_until(self.sweeps, "a first sweep")

    def stop(self) -> None:
        self.process.stop()

    def restart(self) -> None:
        self.stop()
        self.start()

    def log(self) -> str:
        """Of the latest start."""
        return self.process.output()

    def sweeps(self) -> int:
        sweeps = self.snmpd.get("ibcSweeps.0")
        return sweeps if isinstance(sweeps, int) else 0

    def settle(self, sweeps: int = 1) -> None:
        """Waits until that many sweeps have both begun and ended."""
        goal = self.sweeps() + sweeps + 1
        self.process.wait_until(lambda: self.sweeps() >= goal, f"sweep {goal}")

    def _view(self, prefix: str, port: str) -> dict[str, Value]:
        names = list(counters.BY_NAME)
        values = self.snmpd.get_many(*(f"{prefix}{name}.{port}" for name in names))
        return {name: value for name, value in zip(names, values) if value is not None}

    def totals(self, port: str = LOCAL_PORT) -> dict[str, Value]:
        """The counters that a port has, by name. port is its index, such as '"mlx5_0".1'."""
        return self._view("ibcTotal", port)

    def currents(self, port: str = LOCAL_PORT) -> dict[str, Value]:
        return self._view("ibcCurrent", port)
