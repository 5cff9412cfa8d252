"""What ibcounters-proxy serves of a fabric, as the fabric, the subagent and the proxy change."""

import json
import re
import signal
from pathlib import Path

import pytest

from integration.remote_ports import Fabric
from lab import Cli, topology, wait_equal
from lab.proxy import PROGRAM, Proxy, private_network, v2c
from lab.snmp import V3_READER

UP, DOWN, NOT_PRESENT = 1, 2, 6
PREFIX = "addressPrefix 127.99.0.0/24"
# The columns of port 2, by what is set in the hardware.
SET = dict(RcvErrors=1, RcvRemotePhysErrors=2, Vl15Dropped=4, XmitDiscards=8, XmitOctets=2**40)
SERVED = {"ifInErrors.2": 3, "ifInDiscards.2": 4, "ifOutDiscards.2": 8, "ifHCOutOctets.2": 2**40}


def start(lab, fabric, config="", prefix=(), **options):
    """Only switches are read, so no query crosses a link to host2, host3 or host4."""
    agent = fabric.start_agent(Fabric="switches", **options)
    return Proxy(lab, agent.control_socket, config, prefix=prefix)


def wait_for_counts(switch, times):
    wanted = [value * times for value in SERVED.values()]
    wait_equal(lambda: switch.get_many(*SERVED), wanted, "the columns")


def test_counters_rise_through_a_reset_an_outside_clear_and_restarts(lab):
    fabric = Fabric(lab)
    proxy = start(lab, fabric, AllowReset="fabric")
    leaf = proxy.switch("leaf1")
    fabric.sim.set_counters("leaf1", 2, **SET)
    wait_for_counts(leaf, 1)
    hardware = fabric.sim.hardware("leaf1", 2)
    assert {name: hardware[name] for name in SET} == SET
    discontinuity, uptime = leaf.get_many("ifCounterDiscontinuityTime.2", "sysUpTime.0")

    fabric.set("ibcReset", "leaf1", 2, "all")
    leaf.wait_for(f"ibcCurrentRcvErrors.{fabric.index('leaf1', 2)}", 0)
    wait_for_counts(leaf, 1)
    fabric.sim.set_counters("leaf1", 2, **SET)
    wait_for_counts(leaf, 2)

    fabric.sim.clear("leaf1", 2, 0xFFFF)
    fabric.sim.clear("leaf1", 2, 0xFF, extended=True)
    fabric.agent.settle()
    fabric.sim.set_counters("leaf1", 2, **SET)
    wait_for_counts(leaf, 3)

    proxy.stop()
    proxy.start()
    wait_for_counts(proxy.switch("leaf1"), 3)
    assert leaf.get("ifCounterDiscontinuityTime.2") == discontinuity
    assert leaf.get("sysUpTime.0") > uptime


def test_it_serves_the_subagents_tables_and_each_switch_has_only_its_rows(lab):
    fabric = Fabric(lab)
    fabric.sim.set_counters("leaf2", 3, SymbolErrors=5)
    proxy = start(lab, fabric, Interval=3600)
    leaf = proxy.switch("leaf2")

    totals = fabric.snmpd.walk("ibcTotalTable")
    assert proxy.device().walk("ibcTotalTable") == totals
    key = fabric.nodes["leaf2"].key
    assert leaf.walk("ibcTotalTable") == {name: totals[name] for name in totals if key in name}
    assert leaf.get(f"ibcTotalSymbolErrors.{fabric.index('leaf2', 3)}") == 5
    assert all(key in name for name in leaf.walk("ibcountersMIB"))
    assert proxy.device().column("ifName") == {}


def test_a_switch_has_its_own_problems_and_cannot_acknowledge_them(lab):
    fabric = Fabric(lab)
    proxy = start(lab, fabric, DiscoveryInterval=0.2, AllowReset="fabric")
    leaf1, leaf2, spine = map(proxy.switch, ["leaf1", "leaf2", "spine"])
    fabric.sim.unlink("leaf2", 2)
    fabric.sim.set_counters("leaf1", 2, SymbolErrors=65535)
    down = f"{fabric.index('leaf2', 2)}.down"
    stuck = f"{fabric.index('leaf1', 2)}.stuck"
    leaf2.wait_for(f"ibcProblemSeverity.{down}", "critical")
    leaf1.wait_for(f"ibcProblemPeerName.{stuck}", "host2")

    (text,) = leaf2.walk("ibcProblemText").values()
    assert text.startswith("leaf2:2 <-> host4:1: ")
    assert spine.walk("ibcProblemTable") == {} and spine.get("ibcProblemCount.0") is None
    of_switches = leaf1.walk("ibcProblemSeverity") | leaf2.walk("ibcProblemSeverity")
    assert proxy.device().walk("ibcProblemSeverity") == of_switches

    assert "noAccess" in leaf1.run("snmpset", f"ibcProblemAcknowledge.{stuck}", "=", "true").stderr
    assert fabric.snmpd.get(f"ibcProblemAcknowledge.{stuck}") == "false"


