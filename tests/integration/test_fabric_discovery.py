"""Which ports of a fabric get a row, and what is known of them."""

import re

import pytest

from integration.remote_ports import Fabric
from lab import Action, Collectd, run_agent, topology, wait_until
from lab.agent import LOCAL_PORT
from lab.hook import DIRECTED_ROUTE_CLASS, Attribute, Method

# As in the kernel's rate file.
LANE_MBPS = {"SDR": 2500, "DDR": 5000, "QDR": 10000, "FDR": 14000, "EDR": 25000, "HDR": 50000}
LINK = re.compile(
    r"^(?P<type>CA|SW) +(?P<lid>\d+) +(?P<port>\d+) (?P<guid>0x\w+) +(?P<width>\d+)x (?P<speed>\w+)"
    r" - \w\w +\d+ +(?P<peer_port>\d+) 0x\w+ \( '(?P<name>.*)' - '(?P<peer>.*)' \)",
    re.MULTILINE,
)


def odd_fabric():
    layout = topology.small_fabric()
    layout.nodes["spine"].enhanced_port0 = True
    layout.host("twin", ports=2)
    layout.link("leaf1", 3, "twin", 1, "1xSDR")
    layout.link("leaf2", 3, "twin", 2, "4xDDR")
    layout.link("leaf1", 7, "spine", 3, "12xQDR")
    layout.link("leaf1", 6, "spine", 4, "2xHDR")
    layout.link("leaf2", 4, "leaf2", 5, "8xFDR")
    return layout


@pytest.mark.threaded
@pytest.mark.parametrize("layout", [odd_fabric, lambda: topology.fat_tree(4), topology.pair])
def test_every_link_is_as_ibnetdiscover_sees_it(lab, layout):
    fabric = Fabric(lab, layout())
    fabric.hook.record()
    fabric.start_agent()
    assert {request.method for request in fabric.hook.requests(None)} == {Method.GET}

    links = [match.groupdict() for match in LINK.finditer(fabric.sim.ibnetdiscover("-p"))]
    assert len(links) == len(fabric.links)
    table = fabric.snmpd.walk("ibcPortTable")
    for link in links:
        expected = {
            "NodeDescription": link["name"],
            "NodeGuid": fabric.nodes[link["name"]].key,
            "NodeType": {"CA": "adapter", "SW": "switch"}[link["type"]],
            "Guid": link["guid"],
            "Lid": int(link["lid"]),
            "State": "active",
            "Width": int(link["width"]),
            "Speed": link["speed"].lower(),
            "Rate": int(link["width"]) * LANE_MBPS[link["speed"]],
            "PeerGuid": fabric.nodes[link["peer"]].key,
            "PeerPort": int(link["peer_port"]),
        }
        index = fabric.index(link["name"], int(link["port"]))
        assert {name: table.get(f"ibcPort{name}.{index}") for name in expected} == expected
    assert len(fabric.column("ibcPortPeerPort")) == len(links)


def test_only_an_enhanced_port_0_has_a_row(lab):
    fabric = Fabric(lab, odd_fabric())
    fabric.sim.set_counters("spine", 0, SymbolErrors=9)
    fabric.start_agent()
    assert fabric.get("ibcTotalSymbolErrors", "spine", 0) == 9
    assert fabric.get("ibcPortLid", "leaf1", 0) is None


@pytest.mark.parametrize("choice", ["switches", "all"])
def test_fabric_chooses_the_nodes_and_the_local_port_appears_once(lab, choice):
    fabric = Fabric(lab)
    wanted = [
        (node, port)
        for node, port in fabric.links
        if fabric.nodes[node].is_switch or choice == "all" or node == "host1"
    ]
    for count, (node, port) in enumerate(wanted, 1):
        fabric.sim.set_counters(node, port, SymbolErrors=count)
    fabric.hook.record()
    fabric.start_agent(Fabric=choice)

    totals = {index: n for index, n in fabric.column("ibcTotalSymbolErrors").items() if n}
    assert totals == {fabric.index(*port): count for count, port in enumerate(wanted, 1)}
    guids = fabric.column("ibcPortNodeGuid")
    assert [i for i, guid in guids.items() if guid == fabric.nodes["host1"].key] == [LOCAL_PORT]
    asked = {request.lid for request in fabric.hook.requests()}
    assert asked == {fabric.sim.lid(node) for node, _ in wanted}


def test_by_default_the_fabric_is_left_alone(lab):
    fabric = Fabric(lab)
    fabric.hook.record()
    fabric.start_agent(Fabric=None).settle()
    assert list(fabric.column("ibcPortLid")) == [LOCAL_PORT]
    # The local port's FEC mode is asked for by a directed route, which has no LID.
    requests = fabric.hook.requests(None)
    asked = {r.lid for r in requests if r.attribute != Attribute.PORT_INFO_EXTENDED}
    assert asked == {fabric.sim.lid("host1")}


