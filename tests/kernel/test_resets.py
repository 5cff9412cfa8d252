"""snmpset through the kernel's umad device, with perfquery and sysfs as witnesses."""

import pytest

from kernel.adapters import SOME_COUNTS, WIDE_ERRORS
from kernel.checks import INTERVAL, assert_never_wrong, outside_resets, settle, wait_for_truth
from lab import Agent, Collectd, counters


def without(counts, cleared):
    return {name: 0 if name in cleared else count for name, count in counts.items()}


@pytest.mark.parametrize("capabilities", [{}, WIDE_ERRORS], ids=["narrow", "wide"])
def test_snmpset_clears_what_it_names_and_no_total(lab, host, snmpd, adapters, capabilities):
    bystander, port = adapters.load(ports=2, **capabilities)
    bystander.add(**SOME_COUNTS)
    port.add(**SOME_COUNTS)
    collectd = Collectd(lab, host, interval=INTERVAL)
    agent = Agent(lab, host, snmpd)
    wait_for_truth(port, agent, collectd)
    assert snmpd.get(f"ibcPortSource.{port.index}") == "pma"
    assert port.read("pma_sets") == 0

    cleared = set()
    for name, value, group in [
        ("ibcResetCounters", "symbolErrors", [counters.BY_NAME["SymbolErrors"]]),
        ("ibcReset", "errors", counters.ERRORS),
        ("ibcReset", "traffic", counters.TRAFFIC),
    ]:
        snmpd.set(f"{name}.{port.index}", value)
        cleared |= {counter.name for counter in group}
        left = without(SOME_COUNTS, cleared)
        assert agent.currents(port.index) == left
        assert port.hardware() == left
        assert port.sysfs() == left

    assert snmpd.get(f"ibcResetResult.{port.index}") == "cleared"
    assert (bystander.read("pma_sets"), bystander.sysfs()) == (0, SOME_COUNTS)
    port.add(SymbolErrors=3, RcvOctets=400)
    wait_for_truth(port, agent, collectd)
    assert_never_wrong(port, collectd)
    assert outside_resets(port, collectd) == 0


def test_wide_errors_count_on_where_sysfs_sticks(lab, host, snmpd, adapters):
    [port] = adapters.load(**WIDE_ERRORS)
    port.add(SymbolErrors=2**40, RcvErrors=70_000, XmitOctets=2**50)
    agent = Agent(lab, host, snmpd)
    assert agent.totals(port.index) == port.truth() == port.hardware()
    assert port.sysfs()["SymbolErrors"] == 65535
    assert not snmpd.get(f"ibcPortSaturated.{port.index}")

    symbol_errors_in_counter_select2 = 1 << 16
    snmpd.set(f"ibcResetExtCounterSelect.{port.index}", symbol_errors_in_counter_select2)
    assert port.read("pma_sets") == 1
    assert port.perfquery("-x") == without(port.truth(), {"SymbolErrors"})
    assert port.sysfs()["SymbolErrors"] == 65535
    assert agent.totals(port.index) == port.truth()


def test_a_clear_by_perfquery_is_noticed_on_both_sources(lab, host, snmpd, port):
    collectd = Collectd(lab, host, interval=INTERVAL, Source="sysfs")
    agent = Agent(lab, host, snmpd)
    wait_for_truth(port, agent, collectd)

    port.perfquery("-R")
    snmpd.wait_for(f"ibcPortOutsideResets.{port.index}", 1)
    settle(port, collectd)
    port.add(SymbolErrors=5)
    wait_for_truth(port, agent, collectd)
    assert agent.currents(port.index) == port.hardware()
    assert outside_resets(port, collectd) == 1
    assert_never_wrong(port, collectd)
