"""Talks to a program that takes commands on its standard input."""

import os
import select

from .process import LabError, Process
from .waiting import TIMEOUT


class Console:
    """The process was started with console=True, and prints prompt when it wants a line."""

    def __init__(self, process: Process, prompt: str) -> None:
        assert process.popen.stdin and process.popen.stdout
        self._process = process
        self._stdin = process.popen.stdin
        self._stdout = process.popen.stdout.fileno()
        self._prompt = prompt.encode()

    def read(self, timeout: float = TIMEOUT) -> str:
        """What comes before the next prompt."""
        text = bytearray()
        while not text.endswith(self._prompt):
            ready = select.select([self._stdout], [], [], timeout)[0]
            if not ready or not (more := os.read(self._stdout, 65536)):
                output = self._process.output()[-2000:]
                raise LabError(f"{self._process.name} gave no prompt:\n{output}")
            text += more
        return text.removesuffix(self._prompt).decode(errors="replace")

    def ask(self, line: str, timeout: float = TIMEOUT) -> str:
        self._stdin.write(f"{line}\n".encode())
        return self.read(timeout)
