"""`ibcounters reset` and `history`, with perfquery as the witness."""

import grp
import os
import pwd
import re
import shutil
import signal

import pytest

from integration.cli_hosts import QUICK, needs_root, sysfs_host
from lab import Action, Agent, Cli, Collectd, Ibsim, Method, topology, wait_equal

ERRORS = {"SymbolErrors": 77, "RcvErrors": 5}
CLEAN = dict.fromkeys(ERRORS, 0)
FABRIC = {"Fabric": "all", "AllowReset": "fabric"}
# Over the socket, root may reset and so may the members of ControlGroup.
pytestmark = needs_root


@pytest.fixture
def sim(lab):
    sim = Ibsim(lab, topology.small_fabric())
    for node, port in ("host1", 1), ("leaf1", 1), ("leaf2", 1), ("leaf2", 8), ("spine", 2):
        sim.set_counters(node, port, **ERRORS)
    sim.hook.record()
    return sim


@pytest.fixture
def agent(lab, host, snmpd):
    return Agent(lab, host, snmpd, Interval=1, **FABRIC)


@pytest.fixture(params=["subagent", "alone"])
def cli(request, lab, host):
    if request.param == "alone":
        return Cli(lab, host, **FABRIC)
    return Cli(lab, host, request.getfixturevalue("agent"))


def errors(sim, node, port):
    values = sim.perfquery(node, port)
    return {name: values[name] for name in ERRORS}


def ports_set(sim):
    return {(request.lid, request.port) for request in sim.hook.sets()}


@pytest.mark.threaded
def test_a_link_is_cleared_at_both_ends_and_nowhere_else_and_is_on_record(sim, cli):
    text = cli.text("reset", "--link", "leaf2:8", "--note", "cable swapped\n\x1b[2J")

    assert text == "leaf2:8: cleared errors\nspine:2: cleared errors\n"
    assert errors(sim, "leaf2", 8) == errors(sim, "spine", 2) == CLEAN
    assert ports_set(sim) == {(sim.lid("leaf2"), 8), (sim.lid("spine"), 2)}
    for end in cli.json("show", "spine:2", *QUICK)["ends"]:
        assert (end["current"]["SymbolErrors"], end["total"]["SymbolErrors"]) == (0, 77)
        assert end["clean_since"] == pytest.approx(end["reset_at"], abs=1)
    [row] = cli.json("history", "spine:2")["resets"]
    assert (row["user"], row["note"]) == ("root", "cable swapped??[2J")
    assert row["counters"].items() >= ERRORS.items()
    assert re.search(r"spine:2 .* root +SymbolErrors 77, RcvErrors 5; cable", cli.text("history"))


# test_cli_tasks.py takes the resets of the next two tests through the subagent.
def test_only_the_named_counters_are_cleared_and_a_baseline_clears_none(lab, sim, host):
    cli = Cli(lab, host)
    cli.text("reset", "ibsim0:1", "--counters", "SymbolErrorCounter")
    assert errors(sim, "host1", 1) == ERRORS | {"SymbolErrors": 0}

    sim.hook.record()
    assert cli.text("reset", "ibsim0:1", "--baseline") == "ibsim0:1: baseline set for errors\n"
    assert sim.hook.sets() == [] and errors(sim, "host1", 1)["RcvErrors"] == 5
    assert cli.json("ports", "ibsim0", *QUICK)["ports"][0]["current"]["RcvErrors"] == 0


def test_a_node_is_reset_only_after_a_yes(lab, sim, host):
    cli = Cli(lab, host, **FABRIC)
    assert "give --yes to reset 8 ports" in cli.error("reset", "leaf2")
    refused = cli.on_terminal("reset", "leaf2", typed="\n")
    assert refused.returncode == 1 and "Clear errors on 8 ports of leaf2? [y/N]" in refused.text
    assert sim.hook.sets() == []

    agreed = cli.on_terminal("reset", "leaf2", typed="y\n")
    assert agreed.returncode == 0 and agreed.text.endswith("Reset 8 of 8 ports\n")
    assert errors(sim, "leaf2", 1) == errors(sim, "leaf2", 8) == CLEAN
    assert {lid for lid, _ in ports_set(sim)} == {sim.lid("leaf2")}


def test_a_long_reset_shows_its_progress_and_the_subagent_finishes_it_after_ctrl_c(
    lab, sim, host, agent
):
    terminal = Cli(lab, host, agent).in_tmux("reset", "--all")
    with sim.hook.rule(Action.DELAY, 0.15, lid=sim.lid("leaf2")):
        terminal.wait_for(r"28 ports of every node\? \[y/N\]")
        terminal.press("y", "Enter")
        terminal.wait_for(r"^\d+ of 28 ports done")
        os.kill(terminal.program_pid(), signal.SIGINT)
        terminal.wait_for("the subagent goes on with the reset\nended with 1$")

    wait_equal(lambda: errors(sim, "leaf2", 8), CLEAN, "the last port's errors")


