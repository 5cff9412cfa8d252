"""The kernel's IPoIB driver, with ping for traffic and ethtool as the witness."""

import re
from pathlib import Path

import pytest

from kernel.checks import INTERVAL
from lab import Agent, Collectd, wait_equal, wait_until

NET = Path("/sys/class/net")
# The parent, a child made through sysfs and one made through netlink.
PKEYS = {"ib1": 0xFFFF, "ib1.8001": 0x8001, "storage": 0x8002}
COLUMNS = {
    "rx_packets": "RxPackets",
    "tx_packets": "TxPackets",
    "rx_bytes": "RxBytes",
    "tx_bytes": "TxBytes",
    "tx_errors": "TxErrors",
    "rx_dropped": "RxDropped",
    "tx_dropped": "TxDropped",
    "multicast": "Multicast",
}
SERIES = {"if_packets": "packets", "if_octets": "bytes", "if_dropped": "dropped"}


@pytest.fixture
def peers(lab, adapters, namespace, undo):
    """Each interface's peer address. Ours are on the second port, and theirs on the first."""
    adapters.load(ports=2)
    lab.run(["modprobe", "ib_ipoib"])
    undo.callback(lab.run, ["rmmod", "ib_ipoib"])
    (NET / "ib1/create_child").write_text("0x8001")
    ours = ["link add link ib1 name storage type ipoib pkey 0x8002"]
    theirs = []
    for i, (name, pkey) in enumerate(PKEYS.items()):
        ours += [
            f"link add link ib0 name peer{i} netns {namespace} type ipoib pkey {pkey:#x}",
            f"address add 192.0.2.{4 * i + 1}/30 dev {name}",
            f"link set {name} up",
        ]
        theirs += [f"address add 192.0.2.{4 * i + 2}/30 dev peer{i}", f"link set peer{i} up"]
    ours.append("link set ib0 up")
    for flags, lines in ([], ours), (["-n", namespace], theirs):
        (lab.path / "batch").write_text("\n".join(lines))
        lab.run(["ip", *flags, "-batch", lab.path / "batch"])
    return {name: f"192.0.2.{4 * i + 2}" for i, name in enumerate(PKEYS)}


def ping(lab, address, size):
    command = ["ping", "-c", 3, "-i", 0.01, "-W", 1, "-s", size, address]
    wait_until(lambda: lab.run(command, check=False).returncode == 0, f"{address} to answer")


def ethtool(lab, name):
    found = re.findall(r"(\w+): (\d+)", lab.run(["ethtool", "-S", name]).stdout)
    return {key: int(value) for key, value in found}


def ifindex(name):
    return int((NET / name / "ifindex").read_text())


def views(snmpd, name):
    """The Total and the Current view of one snapshot, by ethtool's names."""
    objects = [f"ibcIpoib{v}{c}" for v in ("Total", "Current") for c in COLUMNS.values()]
    values = snmpd.get_many(*(f"{column}.{ifindex(name)}" for column in objects))
    return dict(zip(COLUMNS, values)), dict(zip(COLUMNS, values[len(COLUMNS) :]))


def test_parents_and_children_match_ethtool_and_take_a_baseline(lab, host, snmpd, peers):
    collectd = Collectd(lab, host, interval=INTERVAL)
    Agent(lab, host, snmpd)

    def agrees_with_ethtool(name):
        # ARP may speak at any time, so the witness is asked anew on each try.
        witness = ethtool(lab, name)
        return views(snmpd, name)[0] == witness and all(
            collectd.value(f"ibcounters-{name}/{series}")
            == (witness[f"rx_{what}"], witness[f"tx_{what}"])
            for series, what in SERIES.items()
        )

    for i, (name, pkey) in enumerate(PKEYS.items()):
        size = 500 * (i + 1)
        ping(lab, peers[name], size)
        assert ethtool(lab, name)["rx_bytes"] > size
        wait_until(lambda: agrees_with_ethtool(name), f"{name} to agree with ethtool")
        columns = "Name", "NodeKey", "Port", "PKey", "Mode", "ParentIfIndex", "TotalRxErrors"
        parent = 0 if name == "ib1" else ifindex("ib1")
        row = snmpd.get_many(*(f"ibcIpoib{column}.{ifindex(name)}" for column in columns))
        assert row == [name, "fake0", 2, pkey, "datagram", parent, 0]

    before = ethtool(lab, "storage")
    snmpd.set(f"ibcIpoibResetBaseline.{ifindex('storage')}", "all")
    after = ethtool(lab, "storage")
    ping(lab, peers["storage"], 100)
    wait_until(lambda: agrees_with_ethtool("storage"), "the totals to go on")
    total, current = views(snmpd, "storage")
    assert current["tx_packets"] >= 3
    for key in COLUMNS:
        assert before[key] <= total[key] - current[key] <= after[key], key
    total, current = views(snmpd, "ib1")
    assert current == total

    assert not (NET / "storage/mode").exists(), "its mode was to come from netlink"
    gone = ifindex("storage")
    lab.run(["ip", "link", "delete", "storage"])
    wait_equal(lambda: snmpd.get(f"ibcIpoibName.{gone}"), None, "the row of a deleted child")
