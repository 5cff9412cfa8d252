"""Ordinary SNMP clients from Debian against the proxy. None is told anything of InfiniBand."""

import json
import re
from pathlib import Path

import pytest

from integration.remote_ports import Fabric
from lab import paths, topology
from lab.proxy import Proxy, private_network
from monitoring import standard_mibs
from monitoring.stock_if_mib import scrape_switches

SWITCHES = ["spine", "leaf1", "leaf2"]
PERL = {"PERL5LIB": paths.TOOLS / "usr/share/perl5"}


@pytest.fixture
def fabric(lab):
    layout = topology.small_fabric()
    layout.link("leaf1", 2, "host2", 1, "4xQDR")
    return Fabric(lab, layout)


@pytest.fixture
def agent(fabric):
    return fabric.start_agent(Fabric="switches", Interval=0.5, DiscoveryInterval=0.5)


@pytest.fixture
def proxy(lab, agent):
    proxy = Proxy(lab, agent.control_socket)
    proxy.switch("leaf1")
    return proxy


def test_cfgmaker_makes_a_target_of_each_linked_port(lab, proxy):
    device = f"public@leaf1@127.0.0.1:{proxy.port}::::2"
    config = lab.run([paths.TOOLS / "usr/bin/cfgmaker", device], PERL).stdout

    assert re.findall(r"^Target\[.*\]: #(\w+):", config, re.M) == ["port1", "port2", "port8"]
    speeds = re.findall(r"^MaxBytes\[.*\]: (\d+)", config, re.M)
    assert [int(speed) * 8 for speed in speeds] == [100e9, 32e9, 100e9]
    assert not re.search("^noHC", config, re.M), "every target has 64-bit counters"


def test_check_ifstatus_passes_spare_ports_and_names_a_link_that_went_down(lab, fabric, proxy):
    def check():
        plugin = paths.TOOLS / "usr/lib/nagios/plugins/check_ifstatus"
        where = ["-H", "127.0.0.1", "-p", proxy.port, "-v", "2", "-C", "public@leaf2"]
        return lab.run([plugin, *where, "--ifmib"], check=False)

    healthy = check()
    assert healthy.returncode == 0 and "up: 3, down: 0" in healthy.stdout

    fabric.sim.unlink("leaf2", 2)
    proxy.switch("leaf2").wait_for("ifOperStatus.2", 2)
    broken = check()
    assert broken.returncode == 2 and "port2: down -> host4:1" in broken.stdout


def cables(ibnetdiscover):
    """For each switch, by port: the GUID, the port and the description of the other end."""
    found = {}
    for name, lines in re.findall(r'^Switch.*# "(.*?)".*\n((?:\[.*\n)*)', ibnetdiscover, re.M):
        ends = re.findall(r'^\[(\d+)\]\s+"[SH]-(\w+)"\[(\d+)\].*# "(.*?)"', lines, re.M)
        found[name] = {port: (f"0x{guid}", far, peer) for port, guid, far, peer in ends}
    return found


def test_snmp_info_finds_the_ports_and_cables_that_ibnetdiscover_does(lab, fabric, agent):
    """As Netdisco would, it asks each switch at an address of its own, on port 161."""
    network = private_network(lab)
    proxy = Proxy(lab, agent.control_socket, "addressPrefix 127.99.0.0/24", prefix=network)
    proxy.switch("leaf1")
    addresses = proxy.addresses()

    def snmp_info(*arguments):
        script = Path(__file__).with_name("snmp_info.pl")
        env = {**proxy.environment, **PERL, "MIBDIRS": mibs, "MIBS": ""}
        return json.loads(lab.run(["perl", script, *arguments], env, prefix=network).stdout)

    mibs = lab.folder("mibs")
    standard_mibs.write(mibs, snmp_info("--mibs"))
    witness = cables(fabric.sim.ibnetdiscover())
    assert sum(map(len, witness.values())) == 8

    for name in SWITCHES:
        seen = snmp_info(addresses[fabric.nodes[name].key], "public", mibs)
        assert (seen["class"], seen["name"]) == ("SNMP::Info::Layer2", name)
        assert seen["i_up"] == {
            port: "up" if port in witness[name] else "notPresent" for port in "12345678"
        }
        assert len(set(seen["interfaces"].values())) == 8
        neighbours = {
            str(port): (
                seen["c_id"][row],
                seen["c_port"][row].lower().removeprefix("port").strip(),
                seen["lldp_rem_sysname"][row],
            )
            for row, port in seen["c_if"].items()
        }
        assert neighbours == witness[name]
        assert seen["c_ip"] == {
            row: addresses[guid] for row, guid in seen["c_id"].items() if guid in addresses
        }


def test_prometheus_reads_every_switch_with_the_exporters_stock_module(fabric, proxy):
    fabric.sim.set_counters("leaf2", 2, RcvErrors=7, RcvOctets=2**42)
    server = scrape_switches(proxy, SWITCHES, 1)

    server.wait_for("count(ifHCInOctets) == 24")
    (errors,) = server.wait_for("ifInErrors > 0")
    labels = [errors["metric"][label] for label in ("instance", "ifName", "ifAlias")]
    assert (labels, errors["value"][1]) == (["leaf2", "port2", "host4:1"], "7")
    octets = server.query('ifHCInOctets{instance="leaf2", ifName="port2"}')[0]["value"][1]
    assert 2**42 <= int(octets) <= fabric.sim.hardware("leaf2", 2)["RcvOctets"]
    assert not server.query("min_over_time(up[1h]) == 0")
