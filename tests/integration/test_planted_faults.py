"""Faults of every kind at random places in 1,000 ports: all are found, and nothing else is.

docs/problems.md quotes the line that this prints. IBC_SEEDS='1 2 3' runs other seeds.
"""

import os
import random
import re
import signal
from collections import Counter

import pytest

from integration.remote_ports import Fabric
from lab import Action, topology

LEAVES, HOSTS_PER_LEAF, SPINES, SPARE_PORTS = 20, 16, 8, 2
SEEDS = [int(seed) for seed in os.environ.get("IBC_SEEDS", "1").split()]
BLAMELESS = ["RcvSwitchRelayErrors", "RcvRemotePhysErrors", "Vl15Dropped"]
OLD_COUNTS = [*BLAMELESS, "SymbolErrors", "RcvErrors", "XmitDiscards", "LinkDowned"]
MOST_ROUNDS = 200  # in each of four stages, and no rising counter fills in all of them


def two_levels():
    layout = topology.Topology()
    for number in range(LEAVES * HOSTS_PER_LEAF):
        layout.host(f"host{number + 1}")
    for spine in range(1, SPINES + 1):
        layout.switch(f"spine{spine}", LEAVES)
    for leaf in range(1, LEAVES + 1):
        name = layout.switch(f"leaf{leaf}", HOSTS_PER_LEAF + SPINES + SPARE_PORTS).name
        for port in range(1, HOSTS_PER_LEAF + 1):
            layout.link(name, port, f"host{(leaf - 1) * HOSTS_PER_LEAF + port}", 1)
        for spine in range(1, SPINES + 1):
            layout.link(name, HOSTS_PER_LEAF + spine, f"spine{spine}", leaf)
    return layout


