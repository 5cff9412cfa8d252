"""Front ends that run without root, and so cannot open the umad device."""

import shutil
import signal

import pytest

from kernel.checks import INTERVAL, assert_never_wrong, outside_resets, settle, wait_for_truth
from lab import Agent, Collectd, SnmpError, run_agent

USER = "nobody"


@pytest.fixture(autouse=True)
def shared_state(lab):
    shutil.chown(lab.state_dir, group="nogroup")
    lab.state_dir.chmod(0o2770)


def test_the_subagent_reads_sysfs_and_takes_baselines(lab, host, snmpd, port):
    agent = Agent(lab, host, snmpd, user=USER)
    wait_for_truth(port, agent)
    assert snmpd.get(f"ibcPortSource.{port.index}") == "sysfs"

    with pytest.raises(SnmpError, match="resourceUnavailable"):
        snmpd.set(f"ibcReset.{port.index}", "all")
    assert snmpd.get(f"ibcResetResult.{port.index}") == "unavailable"
    assert "Permission denied" in agent.log()
    assert "Permission denied" in run_agent(lab, host, "--dump", user=USER).stdout

    snmpd.set(f"ibcResetBaseline.{port.index}", "all")
    assert set(agent.currents(port.index).values()) == {0}
    assert agent.totals(port.index) == port.sysfs() == port.truth()
    assert port.read("pma_sets") == 0


def test_resets_by_root_cost_an_unprivileged_collectd_nothing(lab, host, snmpd, port):
    agent = Agent(lab, host, snmpd)
    collectd = Collectd(lab, host, interval=INTERVAL, user=USER)
    wait_for_truth(port, agent, collectd)
    assert snmpd.get(f"ibcPortSource.{port.index}") == "pma"
    assert "Permission denied" in collectd.log()

    def count_and_reset():
        port.add(SymbolErrors=100, XmitOctets=4000)
        snmpd.set(f"ibcReset.{port.index}", "all")

    for _ in range(3):
        count_and_reset()
    # These counts come and go unseen, so only the ledger can bring them to collectd.
    collectd.process.signal(signal.SIGSTOP)
    count_and_reset()
    collectd.process.signal(signal.SIGCONT)

    assert not any(port.sysfs().values())
    settle(port, collectd)
    wait_for_truth(port, agent, collectd)
    assert_never_wrong(port, collectd)
    assert outside_resets(port, collectd) == 0
