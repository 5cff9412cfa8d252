"""The main job, end to end, and the demo that shows it."""

import re
import signal
import sys
from pathlib import Path

import pytest

from integration.local_port import DISTINCT, assert_totals, column, hardware, put, reset
from lab import paths


@pytest.mark.smoke
def test_read_reset_and_totals_unmoved(sim, snmpd, agent, collectd):
    put(sim, **DISTINCT)
    assert_totals(agent, collectd, **DISTINCT)
    assert agent.currents() == hardware(sim)

    reset(snmpd, "SymbolErrors")

    after = DISTINCT | {"SymbolErrors": 0, "MulticastRcvPackets": 0}
    assert agent.currents() == after
    assert hardware(sim) == after
    assert column(snmpd, "ibcResetResult") == "cleared"
    assert_totals(agent, collectd, **DISTINCT)


def start_demo(lab, *arguments):
    folder = lab.folder("demo")
    env = {
        "PYTHONPATH": paths.SOURCE / "tests",
        "IBC_BUILD": paths.BUILD,
        "IBC_TOOLS": paths.TOOLS.parent,
        "TMPDIR": folder,
    }
    return lab.start([sys.executable, "-Bu", "-m", "demo", *arguments], folder, env), folder


def test_demo_shows_a_local_reset_a_switch_reset_and_a_bad_cable(lab):
    demo, folder = start_demo(lab)

    assert demo.wait(120) == 0
    assert len(re.findall(r"^SymbolErrorCounter:\.+0$", demo.output(), re.MULTILINE)) == 2
    assert re.search(r"(?s)\ncritical +errors +leaf1:8 <-> spine:1 .*none needs att", demo.output())
    assert not list(folder.glob("ibc-*"))


def test_demo_stays_for_its_commands_and_cleans_up_on_ctrl_c(lab):
    demo, folder = start_demo(lab, "--stay")
    demo.wait_for_output("Ctrl-C stops")
    children = Path(f"/proc/{demo.pid}/task/{demo.pid}/children").read_text().split()
    shell, *commands = [line for line in demo.output().splitlines() if line and line[0] != "#"]
    assert len(children) == 5 and commands
    for command in commands:
        result = lab.run([shell, "-c", command], check=False)
        status = 2 if command == "ibcounters problems" else 0
        assert result.stdout and result.returncode == status, command

    demo.signal(signal.SIGINT)

    assert demo.wait() == 0
    assert not [pid for pid in children if Path("/proc", pid).exists()]
    assert not list(folder.glob("ibc-*"))
