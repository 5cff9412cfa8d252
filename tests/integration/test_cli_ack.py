"""`ibcounters ack`, with SNMP as the witness."""

import os

import pytest

from integration.cli_hosts import needs_root, sysfs_host
from lab import Agent, Cli, Collectd, Ibsim, topology, wait_equal

MAY_WRITE = {"ControlGroup": os.getgid()}


@pytest.fixture
def sim(lab):
    return Ibsim(lab, topology.small_fabric())


def listed(cli, *flags):
    lines = cli.run("problems", *flags).stdout.splitlines()
    return [line.split()[:3] for line in lines if line.startswith(("critical", "warning"))]


def test_either_end_names_a_cable_and_kind_picks_one_of_its_problems(lab, sim, host, snmpd):
    agent = Agent(lab, host, snmpd, Fabric="all", **MAY_WRITE)
    cli = Cli(lab, host, agent)
    cli.text("check")
    sim.set_counters("leaf2", 8, SymbolErrors=100, XmitDiscards=9000)
    snmpd.wait_for("ibcProblemCount.0", 2)

    [problem] = cli.json("ack", "spine:2", "--kind", "drops")["problems"]
    assert (problem["kind"], problem["acknowledged"]) == ("drops", True)
    assert listed(cli) == [["warning", "errors", "leaf2:8"]]
    assert "has no such problem" in cli.error("ack", "spine:2", "--kind", "down")
    assert "has no problem" in cli.error("ack", "spine:1")
    cli.text("ack", "leaf2:8")
    assert snmpd.get("ibcProblemCount.0") == 0 and cli.text("check").startswith("IB OK")
    assert len(listed(cli, "--acknowledged")) == 2

    sim.set_counters("leaf2", 8, SymbolErrors=9000)
    assert "leaf2:8 <-> spine:2: SymbolErrors" in cli.text("check", status=2)


def test_a_host_that_has_left_is_shown_by_its_switch_port_and_can_be_forgotten(
    lab, sim, host, snmpd
):
    cli = Cli(lab, host, Agent(lab, host, snmpd, Fabric="all", **MAY_WRITE))
    cli.text("check")
    sim.unlink("host3")
    snmpd.wait_for("ibcProblemsOfKind.down", 1)
    assert listed(cli) == [["critical", "down", "leaf2:1"]]
    assert "leaf2:1 <-> host3:1" in cli.text("problems", status=2)

    cli.text("ack", "host3", "--note", "sent for repair")
    assert cli.text("problems", "--acknowledged") == "5 links, and none needs attention\n"


def test_an_adapter_that_has_gone_can_be_named_and_only_a_strict_check_ignores_an_ack(lab, snmpd):
    host, tree = sysfs_host(lab, "mlx5_0", "mlx5_1")
    cli = Cli(lab, host, Agent(lab, host, snmpd, Source="sysfs", **MAY_WRITE))
    tree.remove_device("mlx5_1")
    snmpd.wait_for("ibcProblemCount.0", 1)
    assert listed(cli) == [["critical", "missing", "mlx5_1"]]

    cli.text("ack", "mlx5_1")
    assert cli.text("problems") == "1 link, and it needs no attention\n"

    tree.set_counters("mlx5_0", SymbolErrors=65535)
    before = cli.snapshot()
    cli.text("ack", "mlx5_0")
    cli.text("check", "--since", before)
    assert "stuck" in cli.text("check", "--since", before, "--strict", status=1)


@needs_root
def test_a_host_with_only_the_plugin_can_forget_an_adapter(lab):
    host, tree = sysfs_host(lab, "mlx5_0", "mlx5_1")
    cli = Cli(lab, host, Source="sysfs")
    assert "needs the subagent or the collectd plugin" in cli.error("ack", "mlx5_1")
    collectd = Collectd(lab, host, Source="sysfs")
    collectd.wait_for("ibcounters/count-ports", 2)
    tree.remove_device("mlx5_1")
    collectd.wait_for("ibcounters/count-problems_missing", 1)
    wait_equal(lambda: listed(cli, "--sample", "0.1"), [["critical", "missing", "mlx5_1"]], "it")

    cli.text("ack", "mlx5_1")
    assert listed(cli, "--sample", "0.1") == []
    collectd.wait_for("ibcounters/count-problems_missing", 0)
