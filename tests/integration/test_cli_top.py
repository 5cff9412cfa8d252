"""`ibcounters top`, in tmux."""

import os
import re
import signal
from pathlib import Path

import pytest

from integration.cli_hosts import QUICK, sysfs_host
from lab import Agent, Cli, Ibsim, topology, wait_until

FAST = ("--sample", "0.1")


@pytest.fixture
def sim(lab):
    fabric = topology.small_fabric()
    fabric.nodes["leaf1"].description = "葉 one \x1b[2J"
    return Ibsim(lab, fabric)


@pytest.fixture
def alone(lab):
    return Cli(lab, sysfs_host(lab)[0], Source="sysfs")


def test_it_ranks_links_as_their_counters_move_and_obeys_its_keys(lab, sim, host, snmpd):
    # Errors from before the start are no problem, but they are listed.
    sim.set_counters("leaf1", 2, SymbolErrors=1)
    sim.set_counters("leaf2", 8, SymbolErrors=1234)
    agent = Agent(lab, host, snmpd, Fabric="all")
    top = Cli(lab, host, agent).in_tmux("top", *FAST)
    top.wait_for(r"^Worst of 2\nleaf2:8 .* 1,234 errors since reset\n葉 one \?\[2J:2 .* 1 error ")

    rise = iter(range(1, 10**6))

    def load_shows():
        step = next(rise)
        sim.set_counters("leaf2", 2, XmitOctets=step * 4 * 10**8, XmitWait=step * 10)
        screen = top.screen()
        return re.search(r"RATE\nhost4:1 <-> leaf2:2 .* Gb/s .*(\n.*)+SENDS\nleaf2:2 ", screen)

    wait_until(load_shows, "the load to show in two lists")

    top.press("w", "Down", "Down", "Down")
    screen = top.wait_for(r"^Worst of 2, from number 2\n葉")
    assert "Busiest" not in screen and "leaf2:8" not in screen
    top.press("a", "Space")
    paused = top.wait_for(r"\(paused\)$(\n.*)+^Busiest")
    agent.settle(3)
    assert top.screen() == paused

    top.press("q")
    assert top.wait_for("^ended with 0$").strip() == "ended with 0"


def test_it_asks_the_subagent_for_no_sweeps_and_ends_when_that_does(lab, host, snmpd):
    agent = Agent(lab, host, snmpd, Interval=3600)
    top = Cli(lab, host, agent).in_tmux("top", *QUICK)
    top.wait_for("q quit")
    sweeps = agent.sweeps()
    for key, title in ("b", "Busiest"), ("c", "Most congested"), ("w", "Worst"):
        top.press(key)
        top.wait_for(f"^\n{title}.*(\n.*)+arrows scroll")
    assert agent.sweeps() == sweeps

    agent.stop()
    top.wait_for(r"\Aibcounters: .*subagent.*\nended with 1$")


def test_without_the_subagent_it_follows_sysfs_at_any_size_and_restores_the_terminal(lab):
    host, tree = sysfs_host(lab)
    top = Cli(lab, host, Source="sysfs").in_tmux("top", *FAST, env={"NO_COLOR": "1"})
    top.wait_for("^Worst: no problem")
    for columns, lines in (2, 1), (30, 5), (132, 50):
        top.resize(columns, lines)
    tree.set_counters("mlx5_0", LinkDowned=1)
    screen = top.wait_for(r"^mlx5_0:1 +1 error since reset(\n.*){45}\nw worst")

    assert len(screen.splitlines()) == 50
    assert not re.search(r"\x1b\[3[1-7]m", top.screen(colours=True))
    os.kill(top.program_pid(), signal.SIGTERM)
    assert top.wait_for("^ended with 0$").strip() == "ended with 0"


def test_it_ends_when_its_terminal_goes(alone):
    top = alone.in_tmux("top", *FAST)
    top.wait_for("q quit")
    status = Path(f"/proc/{top.program_pid()}/status")
    top.server.stop()

    def has_ended():
        try:
            return "zombie" in status.read_text()
        except OSError:
            return True

    wait_until(has_ended, "top to end")


@pytest.mark.parametrize("name", ["dumb", "no-such-terminal"])
def test_a_terminal_that_cannot_do_it_is_named(alone, name):
    shown = alone.on_terminal("top", *QUICK, env={"TERM": name})

    assert shown.returncode == 1 and f"TERM={name} is unknown or can't move" in shown.text


def test_without_a_terminal_it_prints_one_view_of_one_node(lab, sim, host):
    sim.set_counters("leaf2", 1, SymbolErrors=3)
    sim.set_counters("leaf2", 8, RcvErrors=9)
    sim.set_counters("spine", 1, RcvErrors=99)
    cli = Cli(lab, host, Fabric="all")
    view = cli.json("top", "leaf2", *QUICK)

    assert [(port["name"], port["port"]) for port in view["worst"]] == [("leaf2", 8), ("leaf2", 1)]
    assert view["links"] == 3 and {port["name"] for port in view["busiest"]} == {"leaf2"}
    text = cli.text("top", "leaf2", *QUICK)
    assert "leaf2: 3 links, and none needs attention\n" in text and "\x1b" not in text
    assert "takes a node, not a port" in cli.error("top", "leaf2:1")
