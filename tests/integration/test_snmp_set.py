"""Each row of the snmpset table in docs/snmp.md, through a real snmpd."""

import pytest
from local_port import SWEEP_ONCE, column, hardware, history, put, write

from lab import Action, Agent, Attribute, Host, Method, SnmpError, SysfsTree
from lab.agent import LOCAL_PORT
from lab.snmp import V2C_READER, V2C_WRITER

RESET = f"ibcReset.{LOCAL_PORT}"
SERIAL = "ibcResetSerial.0"


def refusal(snmpd, *pairs, **arguments):
    with pytest.raises(SnmpError) as caught:
        snmpd.set(*pairs, **arguments)
    return caught.value.reason


@pytest.fixture
def start(lab, sim, host, snmpd):
    """Starts an agent that sweeps once and asks for no details, and then records its MADs."""

    def start_agent(**options):
        put(sim, SymbolErrors=7, RcvErrors=3, XmitOctets=4000)
        agent = Agent(lab, host, snmpd, Interval=SWEEP_ONCE, Details="none", **options)
        sim.hook.record()
        return agent

    return start_agent


def test_the_very_next_get_shows_a_reset(sim, snmpd, start):
    start()
    write(snmpd, "ibcResetCounters", "symbolErrors")
    names = ("ibcCurrentSymbolErrors", "ibcTotalSymbolErrors", "ibcCurrentRcvErrors")
    assert [column(snmpd, name) for name in (*names, "ibcResetResult")] == [0, 7, 3, "cleared"]
    assert (hardware(sim)["SymbolErrors"], hardware(sim)["RcvErrors"]) == (0, 3)
    assert history(snmpd, "NodeKey", "Port", "Cause", "Outcome", "SymbolErrors", "RcvErrors") == [
        ("ibsim0", 1, "request", "cleared", 7, None)
    ]


def test_a_bad_set_sends_nothing_and_the_log_says_why(sim, snmpd, start):
    agent = start()
    cases = [
        (RESET, "i", "1", "wrongValue"),
        (RESET, "i", "5", "wrongValue"),
        (f"ibcResetCounters.{LOCAL_PORT}", "x", "00", "wrongValue"),
        (f"ibcResetCounters.{LOCAL_PORT}", "x", "800001", "wrongValue"),
        (f"ibcResetCounterSelect.{LOCAL_PORT}", "u", "0", "wrongValue"),
        (f"ibcResetCounterSelect.{LOCAL_PORT}", "u", str(2**32 - 1), "wrongValue"),
        (f"ibcResetExtCounterSelect.{LOCAL_PORT}", "u", "256", "wrongValue"),
        (RESET, "s", "all", "wrongType"),
        (f"ibcCurrentSymbolErrors.{LOCAL_PORT}", "u", "0", "notWritable"),
        (f"ibcTotalSymbolErrors.{LOCAL_PORT}", "u", "0", "notWritable"),
        ('ibcReset."ibsim0".2', "i", "2", "noCreation"),
        ('ibcReset."mlx5_0".1', "i", "2", "noCreation"),
        ("ibcJobReset.0", "i", "2", "inconsistentValue"),
        ("ibcJobTarget.0", "s", "*", "inconsistentValue"),
    ]
    for name, letter, value, reason in cases:
        # The valid varbind before it must not be carried out either.
        words = (RESET, "i", "2", name, letter, value)
        result = snmpd.run("snmpset", *words, security=[*V2C_WRITER, "-Ir"])
        assert f"Reason: {reason}" in result.stderr, (name, value)
        assert f"Failed object: IBCOUNTERS-MIB::{name}" in result.stderr
    assert sim.hook.requests() == []
    assert column(snmpd, "ibcResetResult") == "none"
    assert agent.log().count("refused a SET: ") == len(cases)


def test_allow_reset_none_refuses_baselines_and_jobs_too(sim, snmpd, start):
    agent = start(AllowReset="none")
    assert refusal(snmpd, RESET, "all") == "noAccess"
    assert refusal(snmpd, f"ibcResetBaseline.{LOCAL_PORT}", "all") == "noAccess"
    assert refusal(snmpd, "ibcJobTarget.0", "*", "ibcJobReset.0", "all") == "noAccess"
    assert sim.hook.requests() == []
    assert "AllowReset" in agent.log()


def test_a_reader_cannot_reset(sim, snmpd, start):
    start()
    assert refusal(snmpd, RESET, "all", security=V2C_READER) == "noAccess"
    assert sim.hook.requests() == []


def test_more_ports_than_fit_in_the_time(lab, snmpd):
    tree = SysfsTree(lab)
    ports = range(1, 71)
    for port in ports:
        tree.add_port("big0", port)
    Agent(lab, Host(tree), snmpd, Interval=SWEEP_ONCE)
    pairs = [word for port in ports for word in (f'ibcReset."big0".{port}', "all")]
    assert refusal(snmpd, *pairs) == "resourceUnavailable"
    assert set(snmpd.walk("ibcResetResult").values()) == {"none"}


@pytest.mark.parametrize("cause", ["down", "umad", "Source"])
def test_a_pma_out_of_reach_is_unavailable_but_takes_a_baseline(sim, host, snmpd, start, cause):
    host.sysfs.set_counters("ibsim0", SymbolErrors=7)
    if cause == "down":
        host.sysfs.set_state("ibsim0", up=False)
    if cause == "umad":
        host.sysfs.map_umad("another0")
    agent = start(Source="sysfs" if cause == "Source" else "auto")
    serial, log_before = snmpd.number(SERIAL), agent.log()

    assert refusal(snmpd, SERIAL, serial, RESET, "all") == "resourceUnavailable"
    assert column(snmpd, "ibcResetResult") == "unavailable"
    assert cause in agent.log().removeprefix(log_before)
    assert (column(snmpd, "ibcCurrentSymbolErrors"), snmpd.get(SERIAL)) == (7, serial)

    write(snmpd, "ibcResetBaseline", "all")
    assert column(snmpd, "ibcResetResult") == "baselineOnly"
    assert column(snmpd, "ibcCurrentSymbolErrors") == 0
    assert sim.hook.sets() == []


