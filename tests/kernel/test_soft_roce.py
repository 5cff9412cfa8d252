"""Soft-RoCE beside an InfiniBand adapter, with `rdma statistic` as the witness."""

import json
from pathlib import Path

import pytest

from kernel.adapters import DEVICES
from kernel.checks import INTERVAL, wait_for_truth
from lab import Agent, Collectd, Host, wait_equal

INDEX = '"rxe0".1'
FOLDER = DEVICES / "rxe0/ports/1"
PINGPONG_PORT = 18515


@pytest.fixture
def rxe(lab, undo):
    lab.run(["modprobe", "--all", "veth", "rdma_rxe"])
    lab.run(["ip", "link", "add", "wire", "type", "veth", "peer", "end"])
    undo.callback(lab.run, ["ip", "link", "delete", "wire"])
    for name in "wire", "end":
        lab.run(["ip", "link", "set", name, "up"])
    lab.run(["ip", "address", "add", "198.51.100.1/24", "dev", "wire"])
    lab.run(["rdma", "link", "add", "rxe0", "type", "rxe", "netdev", "wire"])
    undo.callback(lab.run, ["rdma", "link", "delete", "rxe0"])


def pingpong(lab):
    """The guest has no network, so the server's socket is its own affair."""
    command = ["ibv_rc_pingpong", "-d", "rxe0", "-g", 1, "-e", "-n", 20, "-p", PINGPONG_PORT]
    server = lab.start(command, lab.folder("pingpong"))
    listening = f":{PINGPONG_PORT:04X} 00000000:0000 0A"
    server.wait_until(lambda: listening in Path("/proc/net/tcp").read_text(), "its socket")
    lab.run([*command, "127.0.0.1"])
    assert server.wait() == 0


def statistics(lab):
    [link] = json.loads(lab.run(["rdma", "-j", "statistic", "show", "link", "rxe0/1"]).stdout)
    return {name: value for name, value in link.items() if name not in ("ifname", "port")}


def driver_values(snmpd, column):
    rows = snmpd.walk(f"{column}.{INDEX}")
    return {name.split('"')[-2]: value for name, value in rows.items()}


def test_pingpong_matches_rdma_statistic(lab, host, snmpd, port, rxe):
    lifespan = (FOLDER / "hw_counters/lifespan").read_text()
    collectd = Collectd(lab, host, interval=INTERVAL)
    agent = Agent(lab, host, snmpd)
    pingpong(lab)
    first = statistics(lab)
    assert first["rdma_sends"] == 40 and first["sent_pkts"] > 40

    wait_equal(lambda: driver_values(snmpd, "ibcDriverTotal"), first, "ibcDriverTable")
    for name, value in first.items():
        collectd.wait_for(f"ibcounters-rxe0:1/derive-hw_{name}", value)
    collectd.wait_for("ibcounters-rxe0:1/ib_packets-total", first["rcvd_pkts"], first["sent_pkts"])
    totals = agent.totals(INDEX)
    assert (totals["RcvPackets"], totals["XmitPackets"]) == (first["rcvd_pkts"], first["sent_pkts"])
    assert "SymbolErrors" not in totals
    assert not [series for series in collectd.latest() if "lifespan" in series]
    wait_for_truth(port, agent, collectd)

    # The port has a umad device, but no PMA behind it.
    snmpd.set(f"ibcReset.{INDEX}", "all")
    assert snmpd.get(f"ibcResetResult.{INDEX}") == "baselineOnly"
    pingpong(lab)
    sent = statistics(lab)["sent_pkts"]
    snmpd.wait_for(f"ibcTotalXmitPackets.{INDEX}", sent)
    assert snmpd.get(f"ibcCurrentXmitPackets.{INDEX}") == sent - first["sent_pkts"]
    assert (FOLDER / "hw_counters/lifespan").read_text() == lifespan


def test_netlink_serves_a_namespace_whose_sysfs_has_no_counters(lab, snmpd, port, rxe, namespace):
    inside = ["ip", "netns", "exec", namespace]
    visible = lab.run([*inside, "ls", FOLDER, port.folder]).stdout.split()
    assert "state" in visible and not {"counters", "hw_counters"} & set(visible)

    agent = Agent(lab, Host(prefix=inside), snmpd)
    pingpong(lab)
    port.write("out_of_buffer", 17)
    witness = statistics(lab)
    wait_equal(lambda: driver_values(snmpd, "ibcDriverTotal"), witness, "ibcDriverTable")
    snmpd.wait_for(f"ibcTotalXmitPackets.{INDEX}", witness["sent_pkts"])
    snmpd.wait_for(f'ibcDriverTotal.{port.index}."out_of_buffer"', 17)
    wait_for_truth(port, agent)
