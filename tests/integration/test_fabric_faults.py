"""A fabric that is slow, lossy or half dead, and a process that stalls or ends in mid-job."""

import contextlib
import re
import signal
import time

import pytest

from integration.local_port import SWEEP_ONCE, between_reads, history
from integration.remote_ports import Fabric
from lab import Action, Attribute, Collectd, Method, SnmpError, wait_until

# Three times the default MadTimeout.
SET_WINDOW = 0.6
LOCAL_OCTETS = "ibcounters-ibsim0:1/ib_octets"
# collectd sends this of itself at the same interval, so it shows how many reads were due.
EVERY_READ = "collectd-write_queue/queue_length"


@pytest.fixture
def fabric(lab):
    return Fabric(lab)


def start_job(fabric, node=None):
    target = fabric.nodes[node].key if node else "*"
    fabric.snmpd.set("ibcJobTarget.0", target, "ibcJobReset.0", "errors")


def end_of_job(fabric):
    """Its state, and how many ports failed and were down."""
    wait_until(lambda: fabric.snmpd.get("ibcJobState.0") != "active", "the job's end")
    return fabric.snmpd.get_many("ibcJobState.0", "ibcJobPortsFailed.0", "ibcJobPortsDown.0")


def symbol_errors(fabric, node, port=1):
    return fabric.sim.perfquery(node, port)["SymbolErrors"]


@contextlib.contextmanager
def stall_before_a_set(fabric):
    """Stops the subagent while its job awaits the last read of host3, which has 10 errors."""
    fabric.sim.set_counters("host3", 1, SymbolErrors=10)
    fabric.sim.set_counters("host4", 1, SymbolErrors=7)
    agent = fabric.start_agent(AllowReset="fabric", Interval=SWEEP_ONCE)
    fabric.hook.record()
    last_read = fabric.hook.rule(
        Action.HOLD_REPLY, attribute=Attribute.PORT_COUNTERS_EXTENDED, lid=fabric.sim.lid("host3")
    )
    start_job(fabric, "host3")
    last_read.wait()
    with between_reads(agent):
        last_read.release()
        fabric.sim.set_counters("host3", 1, SymbolErrors=510)
        yield
        time.sleep(SET_WINDOW)


def test_counts_that_arrive_during_a_stall_are_read_before_the_set(fabric):
    with stall_before_a_set(fabric):
        pass

    assert end_of_job(fabric) == ["done", 0, 0]
    assert symbol_errors(fabric, "host3") == 0
    assert fabric.get("ibcTotalSymbolErrors", "host3", 1) == 510


def test_no_set_reaches_the_node_that_took_the_lid_during_a_stall(fabric):
    lid3, lid4 = fabric.sim.lid("host3"), fabric.sim.lid("host4")
    with stall_before_a_set(fabric):
        fabric.sim.console(f'Baselid "host3"[1] {lid4}')
        fabric.sim.console(f'Baselid "host4"[1] {lid3}')
        fabric.sim.route()

    assert end_of_job(fabric) == ["failed", 1, 0]
    assert fabric.nodes["host4"].key in fabric.snmpd.get("ibcJobLastFailure.0")
    assert fabric.hook.sets() == []

    def job_succeeds():
        start_job(fabric, "host3")
        return end_of_job(fabric)[0] == "done"

    wait_until(job_succeeds, "a job after the rediscovery")
    assert (symbol_errors(fabric, "host3"), symbol_errors(fabric, "host4")) == (0, 7)
    assert fabric.get("ibcTotalSymbolErrors", "host3", 1) == 510


def octets(fabric, node, port):
    return f"{fabric.series(node, port)}/ib_octets"


def assert_on_time(collectd, series, until):
    """A sweep that waited for every node would miss most reads. A busy machine misses a few."""
    collectd.drain()
    wait_until(lambda: len(collectd.history(EVERY_READ)) >= 8 and until(), "the end of the trial")
    sent = collectd.drain()
    reads = len(sent[f"lab/{EVERY_READ}"])
    for name in series:
        assert len(sent.get(name, [])) > reads / 2, name