@pytest.mark.parametrize(
    "action, method, outcome",
    [
        (Action.IGNORE, Method.SET, "ignored"),
        (Action.REFUSE, Method.SET, "refused"),
        (Action.SILENCE, None, "timedOut"),
    ],
)
def test_a_failure_that_changed_nothing_is_commit_failed(
    sim, snmpd, start, action, method, outcome
):
    start()
    serial = snmpd.number(SERIAL)
    with sim.hook.rule(action, method=method):
        assert refusal(snmpd, SERIAL, serial, RESET, "errors") == "commitFailed"
    assert column(snmpd, "ibcResetResult") == outcome
    assert (column(snmpd, "ibcCurrentSymbolErrors"), snmpd.get(SERIAL)) == (7, serial)


def test_a_set_that_may_have_landed_is_undo_failed(sim, snmpd, start):
    start()
    serial = snmpd.number(SERIAL)
    # The read before the Set is answered, and then nothing.
    sim.hook.rule(Action.LOSE_REPLY, attribute=Attribute.PORT_COUNTERS, skip=1)
    select = f"ibcResetCounterSelect.{LOCAL_PORT}"
    assert refusal(snmpd, SERIAL, serial, select, 1) == "undoFailed"
    assert len(sim.hook.sets()) == 1
    assert column(snmpd, "ibcResetResult") == "timedOut"
    assert refusal(snmpd, SERIAL, serial, select, 1) == "inconsistentValue"


def test_counters_that_stay_get_a_baseline(sim, snmpd, start):
    start()
    with sim.hook.rule(
        Action.IGNORE, method=Method.SET, attribute=Attribute.PORT_COUNTERS_EXTENDED
    ):
        write(snmpd, "ibcResetCounters", "symbolErrors xmitOctets")
    assert column(snmpd, "ibcResetResult") == "partlyCleared"
    assert column(snmpd, "ibcResetNotCleared") == {"xmitOctets"}
    assert (column(snmpd, "ibcCurrentXmitOctets"), hardware(sim)["XmitOctets"]) == (0, 4000)


def test_select_bits_fail_if_a_counter_stays(sim, snmpd, start):
    put(sim, RcvPackets=50)
    start()
    # For bit 3, RcvPackets, ibsim clears another counter.
    assert refusal(snmpd, f"ibcResetExtCounterSelect.{LOCAL_PORT}", 0b1001) == "undoFailed"
    assert column(snmpd, "ibcResetResult") == "partlyCleared"
    assert column(snmpd, "ibcCurrentRcvPackets") == 50


def test_a_port_without_a_pma_gets_a_baseline(lab, snmpd):
    tree = SysfsTree(lab)
    tree.add_port("ibsim0", link_layer="Ethernet", lid="0x0")
    tree.set_counters("ibsim0", RcvErrors=9)
    Agent(lab, Host(tree), snmpd)
    for name in ("ibcResetCounterSelect", "ibcResetExtCounterSelect"):
        assert refusal(snmpd, f"{name}.{LOCAL_PORT}", 1) == "inconsistentValue"
    write(snmpd, "ibcReset", "all")
    names = ("ibcResetResult", "ibcCurrentRcvErrors", "ibcTotalRcvErrors")
    assert [column(snmpd, name) for name in names] == ["baselineOnly", 0, 9]


def test_repeats_in_one_set_become_one_mad(sim, snmpd, start):
    start()
    select = f"ibcResetCounterSelect.{LOCAL_PORT}"
    snmpd.set(select, 1, select, 8, select, 1)
    assert [request.select for request in sim.hook.sets()] == [9]


def test_the_serial_lets_a_reset_happen_once(sim, snmpd, start):
    start()
    serial = snmpd.number(SERIAL)
    snmpd.set(SERIAL, serial, RESET, "errors")
    put(sim, SymbolErrors=2)
    assert refusal(snmpd, SERIAL, serial, RESET, "errors") == "inconsistentValue"
    assert hardware(sim)["SymbolErrors"] == 2
    assert snmpd.get(SERIAL) == (serial + 1) % 2**31


@pytest.mark.parametrize("target", ["ibsim0", "*"])
def test_a_job_reports_its_progress(sim, snmpd, start, target):
    start()
    job = ("ibcJobTarget.0", target, "ibcJobReset.0", "errors")
    snmpd.set(*job)
    assert snmpd.get("ibcJobTarget.0") == target
    snmpd.wait_for("ibcJobState.0", "done")
    progress = ("ibcJobPorts.0", "ibcJobPortsDone.0", "ibcJobPortsFailed.0", "ibcJobLastFailure.0")
    assert snmpd.get_many(*progress) == [1, 1, 0, ""]
    assert hardware(sim)["SymbolErrors"] == 0

    put(sim, SymbolErrors=2)
    with sim.hook.rule(Action.IGNORE, method=Method.SET):
        snmpd.set(*job)
        snmpd.wait_for("ibcJobState.0", "failed")
    assert snmpd.get("ibcJobPortsFailed.0") == 1
    assert "ibsim0:1" in snmpd.get("ibcJobLastFailure.0")
