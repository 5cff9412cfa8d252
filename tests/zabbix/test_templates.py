"""The Zabbix templates and `ibcounters targets`, in a real Zabbix. The tests run in order."""

import pytest

from integration.remote_ports import Fabric
from lab import Cli, Lab, paths, topology, wait_equal, wait_until
from lab.proxy import Proxy
from zabbix.server import Zabbix

TEMPLATES = paths.SOURCE / "packaging/monitoring/zabbix-templates.yaml"
QUICK = {"{$IBC.INTERVAL}": "2s", "{$IBC.DISCOVERY}": "5s", "{$IBC.SILENCE}": "30s"}
ITEMS_A_PORT = 10
PATIENCE = 120
HIGH = "4"
BROKEN = [
    ("leaf2", "down"),
    *((host, kind) for host in ("host1", "spine") for kind in ("drops", "stuck")),
]


@pytest.fixture(scope="module")
def lab():
    with Lab() as lab:
        yield lab


@pytest.fixture(scope="module")
def fabric(lab):
    layout = topology.small_fabric()
    layout.nodes["host2"].description = "{$IBC.ROOT}"
    fabric = Fabric(lab, layout)
    fabric.start_agent(Fabric="switches", Interval=0.5, DiscoveryInterval=1, AllowReset="fabric")
    return fabric


@pytest.fixture(scope="module")
def cli(lab, fabric):
    return Cli(lab, fabric.host, fabric.agent)


@pytest.fixture(scope="module")
def zabbix(lab, fabric, cli):
    """Set up as docs/monitoring.md says, and made to poll faster."""
    proxy = Proxy(lab, fabric.agent.control_socket)
    zabbix = Zabbix(lab)
    zabbix.load(TEMPLATES.read_text(), "yaml")
    for macro in zabbix.call("usermacro.get", filter={"macro": list(QUICK)}):
        zabbix.call(
            "usermacro.update", hostmacroid=macro["hostmacroid"], value=QUICK[macro["macro"]]
        )

    (no_addresses := lab.path / "addresses").touch()
    where = ["--proxy", f"127.0.0.1:{proxy.port}", "--addresses", no_addresses]
    zabbix.load(cli.text("targets", "--format", "zabbix", *where), "json")

    (template,) = zabbix.call("template.get", filter={"host": "ibcounters host"})
    snmpd = {"ip": "127.0.0.1", "dns": "", "port": fabric.snmpd.address.rpartition(":")[2]}
    details = {"version": 2, "bulk": 1, "community": "public"}
    zabbix.call(
        "host.create",
        host="host1",
        groups=[{"groupid": zabbix.call("hostgroup.create", name="Hosts")["groupids"][0]}],
        templates=[{"templateid": template["templateid"]}],
        interfaces=[{"type": 2, "main": 1, "useip": 1, **snmpd, "details": details}],
        macros=[{"macro": "{$IBC.SKIP_PROBLEMS}", "value": "^0x"}],
    )
    return zabbix


def items(zabbix, host):
    return {item["name"]: item for item in zabbix.call("item.get", host=host)}


def history(zabbix, host, name):
    item = items(zabbix, host)[name]
    rows = zabbix.call("history.get", itemids=item["itemid"], history=item["value_type"])
    return [(int(row["clock"]) + int(row["ns"]) / 1e9, float(row["value"])) for row in rows]


def unsupported(zabbix):
    found = [
        zabbix.call(method, monitored=True, filter={"state": 1})
        for method in ("item.get", "discoveryrule.get")
    ]
    return {item["name"]: item["error"] for item in found[0] + found[1]}


def test_every_cabled_port_is_found_with_its_items_and_graphs(zabbix):
    wanted = {
        "host1": ["ibsim0:1 to leaf1:1"],
        "spine": ["Port 1 to leaf1:8", "Port 2 to leaf2:8"],
        "leaf1": ["Port 1 to ibsim0:1", "Port 2 to _$IBC.ROOT_:1", "Port 8 to spine:1"],
        "leaf2": ["Port 1 to host3:1", "Port 2 to host4:1", "Port 8 to spine:2"],
    }
    for host, ports in wanted.items():

        def with_values():
            return sum(item["lastclock"] != "0" for item in items(zabbix, host).values())

        others = 2 if host == "host1" else 1
        wait_equal(with_values, others + ITEMS_A_PORT * len(ports), f"values of {host}", PATIENCE)
        graphs = {graph["name"] for graph in zabbix.call("graph.get", filter={"host": host})}
        kinds = "Traffic", "Errors", "Congestion"
        assert graphs == {f"{port}: {kind}" for port in ports for kind in kinds}
    assert not unsupported(zabbix)


