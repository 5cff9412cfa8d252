"""The demo's fabric and daemons, and a shell whose commands reach only them."""

import os
import shlex
from pathlib import Path
from typing import Callable

from lab import (
    Agent,
    Cli,
    Collectd,
    Host,
    Ibsim,
    Lab,
    LabError,
    Snmpd,
    SysfsTree,
    topology,
    wait_until,
)
from lab.process import Environment

INTERVAL = 0.5
CSV_WRITER = 'LoadPlugin csv\n<Plugin csv>\n  DataDir "{}"\n</Plugin>\n'


def _write_script(path: Path, folder: Path, env: Environment, command: str) -> None:
    settings = " ".join(shlex.quote(f"{key}={value}") for key, value in env.items())
    lines = ["#!/bin/sh", f"cd {shlex.quote(str(folder))} || exit"]
    path.write_text("\n".join([*lines, f'exec env {settings} {command} "$@"', ""]))
    path.chmod(0o755)


class Stage:
    """prepare gets the fabric before any daemon reads it."""

    def __init__(
        self,
        lab: Lab,
        collectd_config: str = "",
        prepare: Callable[[Ibsim], None] = lambda sim: None,
    ) -> None:
        self.lab = lab
        self.sim = Ibsim(lab, topology.small_fabric())
        prepare(self.sim)
        self.snmpd = Snmpd(lab)
        names = lab.path / "node-name-map"
        nodes = self.sim.topology.nodes.values()
        names.write_text("".join(f'{node.key} "{node.name}"\n' for node in nodes))

        host = self.sim.host()
        self.agent = Agent(
            lab,
            host,
            self.snmpd,
            Interval=INTERVAL,
            Fabric="all",
            NodeNameMap=names,
            AllowReset="fabric",
            ControlGroup=os.getgid(),
        )
        self.cli = Cli(lab, Host(SysfsTree(lab)), self.agent)
        Collectd(
            lab,
            host,
            interval=INTERVAL,
            hostname="host1",
            config=collectd_config,
            writer=CSV_WRITER.format(lab.path / "csv"),
            Fabric="all",
            NodeNameMap=names,
        )
        self.snmpd.wait_for("ibcPortCount.0", sum(node.ports for node in nodes))
        self.shell = self._make_shell()

    def _make_shell(self) -> Path:
        tools = self.lab.folder("bin")
        for tool in ("perfquery", "ibnetdiscover"):
            _write_script(
                tools / tool, self.sim.folder, self.sim.environment(), f"/usr/sbin/{tool}"
            )
        self.cli.install(tools)
        settings = self.lab.folder("snmp-client")
        (settings / "snmp.conf").write_text(
            "defVersion 2c\ndefCommunity private\nsuffixPrinting 1\n"
        )
        env: Environment = {
            **self.snmpd.environment,
            "SNMPCONFPATH": settings,
            "PATH": f"{tools}:/usr/bin:/bin",
            "HOST": self.snmpd.address,
            "PS1": "demo$ ",
        }
        _write_script(self.lab.path / "shell", self.lab.path, env, "bash --norc")
        return self.lab.path / "shell"

    def run(self, command: str, status: int = 0) -> str:
        result = self.lab.run([self.shell, "-o", "pipefail", "-c", command], check=False)
        if result.returncode != status:
            raise LabError(f"{command} ended with {result.returncode}:\n{result.stderr}")
        return result.stdout + result.stderr

    def collectd_value(self, series: str) -> int:
        """Waits for collectd to write the series anew, and returns its first column."""

        def rows() -> list[str]:
            files = sorted(self.lab.path.glob(f"csv/{series}-*"))
            return [row for file in files for row in file.read_text().splitlines()[1:]]

        goal = len(rows()) + 3
        wait_until(lambda: len(rows()) >= goal, f"collectd to write {series}")
        return int(rows()[-1].split(",")[1])
