"""Descriptions and mapped names, which are other people's text."""

import unicodedata

import pytest

from integration.remote_ports import Fabric
from lab import Action, Collectd, paths, run_agent, topology, wait_until

# What a node or the map says, what the product shows, and the host that collectd gets.
HOSTILE = {
    "leaf1": ("\x1b[2J\x07red\bforged line", "?[2J?red?forged line", "__2J_red_forged_line"),
    "leaf2": ("../../outside/%s%n", "../../outside/%s%n", "_._.._outside__s_n"),
    "spine": ("-rf $(id);`id` \u202eab", "-rf $(id);`id` ???ab", "_rf___id___id_____ab"),
    "host2": ("..", "..", "_."),
    "host3": ("Zürich 東京", "Zürich 東京", "Z_rich___"),
}


def assert_printable(text):
    assert not [c for c in text if c != "\n" and unicodedata.category(c) in ("Cc", "Cf")]


def write_map(lab, lines):
    path = lab.path / "node-name-map"
    path.write_bytes("".join(f"{line}\n" for line in lines).encode())
    return path


def test_a_map_gives_the_names_that_infiniband_diags_takes_from_it(lab):
    fabric = Fabric(lab)
    guids = {name: node.guid for name, node in fabric.nodes.items()}
    names = write_map(
        lab,
        [
            "# rack 4",
            "",
            f'0x{guids["leaf1"]:016x} "Leaf one"',
            f'\t0X{guids["leaf2"]:X}\t"leaf-2.example"  # upper',
            f'{guids["spine"]} "spine/A"',
        ],
    )
    fabric.start_agent(NodeNameMap=names)
    listing = fabric.sim.ibnetdiscover("-l", "--node-name-map", str(names))
    collectd = Collectd(lab, fabric.host, Fabric="all", Series="state", NodeNameMap=names)

    for node, name, host in [
        ("leaf1", "Leaf one", "Leaf_one"),
        ("leaf2", "leaf-2.example", "leaf-2.example"),
        ("spine", "spine/A", "spine_A"),
        ("host2", "host2", None),
    ]:
        [line] = [line for line in listing.splitlines() if fabric.nodes[node].key in line]
        assert line.endswith(f'"{name}"')
        assert fabric.get("ibcPortNodeName", node, 1) == name
        assert fabric.get("ibcPortNodeDescription", node, 1) == node
        state = f"{fabric.series(node, 1, host)}/ib_state"
        collectd.wait_for(state, 4)
        assert list(collectd.history(state)[-1].meta.values()) == [node]


@pytest.mark.threaded
def test_a_map_with_a_bad_line_is_used_followed_and_kept(lab):
    fabric = Fabric(lab)
    leaf = fabric.nodes["leaf1"].key
    names = write_map(lab, ['<guid> "spare"', f'{leaf} "first"'])
    fault = f'NodeNameMap "{names}": line 1: expected a GUID'
    agent = fabric.start_agent(NodeNameMap=names)
    collectd = Collectd(lab, fabric.host, Fabric="all", Series="state", NodeNameMap=names)

    def expect(name, message):
        wait_until(lambda: message in agent.log() and message in collectd.log(), message)
        agent.settle()
        assert fabric.get("ibcPortNodeName", "leaf1", 1) == name
        collectd.drain()
        collectd.wait_for(f"{fabric.series('leaf1', 1, name)}/ib_state", 4)
        assert agent.log().count(message) == collectd.log().count(message) == 1

    expect("first", fault)
    check = run_agent(lab, fabric.host, "--check", NodeNameMap=names)
    assert check.returncode == 2 and fault in check.stderr

    write_map(lab, [f'{leaf} "second"'])
    expect("second", "was read again; names in it: 1")
    names.unlink()
    expect("second", "No such file or directory; the names that were read last stay in force")

    collectd.stop()
    command = [paths.COLLECTD, "-T", "-C", collectd.config]
    environment = fabric.host.environment(paths.PLUGIN)
    assert lab.run(command, environment, folder=collectd.folder, check=False).returncode == 1
    assert collectd.log().count("No such file or directory") == 2


@pytest.mark.parametrize("source", ["description", "map"])
def test_hostile_text_stays_text(lab, source):
    layout, names = topology.small_fabric(), None
    if source == "map":
        names = write_map(
            lab, [f'{layout.nodes[node].key} "{text}"' for node, (text, _, _) in HOSTILE.items()]
        )
    else:
        for node, (text, _, _) in HOSTILE.items():
            layout.nodes[node].description = text
    fabric = Fabric(lab, layout)
    data = lab.folder("a") / "b/data"
    csv = f'LoadPlugin csv\n<Plugin csv>\n  DataDir "{data}"\n</Plugin>\n'
    collectd = Collectd(
        lab, fabric.host, config=csv, Fabric="all", Series="state", NodeNameMap=names
    )
    agent = fabric.start_agent(NodeNameMap=names)
    dump = run_agent(lab, fabric.host, "--dump", Fabric="all", NodeNameMap=names).stdout

    hosts = {"lab", layout.nodes["host4"].key}
    for node, (_, shown, safe) in HOSTILE.items():
        host = safe if names else layout.nodes[node].key
        hosts.add(host)
        assert fabric.get("ibcPortNodeName", node, 1) == shown
        assert shown in dump
        collectd.wait_for(f"{fabric.series(node, 1, host)}/ib_state", 4)
    for node in HOSTILE:
        fabric.hook.rule(Action.SILENCE, 0, lid=fabric.sim.lid(node))
    for _, shown, _ in HOSTILE.values():
        wait_until(lambda: shown in agent.log(), f"{shown!r} in the subagent's log")
        wait_until(lambda: shown in collectd.log(), f"{shown!r} in collectd's log")
        wait_until(
            lambda: any(shown in sent.message for sent in collectd.notifications()),
            f"{shown!r} in a notification",
        )

    collectd.stop()
    for text in (dump, agent.process.output_path.read_bytes().decode(), collectd.log()):
        assert_printable(text)
    files = lab.path.rglob("ib_state-*")
    assert {path.parent.parent for path in files} == {data / host for host in hosts}
