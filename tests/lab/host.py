"""What a product process sees of the machine, and the guard that keeps it off real adapters."""

import functools
import re
import subprocess
from dataclasses import dataclass, field
from pathlib import Path
from typing import Mapping

from . import paths
from .process import Command, Environment, Lab, LabError
from .sysfs import SysfsTree

# None leaves an option at the product's default, and a list repeats it.
Option = str | int | float | bool | Path | list[str] | None

SUPPRESSIONS = Path(__file__).with_name("suppressions")
SANITIZER_OPTIONS = {
    "ASAN_OPTIONS": f"suppressions={SUPPRESSIONS}/memory.txt",
    "LSAN_OPTIONS": f"suppressions={SUPPRESSIONS}/leaks.txt:print_suppressions=0",
    "TSAN_OPTIONS": f"suppressions={SUPPRESSIONS}/threads.txt",
    "UBSAN_OPTIONS": "print_stacktrace=1",
}


@functools.cache
def _sanitizer_runtimes(binary: Path) -> list[str]:
    """These must load first: before umad2sim, and into a collectd that was built without them."""
    libraries = subprocess.run(["ldd", binary], capture_output=True, text=True).stdout
    return re.findall(r"=> (\S+/lib[at]san\.so\S*)", libraries)


@dataclass
class Host:
    """Ibsim.host() gives a simulated one; Host(tree) has only files; Host() is the kernel's /sys.

    The last is for a guest, and is refused wherever an RDMA device sits on a real bus.
    """

    sysfs: SysfsTree | None = None
    simulator: Environment = field(default_factory=dict)
    prefix: Command = ()  # a wrapper that execs the program, such as `ip netns exec NAME`

    def options(self, lab: Lab, given: Mapping[str, Option]) -> list[tuple[str, Option]]:
        """The product's options, with the lab's folders as defaults."""
        root = self.sysfs.root if self.sysfs else None
        merged: dict[str, Option] = {"SysfsRoot": root, "StateDir": lab.state_dir, **given}
        self._guard(Path(str(merged["SysfsRoot"] or "/sys")))
        pairs: list[tuple[str, Option]] = []
        for key, value in merged.items():
            if isinstance(value, list):
                pairs += [(key, item) for item in value]
            elif value is not None:
                pairs.append((key, value))
        return pairs

    def environment(self, binary: Path) -> Environment:
        if not binary.is_file():
            raise LabError(f"{binary} is missing: run `make lab`, or set IBC_BUILD")
        runtimes = _sanitizer_runtimes(binary)
        preloads = [*runtimes, self.simulator.get("LD_PRELOAD")]
        return {
            **self.simulator,
            **(SANITIZER_OPTIONS if runtimes else {}),
            "LD_PRELOAD": ":".join(str(library) for library in preloads if library),
        }

    def _guard(self, root: Path) -> None:
        if any("/pci" in str(path.resolve()) for path in Path("/sys/class/infiniband").glob("*")):
            if root.resolve() == Path("/sys"):
                raise LabError("this machine has a real adapter, so the lab will not use /sys")
        if self.simulator:
            if not paths.UMAD2SIM.is_file():
                raise LabError(f"{paths.UMAD2SIM} is missing")
        elif root != Path("/sys") and any(root.glob("class/infiniband_mad/umad*")):
            raise LabError(f"{root} maps a umad device, which needs the simulator")
