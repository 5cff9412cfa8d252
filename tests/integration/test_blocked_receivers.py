"""Whoever takes our log lines, values or notifications may stop, and the reading goes on."""

import contextlib
import dataclasses
import os

import pytest

from integration.local_port import assert_totals, between_reads, hardware, put, reset
from lab import Action, Agent, Attribute, Collectd, SnmpError, wait_equal, wait_until

pytestmark = pytest.mark.threaded


def open_both_ends(lab, fifo):
    return lab.cleanup.enter_context(
        open(fifo, "r+b", buffering=0, opener=lambda p, flags: os.open(p, flags | os.O_NONBLOCK))
    )


def assert_reads_on(sim):
    with sim.hook.rule(Action.DELAY, 0, attribute=Attribute.PORT_COUNTERS) as reads:
        reads.wait(3)


def assert_auto_clear_works(sim):
    """Each clear makes a log line and a notification."""
    for _ in range(2):
        put(sim, SymbolErrors=60000)
        wait_equal(lambda: hardware(sim)["SymbolErrors"], 0, "SymbolErrors under AutoClear")


def test_the_subagent_serves_and_resets_while_nobody_reads_its_stderr(lab, sim, host, snmpd):
    os.mkfifo(fifo := lab.path / "stderr")
    pipe = open_both_ends(lab, fifo)
    while pipe.write(b"\n" * 4096):
        pass
    redirected = dataclasses.replace(host, prefix=["sh", "-c", 'exec "$@" 2>"$0"', fifo])
    agent = Agent(lab, redirected, snmpd)

    for count in (5, 6):
        put(sim, SymbolErrors=count)
        reset(snmpd, "SymbolErrors")
    with pytest.raises(SnmpError):
        snmpd.set('ibcReset."mlx5_9".1', "errors")
    assert_totals(agent, SymbolErrors=11)

    log = bytearray()
    wait_until(lambda: log.extend(pipe.read() or b"") or b"refused a SET" in log, "the log")
    assert log.index(b"SymbolErrors=5") < log.index(b"SymbolErrors=6") < log.index(b"mlx5_9:1")


def test_the_subagent_reads_on_while_snmpd_is_stopped(lab, sim, host, snmpd):
    agent = Agent(lab, host, snmpd, AutoClear="local")

    with between_reads(snmpd):
        assert_auto_clear_works(sim)
        assert_reads_on(sim)

    agent.process.wait_until(agent.sweeps, "its return to snmpd")
    assert_totals(agent, SymbolErrors=120000)


@contextlib.contextmanager
def blocked(lab, path):
    """Opening a FIFO blocks until it has a reader, and the stock plugin opens it for each line."""
    os.mkfifo(fifo := lab.path / "fifo")
    os.link(fifo, link := lab.path / "link")
    link.replace(path)
    try:
        yield
    finally:
        open_both_ends(lab, fifo)
        path.unlink()


# log_logstash takes every notification. At level info it blocks write_log, the lab's writer, too.
@pytest.mark.parametrize("level", ["notice", "info"], ids=["log-and-notifications", "writer-too"])
def test_the_plugin_reads_on_while_a_receiver_blocks(lab, sim, host, level):
    file = lab.path / "logstash"
    config = f'LoadPlugin log_logstash\n<Plugin log_logstash>\nLogLevel {level}\nFile "{file}"\n'
    # collectd warns of a read callback that outlasts the interval, and would block itself.
    collectd = Collectd(lab, host, interval=0.4, config=f"{config}</Plugin>", AutoClear="local")
    collectd.settle()

    with blocked(lab, file):
        assert_auto_clear_works(sim)
        assert_reads_on(sim)
        if level == "notice":
            assert_totals(collectd, SymbolErrors=120000)
        else:
            assert collectd.totals()["SymbolErrors"] < 120000
        assert collectd.log().count("plugin: ibsim0:1: AutoClear of") < 2

    assert_totals(collectd, SymbolErrors=120000)
    wait_equal(lambda: collectd.log().count("plugin: ibsim0:1: AutoClear of"), 2, "the log lines")
