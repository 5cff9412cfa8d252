"""Drop reasons, FEC counts and transmit wait through snmpd and collectd, beside perfquery."""

import re

import pytest

from integration.remote_ports import Fabric
from lab import Action, Attribute, Collectd, Method, SnmpError, paths, topology, wait_until
from lab.details import REASONS, Details, FecMode
from lab.hook import STATUS_UNSUPPORTED

PORT = ("leaf1", 2)
FULL = 2**32 - 1
EDR_BITS_A_SECOND = 4 * 25.78125e9
OF_DETAILS = {
    Attribute.PORT_SAMPLES_CONTROL,
    Attribute.RCV_ERROR_DETAILS,
    Attribute.XMIT_DISCARD_DETAILS,
    Attribute.EXTENDED_SPEEDS_COUNTERS,
}

DROPS = {reason.name: 10 + number for number, reason in enumerate(REASONS)}


def by_lane(field, column, series):
    return {
        f"{field}Lane{lane}": (f"ibcFecLane{column}.{{}}.{lane}", f"fec_lane{lane}_{series}")
        for lane in range(4)
    }


# The SNMP object and the collectd series of each of perfquery's fields, in each layout.
IN_BOTH = {
    "SyncHeaderErrorCounter": ("ibcFecSyncHeaderErrors.{}", "fec_sync_header_errors"),
    "UnknownBlockCounter": ("ibcFecUnknownBlocks.{}", "fec_unknown_blocks"),
}
REED_SOLOMON = {
    **IN_BOTH,
    **by_lane("FECCorrectableSymbolCtr", "Corrected", "corrected"),
    "PortFECCorrectableBlockCtr": ("ibcFecCorrectedBlocks.{}", "fec_corrected_blocks"),
    "PortFECUncorrectableBlockCtr": ("ibcFecUncorrectableBlocks.{}", "fec_uncorrectable_blocks"),
    "PortFECCorrectedSymbolCtr": ("ibcFecCorrectedSymbols.{}", "fec_corrected_symbols"),
}
FIRE_CODE = {
    **IN_BOTH,
    **by_lane("ErrorDetectionCounter", "ErrorsDetected", "errors_detected"),
    **by_lane("FECCorrectableBlockCtr", "Corrected", "corrected"),
    **by_lane("FECUncorrectableBlockCtr", "Uncorrectable", "uncorrectable"),
}


@pytest.fixture
def fabric(lab):
    layout = topology.small_fabric()
    layout.nodes["leaf1"].device = topology.QUANTUM
    layout.nodes["leaf2"].device = topology.SWITCH_IB_2
    return Fabric(lab, layout)


@pytest.fixture
def details(fabric):
    return Details(fabric.sim)


def start_collectd(fabric, **options):
    collectd = Collectd(fabric.lab, fabric.host, interval=0.2, Fabric="all", **options)
    collectd.settle(f"{fabric.series(*PORT)}/ib_state")
    return collectd


def series(fabric, place):
    return "ibcounters-ibsim0:1" if place == ("host1", 1) else fabric.series(*place)


def drop(fabric, details, place, reasons, unexplained=0):
    """Sets the reasons, and then their parents to their sums."""
    details.set_reasons(*place, **reasons)
    parents = {}
    for reason in REASONS:
        if reason.name in reasons:
            parents[reason.parent] = parents.get(reason.parent, unexplained) + reasons[reason.name]
    fabric.sim.set_counters(*place, **parents)


def assert_documented(collectd):
    manual = (paths.SOURCE / "docs/collectd.md").read_text()
    kinds = {re.sub(r"lane\d+", "lane<N>", name.split("/")[2]) for name in collectd.latest()}
    kinds = {re.sub(r"problems_\w+", "problems_<kind>", kind) for kind in kinds}
    assert [kind for kind in kinds if f"`{kind}`" not in manual] == []


def queries(fabric, attributes=OF_DETAILS):
    return [request for request in fabric.hook.requests() if request.attribute in attributes]


