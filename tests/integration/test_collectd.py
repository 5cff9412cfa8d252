"""The plugin in a real collectd: local ports, and how it behaves as a guest of the daemon."""

import time

import pytest

from lab import Action, Collectd, Host, SysfsTree, counters, paths, wait_equal

PORT = "ibcounters-ibsim0:1"
STATE = {"ib_state": 4, "ib_phys_state": 5, "ib_rate": 100}
SUBNET = {
    "ib_cap_mask": 0x2651E848,
    "ib_lid": 1,
    "ib_lid_mask_count": 0,
    "ib_sm_lid": 1,
    "ib_sm_sl": 0,
}
PROBLEM_KINDS = "down flapping errors degraded stuck drops congested unreachable missing".split()
HEALTH = {
    "duration-sweep",
    "count-ports",
    "count-unreachable_ports",
    "count-unjudged_ports",
    *(f"count-problems_{kind}" for kind in PROBLEM_KINDS),
    "derive-mads_sent",
    "derive-mads_timed_out",
}
ACCOUNTING = {"count-saturated", "derive-outside_resets"}
IN_SYSFS = [counter for counter in counters.ALL if counter.sysfs_file]


def distinct_values(chosen):
    """Each differs from the rest, fits its counter, and for traffic needs more than 32 bits."""
    narrow_first = sorted(chosen, key=lambda counter: counter.bits or 64)
    return {
        counter.name: (number + (2**40 if counter in counters.PORT_COUNTERS_EXTENDED else 0))
        * counter.scale
        for number, counter in enumerate(narrow_first, 1)
    }


def series_of(collectd, instance):
    prefix = f"lab/{instance}/"
    latest = collectd.latest().items()
    return {name[len(prefix) :]: sent.values for name, sent in latest if name.startswith(prefix)}


def settle(collectd, plugin="ibcounters"):
    collectd.settle(f"{plugin}/count-ports")
    return collectd


def complaints(collectd):
    return [line for line in collectd.log().splitlines() if not line.startswith("[info]")]


@pytest.fixture
def tree(lab):
    tree = SysfsTree(lab)
    tree.add_port("mlx5_0")
    tree.set_counters("mlx5_0", **distinct_values(IN_SYSFS))
    return tree


@pytest.mark.smoke
def test_values_equal_perfquerys(lab, sim, host):
    values = distinct_values(counter for counter in counters.ALL if counter.name != "Qp1Dropped")
    values["MulticastRcvPackets"] = 0  # ibsim's replies end before this field
    sim.set_counters("host1", 1, **values)
    # One read only: at a short interval, collectd would warn whenever a busy machine made it late.
    collectd = Collectd(lab, host, interval=3600)
    wait_equal(lambda: set(series_of(collectd, "ibcounters")), HEALTH, "the last series of a read")
    assert collectd.totals() == sim.hardware("host1", 1) == values
    assert collectd.value("ibcounters/count-ports") == (1,)
    assert collectd.value("ibcounters/derive-mads_sent")[0] > 0
    assert complaints(collectd) == []


def test_steady_reads_cause_no_complaint_but_for_collectds_own_lateness(lab, host):
    collectd = settle(Collectd(lab, host))
    lateness = ("Not sleeping because the next interval", "which is above its read interval")
    assert [line for line in complaints(collectd) if not any(t in line for t in lateness)] == []


def test_a_port_has_exactly_the_stock_series_and_three_more(lab, tree):
    tree.write(tree.port("mlx5_0"), {"lid": "0x15", "lid_mask_count": 2, "sm_lid": 7, "sm_sl": 3})
    gauges = STATE | SUBNET | {"ib_lid": 21, "ib_lid_mask_count": 2, "ib_sm_lid": 7, "ib_sm_sl": 3}
    gauges["gauge-xmit_wait_per_packet"] = 0
    expected = {name: [value] for name, value in (gauges | dict.fromkeys(ACCOUNTING, 0)).items()}
    for name, value in distinct_values(IN_SYSFS).items():
        series, column = counters.BY_NAME[name].series, counters.BY_NAME[name].column
        is_pair = series.startswith(("ib_octets", "ib_packets"))
        expected.setdefault(series, [0, 0] if is_pair else [0])[column] = value
    assert series_of(settle(Collectd(lab, Host(tree))), "ibcounters-mlx5_0:1") == expected


@pytest.mark.parametrize("name, rate", [("ibcounters", 2.5), ("infiniband", 2)])
def test_plugin_name_and_a_rate_with_a_fraction(lab, tree, name, rate):
    tree.write(tree.port("mlx5_0"), {"rate": "2.5 Gb/sec (1X SDR)"})
    collectd = settle(Collectd(lab, Host(tree), PluginName=name), name)
    assert collectd.value(f"{name}-mlx5_0:1/ib_rate") == (rate,)
    assert all(series.startswith(f"lab/{name}") for series in collectd.latest())


