"""The agent as a program: its flags, its start and end, and its tie to snmpd."""

import dataclasses
import re
import signal
import socket

import pytest
from local_port import SWEEP_ONCE, column, hardware, put

from lab import Action, Agent, Host, Ibsim, Snmpd, Snmptrapd, SysfsTree, run_agent, topology
from lab.agent import LOCAL_PORT
from lab.waiting import TIMEOUT

ANOTHER = "error: another ibcounters-agent"


@pytest.fixture
def files(lab):
    """A host with one port and no simulator."""
    tree = SysfsTree(lab)
    tree.add_port("ibsim0")
    tree.set_counters("ibsim0", SymbolErrors=7)
    return Host(tree)


def with_environment(host, **variables):
    settings = (f"{name}={value}" for name, value in variables.items())
    return dataclasses.replace(host, prefix=["env", *settings])


def agentx_success(request):
    """RFC 2741's Response: the request's header with type 18, then an uptime and no error."""
    order = "big" if request[2] & 0x10 else "little"
    return request[:1] + bytes([18]) + request[2:16] + (8).to_bytes(4, order) + bytes(8)


def test_help_and_version_need_no_valid_options(lab, files):
    version = run_agent(lab, files, "--version", Interval="never")
    assert re.fullmatch(r"ibcounters-agent \d+\.\d+\.\d+\n", version.stdout)
    usage = run_agent(lab, files, "--check", "--help", Interval="never")
    assert (version.returncode, usage.returncode, usage.stderr) == (0, 0, "")
    assert usage.stdout.startswith("Usage: ibcounters-agent")


def test_bad_arguments_are_named(lab, files):
    for arguments, complaint in [
        (["--verbose"], 'unknown flag "--verbose"'),
        (["-q"], 'unknown flag "-q"'),
        (["-c"], "-c needs a value"),
        (["-c", "a", "-c", "b"], "-c is given twice"),
        (["-c", lab.path / "absent.conf"], "absent.conf"),
        (["agent.conf"], 'unexpected argument "agent.conf"'),
        (["--dump"], "--check and --dump exclude each other"),
        (["-o", "Interval"], '-o "Interval": expected KEY=VALUE'),
        (["-o", "Interval=soon"], "soon"),
        (["-o", "Colour=\x1b[31m"], "Colour"),
        (["-x", "master"], '-x "master": expected /PATH'),
        (["-x", "unix:"], "is missing"),
        (["-x", "/" + "x" * 108], "too long"),
    ]:
        result = run_agent(lab, files, "--check", *arguments)
        assert (result.returncode, result.stdout) == (2, ""), arguments
        assert complaint in result.stderr
        assert result.stderr.removesuffix("\n").isprintable()


def test_a_flag_overrides_the_file_wherever_it_stands(lab, files):
    config = lab.path / "agent.conf"
    config.write_text("Shards 2\nShard 3\n")
    assert run_agent(lab, files, "--check", "-c", config).returncode == 2
    result = run_agent(lab, files, "--check", "-o", "Shard=2", "-c", config)
    assert (result.returncode, result.stdout) == (0, "The options are valid.\n")
    assert list(lab.state_dir.iterdir()) == []


def test_dump_reads_once_and_writes_nothing(lab, sim, host):
    put(sim, SymbolErrors=60000, XmitOctets=4000)
    host.sysfs.write(host.sysfs.port("ibsim0") / "hw_counters", {"out_of_buffer": 12})
    sim.hook.record()
    result = run_agent(lab, host, "--dump", AutoClear="local")
    assert (result.returncode, result.stderr) == (0, "")
    for line in (
        'ibsim0:1 "host1"',
        "  source: pma",
        "  SymbolErrors +60000 +60000",
        "  XmitOctets +4000 +4000",
        r"  absent \(not offered by the PMA\): Qp1Dropped",
        "  out_of_buffer +12 +12",
    ):
        assert re.search(f"^{line}$", result.stdout, re.M), line
    assert sim.hook.sets() == []
    assert list(lab.state_dir.iterdir()) == []