@pytest.mark.threaded
def test_drop_reasons_equal_perfquerys_and_the_rest_is_unexplained(fabric, details):
    fabric.start_agent()
    collectd = start_collectd(fabric)
    assert fabric.snmpd.walk("ibcDropTable") == {}
    for place in (PORT, ("host1", 1), ("host3", 1)):
        drop(fabric, details, place, DROPS, unexplained=5)
        witness = details.reasons(*place)
        assert witness == DROPS
        for reason in REASONS:
            fabric.wait_for(f"ibcDrop{reason.name}", *place, witness[reason.name])
            collectd.wait_for(f"{series(fabric, place)}/{reason.series}", witness[reason.name])
        fabric.wait_for("ibcDropUnexplainedXmitDiscards", *place, 5)
        collectd.wait_for(f"{series(fabric, place)}/derive-drop_unexplained_discards", 5)
    assert len(fabric.column("ibcDropLooping")) == 3
    assert_documented(collectd)


@pytest.mark.parametrize(
    "mode, label, layout",
    [(FecMode.RS_544, "reedSolomon544", REED_SOLOMON), (FecMode.FIRE_CODE, "fireCode", FIRE_CODE)],
    ids=["reed_solomon", "fire_code"],
)
def test_fec_counts_equal_perfquerys(fabric, details, mode, label, layout):
    values = {field: 1000 + number for number, field in enumerate(layout)}
    places = [PORT, ("host1", 1), ("host3", 1)]
    details.give_fec(mode)
    for place in places:
        details.set_fec(*place, **values)
    fabric.start_agent()
    collectd = start_collectd(fabric)
    for place in places:
        witness = details.fec(*place)
        fabric.wait_for("ibcFecMode", *place, label)
        for field, (column, name) in layout.items():
            served = fabric.snmpd.get(column.format(fabric.index(*place)))
            assert served == witness[field] == values[field]
            collectd.wait_for(f"{series(fabric, place)}/derive-{name}", witness[field])
    assert len(fabric.column("ibcFecMode")) == len(fabric.links)
    assert len(fabric.column("ibcFecLaneCorrected")) == 4 * len(fabric.links)

    # One read gives no rate, and goes to collectd once however many sweeps follow.
    assert fabric.column("ibcFecEstimatedRawBer") == {}
    collectd.settle(f"{fabric.series(*PORT)}/ib_state")
    assert len(collectd.history(f"{fabric.series(*PORT)}/derive-fec_lane0_corrected")) == 1
    assert_documented(collectd)


def test_the_bit_error_rate_is_corrections_over_bits_until_a_count_is_full(fabric, details):
    details.give_fec(FecMode.RS_528)
    fabric.start_agent(DetailInterval=0.4)
    collectd = start_collectd(fabric, DetailInterval=0.4)
    lane, ber, saturated = (
        f"{fabric.series(*PORT)}/{name}"
        for name in (
            "derive-fec_lane2_corrected",
            "gauge-fec_estimated_raw_ber",
            "count-fec_saturated",
        )
    )
    collectd.wait_for(ber, 0)
    fabric.wait_for("ibcFecEstimatedRawBer", *PORT, 0)
    details.set_fec(*PORT, FECCorrectableSymbolCtrLane2=50_000)
    [rate] = wait_until(lambda: [s for s in collectd.history(ber) if s.values[0]], "a rate")
    seconds = rate.time - max(sent.time for sent in collectd.history(lane) if not sent.values[0])
    assert rate.values[0] == pytest.approx(50_000 / (EDR_BITS_A_SECOND * seconds), rel=0.01)

    details.set_fec(*PORT, FECCorrectableSymbolCtrLane2=FULL)
    fabric.snmpd.wait_for(f"ibcFecLaneSaturated.{fabric.index(*PORT)}.2", {"corrected"})
    assert fabric.get("ibcFecEstimatedRawBer", *PORT) is None
    collectd.wait_for(saturated, 1)
    sent = len(collectd.history(ber))
    collectd.settle(saturated)
    assert len(collectd.history(ber)) == sent and collectd.value(lane) == (50_000,)


