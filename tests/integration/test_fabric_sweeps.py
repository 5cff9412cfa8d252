"""Sweeps: gentle, unharmed by a silent node, and never fooled by a LID that has moved."""

import bisect
import collections
import contextlib

import pytest

from integration.local_port import SWEEP_ONCE, between_reads
from integration.remote_ports import Fabric
from lab import Action, Attribute, Collectd, SnmpError, run_agent, topology, wait_until

DELAY = 0.03


def most_in_flight(requests):
    """No reply comes before DELAY, so requests closer together than that overlap."""
    times = [request.microseconds for request in requests]
    overlaps = (bisect.bisect_left(times, at + DELAY * 1e6) - i for i, at in enumerate(times))
    return max(overlaps, default=0)


@pytest.mark.parametrize(
    "options, window, per_node",
    [({}, 64, 2), ({"MaxInFlight": 24, "MaxInFlightPerNode": 1}, 24, 1)],
)
def test_the_window_is_filled_and_never_exceeded(lab, options, window, per_node):
    fabric = Fabric(lab, topology.fat_tree(6))
    agent = fabric.start_agent(Interval=0.5, **options)
    fabric.hook.delay(DELAY)
    agent.settle(0)
    fabric.hook.record()
    wait_until(lambda: most_in_flight(fabric.hook.requests()) >= window, "a window")
    agent.settle(1)

    requests = fabric.hook.requests()
    by_node = collections.defaultdict(list)
    for request in requests:
        by_node[request.lid].append(request)
    assert most_in_flight(requests) == window
    assert max(map(most_in_flight, by_node.values())) == per_node


def test_a_steady_sweep_asks_each_port_twice_and_each_switch_for_its_guid(lab):
    fabric = Fabric(lab)
    fabric.hook.record()
    agent = fabric.start_agent()
    # Each node is asked once for a FEC mode, in the background.
    fabric.hook.wait_for_requests(Attribute.PORT_INFO_EXTENDED, len(fabric.nodes))
    agent.settle()
    fabric.hook.record()
    agent.settle(3)
    asked = collections.Counter((r.lid, r.port, r.attribute) for r in fabric.hook.requests(None))

    attributes = {Attribute.PORT_COUNTERS, Attribute.PORT_COUNTERS_EXTENDED}
    others = {(lid, attribute) for lid, _, attribute in asked if attribute not in attributes}
    switches = [name for name in fabric.nodes if name.startswith(("leaf", "spine"))]
    assert others == {(fabric.sim.lid(name), Attribute.NODE_INFO) for name in switches}
    assert len(asked) == 2 * fabric.snmpd.number("ibcPortCount.0") + len(switches)
    assert max(asked.values()) - min(asked.values()) <= 2


@pytest.mark.threaded
def test_a_silent_node_is_marked_and_backed_off_from(lab):
    fabric = Fabric(lab)
    fabric.sim.set_counters("leaf2", 1, SymbolErrors=5)
    agent = fabric.start_agent()
    lid, lost = fabric.sim.lid("leaf2"), fabric.nodes["leaf2"].key

    with fabric.hook.rule(Action.SILENCE, lid=lid, mgmt_class=None):
        fabric.wait_for("ibcPortReachable", "leaf2", 8, "false")
        fabric.wait_for("ibcTotalSymbolErrors", "leaf2", 1, None)
        fabric.hook.record()
        fabric.sim.set_counters("host4", 1, SymbolErrors=3)
        fabric.sim.set_counters("leaf2", 1, SymbolErrors=8)
        agent.settle(10)
        asked = collections.Counter(request.lid for request in fabric.hook.requests())
        assert asked[lid] < asked[fabric.sim.lid("host4")]
        assert fabric.get("ibcTotalSymbolErrors", "host4", 1) == 3
        reachable = fabric.column("ibcPortReachable")
        assert reachable == {i: "false" if lost in i else "true" for i in reachable}
        complaints = agent.log()
        assert lost in complaints
        agent.settle(5)
        assert agent.log() == complaints

    fabric.wait_for("ibcTotalSymbolErrors", "leaf2", 1, 8)
    fabric.snmpd.wait_for("ibcUnreachablePorts.0", 0)
    assert fabric.get("ibcPortOutsideResets", "leaf2", 1) == 0
    wait_until(lambda: lost in agent.log().removeprefix(complaints), "the end in the log")


