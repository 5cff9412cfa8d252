"""A reset costs neither front end anything, whenever it falls and whoever dies."""

import contextlib
import os
import pwd
import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from integration.local_port import (
    DISTINCT,
    SWEEP_ONCE,
    assert_totals,
    between_reads,
    column,
    hardware,
    history,
    put,
    reset,
    write,
)
from lab import Action, Agent, Collectd, Method, SnmpError


def test_counts_that_came_and_went_between_two_reads_arrive_once(sim, snmpd, agent, collectd):
    with between_reads(collectd):
        for count in (300, 20, 1):
            put(sim, SymbolErrors=count)
            reset(snmpd, "SymbolErrors")
        put(sim, SymbolErrors=4000)

    assert_totals(agent, collectd, SymbolErrors=4321)
    assert collectd.value("ibcounters-ibsim0:1/derive-outside_resets") == (0,)


@pytest.mark.threaded
def test_200_resets_while_collectd_reads(lab, sim, host, snmpd):
    dice = random.Random(1)
    truth = {"SymbolErrors": 0, "XmitWait": 0, "XmitOctets": 0}
    put(sim, **truth)
    agent = Agent(lab, host, snmpd, Interval=0.03, ResetGap=0.001)
    collectd = Collectd(lab, host, interval=0.02)
    collectd.settle()

    for _ in range(200):
        counts = {name: 4 * dice.randrange(1, 10000) for name in truth}
        put(sim, **counts)
        reset(snmpd, *counts)
        truth = {name: truth[name] + counts[name] for name in truth}

    assert_totals(agent, collectd, **truth)
    assert len(set(collectd.total_history("SymbolErrors"))) > 10
    assert column(snmpd, "ibcPortOutsideResets") == 0
    assert collectd.value("ibcounters-ibsim0:1/derive-outside_resets") == (0,)


def kill_in_reset(sim, agent, action, step):
    """Kills the subagent while the MAD of that step is held, and then loses that MAD."""
    held = sim.hook.rule(action, pid=agent.process.pid, skip=step)
    with ThreadPoolExecutor() as pool:
        answer = pool.submit(reset, agent.snmpd, "SymbolErrors", "XmitOctets")
        held.wait()
        agent.process.kill()
        held.discard()
        assert isinstance(answer.exception(), SnmpError)


@pytest.mark.parametrize("action", [Action.HOLD_REQUEST, Action.HOLD_REPLY], ids=lambda a: a.name)
def test_kill_at_each_step_of_a_reset(lab, sim, host, snmpd, action):
    put(sim, SymbolErrors=1, XmitOctets=4)
    truth = {"SymbolErrors": 1, "XmitOctets": 4}
    collectd = Collectd(lab, host, interval=0.03)
    collectd.settle()
    agent = Agent(lab, host, snmpd, Interval=SWEEP_ONCE)
    sim.hook.record()
    reset(snmpd, *truth)
    steps = [request.method for request in sim.hook.requests(pid=agent.process.pid)]
    assert steps[0] == steps[-1] == Method.GET and steps.count(Method.SET) == 2

    for step in range(len(steps)):
        with between_reads(collectd):
            before = hardware(sim)
            put(sim, **{name: before[name] + 400 for name in truth})
            truth = {name: total + 400 for name, total in truth.items()}
            kill_in_reset(sim, agent, action, step)

        assert_totals(collectd, **truth)
        agent.start()
        assert {name: agent.totals()[name] for name in truth} == truth, f"step {step}"


def test_a_set_that_lands_after_its_sender_died(lab, sim, host, snmpd, collectd):
    agent = Agent(lab, host, snmpd, Interval=SWEEP_ONCE)
    with between_reads(collectd), ThreadPoolExecutor() as pool:
        put(sim, SymbolErrors=90)
        with sim.hook.rule(Action.HOLD_REQUEST, method=Method.SET) as held:
            pool.submit(reset, snmpd, "SymbolErrors")
            held.wait()
            agent.process.kill()
        assert hardware(sim)["SymbolErrors"] == 0

    assert_totals(collectd, Agent(lab, host, snmpd), SymbolErrors=90)
    assert history(snmpd, "Cause", "SymbolErrors") == [("request", 90)]