def test_it_cannot_reset_and_holds_only_its_own_two_sockets(lab):
    fabric = Fabric(lab)
    fabric.sim.set_counters("leaf1", 2, SymbolErrors=5)
    proxy = start(lab, fabric, AllowReset="fabric", Interval=3600)

    reset = f"ibcReset.{fabric.index('leaf1', 2)}"
    for device in proxy.switch("leaf1"), proxy.device(), proxy.device([*V3_READER, "-n", "leaf1"]):
        assert "noAccess" in device.run("snmpset", reset, "=", "errors").stderr
    assert fabric.sim.hardware("leaf1", 2)["SymbolErrors"] == 5

    held = [str(link.readlink()) for link in Path(f"/proc/{proxy.process.pid}/fd").iterdir()]
    assert sum(name.startswith("socket:") for name in held) == 2, "UDP, and the subagent"
    assert not re.search("umad|sqlite", lab.run(["readelf", "--dynamic", PROGRAM]).stdout)


@pytest.mark.threaded
def test_switches_and_cables_come_and_go(lab):
    fabric = Fabric(lab)
    fabric.sim.unlink("spine", 2)
    proxy = start(lab, fabric, DiscoveryInterval=0.2)
    spine, leaf2 = proxy.switch("spine"), proxy.device(v2c("public@leaf2"))
    assert leaf2.poll("sysName.0") == "timeout"
    assert spine.get_many("ifOperStatus.2", "ifAlias.2") == [NOT_PRESENT, ""]

    fabric.sim.relink("spine", 2)
    leaf2.wait_for("ifAlias.8", "spine:2")
    spine.wait_for("ifOperStatus.2", UP)
    assert spine.column("lldpRemSysName") == {"0.1.1": "leaf1", "0.2.1": "leaf2"}

    fabric.sim.unlink("spine", 2)
    spine.wait_for("ifOperStatus.2", DOWN)
    leaf2.wait_for("sysName.0", "timeout")
    assert spine.get_many("ifAlias.2", "ifOperStatus.3") == ["leaf2:8", NOT_PRESENT]
    assert spine.column("lldpRemSysName") == {"0.1.1": "leaf1"}

    fabric.sim.relink("spine", 2)
    leaf2.wait_for("ifOperStatus.8", UP)


def test_a_port_is_down_across_restarts_and_spare_once_its_link_is_forgotten(lab):
    fabric = Fabric(lab)
    leaf = start(lab, fabric, DiscoveryInterval=0.2).switch("leaf2")
    fabric.sim.unlink("leaf2", 2)
    leaf.wait_for(f"ibcProblemSeverity.{fabric.index('leaf2', 2)}.down", "critical")

    def restart(errors):
        """The count shows when the proxy serves the new subagent's values."""
        fabric.agent.stop()
        fabric.sim.set_counters("leaf2", 1, RcvErrors=errors)
        fabric.agent.start()
        leaf.wait_for("ifInErrors.1", errors)

    restart(1)
    assert leaf.get_many("ifOperStatus.2", "ifOperStatus.3") == [DOWN, NOT_PRESENT]
    fabric.snmpd.set(f"ibcProblemAcknowledge.{fabric.index('leaf2', 2)}.down", "true")
    leaf.wait_for("ifOperStatus.2", NOT_PRESENT)
    restart(2)
    assert leaf.get("ifOperStatus.2") == NOT_PRESENT

    fabric.sim.relink("leaf2", 2)
    leaf.wait_for("ifOperStatus.2", UP)
    fabric.sim.unlink("leaf2", 2)
    leaf.wait_for("ifOperStatus.2", DOWN)


def test_two_switches_with_one_name_go_by_their_keys_until_the_map_names_them(lab):
    layout = topology.small_fabric()
    leaves = [layout.nodes["leaf1"], layout.nodes["leaf2"]]
    for leaf in leaves:
        leaf.description = "Quantum Mellanox Technologies"
    fabric = Fabric(lab, layout)
    (names := lab.path / "names").write_text("")
    proxy = start(lab, fabric, NodeNameMap=names, DiscoveryInterval=0.2)

    spine = proxy.switch("spine")
    for number, leaf in enumerate(leaves, 1):
        served = proxy.switch(leaf.key).get_many("sysName.0", "ifAlias.8")
        assert served == [leaf.key, f"spine:{number}"]
    assert list(spine.column("lldpRemSysName").values()) == [leaf.key for leaf in leaves]
    shared = "Quantum-Mellanox-Technologies"
    for security in v2c(f"public@{shared}"), [*V3_READER, "-n", shared]:
        assert proxy.device(security).poll("sysName.0") == "timeout"

    names.write_text(f'{leaves[0].key} "leaf 1 (rack 3)"\n')
    assert proxy.switch("leaf-1-rack-3").get("ifAlias.8") == "spine:1"
    assert proxy.switch(shared).get("ifAlias.8") == "spine:2"
    cli = Cli(lab, fabric.host, fabric.agent)
    assert cli.text("oid", "leaf-1-rack-3:8") == cli.text("oid", f"{leaves[0].key}:8")


