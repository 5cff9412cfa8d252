"""A ledger that another program locks or spoils, and a `collectd -T` that must leave it alone."""

import contextlib
import sqlite3

import pytest

from integration.local_port import assert_totals, hardware, put, reset
from integration.remote_ports import Fabric
from lab import Agent, Collectd, SnmpError, paths, wait_until


def open_ledger(lab):
    return contextlib.closing(sqlite3.connect(lab.state_dir / "ledger.db", isolation_level=None))


@pytest.mark.threaded
def test_while_the_ledger_is_locked_resets_fail_and_reading_goes_on(lab):
    fabric = Fabric(lab)
    for port in fabric.links:
        fabric.sim.set_counters(*port, SymbolErrors=5)
    agent = fabric.start_agent(AllowReset="fabric", AutoClear="fabric")
    fabric.hook.record()

    with open_ledger(lab) as ledger:
        ledger.execute("BEGIN IMMEDIATE")
        fabric.snmpd.set("ibcJobTarget.0", "*", "ibcJobReset.0", "errors")
        fabric.snmpd.wait_for("ibcJobState.0", "failed")
        agent.process.wait_for_output("cut short, because another process holds the ledger")
        with pytest.raises(SnmpError) as refusal:
            fabric.set("ibcReset", "leaf2", 1, "errors")
        assert refusal.value.reason == "resourceUnavailable"
        fabric.sim.set_counters("host3", 1, SymbolErrors=60000)
        fabric.wait_for("ibcTotalSymbolErrors", "host3", 1, 60000)
        agent.settle(8)
        assert fabric.hook.sets() == []

    wait_until(lambda: not fabric.sim.perfquery("host3", 1)["SymbolErrors"], "AutoClear")
    agent.process.wait_for_output("works again")
    assert agent.log().count("database is locked; reading goes on, and totals are saved") == 1
    assert agent.log().count("AutoClear of SymbolErrors: unavailable") == 1
    agent.restart()
    fabric.wait_for("ibcTotalSymbolErrors", "host3", 1, 60000)


def test_a_lock_does_not_hide_a_worse_fault_that_follows_it(lab, sim, snmpd, agent):
    put(sim, SymbolErrors=5)
    with open_ledger(lab) as ledger:
        ledger.execute("BEGIN IMMEDIATE")
        with pytest.raises(SnmpError):
            reset(snmpd, "SymbolErrors")
        agent.process.wait_for_output("database is locked")
        ledger.execute("PRAGMA user_version = 2")
        ledger.execute("COMMIT")

    agent.process.wait_for_output("from a newer version")
    assert_totals(agent, SymbolErrors=5)
    assert not list(lab.state_dir.glob("*corrupt*"))


def test_a_row_that_cannot_be_decoded_costs_only_its_own_port(lab):
    fabric = Fabric(lab)
    agent = fabric.start_agent(AllowReset="fabric")
    for node in ("host3", "host4"):
        fabric.sim.set_counters(node, 1, SymbolErrors=1000)
        fabric.set("ibcReset", node, 1, "errors")
        fabric.sim.set_counters(node, 1, SymbolErrors=1)
    agent.stop()
    spoilt = fabric.nodes["host3"].key
    with open_ledger(lab) as ledger:
        ledger.execute("UPDATE ports SET account = x'00ff' WHERE node = ?", [spoilt])

    agent.start()

    fabric.wait_for("ibcTotalSymbolErrors", "host4", 1, 1001)
    fabric.wait_for("ibcTotalSymbolErrors", "host3", 1, 1)
    agent.process.wait_for_output(f"{spoilt}:1: the ledger's row of its totals cannot be decoded")
    assert not list(lab.state_dir.glob("*corrupt*"))


def test_a_state_folder_that_appears_after_the_start_brings_its_totals(lab, sim, host, snmpd):
    agent = Agent(lab, host, snmpd)
    put(sim, SymbolErrors=1000)
    reset(snmpd, "SymbolErrors")
    agent.stop()
    away = lab.state_dir.rename(lab.path / "away")
    agent.start()
    put(sim, SymbolErrors=7)
    assert_totals(agent, SymbolErrors=7)

    away.rename(lab.state_dir)

    snmpd.wait_for('ibcTotalSymbolErrors."ibsim0".1', 1007)
    agent.restart()
    assert_totals(agent, SymbolErrors=1007)


def test_collectd_t_shows_the_stored_totals_and_writes_nothing(lab, sim, host, snmpd):
    collectd = Collectd(lab, host, interval=3600, AutoClear="local")
    collectd.wait_for("ibcounters/count-ports", 1)
    agent = Agent(lab, host, snmpd)
    put(sim, SymbolErrors=1000)
    reset(snmpd, "SymbolErrors")
    agent.stop()
    put(sim, SymbolErrors=60000)
    sim.hook.record()
    with open_ledger(lab) as ledger:
        before = list(ledger.iterdump())

        lab.run(
            [paths.COLLECTD, "-T", "-C", collectd.config],
            host.environment(paths.PLUGIN),
            folder=collectd.folder,
        )

        assert list(ledger.iterdump()) == before
    assert collectd.totals()["SymbolErrors"] == 61000
    assert (sim.hook.sets(), hardware(sim)["SymbolErrors"]) == ([], 60000)
