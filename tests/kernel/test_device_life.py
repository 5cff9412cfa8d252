"""Ports and devices that come, go and change their names under running front ends."""

import pytest

from kernel.adapters import SOME_COUNTS, WIDE_ERRORS
from kernel.checks import INTERVAL, assert_never_wrong, outside_resets, settle, wait_for_truth
from lab import Agent, Collectd, SnmpError, wait_equal, wait_until

DOWN, ACTIVE = 1, 4


@pytest.mark.parametrize("capabilities", [{}, WIDE_ERRORS], ids=["narrow", "wide"])
def test_a_link_that_drops_counts_once_and_no_total_jumps(lab, host, snmpd, adapters, capabilities):
    [port] = adapters.load(**capabilities)
    port.add(**SOME_COUNTS)
    if capabilities:
        # sysfs, which takes over while the port is down, has only the narrow forms.
        port.perfquery("-R")
        port.add(RcvErrors=70_000)
    sets = port.read("pma_sets")
    collectd = Collectd(lab, host, interval=INTERVAL)
    agent = Agent(lab, host, snmpd)
    wait_for_truth(port, agent, collectd)

    port.write("link", False)
    port.add(SymbolErrors=20)
    assert port.truth()["LinkDowned"] == SOME_COUNTS["LinkDowned"] + 1
    collectd.wait_for(f"{port.series}/ib_state", DOWN)
    snmpd.wait_for(f"ibcPortSource.{port.index}", "sysfs")
    snmpd.wait_for(f"ibcTotalLinkDowned.{port.index}", port.truth()["LinkDowned"])
    with pytest.raises(SnmpError, match="resourceUnavailable"):
        snmpd.set(f"ibcReset.{port.index}", "all")

    received = port.truth()["RcvPackets"]
    port.write("link", True)
    collectd.wait_for(f"{port.series}/ib_state", ACTIVE)
    snmpd.wait_for(f"ibcPortSource.{port.index}", "pma")
    # A second after a link comes up, the kernel queries the subnet administrator. That is traffic,
    # so the true counts hold still only once the reply is in.
    wait_equal(lambda: port.truth()["RcvPackets"], received + 1, "the count of received packets")
    port.add(SymbolErrors=7, RcvErrors=9)
    wait_for_truth(port, agent, collectd)
    settle(port, collectd)
    assert_never_wrong(port, collectd)
    assert (outside_resets(port, collectd), port.read("pma_sets")) == (0, sets)


def test_totals_and_resets_follow_devices_that_swap_names(lab, host, snmpd, adapters):
    port, other = adapters.load(devices=2)
    port.add(**SOME_COUNTS)
    other.add(SymbolErrors=500)
    collectd = Collectd(lab, host, interval=INTERVAL)
    agent = Agent(lab, host, snmpd)
    wait_for_truth(port, agent, collectd)
    # From here on, only the stored state knows the totals.
    snmpd.set(f"ibcReset.{port.index}", "all")

    for renamed, name in (port, "renamed"), (other, "fake0"):
        lab.run(["rdma", "dev", "set", renamed.device, "name", name])
        renamed.device = name
    port.add(RcvErrors=11)
    wait_for_truth(port, agent, collectd)
    wait_for_truth(other, agent, collectd)
    assert set(snmpd.walk("ibcPortLid")) == {f"ibcPortLid.{p.index}" for p in (port, other)}

    snmpd.set(f"ibcReset.{other.index}", "errors")
    assert (other.sysfs()["SymbolErrors"], port.sysfs()["RcvErrors"]) == (0, 11)
    assert snmpd.get(f"ibcPortOutsideResets.{port.index}") == 0


def test_a_driver_loaded_late_and_then_again_keeps_its_totals(lab, host, snmpd, adapters):
    collectd = Collectd(lab, host, interval=INTERVAL)
    agent = Agent(lab, host, snmpd)
    assert snmpd.get("ibcPortCount.0") == 0
    [port] = adapters.load()
    port.add(**{name: count + 4 for name, count in SOME_COUNTS.items()})
    wait_for_truth(port, agent, collectd)

    adapters.unload()
    snmpd.wait_for("ibcPortCount.0", 0)
    collectd.wait_for("ibcounters/count-ports", 0)

    [port] = adapters.load()
    # Less than before: a real adapter may keep its counters, so only a fall shows a new start.
    port.add(**SOME_COUNTS)
    wanted = {name: 2 * count + 4 for name, count in SOME_COUNTS.items()}
    wait_equal(lambda: agent.totals(port.index), wanted, "the subagent's totals")
    wait_equal(lambda: collectd.totals(port.series), wanted, "collectd's totals")
    snmpd.set(f"ibcReset.{port.index}", "all")
    assert not any(port.hardware().values())


def test_umad_loaded_late_is_taken_up(lab, host, snmpd, port, undo):
    lab.run(["rmmod", "ib_umad"])
    undo.callback(lab.run, ["modprobe", "ib_umad"])
    agent = Agent(lab, host, snmpd)
    wait_for_truth(port, agent)
    assert snmpd.get(f"ibcPortSource.{port.index}") == "sysfs"
    assert "umad" in snmpd.get(f"ibcPortProblem.{port.index}")

    lab.run(["modprobe", "ib_umad"])
    snmpd.wait_for(f"ibcPortSource.{port.index}", "pma")
    # Not sooner: the PMA's first sample has none before it, so it only sets the start.
    port.add(SymbolErrors=4)
    snmpd.set(f"ibcReset.{port.index}", "all")
    assert not any(port.hardware().values())
    assert agent.totals(port.index) == port.truth()


def unload_umad(lab, undo):
    """rmmod fails during a sample, so it may need another try."""
    undo.callback(lab.run, ["modprobe", "ib_umad"])
    wait_until(lambda: lab.run(["rmmod", "ib_umad"], check=False).returncode == 0, "rmmod")


def test_umad_can_be_unloaded_under_running_front_ends(lab, host, snmpd, port, undo):
    collectd = Collectd(lab, host, interval=0.5)
    agent = Agent(lab, host, snmpd, Interval=0.5)
    wait_for_truth(port, agent, collectd)
    snmpd.set(f"ibcReset.{port.index}", "errors")
    assert snmpd.get(f"ibcPortSource.{port.index}") == "pma"
    assert "umad" not in collectd.log()

    unload_umad(lab, undo)
    snmpd.wait_for(f"ibcPortSource.{port.index}", "sysfs")
    wait_until(lambda: "is ib_umad loaded?" in collectd.log(), "collectd to miss umad")
    port.add(SymbolErrors=4)
    wait_for_truth(port, agent, collectd)

    lab.run(["modprobe", "ib_umad"])
    snmpd.wait_for(f"ibcPortSource.{port.index}", "pma")
    wait_until(lambda: "umad device works now" in collectd.log(), "collectd to find umad")
    port.add(RcvErrors=3)
    snmpd.set(f"ibcReset.{port.index}", "all")
    assert not any(port.hardware().values())
    wait_for_truth(port, agent, collectd)
    assert_never_wrong(port, collectd)
    assert outside_resets(port, collectd) == 0


def test_umad_can_be_unloaded_with_fabric_on_once_the_port_is_down(lab, host, snmpd, port, undo):
    Agent(lab, host, snmpd, Interval=0.5, Fabric="all")
    snmpd.wait_for(f"ibcPortSource.{port.index}", "pma")
    undo.callback(port.write, "link", True)
    port.write("link", False)
    unload_umad(lab, undo)
    snmpd.wait_for(f"ibcPortSource.{port.index}", "sysfs")
