"""Events from end to end: each must reach both a real snmptrapd and a real collectd."""

from collections import Counter

import pytest

from lab import Agent, Collectd, Host, Ibsim, Snmpd, Snmptrapd, SysfsTree, topology, wait_equal

# collectd's severity and type instance for each trap but ibcConditionCleared.
IN_COLLECTD = {
    "ibcLinkDown": ("FAILURE", "link_down"),
    "ibcLinkUp": ("OKAY", "link_down"),
    "ibcLinkFlapped": ("WARNING", "link_flapped"),
    "ibcLinkDegraded": ("WARNING", "link_degraded"),
    "ibcErrorRateHigh": ("WARNING", "error_rate_high"),
    "ibcCounterSaturated": ("WARNING", "counter_saturated"),
    "ibcCountersReset": ("OKAY", "counters_reset"),
    "ibcOutsideReset": ("WARNING", "outside_reset"),
    "ibcNodeLost": ("FAILURE", "node_lost"),
    "ibcNodeBack": ("OKAY", "node_lost"),
    "ibcEventsSuppressed": ("WARNING", "events_suppressed"),
}
BURST = 16


class Receivers:
    """Both front ends on one host, and what they have sent."""

    def __init__(self, lab, host, ports=1, **options):
        self.trapd = Snmptrapd(lab)
        self.snmpd = Snmpd(lab, self.trapd)
        self.agent = Agent(lab, host, self.snmpd, **options)
        self.collectd = Collectd(lab, host, Series="none", **options)
        self.snmpd.wait_for("ibcPortCount.0", ports)
        self.collectd.wait_for("ibcounters/count-ports", ports)
        self.traps = Counter()
        self.notifications = Counter()
        self.settle()

    def settle(self):
        self.collectd.settle("ibcounters/count-ports")
        self.agent.settle()

    def expect(self, *traps, cleared=None):
        """Waits until exactly these have come since the last call."""
        self.traps.update(traps)
        self.notifications.update(IN_COLLECTD[trap] for trap in traps)
        if cleared:
            self.traps["ibcConditionCleared"] += 1
            self.notifications["OKAY", IN_COLLECTD[cleared][1]] += 1
        wait_equal(lambda: Counter(trap.name for trap in self.trapd.traps()), self.traps, "traps")
        wait_equal(
            lambda: Counter(
                (sent.severity, sent.fields["type_instance"])
                for sent in self.collectd.notifications()
            ),
            self.notifications,
            "notifications",
        )

    def expect_no_more(self):
        self.settle()
        self.expect()

    def last_text(self):
        text = self.collectd.notifications()[-1].message
        assert self.trapd.traps()[-1].values["ibcEventText.0"] == text
        return text


@pytest.fixture
def tree(lab):
    tree = SysfsTree(lab)
    tree.add_port("mlx5_0")
    tree.set_counters("mlx5_0", LinkDowned=0, SymbolErrors=0)
    return tree


@pytest.mark.threaded
def test_a_local_link_goes_down_comes_back_slower_and_flaps(lab, tree):
    tree.add_port("mlx5_0", 2)
    tree.set_state("mlx5_0", 2, up=False)
    receivers = Receivers(lab, Host(tree), ports=2)

    tree.set_state("mlx5_0", up=False)
    receivers.expect("ibcLinkDown")
    assert receivers.last_text() == "mlx5_0:1: link is down"
    assert receivers.collectd.notifications()[0].fields == {
        "host": "lab",
        "plugin": "ibcounters",
        "plugin_instance": "mlx5_0:1",
        "type_instance": "link_down",
    }
    tree.set_counters("mlx5_0", LinkDowned=1)
    tree.write(tree.port("mlx5_0"), {"rate": "25 Gb/sec (1X EDR)"})
    receivers.expect_no_more()

    tree.set_state("mlx5_0", up=True)
    receivers.expect("ibcLinkUp", "ibcLinkDegraded")
    assert receivers.last_text().endswith("degraded at 25 Gb/s (1x EDR), from 100 Gb/s")
    tree.write(tree.port("mlx5_0"), {"rate": "100 Gb/sec (4X EDR)"})
    receivers.expect(cleared="ibcLinkDegraded")

    tree.set_counters("mlx5_0", LinkDowned=4)
    receivers.expect("ibcLinkFlapped")
    assert receivers.last_text() == "mlx5_0:1: link flapped 3 times"
    receivers.expect_no_more()


