"""What the tests of the command share."""

import os

import pytest

from lab import Host, Lab, SysfsTree, counters

# The shortest wait between two samples.
QUICK = ("--sample", "0.01")

needs_root = pytest.mark.skipif(
    os.geteuid() != 0, reason="only root can reset by itself, or run as another user"
)


def sysfs_host(lab: Lab, *devices: str) -> tuple[Host, SysfsTree]:
    """A host with no umad, whose adapters each have an active port with every counter at 0."""
    tree = SysfsTree(lab)
    for number, device in enumerate(devices or ["mlx5_0"], 1):
        tree.add_port(device, guid=16 * number)
        tree.set_counters(device, 1, **{c.name: 0 for c in counters.ALL if c.sysfs_file})
    return Host(tree), tree
