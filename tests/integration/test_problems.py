"""Problems from end to end, through a real snmpd, snmptrapd and collectd."""

import re
import time

import pytest

from integration.remote_ports import Fabric
from lab import Agent, Collectd, Snmpd, SnmpError, Snmptrapd, topology, wait_equal

OPTIONS = {"Fabric": "all", "DiscoveryInterval": 1}


@pytest.fixture
def fabric(lab):
    return Fabric(lab)


def texts(snmpd):
    return [text.partition(", for ")[0] for text in snmpd.walk("ibcProblemText").values()]


def test_a_bad_cable_is_raised_once_and_a_reset_clears_it_in_both_front_ends(lab, fabric):
    trapd = Snmptrapd(lab)
    snmpd = Snmpd(lab, trapd)
    agent = Agent(lab, fabric.host, snmpd, Events="problems", AllowReset="fabric", **OPTIONS)
    collectd = Collectd(lab, fabric.host, Events="problems", **OPTIONS)
    snmpd.wait_for("ibcUnjudged.0", "")
    collectd.settle(fabric.series("spine", 2) + "/ib_state")
    assert snmpd.get("ibcProblemCount.0") == 0

    fabric.sim.set_counters("spine", 2, SymbolErrors=5000)
    snmpd.wait_for("ibcProblemsOfKind.errors", 1)
    collectd.wait_for("ibcounters/count-problems_errors", 1)
    row = fabric.index("spine", 2) + ".errors"
    text, severity = snmpd.get_many(f"ibcProblemText.{row}", f"ibcProblemSeverity.{row}")
    assert re.match(r"spine:2 <-> leaf2:8: SymbolErrors [\d,]+/h at spine", text)
    assert severity == "critical"
    assert f"event: problem (errors, critical): {text[:30]}" in agent.log()

    snmpd.set("ibcReset." + fabric.index("spine", 2), "errors")
    assert snmpd.get("ibcProblemCount.0") == 0
    assert fabric.sim.perfquery("spine", 2)["SymbolErrors"] == 0
    collectd.wait_for("ibcounters/count-problems_errors", 0)
    wait_equal(
        lambda: [(trap.name, trap.values["ibcEventProblemKind.0"]) for trap in trapd.traps()],
        [("ibcProblemRaised", "errors"), ("ibcProblemCleared", "errors")],
        "traps",
    )
    wait_equal(
        lambda: [(n.severity, n.fields["type_instance"]) for n in collectd.notifications()],
        [("FAILURE", "problem_errors"), ("OKAY", "problem_errors")],
        "notifications",
    )


def test_the_rate_in_the_evidence_is_the_true_one(fabric):
    fabric.start_agent()
    began = time.monotonic()
    for errors in range(100, 2100, 100):
        fabric.sim.set_counters("leaf1", 8, SymbolErrors=errors)
        fabric.agent.settle(0)
    true_rate = fabric.sim.perfquery("leaf1", 8)["SymbolErrors"] / (time.monotonic() - began) * 3600
    (text,) = texts(fabric.snmpd)
    shown = int(re.findall(r"([\d,]+)/h", text)[0].replace(",", ""))
    assert true_rate / 2 < shown < true_rate * 2


@pytest.mark.parametrize("choice", ["all", "switches"])
def test_a_dead_host_is_named_across_a_restart_until_it_is_acknowledged(lab, fabric, choice):
    options = {**OPTIONS, "Fabric": choice}
    agent = fabric.start_agent(**options)
    snmpd = fabric.snmpd
    collectd = Collectd(lab, fabric.host, **options)
    collectd.settle(fabric.series("leaf2", 1) + "/ib_state")
    fabric.sim.unlink("host3")
    wait_equal(lambda: texts(snmpd), ["leaf2:1 <-> host3:1: the link is down"], "problems")
    collectd.wait_for("ibcounters/count-problems_down", 1)

    row = fabric.index("leaf2", 1) + ".down"
    since = snmpd.get(f"ibcProblemSince.{row}")
    agent.restart()
    fabric.rediscover()
    assert texts(snmpd) == ["leaf2:1 <-> host3:1: the link is down"]
    assert snmpd.get(f"ibcProblemSince.{row}") == since
    assert fabric.get("ibcPortLastPeerKey", "leaf2", 1) == fabric.nodes["host3"].key
    assert fabric.get("ibcPortLastPeerName", "leaf2", 1) == "host3"

    fabric.hook.record()
    snmpd.set(f"ibcProblemAcknowledge.{row}", "true")
    assert texts(snmpd) == []
    collectd.wait_for("ibcounters/count-problems_down", 0)
    assert fabric.hook.sets() == []


def test_a_narrow_link_can_be_acknowledged_only_by_true_and_only_where_it_is(lab):
    layout = topology.small_fabric()
    layout.link("leaf2", 8, "spine", 2, "1xEDR")
    fabric = Fabric(lab, layout)
    fabric.start_agent()
    snmpd = fabric.snmpd
    (text,) = texts(snmpd)
    assert re.fullmatch(r"spine:2 <-> leaf2:8: 1X; .* 4X", text)

    row = fabric.index("spine", 2)
    for kind, value, error in (("degraded", "false", "wrongValue"), ("down", "true", "noCreation")):
        with pytest.raises(SnmpError, match=error):
            snmpd.set(f"ibcProblemAcknowledge.{row}.{kind}", value)
    assert snmpd.get("ibcProblemCount.0") == 1
    snmpd.set(f"ibcProblemAcknowledge.{row}.degraded", "true")
    assert snmpd.get_many("ibcProblemCount.0", f"ibcProblemAcknowledge.{row}.degraded") == [
        0,
        "true",
    ]


def test_the_other_end_is_named_though_it_is_not_read(fabric):
    fabric.start_agent(Port=f"{fabric.nodes['leaf2'].key}:8")
    fabric.sim.set_counters("leaf2", 8, RcvErrors=5000)
    fabric.snmpd.wait_for("ibcProblemCount.0", 1)
    assert texts(fabric.snmpd)[0].startswith("leaf2:8 <-> spine:2: RcvErrors ")
