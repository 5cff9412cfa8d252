"""Clears by other programs, and counters that fill up."""

import pytest

from integration.local_port import DISTINCT, assert_totals, column, hardware, history, put, reset
from lab import Action, Agent, Attribute, Collectd, Method, wait_equal

OUTSIDE_RESETS = "ibcounters-ibsim0:1/derive-outside_resets"
SATURATED = "ibcounters-ibsim0:1/count-saturated"


@pytest.mark.threaded
def test_an_outside_clear_counts_once(sim, snmpd, agent, collectd):
    put(sim, **DISTINCT)
    assert_totals(agent, collectd, **DISTINCT)
    began = column(snmpd, "ibcPortDiscontinuityTime")
    current_began = column(snmpd, "ibcCurrentDiscontinuityTime")

    sim.clear("host1", 1, 0x0001)
    put(sim, SymbolErrors=3)

    assert_totals(agent, collectd, **DISTINCT | {"SymbolErrors": DISTINCT["SymbolErrors"] + 3})
    assert agent.currents() == hardware(sim)
    assert column(snmpd, "ibcPortOutsideResets") == 1
    assert collectd.value(OUTSIDE_RESETS) == (1,)
    assert history(snmpd, "Cause", "Counters") == [("outside", {"symbolErrors"})]
    assert column(snmpd, "ibcCurrentDiscontinuityTime") > current_began
    assert column(snmpd, "ibcPortDiscontinuityTime") == began


def test_outside_clears_in_a_row_each_count(sim, snmpd, agent, collectd):
    for clears in (1, 2, 3):
        put(sim, SymbolErrors=50)
        assert_totals(agent, collectd, SymbolErrors=50 * clears)
        sim.clear("host1", 1, 0x0001)
        assert_totals(agent, collectd, SymbolErrors=50 * clears)

    assert column(snmpd, "ibcPortOutsideResets") == 3
    assert history(snmpd, "Cause", "SymbolErrors") == [("outside", 50)] * 3


def test_a_clear_of_the_form_that_we_do_not_read_is_none(sim, snmpd, agent, collectd):
    put(sim, **DISTINCT)
    assert_totals(agent, collectd, **DISTINCT)

    sim.clear("host1", 1, 0xF000)

    assert_totals(agent, collectd, **DISTINCT)
    assert column(snmpd, "ibcPortOutsideResets") == 0


def test_a_clear_while_both_are_down_is_noticed(sim, snmpd, agent, collectd):
    put(sim, SymbolErrors=80)
    assert_totals(agent, collectd, SymbolErrors=80)
    agent.stop()
    collectd.stop()

    sim.clear("host1", 1, 0x0001)
    put(sim, SymbolErrors=2)
    agent.start()
    collectd.start()

    assert_totals(agent, collectd, SymbolErrors=82)
    assert column(snmpd, "ibcPortOutsideResets") == 1


@pytest.mark.parametrize(
    "action, value",
    [(Action.REFUSE, 0x0001), (Action.REFUSE, 0x001C), (Action.SILENCE, 0), (Action.SHORTEN, 70)],
    ids=["busy", "error", "silent", "short"],
)
def test_a_failed_reply_is_no_clear(sim, snmpd, agent, collectd, action, value):
    put(sim, **DISTINCT)
    assert_totals(agent, collectd, **DISTINCT)

    with sim.hook.rule(action, value) as rule:
        rule.wait(12)
    put(sim, SymbolErrors=500)

    snmpd.wait_for('ibcTotalSymbolErrors."ibsim0".1', 500)
    collectd.wait_for("ibcounters-ibsim0:1/ib_errors-symbol_errors", 500)
    assert_totals(agent, collectd, **DISTINCT | {"SymbolErrors": 500})
    assert column(snmpd, "ibcPortOutsideResets") == 0
    assert history(snmpd, "Cause") == []


def test_saturation_shows_until_a_reset(sim, snmpd, agent, collectd):
    # The narrow XmitOctets is full too, but its 64-bit twin is the one that is read.
    put(sim, SymbolErrors=65535, BufferOverruns=15, LinkDowned=254, XmitOctets=1 << 40)
    assert_totals(agent, collectd, SymbolErrors=65535, BufferOverruns=15)
    assert column(snmpd, "ibcPortSaturated") == {"symbolErrors", "bufferOverruns"}
    assert collectd.value(SATURATED) == (2,)

    reset(snmpd, "SymbolErrors")

    assert column(snmpd, "ibcPortSaturated") == {"bufferOverruns"}
    collectd.wait_for(SATURATED, 1)


@pytest.mark.threaded
def test_auto_clear_in_two_processes_counts_once(lab, sim, host, snmpd):
    untouched = {"RcvErrors": 49000, "XmitOctets": 4 * 0xF0000000}
    put(sim, **untouched)
    agent = Agent(lab, host, snmpd, Interval=0.03, AutoClear="local")
    collectd = Collectd(lab, host, interval=0.03, AutoClear="local")
    collectd.settle()
    sim.hook.record()

    for _ in range(8):
        put(sim, SymbolErrors=50000)
        wait_equal(lambda: sim.perfquery("host1", 1)["SymbolErrors"], 0, "the hardware")
        # Counts that fill the counter again before the read-back would hide the clear.
        agent.settle()
        collectd.settle()

    assert_totals(agent, collectd, SymbolErrors=400000, **untouched)
    assert column(snmpd, "ibcCurrentSymbolErrors") == 400000
    assert column(snmpd, "ibcPortOutsideResets") == 0
    sets = [(request.attribute, request.select) for request in sim.hook.sets()]
    assert sets == [(Attribute.PORT_COUNTERS, 0x0001)] * 8
    assert history(snmpd, "Cause", "SymbolErrors") == [("autoClear", 50000)] * 8


def test_auto_clear_gives_up_on_a_device_that_ignores_sets(lab, sim, host, snmpd):
    agent = Agent(lab, host, snmpd, Interval=0.02, AutoClear="local")
    ignored = sim.hook.rule(Action.IGNORE, method=Method.SET)

    put(sim, SymbolErrors=60000)
    agent.process.wait_for_output("AutoClear")
    tries = ignored.hits()
    agent.settle(30)

    assert ignored.hits() == tries
    assert len([line for line in agent.log().splitlines() if "AutoClear" in line]) == 1
    assert_totals(agent, SymbolErrors=60000)
