"""What goes onto the wire, seen from inside ibsim, and what it clears, seen by perfquery."""

import itertools

import pytest

from integration.local_port import (
    DISTINCT,
    SWEEP_ONCE,
    assert_totals,
    column,
    hardware,
    history,
    put,
    reset,
    write,
)
from lab import Action, Agent, Attribute, Collectd, Method, SnmpError, counters

NARROW, WIDE = Attribute.PORT_COUNTERS, Attribute.PORT_COUNTERS_EXTENDED
# Given this select bit of PortCountersExtended, ibsim clears XmitPackets instead of RcvPackets.
MISWIRED_BIT = 3


def both_attributes(sim):
    return {NARROW: sim.perfquery("host1", 1), WIDE: sim.perfquery("host1", 1, extended=True)}


def sets(sim):
    return [(request.attribute, request.select) for request in sim.hook.sets()]


@pytest.mark.parametrize(
    "name, attribute, held",
    [
        ("ibcResetCounterSelect", NARROW, counters.PORT_COUNTERS),
        ("ibcResetExtCounterSelect", WIDE, counters.PORT_COUNTERS_EXTENDED),
    ],
    ids=["PortCounters", "PortCountersExtended"],
)
def test_each_select_bit_clears_its_own_counter(sim, snmpd, agent, name, attribute, held):
    for bit, counter in enumerate(held):
        if (attribute, bit) == (WIDE, MISWIRED_BIT):
            continue
        put(sim, **DISTINCT)
        wanted = both_attributes(sim)
        wanted[attribute][counter.name] = 0
        sim.hook.record()

        write(snmpd, name, 1 << bit)

        assert agent.currents()[counter.name] == 0, counter.name
        assert both_attributes(sim) == wanted, counter.name
        assert sets(sim) == [(attribute, 1 << bit)], counter.name


def test_read_back_catches_a_device_that_clears_the_wrong_counter(sim, snmpd, agent, collectd):
    put(sim, **DISTINCT)

    with pytest.raises(SnmpError):
        write(snmpd, "ibcResetExtCounterSelect", 1 << MISWIRED_BIT)

    assert hardware(sim)["RcvPackets"] == DISTINCT["RcvPackets"]
    assert hardware(sim)["XmitPackets"] == 0
    assert column(snmpd, "ibcResetNotCleared") == {"rcvPackets"}
    assert column(snmpd, "ibcCurrentRcvPackets") == DISTINCT["RcvPackets"]
    assert_totals(agent, collectd, **DISTINCT)
    assert column(snmpd, "ibcPortOutsideResets") == 0


def test_a_named_counter_is_cleared_in_each_attribute(sim, snmpd, agent):
    put(sim, **DISTINCT)
    wanted = both_attributes(sim)
    wanted[NARROW]["RcvOctets"] = wanted[WIDE]["RcvOctets"] = 0

    reset(snmpd, "RcvOctets")

    assert both_attributes(sim) == wanted


@pytest.mark.parametrize(
    "group, members, result",
    [
        ("errors", counters.ERRORS, "cleared"),
        ("traffic", counters.TRAFFIC, "partlyCleared"),
        ("all", counters.ALL, "partlyCleared"),
    ],
    ids=["errors", "traffic", "all"],
)
def test_a_group_clears_its_members(sim, snmpd, agent, collectd, group, members, result):
    put(sim, **DISTINCT)
    wanted = hardware(sim) | {c.name: 0 for c in members if c.name in DISTINCT}

    write(snmpd, "ibcReset", group)

    assert agent.currents() == wanted
    assert hardware(sim) == wanted | {"RcvPackets": DISTINCT["RcvPackets"]}
    assert column(snmpd, "ibcResetResult") == result
    assert_totals(agent, collectd, **DISTINCT)