def test_values_age_out_while_the_subagent_is_away_and_return_with_it(lab):
    fabric = Fabric(lab)
    fabric.sim.set_counters("leaf1", 2, **SET)
    proxy = start(lab, fabric)
    leaf = proxy.switch("leaf1")

    fabric.agent.process.signal(signal.SIGSTOP)
    leaf.wait_for("ifInErrors.2", None)
    fabric.agent.process.signal(signal.SIGCONT)
    leaf.wait_for("ifInErrors.2", 3)

    fabric.agent.stop()
    proxy.process.wait_for_output("too old, so no switch answers")
    assert leaf.poll("sysName.0") == "timeout"
    assert proxy.device().get_many("sysServices.0", "ibcPortCount.0") == [72, None]

    fabric.sim.set_counters("leaf1", 2, RcvErrors=11)
    fabric.agent.start()
    leaf.wait_for("ifInErrors.2", 13)
    proxy.process.wait_for_output("sends values again")
    assert proxy.log().count("lost the subagent") == 1 and "can't connect" not in proxy.log()


def test_addresses_and_the_v3_engine_outlast_a_restart(lab):
    """leaf2 joins last and has the lower GUID, so a fresh start would give it leaf1's address."""
    layout = topology.small_fabric()
    layout.nodes["leaf1"].guid, layout.nodes["leaf2"].guid = (
        layout.nodes["leaf2"].guid,
        layout.nodes["leaf1"].guid,
    )
    fabric = Fabric(lab, layout)
    fabric.sim.unlink("spine", 2)
    proxy = start(lab, fabric, PREFIX, private_network(lab), DiscoveryInterval=0.2)
    proxy.switch("leaf1")
    fabric.sim.relink("spine", 2)
    proxy.switch("leaf2")
    wanted = {"spine": "127.99.0.1", "leaf1": "127.99.0.2", "leaf2": "127.99.0.3"}
    engine, boots = proxy.device(V3_READER).get_many("snmpEngineID.0", "snmpEngineBoots.0")

    proxy.process.kill()
    proxy.start()
    for name, address in wanted.items():
        proxy.device(host=address).wait_for("sysName.0", name)
    after = proxy.device(V3_READER, wanted["leaf2"]).get_many("snmpEngineID.0", "snmpEngineBoots.0")
    assert after == [engine, boots + 1]
    neighbours = proxy.device(host=wanted["spine"]).column("lldpRemManAddrIfSubtype")
    assert list(neighbours) == ["0.1.1.1.4.127.99.0.2", "0.2.1.1.4.127.99.0.3"]

    cli = Cli(lab, fabric.host, fabric.agent)
    listed = cli.json("targets", "--addresses", proxy.state_dir / "addresses")["switches"]
    assert {switch["name"]: switch["address"] for switch in listed} == wanted


@pytest.mark.parametrize("config", ["", PREFIX], ids=["by key", "by address"])
def test_each_target_list_leads_to_each_switch(lab, config):
    fabric = Fabric(lab)
    proxy = start(lab, fabric, config, private_network(lab), Interval=3600)
    proxy.switch("leaf1")
    (none := lab.path / "none").touch()
    addresses = proxy.state_dir / "addresses" if config else none

    def listed(*flags):
        where = ["--proxy", f"127.0.0.1:{proxy.port}", "--addresses", addresses]
        return json.loads(Cli(lab, fabric.host, fabric.agent).text("targets", *where, *flags))

    ways = []
    for entry in listed("--format", "prometheus"):
        host, port = entry["targets"][0].split(":")
        context = entry["labels"].get("__param_snmp_context", "")
        ways.append((entry["labels"]["switch"], [*V3_READER, "-n", context], host, port))
    for entry in listed("--format", "zabbix")["zabbix_export"]["hosts"]:
        (interface,) = entry["interfaces"]
        community = interface["details"]["community"].replace("{$SNMP_COMMUNITY}", "public")
        ways.append((entry["host"], v2c(community), interface["ip"], interface["port"]))
    for entry in listed("--format", "librenms", "--community", "public"):
        host = entry.get("overwrite_ip", entry["hostname"])
        ways.append((entry["display"], v2c(entry["community"]), host, entry["port"]))

    assert [way[0] for way in ways] == ["spine", "leaf1", "leaf2"] * 3
    for name, security, host, port in ways:
        assert int(port) == proxy.port and host.startswith("127.99.") == bool(config)
        assert proxy.device(security, host).get("sysName.0") == name
