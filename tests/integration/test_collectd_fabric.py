"""Remote ports in a real collectd: hosts, metadata, fewer series, and collectd -T."""

import pytest

from lab import Collectd, Ibsim, paths, topology, wait_until

DESCRIPTION = "a/b; $(c) \\ %s"
# Those of three switches with 8 ports, and of four hosts.
PORTS = 3 * 8 + 4


@pytest.fixture
def sim(lab):
    fabric = topology.small_fabric()
    fabric.nodes["leaf1"].description = DESCRIPTION
    return Ibsim(lab, fabric)


def series(sim, node, port, host=None):
    key = sim.topology.nodes[node].key
    return f"{host or key}/ibcounters-{key}:{port}"


def sweep_fabric(lab, host, **options):
    collectd = Collectd(lab, host, interval=0.2, Fabric="all", **options)
    collectd.wait_for("ibcounters/count-ports", PORTS)
    collectd.settle("ibcounters/count-ports")
    return collectd


@pytest.mark.threaded
def test_a_remote_port_goes_under_its_guid_with_its_description(lab, sim, host):
    sim.set_counters("leaf1", 2, SymbolErrors=7, XmitDiscards=9)
    collectd = sweep_fabric(lab, host)
    port = series(sim, "leaf1", 2)
    witness = sim.perfquery("leaf1", 2)
    for name in ("SymbolErrors", "XmitDiscards"):
        assert collectd.totals(port)[name] == witness[name] > 0
    assert collectd.value(f"{port}/ib_lid") == (sim.lid("leaf1"),)
    assert collectd.latest()[f"{port}/ib_octets"].meta == {"node_description": DESCRIPTION}
    assert "too old" not in collectd.log()


def test_mapped_names_are_safe_as_folders(lab, sim, host):
    names = {
        "leaf1": ("../../up", "_._.._up"),
        "leaf2": ("..", "_."),
        "spine": ("Zürich 1;$(x)", "Z_rich_1___x_"),
        "host2": ("-rf", "_rf"),
        "host3": ("node-3.example", "node-3.example"),
        "host4": ("node-3.example", "node-3.example"),
    }
    name_map = lab.path / "names"
    nodes = sim.topology.nodes
    name_map.write_text("".join(f'{nodes[n].key} "{name}"\n' for n, (name, _) in names.items()))
    folder = lab.folder("csv")
    csv = f'LoadPlugin csv\n<Plugin csv>\nDataDir "{folder}"\n</Plugin>'
    collectd = sweep_fabric(lab, host, config=csv, NodeNameMap=name_map, RemoteSeries="state")
    assert {path.name for path in folder.iterdir()} == {"lab"} | {s for _, s in names.values()}
    for node, (_, safe) in names.items():
        assert collectd.value(f"{series(sim, node, 1, safe)}/ib_state") == (4,)

    sent = [name.split("/") for name in collectd.latest()]
    assert {kind for node, _, kind in sent if node != "lab"} == {
        "ib_state",
        "ib_phys_state",
        "ib_rate",
    }
    assert ["lab", "ibcounters-ibsim0:1", "ib_octets"] in sent


@pytest.mark.threaded
def test_every_batch_of_a_larger_fabric_arrives(lab):
    fabric = topology.fat_tree(4)
    collectd = Collectd(lab, Ibsim(lab, fabric).host(), Fabric="all", Series="accounting")
    collectd.wait_for("ibcounters/count-ports", len(fabric.linked_ports()))
    collectd.settle("ibcounters/count-ports")
    assert sum(name.endswith("/count-saturated") for name in collectd.latest()) == 96


def read_once(lab, host, collectd):
    """Runs collectd -T, and returns the counts of ports that it wrote."""
    # A signal that comes while threads start can leave collectd asleep for its whole interval.
    wait_until(lambda: collectd.value("ibcounters/count-ports"), "values")
    collectd.stop()
    before = len(collectd.history("ibcounters/count-ports"))
    command = [paths.COLLECTD, "-T", "-C", collectd.config]
    lab.run(command, host.environment(paths.PLUGIN), folder=collectd.folder)
    return [sent.values[0] for sent in collectd.history("ibcounters/count-ports")[before:]]


@pytest.mark.parametrize("fabric, ports", [("none", 1), ("all", PORTS)])
def test_one_read_with_dash_t_gives_every_value(lab, host, fabric, ports):
    collectd = Collectd(lab, host, interval=3600, Fabric=fabric)
    assert read_once(lab, host, collectd) == [ports]
    assert sum(name.endswith("/ib_octets") for name in collectd.latest()) == ports


def test_the_sweep_after_discovery_sends_events_but_no_second_set_of_values(lab, sim, host):
    sim.set_counters("leaf1", 2, SymbolErrors=7)
    # This leaves the count in the ledger.
    sweep_fabric(lab, host, Series="none").stop()
    sim.clear("leaf1", 2, 1)
    collectd = Collectd(lab, host, interval=3600, Fabric="all")
    collectd.wait_for_log("Notification: .*something else cleared counters: SymbolErrors")
    wait_until(lambda: collectd.history("ibcounters/count-ports"), "values")
    collectd.stop()
    assert len(collectd.history("ibcounters/count-ports")) == 1