def test_a_baseline_sends_no_set(sim, snmpd, agent, collectd):
    put(sim, SymbolErrors=40)
    sim.hook.record()

    write(snmpd, "ibcResetBaseline", "errors")

    assert column(snmpd, "ibcCurrentSymbolErrors") == 0
    put(sim, SymbolErrors=43)
    assert_totals(agent, collectd, SymbolErrors=43)
    assert column(snmpd, "ibcCurrentSymbolErrors") == 3
    assert sets(sim) == []


@pytest.mark.parametrize("front_end", ["agent", "collectd"])
def test_a_steady_read_costs_two_gets(request, sim, front_end):
    sim.hook.record()
    reader = request.getfixturevalue(front_end)
    # The FEC mode is asked for once, in the background.
    sim.hook.wait_for_requests(Attribute.PORT_INFO_EXTENDED)
    sim.hook.record()
    reader.settle()
    reader.settle()

    sent = sim.hook.requests(mgmt_class=None)

    assert {(mad.method, mad.attribute) for mad in sent} == {
        (Method.GET, NARROW),
        (Method.GET, WIDE),
    }
    assert all(first.attribute != then.attribute for first, then in itertools.pairwise(sent))


def test_one_sweep_asks_for_each_attribute_once(lab, sim, host, snmpd):
    sim.hook.record()
    Agent(lab, host, snmpd, Interval=SWEEP_ONCE, Details="none")

    asked = sorted(request.attribute for request in sim.hook.requests())

    assert asked == [Attribute.CLASS_PORT_INFO, NARROW, WIDE]


def test_sets_keep_the_reset_gap(lab, sim, host, snmpd):
    gap = 0.15
    Agent(lab, host, snmpd, ResetGap=gap)
    sim.hook.record()

    for _ in range(3):
        put(sim, XmitOctets=400)
        reset(snmpd, "XmitOctets")

    times = [request.microseconds / 1e6 for request in sim.hook.sets()]
    assert len(times) == 6
    # The times are of arrival, and ibsim may get to a request late.
    assert all(then - first > gap * 0.6 for first, then in itertools.pairwise(times))
    assert times[-1] - times[0] > gap * 4.6


@pytest.mark.parametrize(
    "action, value, outcome",
    [
        (Action.IGNORE, None, "ignored"),
        (Action.SILENCE, 0.05, "timedOut"),
        (Action.REFUSE, 0x000C, "refused"),
    ],
    ids=["ignored", "timed-out", "refused"],
)
def test_a_set_that_fails_changes_nothing(sim, snmpd, agent, collectd, action, value, outcome):
    put(sim, SymbolErrors=70)
    sim.hook.record()

    with sim.hook.rule(action, value, method=Method.SET), pytest.raises(SnmpError):
        reset(snmpd, "SymbolErrors")

    assert column(snmpd, "ibcResetResult") == outcome
    assert history(snmpd, "Cause", "Outcome") == [("request", outcome)]
    assert_totals(agent, collectd, SymbolErrors=70)
    assert column(snmpd, "ibcCurrentSymbolErrors") == hardware(sim)["SymbolErrors"] == 70
    assert sets(sim) == [(NARROW, 1)]


@pytest.mark.parametrize(
    "action, value",
    [(Action.LOSE_REPLY, 0.05), (Action.DUPLICATE, None), (Action.SHORTEN, None)],
    ids=["lost", "doubled", "short"],
)
def test_a_set_with_a_spoilt_reply_counts_once(sim, snmpd, agent, collectd, action, value):
    put(sim, SymbolErrors=70)
    sim.hook.record()

    with sim.hook.rule(action, value, method=Method.SET):
        reset(snmpd, "SymbolErrors")

    assert column(snmpd, "ibcResetResult") == "cleared"
    put(sim, SymbolErrors=5)
    assert_totals(agent, collectd, SymbolErrors=75)
    assert sets(sim) == [(NARROW, 1)]


def test_nothing_is_written_unasked(lab, sim, host, snmpd):
    put(sim, SymbolErrors=65535, LinkDowned=250)
    sim.hook.record()

    assert_totals(Agent(lab, host, snmpd), Collectd(lab, host), SymbolErrors=65535, LinkDowned=250)

    assert sets(sim) == []