def problems(zabbix):
    """Those that are open: each one's host, kind, priority and name."""
    found = []
    for problem in zabbix.call("problem.get", selectTags="extend"):
        (trigger,) = zabbix.call(
            "trigger.get", triggerids=problem["objectid"], selectHosts=["host"]
        )
        kind = {tag["tag"]: tag["value"] for tag in problem["tags"]}.get("kind", "silent")
        found.append((trigger["hosts"][0]["host"], kind, problem["severity"], problem["name"]))
    return sorted(found)


def wait_for_problems(zabbix, *wanted):
    def hosts_and_kinds():
        return [problem[:2] for problem in problems(zabbix)]

    wait_equal(hosts_and_kinds, sorted(wanted), "the problems", PATIENCE)


def test_a_healthy_fabric_has_no_problem(zabbix):
    assert problems(zabbix) == []


def test_traffic_has_64_bits_and_goes_on_through_a_reset(fabric, zabbix):
    def octets():
        """Each value is the rate since the one before it."""
        rows = history(zabbix, "leaf2", "Port 2 to host4:1: Bits sent")
        return sum((end - start) * rate / 8 for (start, _), (end, rate) in zip(rows, rows[1:]))

    for times in 1, 2:
        fabric.sim.set_counters("leaf2", 2, XmitOctets=2**34)
        wait_until(lambda: octets() > (times - 0.5) * 2**34, "the traffic", PATIENCE)
        fabric.set("ibcReset", "leaf2", 2, "all")
    assert octets() == pytest.approx(2 * 2**34, rel=0.001)


def test_each_problem_opens_once_and_a_down_port_leaves_no_item_unsupported(fabric, zabbix):
    fabric.sim.unlink("leaf2", 2)
    fabric.sim.set_counters("spine", 1, XmitDiscards=65535)
    fabric.sim.set_counters("host1", 1, XmitDiscards=65535)
    wait_for_problems(zabbix, *BROKEN)

    (down,) = [problem for problem in problems(zabbix) if problem[1] == "down"]
    assert down[2:] == (HIGH, "leaf2:2 <-> host4:1: the link is down")
    state = "Port 2 to host4:1: State"
    wait_equal(lambda: items(zabbix, "leaf2")[state]["lastvalue"], "1", state, PATIENCE)
    assert not unsupported(zabbix)


def test_a_subagent_that_is_away_is_a_problem_and_ends_no_other(fabric, zabbix):
    def events():
        return {problem["eventid"] for problem in zabbix.call("problem.get")}

    before = events()
    fabric.agent.stop()
    silent = [(host, "silent") for host in ("host1", "leaf1", "leaf2", "spine")]
    wait_for_problems(zabbix, *BROKEN, *silent)
    assert not unsupported(zabbix)

    fabric.agent.start()
    wait_for_problems(zabbix, *BROKEN)
    assert events() == before


def test_a_problem_closes_when_it_ends_or_is_acknowledged(fabric, cli, zabbix):
    fabric.sim.relink("leaf2", 2)
    fabric.set("ibcReset", "host1", 1, "errors")
    cli.text("ack", "spine:1")
    wait_for_problems(zabbix)
    assert not unsupported(zabbix)


def test_each_error_item_reads_its_own_counter(fabric, zabbix):
    names = {
        "SymbolErrors": "Symbol errors",
        "RcvErrors": "Receive errors",
        "LinkRecoveries": "Link recoveries",
        "LinkDowned": "Link downs",
        "XmitDiscards": "Transmit discards",
        "XmitWait": "Transmit wait",
    }

    def risen():
        port = "Port 1 to host3:1"
        return [
            counter
            for counter, name in names.items()
            if any(rate for _, rate in history(zabbix, "leaf2", f"{port}: {name}"))
        ]

    for count, counter in enumerate(names, 1):
        fabric.sim.set_counters("leaf2", 1, **{counter: 1})
        wait_equal(risen, list(names)[:count], "the items that rose", PATIENCE)