def test_dump_says_why_it_falls_back_or_finds_nothing(lab, files):
    assert re.search("source: sysfs\n  missing: .*umad", run_agent(lab, files, "--dump").stdout)
    nothing = run_agent(lab, files, "--dump", Port="mlx5_0:1")
    assert nothing.returncode == 0
    assert f"No port: {files.sysfs.devices} has none, or Port" in nothing.stdout


def test_dump_waits_for_the_fabric(lab):
    sim = Ibsim(lab, topology.small_fabric())
    sim.set_counters("leaf2", 2, RcvErrors=31)
    sim.hook.delay(0.02)
    result = run_agent(lab, sim.host(), "--dump", Fabric="all", Interval=SWEEP_ONCE)
    assert result.returncode == 0
    ports = {text.split()[0]: text for text in result.stdout.split("\n\n")}
    assert re.search("RcvErrors +31 +31", ports[f"{sim.topology.nodes['leaf2'].key}:2"])


@pytest.mark.threaded
def test_it_starts_before_snmpd_and_follows_it_through_a_crash(lab, files):
    snmpd = Snmpd(lab, start=False)
    agent = Agent(lab, files, snmpd, wait=False)
    agent.process.wait_for_output("can't connect to snmpd.*No such file.*master agentx")
    for _ in range(2):
        snmpd.start()
        snmpd.wait_for(f"ibcTotalSymbolErrors.{LOCAL_PORT}", 7)
        modules = agent.process.wait_until(
            lambda: [name for name in snmpd.walk("sysORID").values() if "ibc" in name], "sysORID"
        )
        assert modules == ["ibcountersMIB"]
        snmpd.process.kill()
    agent.process.wait_until(lambda: agent.log().count("lost the connection") == 2, "the loss")
    assert agent.log().count("connected to snmpd") == 2
    assert agent.log().count("No such file") == 1
    assert "Net-SNMP" not in agent.log()


@pytest.mark.parametrize("answered", [0, 1, 2], ids=["open", "register", "capabilities"])
def test_it_recovers_if_snmpd_dies_in_mid_handshake(lab, files, answered):
    snmpd = Snmpd(lab, start=False)
    with socket.socket(socket.AF_UNIX) as master:
        master.bind(snmpd.agentx.removeprefix("unix:"))
        master.listen()
        master.settimeout(TIMEOUT)
        agent = Agent(lab, files, snmpd, wait=False)
        with master.accept()[0] as link:
            link.settimeout(TIMEOUT)
            for _ in range(answered):
                link.sendall(agentx_success(link.recv(4096)))
            assert link.recv(4096)
    snmpd.start()
    snmpd.wait_for("ibcPortCount.0", 1)
    agent.settle()
    assert "re-opened" not in agent.log()


def test_it_says_that_it_may_not_open_the_socket(lab, files):
    snmpd = Snmpd(lab, config="agentXPerms 0444")
    # No mode keeps root out.
    user = "nobody" if lab.path.owner() == "root" else None
    agent = Agent(lab, files, snmpd, user=user, wait=False, StateDir=lab.folder("own", user))
    agent.process.wait_for_output("can't connect to snmpd.*Permission denied.*agentXPerms")
    (snmpd.folder / "agentx").chmod(0o666)
    snmpd.wait_for("ibcPortCount.0", 1)


def test_it_connects_over_tcp(lab, files):
    address = f"tcp:127.0.0.1:{lab.reserve_port(socket.SOCK_STREAM)}"
    snmpd = Snmpd(lab, config=f"agentXSocket {address}", start=False)
    snmpd.agentx = address
    Agent(lab, files, snmpd, wait=False).process.wait_for_output("Connection refused")
    snmpd.start()
    snmpd.wait_for("ibcPortCount.0", 1)


def test_a_second_agent_is_refused_even_before_snmpd_runs(lab, files):
    snmpd = Snmpd(lab, start=False)
    first = Agent(lab, files, snmpd, wait=False, StateDir=lab.path / "absent/state")
    first.process.wait_for_output("can't connect")
    second = run_agent(lab, files, "-x", snmpd.agentx.removeprefix("unix:"))
    assert second.returncode == 1
    assert f"{ANOTHER} (process {first.process.pid})" in second.stderr
    assert list(lab.state_dir.iterdir()) == []


