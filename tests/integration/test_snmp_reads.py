"""Walks and GETs through a real snmpd."""

import datetime
import re

import pytest
from local_port import DISTINCT, column, hardware, put, write

from lab import Agent, Host, SnmpError, SysfsTree, counters
from lab.agent import LOCAL_PORT
from lab.snmp import V2C_READER

V1_READER = ["-v1", "-c", "public"]


def test_a_walk_gives_the_hardware_values_with_the_types_of_the_mib(lab, sim, host, snmpd):
    put(sim, **DISTINCT)
    agent = Agent(lab, host, snmpd)
    witness = hardware(sim)
    write(snmpd, "ibcResetBaseline", "errors")
    # Details take a few sweeps to appear, and must not do so between the two walks.
    agent.settle(3)

    # Both tools stop with an error at a name that is out of order.
    walks = [snmpd.run(tool, "ibcountersMIB") for tool in ("snmpwalk", "snmpbulkwalk")]
    assert [(walk.returncode, walk.stderr) for walk in walks] == [(0, "")] * 2
    assert "Wrong Type" not in walks[0].stdout
    names = [re.findall(r"^IBCOUNTERS-MIB::(\S+) =", walk.stdout, re.M) for walk in walks]
    assert names[0] == names[1]
    assert (names[0][0], names[0][-1]) == ("ibcPortCount.0", "ibcResetNote.0")

    tree = snmpd.walk("ibcountersMIB")
    for name in DISTINCT:
        is_error = counters.BY_NAME[name] in counters.ERRORS
        assert tree[f"ibcTotal{name}.{LOCAL_PORT}"] == witness[name]
        assert tree[f"ibcCurrent{name}.{LOCAL_PORT}"] == (0 if is_error else witness[name])
    assert f"ibcTotalQp1Dropped.{LOCAL_PORT}" not in tree


def test_the_port_table_describes_the_port(sim, snmpd, agent):
    wanted = {
        "ibcPortName": "ibsim0:1",
        "ibcPortNodeName": "host1",
        "ibcPortNodeType": "adapter",
        "ibcPortNodeGuid": sim.topology.nodes["host1"].key,
        "ibcPortLocal": "true",
        "ibcPortLinkLayer": "infiniband",
        "ibcPortLid": sim.lid("host1"),
        "ibcPortState": "active",
        "ibcPortPhysState": "linkUp",
        "ibcPortRate": 100000,
        "ibcPortWidth": 4,
        "ibcPortSpeed": "edr",
        "ibcPortSource": "pma",
        "ibcPortReachable": "true",
        "ibcPortSaturated": frozenset(),
        "ibcPortOutsideResets": 0,
        "ibcResetResult": "none",
        "ibcResetTime": 0,
    }
    assert {name: column(snmpd, name) for name in wanted} == wanted
    assert snmpd.get_many("ibcPortCount.0", "ibcJobState.0", "ibcJobEndTime.0") == [1, "idle", 0]
    assert snmpd.number("ibcMadsSent.0") > 0
    assert snmpd.number("ibcSweepDuration.0") > 0


def test_columns_side_by_side_skip_their_own_holes(lab, snmpd):
    tree = SysfsTree(lab)
    for number, device in enumerate(("mlx5_10", "mlx5_2", "mlx5_1"), 1):
        tree.add_port(device, guid=16 * number)
        tree.set_counters(device, SymbolErrors=number)
    tree.set_counters("mlx5_10", LinkDowned=9)
    Agent(lab, Host(tree), snmpd)

    columns = ("ibcTotalSymbolErrors", "ibcTotalLinkDowned")
    result = snmpd.run("snmpbulkget", *columns, security=[*V2C_READER, "-Cr3", "-OqsU"])
    assert result.stdout.splitlines() == [
        'ibcTotalSymbolErrors."mlx5_1".1 3',
        'ibcTotalLinkDowned."mlx5_10".1 9',
        'ibcTotalSymbolErrors."mlx5_2".1 2',
        'ibcCurrentSymbolErrors."mlx5_1".1 3',
        'ibcTotalSymbolErrors."mlx5_10".1 1',
        'ibcCurrentSymbolErrors."mlx5_2".1 2',
    ]


def test_the_longest_names_pass_through_snmpd(lab, snmpd):
    tree = SysfsTree(lab)
    device = "d" * 63
    tree.add_port(device)
    tree.write(tree.port(device) / "hw_counters", {"a" * 48: 1, "b" * 60: 2, "b" * 61: 3})
    Agent(lab, Host(tree), snmpd)

    assert snmpd.get(f'ibcDriverTotal."{device}".1."{"a" * 48}"') == 1
    assert sorted(snmpd.walk("ibcDriverTotal").values()) == [1, 2, 3]


def test_snmpv1_sees_everything_but_the_counters(snmpd, agent):
    walk = snmpd.run("snmpwalk", "ibcountersMIB", security=V1_READER).stdout
    assert "ibcPortLid" in walk and "ibcJobState" in walk and "ibcTotal" not in walk
    with pytest.raises(SnmpError, match="noSuchName"):
        snmpd.get(f"ibcTotalSymbolErrors.{LOCAL_PORT}", security=V1_READER)


def test_times_are_in_sysuptime_and_hold_still(sim, snmpd, agent):
    put(sim, SymbolErrors=5)
    before, earliest = snmpd.number("sysUpTime.0"), datetime.datetime.utcnow()
    write(snmpd, "ibcReset", "errors")
    after, latest = snmpd.number("sysUpTime.0"), datetime.datetime.utcnow()

    def times():
        return {name: at for name, at in snmpd.walk("ibcountersMIB").items() if "Time." in name}

    first = times()
    # The agent learns sysUpTime from a reply, and so runs behind by the time that this took.
    assert before - 50 <= first[f"ibcResetTime.{LOCAL_PORT}"] <= after
    (date,) = snmpd.walk("ibcResetLogDate").values()
    logged = datetime.datetime.strptime(date, "%Y-%m-%d,%H:%M:%S.%f,+0:0")
    assert earliest - datetime.timedelta(seconds=0.1) <= logged <= latest

    # Net-SNMP takes up sysUpTime anew at each ping, which comes after a quiet second.
    goal = after + 130
    agent.process.wait_until(lambda: snmpd.number("sysUpTime.0") > goal, "a ping")
    assert times() == first

    snmpd.stop()
    snmpd.start()
    snmpd.wait_for(f"ibcResetTime.{LOCAL_PORT}", 0)
    assert set(times().values()) == {0}