def test_a_burst_of_errors_alarms_and_quiet_ends_it(lab, tree):
    receivers = Receivers(lab, Host(tree), ErrorRateWindow=1)
    tree.set_counters("mlx5_0", SymbolErrors=500)
    receivers.expect("ibcErrorRateHigh", cleared="ibcErrorRateHigh")
    assert receivers.collectd.notifications()[0].message.endswith("an hour: SymbolErrors")


@pytest.mark.threaded
def test_saturation_a_reset_and_an_outside_reset(lab, sim, host):
    sim.set_counters("host1", 1, RcvErrors=5)
    receivers = Receivers(lab, host, ErrorRateThreshold=0)
    sim.set_counters("host1", 1, SymbolErrors=65535)
    receivers.expect("ibcCounterSaturated")
    assert receivers.last_text() == "ibsim0:1: counters are stuck at their maximum: SymbolErrors"

    receivers.snmpd.set('ibcResetCounters."ibsim0".1', "symbolErrors")
    receivers.expect("ibcCountersReset", cleared="ibcCounterSaturated")

    sim.clear("host1", 1, 1 << 3)
    receivers.expect("ibcOutsideReset")
    assert receivers.last_text() == "ibsim0:1: something else cleared counters: RcvErrors"
    receivers.expect_no_more()


def test_a_remote_link_flaps_goes_down_and_comes_back(lab):
    sim = Ibsim(lab, topology.small_fabric())
    leaf = sim.topology.nodes["leaf1"].key
    receivers = Receivers(lab, sim.host(), ports=25, Fabric="switches")

    sim.set_counters("leaf1", 2, LinkDowned=1)
    receivers.expect("ibcLinkFlapped")
    assert (
        receivers.last_text() == f"{leaf}:2 (leaf1): link flapped 1 time; the other end is host2:1"
    )
    assert receivers.collectd.notifications()[0].fields["host"] == leaf

    sim.unlink("leaf1", 2)
    sim.set_counters("leaf1", 2, LinkDowned=2)
    receivers.expect("ibcLinkDown")
    receivers.expect_no_more()


def test_a_dying_switch_gives_a_burst_and_a_summary(lab):
    fabric = topology.Topology()
    fabric.host("host1")
    fabric.switch("near", 2)
    fabric.switch("far", 25)
    fabric.link("near", 1, "host1", 1)
    fabric.link("near", 2, "far", 1)
    for port in range(2, 26):
        fabric.link("far", port, fabric.host(f"host{port}").name, 1)
    sim = Ibsim(lab, fabric)
    receivers = Receivers(lab, sim.host(), ports=52, Fabric="all", DiscoveryInterval=1)

    sim.unlink("near", 2)
    for trap in ("ibcNodeLost", "ibcLinkDown", "ibcEventsSuppressed"):
        receivers.trapd.wait_for(trap)
    receivers.collectd.wait_for_log(r"events? w\w+ suppressed: \d+ node_lost")
    receivers.snmpd.wait_for("ibcUnreachablePorts.0", 49)
    receivers.settle()
    lost = {trap.values["ibcEventNodeName.0"] for trap in receivers.trapd.traps("ibcNodeLost")}
    assert "far" in lost and BURST < len(lost) < 25

    sim.relink("near", 2)
    receivers.trapd.wait_for("ibcLinkUp")
    back = receivers.trapd.wait_for("ibcNodeBack", len(lost))
    assert {trap.values["ibcEventNodeName.0"] for trap in back} == lost
    receivers.collectd.wait_for_log(r"\(far\): node answers again")