def test_snmpd_exposes_a_second_agent_that_spells_the_address_otherwise(lab, files, snmpd):
    first = Agent(lab, files, snmpd)
    state = lab.folder("other-state")
    second = run_agent(lab, files, "-x", f"{snmpd.folder}/./agentx", StateDir=state)
    assert second.returncode == 1
    assert ANOTHER in second.stderr and "connected" not in second.stderr
    assert list(state.iterdir()) == []
    first.settle()
    assert "ibcountersMIB" in snmpd.walk("sysORID").values()


def test_agents_of_different_snmpds_coexist(lab, files):
    agents = [Agent(lab, files, Snmpd(lab)) for _ in range(2)]
    assert [agent.totals() for agent in agents] == [{"SymbolErrors": 7}] * 2


def test_a_killed_agent_leaves_its_place_free(lab, files, snmpd):
    agent = Agent(lab, files, snmpd)
    agent.process.kill()
    agent.start()
    assert agent.totals() == {"SymbolErrors": 7}


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGHUP])
def test_a_signal_saves_the_totals(sim, snmpd, agent, number):
    put(sim, SymbolErrors=7)
    snmpd.wait_for(f"ibcTotalSymbolErrors.{LOCAL_PORT}", 7)
    agent.process.signal(number)
    assert agent.process.wait() == 0
    assert snmpd.get("ibcPortCount.0") is None

    sim.clear("host1", 1, 1)
    agent.start()
    assert (column(snmpd, "ibcTotalSymbolErrors"), hardware(sim)["SymbolErrors"]) == (7, 0)


def test_it_is_ready_after_the_first_sweep_without_snmpd(lab, sim, host):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
        manager.bind(str(lab.path / "notify"))
        host = with_environment(host, NOTIFY_SOCKET=lab.path / "notify")
        manager.settimeout(TIMEOUT)
        with sim.hook.rule(Action.DUPLICATE) as reads:
            agent = Agent(lab, host, Snmpd(lab, start=False), wait=False)
            assert manager.recv(100) == b"READY=1"
            assert reads.hits() > 0
        agent.stop()
        assert manager.recv(100) == b"STOPPING=1"


def test_it_uses_none_of_the_files_of_net_snmp(lab, files, snmpd):
    settings = lab.folder("settings")
    for name in ("snmp.conf", "ibcounters-agent.conf"):
        (settings / name).write_text("agentXSocket unix:elsewhere\nno-such-token 1\n")
    host = with_environment(files, SNMPCONFPATH=settings, MIBS="NO-SUCH-MIB", MIBFILES="absent")
    agent = Agent(lab, host, snmpd)
    agent.stop()
    assert "Net-SNMP" not in agent.log()
    assert list(agent.folder.iterdir()) == [agent.process.output_path]


def test_a_notification_waits_for_snmpd(lab, files):
    trapd = Snmptrapd(lab)
    snmpd = Snmpd(lab, trapd)
    agent = Agent(lab, files, snmpd)
    snmpd.set(f"ibcResetBaseline.{LOCAL_PORT}", "errors")
    (reset,) = trapd.wait_for("ibcCountersReset")
    assert reset.values["ibcEventNodeKey.0"] == "ibsim0"
    assert reset.values["ibcEventPort.0"] == 1
    assert reset.values["ibcEventOutcome.0"] == "baselineOnly"

    snmpd.stop()
    agent.process.wait_for_output("lost the connection")
    files.sysfs.set_state("ibsim0", up=False)
    # The next try to connect is a second away, which is ten sweeps.
    snmpd.start()
    (down,) = trapd.wait_for("ibcLinkDown")
    assert "ibsim0:1" in down.values["ibcEventText.0"]


def test_the_agent_connects_again_after_snmpd_has_stalled(lab, files):
    snmpd = Snmpd(lab)
    agent = Agent(lab, files, snmpd)

    snmpd.process.signal(signal.SIGSTOP)
    try:
        agent.process.wait_for_output("warning: ")
    finally:
        snmpd.process.signal(signal.SIGCONT)
    agent.process.wait_for_output("(?s)lost the connection.*connected to snmpd")
    agent.settle()
    assert agent.totals()["SymbolErrors"] == 7
