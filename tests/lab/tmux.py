"""A program on a terminal of 80 by 24, as a person would see it, in a private tmux server."""

import re
from pathlib import Path

from .process import SANITIZER_REPORT, Command, Environment, Lab, LabError
from .waiting import wait_until

# The shell outlives the program, so that what it leaves on the screen can be seen.
SHELL = 'env "$@"; echo "ended with $?"; exec cat'


class Tmux:
    def __init__(self, lab: Lab, command: Command, folder: Path, env: Environment) -> None:
        self.lab = lab
        own = lab.folder("tmux")
        self._tmux: list[str | Path] = ["tmux", "-u", "-S", own / "socket", "-f", "/dev/null"]
        self.server = lab.start([*self._tmux, "-D"], own)
        self.server.wait_until((own / "socket").exists, "its socket")
        settings = [f"{key}={value}" for key, value in env.items()]
        self._ask("set", "-g", "status", "off")
        self._ask("new", "-d", "-c", folder, "sh", "-c", SHELL, "sh", *settings, *command)

    def _ask(self, *words: str | int | Path) -> str:
        return self.lab.run([*self._tmux, "-N", *words]).stdout

    def screen(self, colours: bool = False) -> str:
        text = self._ask("capture-pane", "-p", *["-e"] * colours)
        if SANITIZER_REPORT.search(text):
            raise LabError(self._ask("capture-pane", "-p", "-J", "-S", "-"))
        return text

    def wait_for(self, pattern: str) -> str:
        """Returns the first screen that matches. ^ and $ are the ends of a line."""
        try:
            return wait_until(lambda: re.search(pattern, self.screen(), re.M), repr(pattern)).string
        except TimeoutError as error:
            raise TimeoutError(f"{error}; the screen is:\n{self.screen()}") from None

    def press(self, *keys: str) -> None:
        self._ask("send-keys", *keys)

    def resize(self, columns: int, lines: int) -> None:
        self._ask("resize-window", "-x", columns, "-y", lines)

    def program_pid(self) -> int:
        shell = self._ask("display-message", "-p", "#{pane_pid}").strip()
        return int(Path(f"/proc/{shell}/task/{shell}/children").read_text())