def test_dump_says_that_a_node_is_silent(lab):
    fabric = Fabric(lab)
    with fabric.hook.rule(Action.SILENCE, lid=fabric.sim.lid("host3")):
        port = f"{fabric.nodes['host3'].key}:1"
        dump = run_agent(lab, fabric.host, "--dump", Fabric="all", Port=port).stdout
    assert "absent (the port does not answer): all" in dump


def collect_hosts(fabric):
    ports = [f"{fabric.nodes[node].key}:1" for node in ("host3", "host4")]
    return Collectd(fabric.lab, fabric.host, Fabric="all", Port=ports)


def test_collectd_gets_no_stale_value_of_a_silent_node(lab):
    fabric = Fabric(lab)
    collectd = collect_hosts(fabric)
    silent, healthy = (f"{fabric.series(node, 1)}/ib_octets" for node in ("host3", "host4"))
    collectd.settle(silent)

    with fabric.hook.rule(Action.SILENCE, lid=fabric.sim.lid("host3"), mgmt_class=None):
        collectd.wait_for("ibcounters/count-unreachable_ports", 1)
        sent = len(collectd.history(silent))
        collectd.settle(healthy)
        assert len(collectd.history(silent)) == sent
    collectd.settle(silent)


def move_lids(fabric, **lids):
    for node, lid in lids.items():
        fabric.sim.console(f'Baselid "{node}"[1] {lid}')
    fabric.sim.route()
    assert {node: fabric.sim.lid(node) for node in lids} == lids


@pytest.mark.parametrize(
    "swap, host3, host4",
    [
        pytest.param(True, {"SymbolErrors": 100}, {"SymbolErrors": 5000}, id="swapped"),
        pytest.param(False, {"SymbolErrors": 5000}, {"SymbolErrors": 100}, id="falls"),
        pytest.param(
            False,
            {"SymbolErrors": 100},
            {"SymbolErrors": 5000, "XmitOctets": 2**55},
            id="rises-too-fast",
        ),
    ],
)
def test_counts_stay_with_their_node_when_its_lid_goes_to_another(lab, swap, host3, host4):
    fabric = Fabric(lab)
    counts = {"host3": host3, "host4": host4}
    for node, values in counts.items():
        fabric.sim.set_counters(node, 1, **values)
    collectd = collect_hosts(fabric)
    collectd.settle(f"{fabric.series('host4', 1)}/ib_state")

    lids = {"host4": fabric.sim.lid("host3"), "host3": fabric.sim.lid("host4") if swap else 40}
    # Or it would meet the silence while routes are redone, and rediscover for that reason.
    with between_reads(collectd):
        move_lids(fabric, **lids)
    for node, values in counts.items():
        port = fabric.series(node, 1)
        collectd.wait_for(f"{port}/ib_lid", lids[node])
        collectd.settle(f"{port}/ib_octets")
        assert set(collectd.total_history("SymbolErrors", port)) == {values["SymbolErrors"]}
        assert collectd.totals(port)["XmitOctets"] < values.get("XmitOctets", 0) + 2**30
        assert collectd.value(f"{port}/derive-outside_resets") == (0,)


def test_no_set_goes_to_the_new_owner_of_a_lid(lab):
    fabric = Fabric(lab)
    for node in ("host3", "host4"):
        fabric.sim.set_counters(node, 1, SymbolErrors=7)
    fabric.start_agent(AllowReset="fabric", Interval=SWEEP_ONCE)
    lid3, lid4 = fabric.sim.lid("host3"), fabric.sim.lid("host4")
    fabric.hook.record()
    move_lids(fabric, host3=lid4, host4=lid3)

    def reset():
        with contextlib.suppress(SnmpError):
            fabric.set("ibcReset", "host3", 1, "errors")
            return True

    wait_until(reset, "a reset after the rediscovery")
    assert {request.lid for request in fabric.hook.sets()} == {lid4}
    assert fabric.sim.hardware("host3", 1)["SymbolErrors"] == 0
    assert fabric.sim.hardware("host4", 1)["SymbolErrors"] == 7