@pytest.mark.parametrize("tick, quantum, switch_ib", [(7, 8, None), (31, None, 128)])
def test_wait_is_a_share_only_where_the_tick_is_the_documented_one(
    fabric, details, tick, quantum, switch_ib
):
    details.give_tick(tick)
    assert details.tick(*PORT) == tick
    fabric.start_agent()
    collectd = start_collectd(fabric)
    known, unknown = (PORT, ("leaf2", 2)) if quantum else (("leaf2", 2), PORT)
    fabric.wait_for("ibcWaitOctetsPerCount", *known, quantum or switch_ib)
    fabric.wait_for("ibcWaitShare", *known, 0)
    for place in (unknown, ("spine", 1), ("host3", 1)):
        fabric.wait_for("ibcWaitPerPacket", *place, 0)
        assert fabric.get("ibcWaitShare", *place) is None

    share = f"{fabric.series(*known)}/percent-xmit_wait"
    collectd.wait_for(share, 0)
    fabric.sim.set_counters(*known, XmitWait=100_000)
    [rise] = wait_until(lambda: [s for s in collectd.history(share) if s.values[0]], "a share")
    seconds = rise.time - max(s.time for s in collectd.history(share) if s.time < rise.time)
    lost_bits = 100_000 * (quantum or switch_ib) * 8
    assert rise.values[0] == pytest.approx(100 * lost_bits / (100e9 * seconds), rel=0.02)
    assert_documented(collectd)


@pytest.mark.threaded
def test_a_reset_clears_only_what_it_names_and_no_total_falls(fabric, details):
    details.give_fec(FecMode.RS_528)
    details.set_fec(*PORT, PortFECCorrectedSymbolCtr=900)
    drop(fabric, details, PORT, DROPS)
    fabric.start_agent(AllowReset="fabric", ResetGap=0.01)
    counters = fabric.sim.perfquery(*PORT)
    fabric.wait_for("ibcFecCorrectedSymbols", *PORT, 900)

    fabric.hook.record()
    expected = dict(DROPS)
    for reason in REASONS:
        fabric.set("ibcResetDetails", *PORT, reason.label)
        expected[reason.name] = 0
        assert details.reasons(*PORT) == expected
        assert fabric.get(f"ibcDrop{reason.name}", *PORT) == DROPS[reason.name]
    assert details.fec(*PORT)["PortFECCorrectedSymbolCtr"] == 900

    # What was counted since the last read is not lost.
    details.set_fec(*PORT, PortFECCorrectedSymbolCtr=950)
    fabric.set("ibcResetDetails", *PORT, "fec")
    assert set(details.fec(*PORT).values()) == {0}
    assert fabric.get("ibcFecCorrectedSymbols", *PORT) == 950
    assert fabric.get("ibcResetResult", *PORT) == "cleared"
    assert list(fabric.column("ibcResetLogDetails").values())[-1] == {"fec"}

    sets = fabric.hook.sets()
    assert {(request.lid, request.port) for request in sets} == {(fabric.sim.lid("leaf1"), 2)}
    assert [request.attribute for request in sets] == [0x15] * 6 + [0x16] * 4 + [0x1F]
    for name in ("RcvErrors", "RcvSwitchRelayErrors", "XmitDiscards"):
        assert fabric.sim.perfquery(*PORT)[name] == counters[name] > 0


def test_a_reset_that_is_forbidden_or_ignored_fails_and_released_ones_keep_off(fabric, details):
    for place in (PORT, ("host1", 1)):
        drop(fabric, details, place, DROPS)
    fabric.start_agent(AllowReset="local", ResetGap=0.01)
    with pytest.raises(SnmpError, match="noAccess"):
        fabric.set("ibcResetDetails", *PORT, "looping")
    with fabric.hook.rule(Action.IGNORE, method=Method.SET):
        with pytest.raises(SnmpError, match="commitFailed"):
            fabric.set("ibcResetDetails", "host1", 1, "looping")
    assert fabric.get("ibcResetResult", "host1", 1) == "ignored"
    fabric.set("ibcReset", "host1", 1, "errors")
    assert details.reasons(*PORT) == details.reasons("host1", 1) == DROPS