@pytest.mark.threaded
def test_healthy_ports_are_on_time_beside_a_slow_switch_and_beside_dead_nodes(lab, fabric):
    options = {"Fabric": "all", "Series": "traffic", "RemoteSeries": "traffic", "MadTimeout": 0.6}
    collectd = Collectd(
        lab, fabric.host, interval=0.5, config="CollectInternalStats true", **options
    )
    healthy = [f"lab/{LOCAL_OCTETS}", octets(fabric, "host2", 1), octets(fabric, "leaf1", 8)]
    slow = [octets(fabric, "leaf2", port) for port in range(1, 9)]
    wait_until(lambda: all(map(collectd.history, healthy + slow)), "the first values")

    with fabric.hook.rule(Action.DELAY, 0.25, lid=fabric.sim.lid("leaf2"), mgmt_class=None):
        collectd.wait_for_log(r"\(leaf2\): it answers too slowly")
        assert_on_time(collectd, healthy, lambda: all(map(collectd.history, slow)))

    for node in ("spine", "leaf2", "host3", "host4"):
        fabric.hook.rule(Action.SILENCE, lid=fabric.sim.lid(node), mgmt_class=None)
    unreachable = "ibcounters/count-unreachable_ports"
    assert_on_time(collectd, healthy, lambda: collectd.value(unreachable) == (18,))


@pytest.mark.threaded
def test_a_job_repeats_lost_queries_and_sets_and_logs_what_it_did(fabric):
    counts = {("leaf1", 1): 11, ("leaf2", 2): 12, ("host2", 1): 13, ("host3", 1): 14}
    for port, count in counts.items():
        fabric.sim.set_counters(*port, SymbolErrors=count)
    agent = fabric.start_agent(AllowReset="fabric")
    hook, lid = fabric.hook, fabric.sim.lid
    hook.rule(Action.SILENCE, lid=lid("host4"), mgmt_class=None)
    fabric.wait_for("ibcPortReachable", "host4", 1, "false")
    earlier, ports = agent.log(), fabric.snmpd.number("ibcPortCount.0")

    hook.record()
    faults = [
        hook.rule(Action.SILENCE, method=Method.SET, lid=lid("leaf1"), count=2),
        hook.rule(Action.LOSE_REPLY, method=Method.SET, lid=lid("leaf2"), count=1),
        hook.rule(Action.REFUSE, method=Method.SET, lid=lid("host2"), count=1),
        hook.rule(
            Action.SILENCE,
            mgmt_class=None,
            attribute=Attribute.NODE_INFO,
            lid=lid("host3"),
            count=4,
        ),
    ]
    start_job(fabric)

    assert end_of_job(fabric) == ["failed", 1, 1]
    assert [fault.hits() for fault in faults] == [2, 1, 1, 4]
    for port, count in counts.items():
        assert symbol_errors(fabric, *port) == 0
        assert fabric.get("ibcTotalSymbolErrors", *port) == count
    sets = [request.lid for request in hook.sets()]
    assert {node: sets.count(lid(node)) for node, _ in counts} == {
        "leaf1": 3,
        "leaf2": 1,
        "host2": 2,
        "host3": 1,
    }
    agent.process.wait_for_output("the job for every node has ended")
    assert re.findall(r"(?m)\b(?:a|the) job .*", agent.log().removeprefix(earlier)) == [
        f"a job for every node has begun: {ports} ports, reset of errors",
        f"the job failed on {fabric.nodes['host4'].key}:1: unavailable: the node is unreachable",
        f"the job for every node has ended: {ports} ports, of which 1 failed; "
        "1 of those were down before it began",
    ]

    hook.record()
    with pytest.raises(SnmpError) as refusal:
        fabric.set("ibcReset", "host4", 1, "errors")
    assert refusal.value.reason == "resourceUnavailable"
    assert hook.sets() == []


@pytest.mark.threaded
def test_sighup_in_mid_job_says_why_the_subagent_ends_and_how_far_the_job_got(fabric):
    for port in (1, 2, 8):
        fabric.sim.set_counters("leaf2", port, SymbolErrors=5)
    agent = fabric.start_agent(AllowReset="fabric", ResetGap=30)
    start_job(fabric, "leaf2")
    fabric.snmpd.wait_for("ibcJobPortsDone.0", 1)

    agent.process.signal(signal.SIGHUP)

    assert agent.process.wait() == 0
    assert "exiting on SIGHUP" in agent.log()
    assert "cut short, because the process is stopping: 1 of 8 ports were reset" in agent.log()
    assert [symbol_errors(fabric, "leaf2", port) for port in (1, 2, 8)] == [0, 5, 5]
    agent.start()
    assert history(fabric.snmpd, "Cause", "Outcome", "SymbolErrors") == [
        ("job", "partlyCleared", 5)
    ]
    fabric.wait_for("ibcTotalSymbolErrors", "leaf2", 1, 5)
