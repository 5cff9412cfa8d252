"""An upgrade leaves the plugin of release 1.0.0 running beside this subagent, on one ledger."""

import pytest

from integration.local_port import between_reads, history
from integration.remote_ports import Fabric
from lab import Collectd, paths, wait_until

RELEASED_PLUGIN = paths.RELEASED / "build/ibcounters.so"
PORTS = [("host1", 1), ("leaf2", 1), ("host4", 1)]


def require_released_plugin():
    if not RELEASED_PLUGIN.is_file():
        error = paths.RELEASED / "error"
        cause = error.read_text() if error.is_file() else "run `make released-plugin`"
        pytest.fail(f"release 1.0.0 is built from git's history, so use a full clone: {cause}")


def assert_collectd_has(fabric, collectd, total):
    for port in PORTS:
        series = "ibcounters-ibsim0:1" if port == PORTS[0] else fabric.series(*port)
        collectd.settle(f"{series}/ib_errors-symbol_errors")
        sent = collectd.total_history("SymbolErrors", series)
        assert (sent[-1], sent) == (total, sorted(sent)), port
        assert collectd.value(f"{series}/derive-outside_resets") == (0,)


def test_the_released_plugin_follows_our_resets_and_hands_its_totals_on(lab):
    require_released_plugin()
    fabric = Fabric(lab)
    options = {"interval": 0.2, "Fabric": "all", "AutoClear": "fabric"}

    def give(count):
        for port in PORTS:
            fabric.sim.set_counters(*port, SymbolErrors=count)

    # It makes the ledger, and the subagent adds its tables under it.
    released = Collectd(lab, fabric.host, plugin=RELEASED_PLUGIN, **options)
    assert_collectd_has(fabric, released, 0)
    agent = fabric.start_agent(AllowReset="fabric")
    with between_reads(released):
        give(300)
        for port in PORTS:
            fabric.set("ibcReset", *port, "errors")
        give(20)
        fabric.snmpd.set("ibcJobTarget.0", "*", "ibcJobReset.0", "errors")
        fabric.snmpd.wait_for("ibcJobState.0", "done")
        give(1)
    assert_collectd_has(fabric, released, 321)

    # It opens a ledger that we have written, and we follow its own resets.
    released.restart()
    with between_reads(agent):
        give(60000)
        wait_until(
            lambda: not any(fabric.sim.perfquery(*port)["SymbolErrors"] for port in PORTS),
            "its AutoClear",
        )
    assert_collectd_has(fabric, released, 60320)
    for port in PORTS:
        fabric.wait_for("ibcTotalSymbolErrors", *port, 60320)
    released.stop()
    assert "ledger" not in released.log()

    # Its totals open whole in this tree's plugin, and ours in it.
    upgraded = Collectd(lab, fabric.host, **options)
    give(4)
    assert_collectd_has(fabric, upgraded, 60324)
    upgraded.stop()
    released.start()
    assert_collectd_has(fabric, released, 60324)
    agent.restart()
    assert [row for row in history(fabric.snmpd, "Cause", "SymbolErrors") if row[1]] == (
        [("request", 300)] * 3 + [("job", 20)] * 3 + [("autoClear", 60000)] * 3
    )
    assert not list(lab.state_dir.glob("*corrupt*"))