def test_collectds_auto_clear_empties_what_is_nearly_full_and_totals_go_on(fabric, details):
    nearly_full = FULL - 1000
    details.give_fec(FecMode.RS_528)
    details.set_fec(*PORT, PortFECCorrectedSymbolCtr=nearly_full)
    details.set_reasons(*PORT, HoqLifetime=60_000, Inactive=3)
    fabric.sim.set_counters(*PORT, XmitDiscards=1)
    collectd = start_collectd(fabric, AutoClear="fabric", DetailInterval=0.4, ResetGap=0.01)
    wait_until(lambda: not details.fec(*PORT)["PortFECCorrectedSymbolCtr"], "FEC to be cleared")
    wait_until(lambda: not details.reasons(*PORT)["HoqLifetime"], "the reason to be cleared")
    assert details.reasons(*PORT)["Inactive"] == 3

    details.set_fec(*PORT, PortFECCorrectedSymbolCtr=5000)
    details.set_reasons(*PORT, HoqLifetime=7)
    fabric.sim.set_counters(*PORT, XmitDiscards=8)
    port = fabric.series(*PORT)
    collectd.wait_for(f"{port}/derive-fec_corrected_symbols", nearly_full + 5000)
    collectd.wait_for(f"{port}/derive-drop_hoq_lifetime", 60_007)


@pytest.mark.parametrize("action", [Action.REFUSE, Action.SILENCE])
def test_a_node_that_lacks_reasons_is_probed_once_and_stays_reachable(fabric, details, action):
    lid = fabric.sim.lid("leaf1")
    value = STATUS_UNSUPPORTED if action == Action.REFUSE else None
    probes = fabric.hook.rule(action, value, attribute=Attribute.XMIT_DISCARD_DETAILS, lid=lid)
    agent = fabric.start_agent()
    drop(fabric, details, PORT, {"Inactive": 1})
    probes.wait(1 if action == Action.REFUSE else 3)
    # Its receiving side is read in a later visit, which shows that the probe has ended.
    drop(fabric, details, PORT, {"Looping": 2})
    fabric.wait_for("ibcDropLooping", *PORT, 2)
    hits = probes.hits()

    for place in (PORT, ("leaf1", 1), ("leaf2", 1)):
        drop(fabric, details, place, {"Inactive": 4})
    fabric.wait_for("ibcDropInactive", "leaf2", 1, 4)
    agent.settle(2)
    assert probes.hits() == hits
    assert fabric.get("ibcDropInactive", *PORT) is None
    assert fabric.get("ibcTotalXmitDiscards", *PORT) == 4
    assert fabric.snmpd.get("ibcUnreachablePorts.0") == 0


def test_steady_sweeps_ask_for_no_details(fabric, details):
    details.give_fec(FecMode.RS_528)
    details.give_tick(7)
    drop(fabric, details, PORT, DROPS)
    agent = fabric.start_agent()
    wait_until(lambda: len(fabric.column("ibcFecMode")) == len(fabric.links), "FEC counts")
    fabric.wait_for("ibcDropLooping", *PORT, DROPS["Looping"])
    agent.settle()
    fabric.hook.record()
    agent.settle(3)
    assert fabric.hook.requests() and queries(fabric) == []


def test_details_none_sends_no_query_and_the_group_can_be_left_out(fabric, details):
    details.give_fec(FecMode.RS_528)
    drop(fabric, details, PORT, DROPS)
    fabric.hook.record()
    agent = fabric.start_agent(Details="none", AllowReset="fabric")
    agent.settle(2)
    with pytest.raises(SnmpError, match="resourceUnavailable"):
        fabric.set("ibcResetDetails", *PORT, "looping")
    assert queries(fabric) == []

    collectd = start_collectd(fabric, Series="details", RemoteSeries="state")
    collectd.wait_for("ibcounters-ibsim0:1/count-fec_saturated", 0)
    remote = {name.split("/")[2] for name in collectd.latest() if not name.startswith("lab/")}
    assert remote == {"ib_state", "ib_phys_state", "ib_rate"}