@pytest.mark.parametrize("ignore", [False, True])
def test_port_selects_remote_ports_before_they_are_asked(lab, ignore):
    fabric = Fabric(lab)
    selected = {("leaf2", 1), ("spine", 1), ("spine", 2)}
    patterns = [f"{fabric.nodes['leaf2'].key}:1", f"/^{fabric.nodes['spine'].key}:[12]$/"]
    fabric.hook.record()
    fabric.start_agent(Port=patterns, IgnoreSelected=ignore)

    rows = fabric.column("ibcTotalSymbolErrors")
    asked = {(request.lid, request.port) for request in fabric.hook.requests()}
    for node, port in fabric.links:
        wanted = ((node, port) in selected) != ignore
        assert (fabric.index(node, port) in rows) == wanted
        assert ((fabric.sim.lid(node), port) in asked) == wanted


def test_a_port_that_goes_down_keeps_its_row_and_its_totals(lab):
    fabric = Fabric(lab)
    fabric.sim.set_counters("leaf2", 1, SymbolErrors=4)
    fabric.sim.set_counters("host3", 1, SymbolErrors=6)
    fabric.start_agent(DiscoveryInterval=0.2)

    fabric.sim.unlink("leaf2", 1)
    fabric.sim.set_counters("leaf2", 1, LinkDowned=1)
    fabric.wait_for("ibcPortState", "leaf2", 1, "down")
    fabric.wait_for("ibcTotalLinkDowned", "leaf2", 1, 1)
    fabric.wait_for("ibcPortReachable", "host3", 1, "false")
    assert fabric.get("ibcTotalSymbolErrors", "leaf2", 1) == 4

    fabric.sim.set_counters("host3", 1, SymbolErrors=0)
    fabric.sim.relink("leaf2", 1)
    fabric.wait_for("ibcPortState", "leaf2", 1, "active")
    fabric.wait_for("ibcCurrentSymbolErrors", "host3", 1, 0)
    assert fabric.get("ibcTotalSymbolErrors", "host3", 1) == 6


def test_a_new_node_is_found(lab):
    fabric = Fabric(lab)
    fabric.sim.unlink("host4")
    fabric.sim.set_counters("host4", 1, SymbolErrors=3)
    fabric.start_agent(DiscoveryInterval=0.2)
    assert fabric.get("ibcPortLid", "host4", 1) is None
    fabric.sim.relink("host4")
    fabric.wait_for("ibcTotalSymbolErrors", "host4", 1, 3)


def test_a_partial_discovery_drops_no_port_and_is_logged_once(lab):
    fabric = Fabric(lab)
    agent = fabric.start_agent(DiscoveryInterval=0.2)
    before = fabric.column("ibcPortLid")
    fabric.sim.console('Error "leaf2"[8] 100 17')
    fabric.rediscover()

    fabric.sim.set_counters("host4", 1, SymbolErrors=2)
    fabric.wait_for("ibcTotalSymbolErrors", "host4", 1, 2)
    fabric.rediscover()
    assert fabric.column("ibcPortLid") == before
    assert agent.log().count(f"behind {fabric.nodes['spine'].key}:2 timed out") == 1


def test_a_duplicate_guid_is_named_and_costs_only_its_nodes(lab):
    fabric = Fabric(lab)
    fabric.sim.console(f'Guid "host4" {fabric.nodes["host3"].guid:#x}')
    agent = fabric.start_agent()
    assert f"{fabric.nodes['host3'].key} is left out" in agent.log()
    assert fabric.get("ibcPortLid", "host3", 1) is None
    assert fabric.get("ibcTotalSymbolErrors", "leaf2", 2) == 0


def test_a_stalled_discovery_holds_up_no_sweep(lab):
    """Each walk outlasts its interval, so sweeps that waited for it could not outnumber it."""
    fabric = Fabric(lab)
    fabric.start_agent(DiscoveryInterval=0.1)

    def lead():
        sweeps, discoveries = fabric.snmpd.get_many("ibcSweeps.0", "ibcDiscoveries.0")
        return sweeps - discoveries

    with fabric.hook.rule(Action.HOLD_REPLY, mgmt_class=DIRECTED_ROUTE_CLASS) as stall:
        stall.wait()
        goal = lead() + 8
        wait_until(lambda: lead() >= goal, "sweeps to outnumber discoveries")
        fabric.sim.set_counters("leaf2", 1, SymbolErrors=5)
        fabric.wait_for("ibcTotalSymbolErrors", "leaf2", 1, 5)


def test_collectd_and_dump_show_a_remote_port_as_perfquery_does(lab):
    fabric = Fabric(lab)
    fabric.sim.set_counters("leaf2", 1, SymbolErrors=4321, XmitWait=77, UnicastRcvPackets=2**40)
    port = fabric.series("leaf2", 1)
    collectd = Collectd(lab, fabric.host, Fabric="switches", Port=port.rpartition("-")[2])
    collectd.settle(f"{port}/ib_state")
    totals, hardware = collectd.totals(port), fabric.sim.hardware("leaf2", 1)
    assert totals == hardware
    assert collectd.value(f"{port}/ib_rate") == (100,)

    dump = run_agent(lab, fabric.host, "--dump", Fabric="switches")
    assert dump.returncode == 0
    assert fabric.nodes["leaf2"].key in dump.stdout and "4321" in dump.stdout
