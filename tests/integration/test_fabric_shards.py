"""Several hosts that each read a share of one fabric."""

import re

import pytest

from integration.remote_ports import Fabric
from lab import Collectd, run_agent, topology, wait_until
from lab.collectd import network_config


@pytest.mark.parametrize("shards", [2, 3])
def test_shards_ask_every_remote_node_exactly_once(lab, shards):
    fabric = Fabric(lab, topology.fat_tree(4))
    lids = {name: fabric.sim.lid(name) for name in fabric.nodes}
    own, shares = lids.pop("host1"), []
    for shard in range(1, shards + 1):
        fabric.hook.record()
        dump = run_agent(lab, fabric.host, "--dump", Fabric="all", Shard=shard, Shards=shards)
        assert dump.returncode == 0
        asked = {request.lid for request in fabric.hook.requests()}
        assert own in asked
        shares.append(asked - {own})
    assert sorted(lid for share in shares for lid in share) == sorted(lids.values())
    assert min(map(len, shares)) >= len(lids) / shards / 2


def test_two_collectds_feed_a_third(lab):
    fabric = Fabric(lab, topology.fat_tree(4))
    switch_ports = [(node, port) for node, port in fabric.links if fabric.nodes[node].is_switch]
    for count, port in enumerate(switch_ports, 1):
        fabric.sim.set_counters(*port, SymbolErrors=count)

    address = lab.reserve_port()
    # It reads nothing. At a short interval it would only warn whenever a busy machine made it late.
    centre = Collectd(
        lab, None, hostname="centre", interval=3600, config=network_config("Listen", address)
    )
    senders = [
        Collectd(
            lab,
            fabric.sim.host(name),
            hostname=name,
            interval=0.3,
            config=network_config("Server", address),
            Fabric="switches",
            Series="errors",
            Shard=shard,
            Shards=2,
            StateDir=lab.folder("state"),
        )
        for shard, name in enumerate(["host1", "host16"], 1)
    ]

    errors = "ib_errors-symbol_errors"
    for count, port in enumerate(switch_ports, 1):
        centre.wait_for(f"{fabric.series(*port)}/{errors}", count)
    for name in ("host1", "host16"):
        centre.wait_for(f"{name}/ibcounters-ibsim0:1/{errors}", 0)
    first, second = (set(sender.latest()) for sender in senders)
    assert first and second and not first & second
    wait_until(lambda: set(centre.latest()) >= first | second, "every series at the centre")
    assert not re.search(r"\[(error|warning)\]", centre.log())
