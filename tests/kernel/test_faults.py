"""A PMA or a driver that misbehaves costs its own values, and only for as long as it does."""

import pytest

from kernel.adapters import SOME_COUNTS, Fault
from kernel.checks import INTERVAL, assert_never_wrong, outside_resets, settle, wait_for_truth
from lab import Agent, Collectd, SnmpError, wait_until


@pytest.mark.parametrize(
    "fault", [Fault.PMA_FAILS, Fault.PMA_SILENT, Fault.PMA_BUSY], ids=lambda fault: fault.name
)
def test_a_pma_that_gives_no_values_is_not_taken_for_a_clear(lab, host, snmpd, port, fault):
    """The kernel shows the empty answer of a busy PMA as counters that read 0."""
    readers = [
        Collectd(lab, host, interval=INTERVAL, Source=source, StateDir=lab.folder("state"))
        for source in ("pma", "sysfs")
    ]
    agent = Agent(lab, host, snmpd)
    wait_for_truth(port, agent, *readers)

    port.write("fault", fault)
    port.add(SymbolErrors=6, XmitOctets=4000)
    agent.settle()
    with pytest.raises(SnmpError, match="commitFailed|resourceUnavailable"):
        snmpd.set(f"ibcReset.{port.index}", "all")
    for collectd in readers:
        settle(port, collectd)
    port.write("fault", Fault.NONE)

    snmpd.wait_for(f"ibcPortSource.{port.index}", "pma")
    wait_for_truth(port, agent, *readers)
    assert agent.currents(port.index) == port.truth()
    assert snmpd.get(f"ibcPortOutsideResets.{port.index}") == 0
    for collectd in readers:
        assert_never_wrong(port, collectd)
        assert outside_resets(port, collectd) == 0
    assert port.read("pma_sets") == 0


@pytest.mark.parametrize(
    "fault", [Fault.DRIVER_HANGS, Fault.PMA_HANGS], ids=lambda fault: fault.name
)
def test_a_driver_that_hangs_stalls_no_other_device(lab, host, snmpd, adapters, fault):
    """A PMA that hangs blocks the kernel's MAD queue, and with it every close and open of umad."""
    stuck, healthy = adapters.load(devices=2)
    stuck.add(**SOME_COUNTS)
    collectd = Collectd(lab, host, interval=INTERVAL)
    agent = Agent(lab, host, snmpd)
    wait_for_truth(stuck, agent, collectd)

    stuck.write("fault", fault)
    wait_until(lambda: stuck.read("hung_calls"), "a call to hang")
    snmpd.wait_for(f"ibcTotalSymbolErrors.{stuck.index}", None)
    settle(healthy, collectd)
    sent, hung = len(collectd.history(f"{stuck.series}/ib_octets")), stuck.read("hung_calls")

    healthy.add(**SOME_COUNTS)
    wait_for_truth(healthy, agent, collectd)
    snmpd.set(f"ibcReset.{healthy.index}", "all")
    assert not any(healthy.sysfs().values())
    settle(healthy, collectd)
    assert len(collectd.history(f"{stuck.series}/ib_octets")) == sent
    assert stuck.read("hung_calls") == hung, "threads pile up in the driver"

    stuck.add(SymbolErrors=2)
    stuck.write("fault", Fault.NONE)
    wait_for_truth(stuck, agent, collectd)
    assert_never_wrong(stuck, collectd)
