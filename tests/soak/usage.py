"""The memory, descriptors and threads of a process, and whether they stay flat."""

import os
import re
from pathlib import Path
from statistics import median_low

from .books import SoakError

# Room for what is bounded but fills slowly: SQLite's cache and malloc's arenas.
ALLOWED_GROWTH = {"KiB of memory": 1024, "descriptors": 0, "threads": 0}


class Usage:
    def __init__(self, name: str, pid: int) -> None:
        self.name = name
        self._folder = Path(f"/proc/{pid}")
        self._samples: dict[str, list[int]] = {what: [] for what in ALLOWED_GROWTH}

    def sample(self) -> None:
        sizes = re.findall(r"(?:RssAnon|VmSwap):\s*(\d+)", (self._folder / "status").read_text())
        self._samples["KiB of memory"].append(sum(map(int, sizes)))
        self._samples["descriptors"].append(len(os.listdir(self._folder / "fd")))
        self._samples["threads"].append(len(os.listdir(self._folder / "task")))

    def _quarters(self, what: str) -> list[int]:
        """Medians, since a sample may catch a file open or a snapshot half built."""
        samples = self._samples[what]
        return [
            median_low(samples[len(samples) * part // 4 : len(samples) * (part + 1) // 4])
            for part in range(4)
        ]

    def report(self) -> str:
        return "\n".join(
            f"{self.name}, {what} by quarter: {', '.join(map(str, self._quarters(what)))}"
            for what in ALLOWED_GROWTH
        )

    def check(self) -> None:
        """The first quarter is the warm-up."""
        for what, allowed in ALLOWED_GROWTH.items():
            _, warm, _, last = self._quarters(what)
            if last > warm + allowed:
                raise SoakError(f"{self.name} grew from {warm} to {last} {what}")
