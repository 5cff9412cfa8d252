"""`ibcounters snapshot` and `check` on a compute node, with and without the subagent."""

import json
import signal

import pytest

from integration.cli_hosts import QUICK, needs_root, sysfs_host
from lab import Action, Agent, Attribute, Cli, Host, Ibsim, SysfsTree, topology

OK, WARNING, CRITICAL, UNKNOWN = range(4)
# A check must take its own sample, so no routine one comes in any test's time.
NEVER = 3600


@pytest.fixture
def tree(lab):
    return sysfs_host(lab, "mlx5_0", "mlx5_1", "mlx5_2", "mlx5_3")[1]


@pytest.fixture(params=["subagent", "alone", pytest.param("nobody", marks=needs_root)])
def cli(request, lab, tree):
    host, options = Host(tree), {"Source": "sysfs"}
    if request.param == "subagent":
        snmpd = request.getfixturevalue("snmpd")
        return Cli(lab, host, Agent(lab, host, snmpd, Interval=NEVER, **options))
    return Cli(lab, host, user="nobody" if request.param == "nobody" else None, **options)


def rises(result):
    return {f"{port['key']}:{port['port']}": port["counters"] for port in result["rose"]}


def kinds(result):
    return [(problem["kind"], problem["ends"][0]["key"]) for problem in result["problems"]]


def test_each_job_is_judged_by_what_rose_in_its_own_time(cli, tree):
    first = cli.snapshot("first")
    tree.set_counters("mlx5_1", SymbolErrors=77, XmitOctets=4000)
    second = cli.snapshot("second")
    tree.set_counters("mlx5_0", SymbolErrors=1, RcvRemotePhysErrors=5000)

    result = cli.json("check", "--since", first, status=WARNING)
    assert (result["status"], kinds(result)) == ("warning", [("errors", "mlx5_1")])
    few = {"mlx5_0:1": {"SymbolErrors": 1, "RcvRemotePhysErrors": 5000}}
    assert rises(result) == few | {"mlx5_1:1": {"SymbolErrors": 77}}
    assert rises(cli.json("check", "--since", second)) == few
    strict = cli.json("check", "--since", second, "--strict", status=WARNING)
    assert kinds(strict) == [("errors", "mlx5_0")]


def test_a_link_that_changed_during_the_job_fails_it(cli, tree):
    before = cli.snapshot()
    tree.write(tree.port("mlx5_0"), {"rate": "25 Gb/sec (1X EDR)"})
    tree.set_counters("mlx5_1", LinkDowned=1)
    warnings = [("degraded", "mlx5_0"), ("flapping", "mlx5_1")]
    assert kinds(cli.json("check", "--since", before, status=WARNING)) == warnings

    tree.set_state("mlx5_2", up=False)
    tree.remove_device("mlx5_3")
    result = cli.json("check", "--since", before, status=CRITICAL)
    assert kinds(result) == [("down", "mlx5_2"), ("missing", "mlx5_3"), *warnings]
    assert [problem["severity"] for problem in result["problems"][:2]] == ["critical"] * 2


def test_a_port_whose_errors_cannot_be_read_is_never_fine(cli, tree):
    before = cli.snapshot()
    for file in (tree.port("mlx5_1") / "counters").iterdir():
        file.write_text("N/A (no PMA)\n")

    [reason] = cli.json("check", *QUICK, status=UNKNOWN)["unjudged"]
    assert "mlx5_1:1" in reason and "can't be read" in reason
    assert cli.text("check", "--since", before, status=UNKNOWN).startswith("IB UNKNOWN - ")


def test_a_late_or_lost_datagram_fails_no_check_but_a_mute_switch_does(lab, snmpd):
    sim = Ibsim(lab, topology.small_fabric())
    agent = Agent(lab, sim.host(), snmpd, Fabric="all", Interval=3, MadTimeout=5)
    cli = Cli(lab, sim.host(), agent)
    before = cli.snapshot()
    queries = {"lid": sim.lid("leaf2"), "attribute": Attribute.PORT_COUNTERS}

    with sim.hook.rule(Action.HOLD_REPLY, port=8, **queries) as late:
        check = cli.start("check", "--since", before)
        late.wait()
        sweeps = agent.sweeps()
        agent.process.wait_until(lambda: agent.sweeps() > sweeps, "the sweep's deadline")
    assert check.wait() == OK, check.output()
    with sim.hook.rule(Action.SILENCE, count=1, **queries) as lost:
        cli.text("check")
        assert lost.hits() == 1
    with sim.hook.rule(Action.REFUSE, **queries):
        assert cli.text("check", status=UNKNOWN).startswith("IB UNKNOWN - leaf2:")


def test_alone_a_port_that_only_the_first_sample_read_is_not_fine(lab, sim, host):
    with sim.hook.rule(Action.REFUSE, attribute=Attribute.PORT_COUNTERS, skip=1):
        text = Cli(lab, host, Source="pma").text("problems", *QUICK, status=UNKNOWN)

    assert "Not judged: ibsim0:1: the error counters can't be read" in text


def test_an_outside_clear_hides_nothing_from_the_subagent(lab, sim, host, agent):
    cli = Cli(lab, host, agent)
    before = cli.snapshot()
    sim.set_counters("host1", 1, SymbolErrors=77)
    agent.settle()
    sim.clear("host1", 1, 0xFFFF)

    assert sim.perfquery("host1", 1)["SymbolErrors"] == 0
    result = cli.json("check", "--since", before, status=WARNING)
    assert rises(result) == {"ibsim0:1": {"SymbolErrors": 77}}
    assert result["notes"][0].startswith("ibsim0:1: cleared by another tool")
    assert cli.json("check", "--since", cli.snapshot())["notes"] == []


