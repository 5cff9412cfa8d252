"""The clone in which run.sh has built the packages."""

import os
from pathlib import Path

from lab import Lab
from lab.process import BASE_ENVIRONMENT, Result

CLONE = Path(os.environ["IBC_PACKAGES"]) / "clone"
# The DESTDIR of a `make install`.
FROM_SOURCE = CLONE.with_name("from-source")
NAMES = [f"ibcounters-{name}" for name in ("agent", "cli", "collectd", "common", "proxy")]
DEBS = sorted(CLONE.glob("build/deb/*.deb"))

# Builds and lintian share the machine with the guest.
SLOW = 900


def make(lab: Lab, *arguments: str, check: bool = True) -> Result:
    """Without optimisation, which these tests would only wait for, and with run.sh's ccache."""
    command = ["make", "-C", str(CLONE), f"TOOLS={os.environ['IBC_TOOLS']}", "CFLAGS=-O0"]
    env = {"HOME": str(CLONE.parent), "PATH": f"/usr/lib/ccache:{BASE_ENVIRONMENT['PATH']}"}
    return lab.run([*command, *arguments], env, check=check, timeout=SLOW)


def files_under(folder: Path) -> set[str]:
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if not path.is_dir()}