class Scene:
    """A cable is a pair of (node, port), with the leaf's end first."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.layout = two_levels()
        self.dead_leaf = f"leaf{self.random.randint(2, LEAVES)}"
        self.cables = [
            ((node.name, port), (link.peer, link.peer_port))
            for node in self.layout.nodes.values()
            if node.name.startswith("leaf") and node.name != self.dead_leaf
            for port, link in node.links.items()
            if link.peer != "host1"
        ]
        self.random.shuffle(self.cables)
        self.free = list(self.cables)
        self.planted = set()
        self.counts = Counter()
        self.rising = []

    def take(self, far_end=""):
        cable = next(cable for cable in self.free if cable[1][0].startswith(far_end))
        self.free.remove(cable)
        return cable

    def plant(self, kind, far_end=""):
        cable = self.take(far_end)
        self.planted.add((kind, frozenset(cable)))
        return cable

    def set_rate(self, cable, rate):
        self.layout.link(*cable[0], *cable[1], rate)

    def count(self, end, counter, more):
        self.counts[end, counter] += more
        self.sim.set_counters(*end, **{counter: self.counts[end, counter]})

    def unplug(self, cable, downs=1):
        """ibsim counts no down by itself."""
        for end in cable:
            if not end[0].startswith("host"):
                self.count(end, "LinkDowned", downs)
        self.sim.unlink(*cable[0])

    def wire(self):
        for far_end in ("host", "spine"):
            self.set_rate(self.plant("degraded", far_end), "1xEDR")
        self.set_rate(self.take("host"), "2xEDR")
        self.set_rate(self.take("host"), "4xQDR")

    def age(self):
        for cable in self.random.sample(self.cables, 100):
            end = self.random.choice(cable)
            self.count(end, self.random.choice(OLD_COUNTS), self.random.randint(1, 200))

    def begin_faults(self, fabric):
        for kind, counter, step in (
            ("errors", "SymbolErrors", 50),
            ("errors", "SymbolErrors", 5),
            ("errors", "RcvErrors", 20),
            ("drops", "XmitDiscards", 50),
            ("drops", "XmitDiscards", 20),
            ("congested", "XmitWait", 3_000_000),
            ("congested", "XmitWait", 5_000_000),
        ):
            self.rising.append((self.random.choice(self.plant(kind)), counter, step))
        for counter in BLAMELESS:
            self.rising.append((self.random.choice(self.take()), counter, 100))
        for far_end in ("host", "spine"):
            self.count(self.random.choice(self.plant("flapping", far_end)), "LinkDowned", 4)
            self.unplug(self.plant("down", far_end))

        self.sim.unlink(self.dead_leaf)
        self.planted.add(("unreachable", frozenset([(self.dead_leaf, 0)])))
        self.sim.route()
        mute, _ = self.take("host")[1]
        fabric.hook.rule(Action.SILENCE, lid=self.sim.lid(mute))
        self.planted.add(("unreachable", frozenset([(mute, 0)])))
        fabric.host.sysfs.remove_device("mlx5_7")
        self.planted.add(("missing", frozenset([("mlx5_7", 0)])))

    def go_on(self):
        for end, counter, step in self.rising:
            self.count(end, counter, step)
        for cable in self.random.sample(self.free, 5):
            self.count(cable[0], "XmitOctets", self.random.choice([4_000_000, 40_000_000_000]))


def found(snmpd):
    problems = set()
    for name, text in snmpd.walk("ibcProblemText").items():
        ends = re.findall(r"(\w+)(?::(\d+))?", text.partition(": ")[0])
        places = frozenset((node, int(port or 0)) for node, port in ends)
        problems.add((name.rpartition(".")[2], places))
    return problems


def run_until(scene, fabric, wanted, seen):
    for _ in range(MOST_ROUNDS):
        scene.go_on()
        fabric.agent.settle(0)
        now = found(fabric.snmpd)
        seen |= now
        if now == wanted:
            return
    assert now == wanted


@pytest.mark.parametrize("seed", SEEDS)
def test_every_planted_fault_is_found_with_its_ends_and_nothing_else_is(lab, seed):
    scene = Scene(seed)
    scene.wire()
    fabric = Fabric(lab, scene.layout)
    sim = scene.sim = fabric.sim
    scene.age()
    for counter in ("SymbolErrors", "RcvErrors"):
        sim.set_counters(*scene.plant("stuck")[0], **{counter: 65535})
    fabric.host.sysfs.add_port("mlx5_7", guid=7, link_layer="Ethernet")
    fabric.host.sysfs.set_counters("mlx5_7", SymbolErrors=0)
    fabric.start_agent(Interval=0.25, DiscoveryInterval=2, ErrorRateWindow=5)
    assert fabric.snmpd.get("ibcPortCount.0") == 1001
    seen = set()
    run_until(scene, fabric, scene.planted, seen)

    # A running subnet manager mends the routes at once. Ours must start first, and the nodes that
    # it has yet to route to would truly be unreachable for many of these short intervals.
    fabric.agent.process.signal(signal.SIGSTOP)
    scene.begin_faults(fabric)
    fabric.agent.process.signal(signal.SIGCONT)
    run_until(scene, fabric, scene.planted, seen)

    # A host that reboots is down while it is away, and leaves no problem behind.
    reboots = [scene.take("host") for _ in range(3)]
    away = {("down", frozenset(cable)) for cable in reboots}
    for cable in reboots:
        scene.unplug(cable, downs=2)
        scene.count(cable[0], "SymbolErrors", 3000)
    run_until(scene, fabric, scene.planted | away, seen)
    for switch_end, host_end in reboots:
        sim.set_counters(*host_end, XmitPackets=0, RcvPackets=0, XmitOctets=0, RcvOctets=0)
        sim.console('ReLink "{}"[{}]'.format(*switch_end))
    sim.route()
    run_until(scene, fabric, scene.planted, seen)
    assert seen - away == scene.planted

    listing = sim.run(["ibqueryerrors", "-C", "ibsim0", "--skip-sl"], check=False)
    listed = len(re.findall(r"GUID 0x\w+ port \d+:", listing.stdout))
    print(f"seed {seed}: {len(scene.planted)} faults found; ibqueryerrors lists {listed} ports")
    assert listed > len(scene.planted), listing
