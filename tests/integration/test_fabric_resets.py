"""Resets of remote ports, one at a time and as jobs."""

import collections

import pytest

from integration.local_port import between_reads
from integration.remote_ports import Fabric
from lab import Action, Collectd, SnmpError, topology, wait_until

SYMBOL_ERRORS = "ib_errors-symbol_errors"


@pytest.fixture
def fabric(lab):
    return Fabric(lab)


def give_errors(fabric):
    """Returns a different count for each linked port."""
    counts = {port: count for count, port in enumerate(fabric.links, 10)}
    for port, count in counts.items():
        fabric.sim.set_counters(*port, SymbolErrors=count)
    return counts


def run_job(fabric, target):
    fabric.snmpd.set("ibcJobTarget.0", target, "ibcJobReset.0", "errors")
    wait_until(lambda: fabric.snmpd.get("ibcJobState.0") != "active", "the job's end")
    names = ["State", "Ports", "PortsDone", "PortsFailed"]
    return fabric.snmpd.get_many(*(f"ibcJob{name}.0" for name in names))


def rows_of(fabric, node):
    return sum(fabric.nodes[node].key in index for index in fabric.column("ibcPortReachable"))


@pytest.mark.parametrize("allowed", [None, "none"])
def test_remote_ports_are_not_writable_unless_allowed(fabric, allowed):
    fabric.start_agent(AllowReset=allowed)
    fabric.hook.record()
    port = fabric.index("leaf2", 1)
    for request in [
        (f"ibcReset.{port}", "all"),
        (f"ibcResetBaseline.{port}", "all"),
        (f"ibcResetCounterSelect.{port}", 1),
        ("ibcJobTarget.0", fabric.nodes["leaf2"].key, "ibcJobReset.0", "all"),
    ]:
        with pytest.raises(SnmpError) as refusal:
            fabric.snmpd.set(*request)
        assert refusal.value.reason == "noAccess"
    assert fabric.hook.sets() == []


@pytest.mark.parametrize("node, port", [("leaf2", 2), ("host4", 1)])
def test_a_reset_clears_one_counter_of_one_remote_port(fabric, node, port):
    counts = give_errors(fabric)
    fabric.sim.set_counters(node, port, LinkRecoveries=3)
    fabric.start_agent(AllowReset="fabric")
    fabric.hook.record()

    fabric.set("ibcResetCounters", node, port, "symbolErrors")
    assert fabric.get("ibcCurrentSymbolErrors", node, port) == 0
    assert fabric.get("ibcTotalSymbolErrors", node, port) == counts[node, port]
    assert fabric.get("ibcResetResult", node, port) == "cleared"
    sets = [(request.lid, request.port, request.select) for request in fabric.hook.sets()]
    assert sets == [(fabric.sim.lid(node), port, 1)]
    hardware = fabric.sim.hardware(node, port)
    assert (hardware["SymbolErrors"], hardware["LinkRecoveries"]) == (0, 3)


@pytest.mark.threaded
def test_a_reset_overtakes_a_sweep(lab):
    """snmpd gives up after a second, long before a sweep this slow could end."""
    fabric = Fabric(lab, topology.fat_tree(4))
    ports = [("leaf1", 1), ("core4", 4)]
    for port in ports:
        fabric.sim.set_counters(*port, SymbolErrors=9)
    agent = fabric.start_agent(AllowReset="fabric", MaxInFlight=1, Interval=1)
    fabric.hook.delay(0.02)
    agent.settle(0)
    fabric.hook.record()
    wait_until(lambda: len(fabric.hook.requests()) > 10, "a sweep to be under way")

    sweeps = agent.sweeps()
    for port in ports:
        fabric.set("ibcReset", *port, "errors")
        assert fabric.get("ibcCurrentSymbolErrors", *port) == 0
    assert agent.sweeps() == sweeps

    fabric.hook.delay(0)
    agent.settle(0)
    for port in ports:
        views = ["ibcCurrentSymbolErrors", "ibcTotalSymbolErrors", "ibcPortOutsideResets"]
        assert [fabric.get(view, *port) for view in views] == [0, 9, 0]


@pytest.mark.threaded
@pytest.mark.parametrize("node", ["leaf2", None])
def test_a_job_clears_its_target_alone_and_loses_no_count(lab, fabric, node):
    collectd = Collectd(lab, fabric.host, interval=0.2, Fabric="all", Series="errors")
    agent = fabric.start_agent(AllowReset="fabric", ResetGap=0.02)
    collectd.settle(f"{fabric.series('leaf2', 1)}/{SYMBOL_ERRORS}")
    fabric.hook.record()

    # These counts come and go between two of collectd's reads.
    with between_reads(collectd):
        counts = give_errors(fabric)
        ports = rows_of(fabric, node) if node else fabric.snmpd.number("ibcPortCount.0")
        assert run_job(fabric, fabric.nodes[node].key if node else "*") == ["done", ports, ports, 0]
    left = {port: 0 if node in (None, port[0]) else count for port, count in counts.items()}
    assert {port: fabric.sim.perfquery(*port)["SymbolErrors"] for port in counts} == left

    agent.settle()
    collectd.settle(f"{fabric.series('leaf2', 1)}/{SYMBOL_ERRORS}")
    totals, currents = (fabric.column(f"ibc{view}SymbolErrors") for view in ("Total", "Current"))
    for port, count in counts.items():
        series = "ibcounters-ibsim0:1" if port[0] == "host1" else fabric.series(*port)
        assert collectd.value(f"{series}/{SYMBOL_ERRORS}") == (count,)
        assert (totals[fabric.index(*port)], currents[fabric.index(*port)]) == (count, left[port])
    assert set(fabric.column("ibcPortOutsideResets").values()) == {0}

    times = collections.defaultdict(list)
    for request in fabric.hook.sets():
        times[request.lid].append(request.microseconds)
    assert min(b - a for sent in times.values() for a, b in zip(sent, sent[1:])) >= 20_000
    logged = list(fabric.column("ibcResetLogNodeKey").values())
    assert len(logged) == len(set(logged)) == (1 if node else len(fabric.nodes))


def test_a_job_reports_a_silent_node_and_goes_on(fabric):
    counts = give_errors(fabric)
    fabric.start_agent(AllowReset="fabric")
    ports, silent = fabric.snmpd.number("ibcPortCount.0"), rows_of(fabric, "spine")

    with fabric.hook.rule(Action.SILENCE, lid=fabric.sim.lid("spine"), mgmt_class=None):
        assert run_job(fabric, "*") == ["failed", ports, ports, silent]
    assert fabric.nodes["spine"].key in fabric.snmpd.get("ibcJobLastFailure.0")
    for port, count in counts.items():
        assert fabric.sim.perfquery(*port)["SymbolErrors"] == (count if port[0] == "spine" else 0)
        fabric.wait_for("ibcTotalSymbolErrors", *port, count)