def test_a_types_db_from_before_5_12_gets_one_warning(lab, tree, monkeypatch):
    lines = paths.COLLECTD_TYPES.read_text().splitlines(keepends=True)
    older = lab.path / "types.db"
    older.write_text("".join(line for line in lines if not line.startswith("ib_")))
    monkeypatch.setattr(paths, "COLLECTD_TYPES", older)
    collectd = settle(Collectd(lab, Host(tree)))
    assert collectd.log().count("[warning] ibcounters plugin: no TypesDB has the type ib_") == 1


def test_a_total_past_63_bits_is_not_negative(lab, tree):
    tree.set_counters("mlx5_0", XmitPackets=2**63 + 5, RcvPackets=2**63 - 1)
    collectd = settle(Collectd(lab, Host(tree)))
    assert collectd.value("ibcounters-mlx5_0:1/ib_packets-total") == (2**63 - 1, 5)


def test_an_absent_counter_is_not_sent_as_zero(lab, tree):
    for file in ("symbol_error", "unicast_rcv_packets"):
        (tree.port("mlx5_0") / "counters" / file).unlink()
    sent = series_of(settle(Collectd(lab, Host(tree))), "ibcounters-mlx5_0:1")
    absent = {counter.series for counter in IN_SYSFS} - set(sent)
    assert absent == {"ib_errors-symbol_errors", "ib_packets-unicast"}


def test_driver_values_go_under_their_port_or_device(lab, tree):
    tree.write(tree.port("mlx5_0") / "hw_counters", {"shared": 3, "lifespan": 10})
    tree.write(tree.devices / "mlx5_0/hw_counters", {"shared": 4})
    collectd = settle(Collectd(lab, Host(tree), Series="driver"))
    assert series_of(collectd, "ibcounters-mlx5_0:1") == {"derive-hw_shared": [3]}
    assert series_of(collectd, "ibcounters-mlx5_0") == {"derive-hw_shared": [4]}


@pytest.mark.parametrize(
    "block, expected",
    [
        ('Series "state" "accounting"', {*STATE, *ACCOUNTING}),
        ("Series subnet\nSeries traffic", {*SUBNET, *(c.series for c in counters.TRAFFIC)}),
        ('Series "errors"', {c.series for c in counters.ERRORS if c.sysfs_file}),
        ('Series "none"', set()),
    ],
)
def test_series_chooses_groups(lab, tree, block, expected):
    tree.write(tree.port("mlx5_0") / "hw_counters", {"out_of_buffer": 3})
    collectd = settle(Collectd(lab, Host(tree), block=block))
    assert set(series_of(collectd, "ibcounters-mlx5_0:1")) == expected
    assert set(series_of(collectd, "ibcounters")) == HEALTH


@pytest.mark.threaded
def test_a_silent_pma_sends_nothing_stale_and_never_slows_collectd(lab, sim, host):
    collectd = settle(Collectd(lab, host, Source="pma"))
    # The first read starts threads, and on a busy machine that can outlast an interval.
    start_up = collectd.log()
    with sim.hook.rule(Action.SILENCE, 0.01):
        collectd.wait_for("ibcounters/count-unreachable_ports", 1)
        sent = len(collectd.history(f"{PORT}/ib_octets"))
        settle(collectd)
        assert len(collectd.history(f"{PORT}/ib_octets")) == sent
        assert collectd.value("ibcounters/derive-mads_timed_out")[0] > 0
        sim.set_counters("host1", 1, SymbolErrors=3)
    collectd.wait_for(f"{PORT}/ib_errors-symbol_errors", 3)
    assert "read-function" not in collectd.log().removeprefix(start_up)
    assert "too old" not in collectd.log()


def test_the_first_values_do_not_wait_for_a_second_interval(lab, tree):
    began = time.time()
    collectd = Collectd(lab, Host(tree), interval=3600)
    collectd.wait_for("ibcounters/count-ports", 1)
    [sent] = collectd.history("ibcounters-mlx5_0:1/ib_octets")
    assert began - 0.001 <= sent.time <= collectd.history("ibcounters/count-ports")[0].time
    assert sent.time <= time.time() + 0.001


def test_the_interval_of_a_load_plugin_block_is_used(lab, tree):
    collectd = Collectd(lab, Host(tree), interval=3600)
    load = "<LoadPlugin ibcounters>\nInterval 0.05\n</LoadPlugin>"
    collectd.config.write_text(collectd.config.read_text().replace("LoadPlugin ibcounters", load))
    collectd.wait_for("ibcounters/count-ports", 1)
    collectd.restart()
    settle(collectd)
    assert '"interval":0.050' in (collectd.folder / "log").read_text()


def test_no_adapter_at_start_is_no_error(lab):
    tree = SysfsTree(lab)
    tree.devices.rmdir()
    collectd = settle(Collectd(lab, Host(tree)))
    assert collectd.value("ibcounters/count-ports") == (0,)
    tree.add_port("mlx5_0")
    collectd.wait_for("ibcounters-mlx5_0:1/ib_state", 4)
    assert "[error]" not in collectd.log()


def test_only_module_register_is_exported(lab):
    symbols = lab.run(["nm", "-D", "--defined-only", "-j", paths.PLUGIN]).stdout
    assert symbols.split() == ["module_register"]