def test_a_long_reset_says_how_far_it_got_if_the_subagent_dies(lab, sim, host, snmpd):
    agent = Agent(lab, host, snmpd, MadTimeout=5, **FABRIC)
    with sim.hook.rule(Action.SILENCE, method=Method.SET):
        terminal = Cli(lab, host, agent).in_tmux("reset", "leaf2", "--yes")
        terminal.wait_for(r"^\d of 8 ports done")
        agent.process.kill()

    terminal.wait_for(r"left at \d of 8 ports done.*\nended with 1$")


def test_all_goes_on_past_a_switch_that_ignores_it_and_then_fails(sim, cli):
    with sim.hook.rule(Action.IGNORE, method=Method.SET, lid=sim.lid("spine")):
        result = cli.json("reset", "--all", "--yes", status=1)

    assert [(port["name"], port["port"]) for port in result["results"]] == [("spine", 2)]
    assert (result["ports"], result["failed"], result["down"]) == (28, 1, 0)
    assert errors(sim, "spine", 2) == ERRORS
    assert errors(sim, "host1", 1) == errors(sim, "leaf2", 8) == CLEAN


@pytest.mark.parametrize("with_subagent", [True, False], ids=["subagent", "alone"])
def test_allow_reset_binds_root_too(lab, sim, host, snmpd, with_subagent):
    # The subagent goes by its own options, whatever the command is given.
    agent = Agent(lab, host, snmpd, Fabric="all") if with_subagent else None
    cli = Cli(lab, host, agent, Fabric="all", AllowReset="fabric" if agent else None)

    for target in ["leaf2:8"], ["--link", "ibsim0:1"], ["leaf2", "--yes"], ["--all", "--yes"]:
        assert "need AllowReset fabric" in cli.error("reset", *target)
    assert sim.hook.sets() == []


def test_a_link_whose_far_end_is_not_read_is_left_alone(lab, sim, host):
    cli = Cli(lab, host, Fabric="switches", AllowReset="fabric")

    assert "nothing was reset" in cli.error("reset", "--link", "leaf2:1")
    assert sim.hook.sets() == []


def test_a_reset_without_the_subagent_costs_collectd_nothing(lab, sim, host):
    collectd = Collectd(lab, host)
    collectd.settle()
    collectd.process.signal(signal.SIGSTOP)
    sim.set_counters("host1", 1, SymbolErrors=100)
    Cli(lab, host).text("reset", "ibsim0:1")
    sim.set_counters("host1", 1, SymbolErrors=3)
    collectd.process.signal(signal.SIGCONT)
    collectd.settle()

    assert collectd.totals()["SymbolErrors"] == 103


def test_a_reader_may_not_reset_but_a_member_of_the_control_group_may(lab, sim, host, snmpd):
    group = grp.getgrgid(pwd.getpwnam("nobody").pw_gid).gr_name
    # As the packages make it, but with a group that exists here.
    folder = lab.folder("run")
    shutil.chown(folder, group=group)
    folder.chmod(0o2750)
    no_umad, _ = sysfs_host(lab)
    options = {"ControlSocket": folder / "control", **FABRIC}

    agent = Agent(lab, host, snmpd, **options)
    reader = Cli(lab, no_umad, agent, user="nobody")
    assert reader.json("show", "leaf2:8", *QUICK)["ends"][0]["current"]["SymbolErrors"] == 77
    assert "may read but not reset" in reader.error("reset", "leaf2:8")
    assert "may read but not reset" in reader.error("reset", "leaf2:8", "--baseline")
    sim.set_counters("leaf2", 1, SymbolErrors=9000)
    reader.text("check", status=2)
    assert "only root may" in reader.error("ack", "leaf2:1")
    outsider = Cli(lab, no_umad, agent, user="daemon")
    assert "may not open" in outsider.error("reset", "leaf2:8")
    looked = outsider.run("ports", *QUICK)
    assert "reading without the subagent" in looked.stderr and "leaf2" not in looked.stdout
    agent.stop()
    assert "only root may reset" in reader.error("reset", "mlx5_0:1")
    assert "closed to this user" in reader.error("history")
    assert sim.hook.sets() == []

    agent = Agent(lab, host, snmpd, ControlGroup=group, **options)
    reader.text("reset", "leaf2:8", "--note", "as a member")
    assert errors(sim, "leaf2", 8) == CLEAN
    assert list(snmpd.walk("ibcResetLogUser").values()) == ["nobody"]
    assert list(snmpd.walk("ibcResetLogNote").values()) == ["as a member"]
    agent.process.wait_for_output("nobody.*as a member")


def test_a_note_in_an_snmp_set_and_an_outside_clear_show_in_the_history(lab, sim, host, agent):
    cli = Cli(lab, host, agent)
    cli.text("check")
    agent.snmpd.set('ibcReset."ibsim0".1', "errors", "ibcResetNote.0", "by snmpset")
    sim.clear("leaf2", 8, 0xFFF)
    cli.text("check")
    rows = cli.json("history")["resets"]

    assert [(row["name"], row["port"], row["note"]) for row in rows] == [
        ("ibsim0", 1, "by snmpset"),
        ("leaf2", 8, ""),
    ]
    assert rows[1]["cause"] == "outside"
