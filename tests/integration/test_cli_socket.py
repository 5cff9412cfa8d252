"""The control socket of a real subagent, under clients that misbehave."""

import contextlib
import signal
import socket
import stat

from integration.cli_hosts import sysfs_host
from lab import Agent, Cli


def test_stopped_mute_and_babbling_clients_hold_up_nobody(lab, snmpd):
    host, tree = sysfs_host(lab)
    agent = Agent(lab, host, snmpd, Source="sysfs")
    cli = Cli(lab, host, agent)
    assert stat.S_IMODE(agent.control_socket.stat().st_mode) == 0o660
    follower = cli.start("events", "--follow")
    tree.set_state("mlx5_0", up=False)
    follower.wait_for_output("mlx5_0:1")
    follower.signal(signal.SIGSTOP)

    with contextlib.ExitStack() as clients:
        for sent in [b"", b"IBCC", b"\xff" * 10000] * 8:
            client = clients.enter_context(socket.socket(socket.AF_UNIX))
            client.connect(str(agent.control_socket))
            client.send(sent)
        tree.set_state("mlx5_0", up=True)
        tree.set_counters("mlx5_0", SymbolErrors=3)

        snmpd.wait_for('ibcTotalSymbolErrors."mlx5_0".1', 3)
        assert cli.json("snapshot")["ports"][0]["total"]["SymbolErrors"] == 3

    events = cli.text("events")
    follower.signal(signal.SIGCONT)
    follower.wait_until(lambda: follower.output().count("\n") >= events.count("\n"), "the rest")
    agent.stop()
    assert follower.wait() == 1 and "closed the connection" in follower.output()


def test_a_killed_subagents_socket_is_read_past_and_then_replaced(lab, snmpd):
    host, _ = sysfs_host(lab)
    agent = Agent(lab, host, snmpd, Source="sysfs")
    cli = Cli(lab, host, agent, Source="sysfs")
    agent.process.kill()

    assert agent.control_socket.exists() and cli.json("snapshot")["keeper"] == "none"
    agent.start()
    assert cli.json("snapshot")["keeper"] == "subagent"