def test_nor_from_a_host_that_has_only_the_plugin(lab, sim, host, collectd):
    cli = Cli(lab, host)
    before = cli.snapshot()
    assert json.loads(before.read_text())["keeper"] == "collectd"
    sim.set_counters("host1", 1, SymbolErrors=77)
    collectd.settle()
    sim.clear("host1", 1, 0xFFFF)
    collectd.settle()

    result = cli.json("check", "--since", before, status=WARNING)
    assert rises(result) == {"ibsim0:1": {"SymbolErrors": 77}}
    collectd.stop()
    assert "can't be compared" in cli.text("check", "--since", before, status=UNKNOWN)


def test_with_nobody_keeping_totals_a_counter_that_fell_is_never_fine(lab, sim, host):
    sim.set_counters("host1", 1, SymbolErrors=5)
    cli = Cli(lab, host)
    before = cli.snapshot()
    assert json.loads(before.read_text())["ports"][0]["total"] == sim.hardware("host1", 1)
    sim.clear("host1", 1, 0xFFFF)

    result = cli.json("check", "--since", before, status=UNKNOWN)
    assert "a counter fell" in result["unjudged"][0] and "is seen only if" in result["notes"][0]


def test_a_restart_of_the_subagent_during_the_job_loses_nothing(lab, tree, snmpd):
    agent = Agent(lab, Host(tree), snmpd, Source="sysfs")
    cli = Cli(lab, Host(tree), agent, Source="sysfs")
    before = cli.snapshot()
    agent.stop()
    assert "can't be compared" in cli.text("check", "--since", before, status=UNKNOWN)
    tree.set_counters("mlx5_0", SymbolErrors=3)
    agent.start()

    assert rises(cli.json("check", "--since", before)) == {"mlx5_0:1": {"SymbolErrors": 3}}


def test_a_snapshot_that_cannot_be_used_is_never_fine(lab, tree):
    cli = Cli(lab, Host(tree), Source="sysfs")
    good = cli.snapshot().read_text()
    spoilt = {
        "empty": "",
        "cut short": good[: len(good) // 2],
        "two in one": good + good,
        "other JSON": "[1]",
        "later format": good.replace('"format":1', '"format":2'),
        "negative count": good.replace('"SymbolErrors":0', '"SymbolErrors":-1'),
        "no ports": json.dumps(json.loads(good) | {"ports": []}),
        "other adapter": good.replace("0x0000000000000010", "0x0000000000000011"),
    }
    for name, text in spoilt.items():
        (lab.path / name).write_text(text)

    for name in *spoilt, "absent", ".":
        result = cli.json("check", "--since", lab.path / name, status=UNKNOWN)
        assert result["status"] == "unknown" and result["unjudged"], name


def test_no_adapter_is_never_fine(lab, snmpd):
    host = Host(SysfsTree(lab))
    for cli in Cli(lab, host), Cli(lab, host, Agent(lab, host, snmpd)):
        assert cli.text("check", *QUICK, status=UNKNOWN).startswith("IB UNKNOWN - no adapter")
        assert "no adapter" in cli.text("problems", *QUICK, status=UNKNOWN)
        assert "no adapter" in cli.error("snapshot")


def test_nor_is_a_host_none_of_whose_links_came_up(lab):
    host, tree = sysfs_host(lab, "mlx5_0", "mlx5_1")
    cli = Cli(lab, host, Source="sysfs")
    tree.set_state("mlx5_0", up=False)
    cli.text("check", *QUICK)
    tree.set_state("mlx5_1", up=False)

    assert cli.text("check", *QUICK, status=UNKNOWN).startswith("IB UNKNOWN - no link is up")


def test_a_subagent_that_is_stopped_or_killed_is_never_fine_even_in_mid_check(
    lab, sim, host, snmpd
):
    agent = Agent(lab, host, snmpd, Interval=NEVER, MadTimeout=5, Details="none")
    cli = Cli(lab, host, agent)

    with sim.hook.rule(Action.SILENCE) as queries:
        begun = cli.start("check")
        queries.wait()
        agent.process.signal(signal.SIGSTOP)
        assert "did not answer" in cli.text("check", status=UNKNOWN)
        assert begun.wait() == UNKNOWN and "did not answer" in begun.output()
        agent.process.kill()
    agent.start()
    with sim.hook.rule(Action.SILENCE) as queries:
        cut_off = cli.start("check")
        queries.wait()
        agent.process.kill()
    assert cut_off.wait() == UNKNOWN and "closed the connection" in cut_off.output()


def test_alone_it_sees_errors_between_its_two_samples_and_says_what_it_cannot_see(lab, sim, host):
    sim.set_counters("host1", 1, SymbolErrors=5000)
    cli = Cli(lab, host)
    old = cli.json("problems", *QUICK)
    assert old["problems"] == [] and "watched for only 0.01 s" in old["notes"][0]

    counters = {"attribute": Attribute.PORT_COUNTERS, "skip": 1}
    with sim.hook.rule(Action.HOLD_REQUEST, **counters) as second_sample:
        check = Cli(lab, host, MadTimeout=5).start("check", *QUICK)
        second_sample.wait()
        sim.set_counters("host1", 1, SymbolErrors=9000)
    assert check.wait() == CRITICAL and "ibsim0:1: SymbolErrors" in check.output()
