"""The ibcounters command. Keyword arguments with a capital are its options."""

import fcntl
import json
import os
import pty
import select
import shlex
import shutil
import struct
import subprocess
import termios
from pathlib import Path
from typing import Any, NamedTuple

from . import paths
from .agent import Agent
from .host import Host, Option
from .process import BASE_ENVIRONMENT, SANITIZER_REPORT, Environment, Lab, LabError, Process, Result
from .tmux import Tmux
from .waiting import TIMEOUT


class Screen(NamedTuple):
    returncode: int
    text: str


class Cli:
    """Asks agent. Without one its socket is a private path where nothing listens."""

    def __init__(
        self,
        lab: Lab,
        host: Host,
        agent: Agent | None = None,
        user: str | None = None,
        **options: Option,
    ) -> None:
        self.lab = lab
        self.host = host
        self.folder = lab.folder("cli", user)
        self.env = host.environment(paths.CLI)
        self._user = user
        file = self.folder / "options"
        file.write_text("".join(f'{key} "{value}"\n' for key, value in host.options(lab, options)))
        # Another user may be unable to reach the build folder.
        program = shutil.copy(paths.CLI, self.folder) if user else paths.CLI
        socket = agent.control_socket if agent else self.folder / "no-subagent"
        self.command: list[str | Path] = [program, "-s", socket, "-c", file]

    def run(self, *arguments: str | Path, env: Environment = {}) -> Result:
        """The exit status is the caller's to judge."""
        command = [*self.command, *arguments]
        env = {**self.env, **env}
        return self.lab.run(
            command, env, self._user, self.folder, check=False, prefix=self.host.prefix
        )

    def _expect(self, status: int, *arguments: str | Path) -> Result:
        result = self.run(*arguments)
        if result.returncode != status:
            output = result.stdout + result.stderr
            raise LabError(f"ibcounters {arguments} ended with {result.returncode}:\n{output}")
        return result

    def text(self, *arguments: str | Path, status: int = 0) -> str:
        return self._expect(status, *arguments).stdout

    def error(self, *arguments: str | Path, status: int = 1) -> str:
        """What a command that must fail says on stderr."""
        return self._expect(status, *arguments).stderr

    def json(self, *arguments: str | Path, status: int = 0) -> Any:
        return json.loads(self.text("--json", *arguments, status=status))

    def snapshot(self, name: str = "snapshot") -> Path:
        (self.folder / name).write_text(self.text("snapshot"))
        return self.folder / name

    def start(self, *arguments: str | Path) -> Process:
        return self.lab.start([*self.command, *arguments], self.folder, self.env, self._user)

    def install(self, folder: Path) -> None:
        """Puts a script called ibcounters in folder, for commands that are run as written."""
        settings = [f"{key}={value}" for key, value in self.env.items()]
        words = shlex.join(["env", *settings, *map(str, self.command)])
        (folder / "ibcounters").write_text(f'#!/bin/sh\nexec {words} "$@"\n')
        (folder / "ibcounters").chmod(0o755)

    def in_tmux(self, *arguments: str, env: Environment = {}) -> Tmux:
        return Tmux(self.lab, [*self.command, *arguments], self.folder, {**self.env, **env})

    def on_terminal(
        self, *arguments: str, columns: int = 80, typed: str = "", env: Environment = {}
    ) -> Screen:
        """Runs it on a pseudo-terminal, and returns all that it showed there."""
        ours, theirs = pty.openpty()
        fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("HHHH", 24, columns, 0, 0))
        os.write(ours, typed.encode())
        layers: list[Environment] = [BASE_ENVIRONMENT, self.env, {"TERM": "xterm"}, env]
        shown = b""
        with subprocess.Popen(
            [*self.command, *arguments],
            cwd=self.folder,
            env={key: str(value) for layer in layers for key, value in layer.items()},
            stdin=theirs,
            stdout=theirs,
            stderr=theirs,
        ) as process:
            os.close(theirs)
            try:
                while select.select([ours], [], [], TIMEOUT)[0]:
                    shown += os.read(ours, 65536)
                process.kill()
            except OSError:  # how Linux says that the other side has closed
                pass
        os.close(ours)
        text = shown.decode().replace("\r\n", "\n")
        if SANITIZER_REPORT.search(text):
            raise LabError(text)
        return Screen(process.returncode, text)