def test_one_front_end_on_the_pma_and_the_other_on_sysfs(lab, sim, host, snmpd):
    def mirror():
        host.sysfs.set_counters("ibsim0", **hardware(sim))

    put(sim, **DISTINCT)
    mirror()
    agent = Agent(lab, host, snmpd, Source="pma")
    collectd = Collectd(lab, host, interval=0.03, Source="sysfs")
    assert_totals(collectd, **DISTINCT)
    sim.hook.record()
    total = DISTINCT["SymbolErrors"]

    for pause in (between_reads, contextlib.nullcontext) * 2:
        total += 500
        with pause(collectd), ThreadPoolExecutor() as pool:
            put(sim, SymbolErrors=hardware(sim)["SymbolErrors"] + 500)
            mirror()
            # A kernel's files fall with the Set, so these do before its reply arrives.
            with sim.hook.rule(Action.HOLD_REPLY, method=Method.SET) as held:
                answer = pool.submit(reset, snmpd, "SymbolErrors")
                held.wait()
                host.sysfs.set_counters("ibsim0", SymbolErrors=0)
            answer.result()
        assert_totals(collectd, SymbolErrors=total)

    assert_totals(agent, collectd, **DISTINCT | {"SymbolErrors": total})
    assert sim.hook.requests(pid=collectd.process.pid) == []


def test_totals_baselines_and_history_survive_restarts(sim, snmpd, agent, collectd):
    put(sim, SymbolErrors=100, RcvErrors=30)
    reset(snmpd, "SymbolErrors")
    write(snmpd, "ibcResetBaseline", "errors")
    put(sim, SymbolErrors=7, RcvErrors=32)
    recorded = history(snmpd, "Date", "Cause", "Outcome", "SymbolErrors")
    assert [row[1] for row in recorded] == ["request", "baseline"]

    agent.restart()
    collectd.restart()

    assert_totals(agent, collectd, SymbolErrors=107, RcvErrors=32)
    assert column(snmpd, "ibcCurrentSymbolErrors") == 7
    assert column(snmpd, "ibcCurrentRcvErrors") == 2
    assert history(snmpd, "Date", "Cause", "Outcome", "SymbolErrors") == recorded


@pytest.mark.parametrize("end", ["stop", "kill"])
def test_a_reset_while_collectd_is_down_reaches_it(sim, snmpd, agent, collectd, end):
    put(sim, SymbolErrors=100)
    assert_totals(collectd, SymbolErrors=100)
    getattr(collectd.process, end)()

    put(sim, SymbolErrors=150)
    reset(snmpd, "SymbolErrors")
    put(sim, SymbolErrors=9)
    collectd.start()

    assert_totals(agent, collectd, SymbolErrors=159)


def test_sampling_does_not_write_the_ledger(lab, sim, agent, collectd):
    def written():
        files = (lab.state_dir / name for name in ("ledger.db", "ledger.db-wal"))
        return [file.stat().st_mtime_ns for file in files if file.exists()]

    before = written()
    for count in (1, 2, 3):
        put(sim, SymbolErrors=count)
        assert_totals(agent, collectd, SymbolErrors=count)

    assert before and written() == before


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can start a process as another user")
@pytest.mark.parametrize("collectd_first", [True, False], ids=["collectd-first", "agent-first"])
def test_front_ends_as_different_users(lab, sim, host, snmpd, collectd_first):
    os.chown(lab.state_dir, 0, pwd.getpwnam("nobody").pw_gid)
    lab.state_dir.chmod(0o770)
    collectd = Collectd(lab, host) if collectd_first else None
    if collectd:
        collectd.settle()
    agent = Agent(lab, host, snmpd, user="nobody")
    collectd = collectd or Collectd(lab, host)
    collectd.settle()

    with between_reads(collectd):
        put(sim, SymbolErrors=60)
        reset(snmpd, "SymbolErrors")

    assert_totals(agent, collectd, SymbolErrors=60)
    assert not [file for file in lab.state_dir.iterdir() if file.stat().st_mode & 0o007]
