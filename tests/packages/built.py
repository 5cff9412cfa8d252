"""The clone in which run.sh has built the packages."""

import os
from pathlib import Path

CLONE = Path(os.environ["IBC_PACKAGES"]) / "clone"
# The DESTDIR of a `make install`.
FROM_SOURCE = CLONE.with_name("from-source")
NAMES = ["ibcounters-agent", "ibcounters-collectd", "ibcounters-common"]
DEBS = sorted(CLONE.glob("build/deb/*.deb"))

# Builds and lintian share the machine with the guest.
SLOW = 900
