"""`ibcounters doctor`: each fault is named with its mend, and the report agrees with perfquery."""

import json
import re
import shutil
import signal
import sqlite3

import pytest

from integration.cli_hosts import needs_root, sysfs_host
from lab import Action, Agent, Cli, Collectd, Host, Ibsim, Snmpd, SysfsTree, paths, snmp, topology
from lab.process import BASE_ENVIRONMENT

CHECKS = ["options", "subagent", "adapters", "umad", "ledger", "snmpd", "mibs"]


def examine(cli, *flags, mibs=paths.MIBS, base_mibs=None, path=None):
    """Returns the checks by name, and the whole document."""
    # A sanitizer's runtime, which the command needs preloaded, must not reach snmptranslate.
    tools = cli.lab.folder("bin")
    (tools / "snmptranslate").write_text(
        '#!/bin/sh\nunset LD_PRELOAD\nexec /usr/bin/snmptranslate "$@"\n'
    )
    (tools / "snmptranslate").chmod(0o755)
    env = {
        **snmp.environment(tools),
        "MIBDIRS": f"{base_mibs or paths.base_mibs()}:{mibs}",
        "PATH": path or f"{tools}:{BASE_ENVIRONMENT['PATH']}",
    }
    result = cli.run("doctor", "--json", *flags, env=env)
    document = json.loads(result.stdout)
    assert result.returncode == (document["status"] == "failed"), result.stderr
    return {check["check"]: check for check in document["checks"]}, document


def assert_finding(check, status, text, mend):
    assert check["status"] == status and text in check["text"] and mend in check["mend"], check


def test_a_sound_host_passes_every_check_and_nothing_is_cleared(lab, sim, host, agent, collectd):
    sim.hook.record()
    checks, document = examine(Cli(lab, host, agent))

    assert [(name, check["status"]) for name, check in checks.items()] == [
        (name, "ok") for name in CHECKS
    ]
    assert document["status"] == "ok" and not any(check["mend"] for check in checks.values())
    assert checks["ledger"]["text"].endswith("kept by the subagent and collectd")
    assert sim.hook.sets() == []


def test_the_report_has_what_perfquery_shows_and_marks_where_sysfs_differs(lab, sim, host):
    sim.set_counters("host1", 1, SymbolErrors=7, RcvErrors=9, XmitOctets=4 << 40)
    host.sysfs.set_counters("ibsim0", SymbolErrors=7, RcvErrors=8, XmitOctets=4 << 40)
    host.sysfs.write(host.sysfs.devices / "ibsim0", {"fw_ver": "20.1\x1b[2J", "hca_type": "MT4123"})
    host.sysfs.write(host.sysfs.port("ibsim0"), {"pkeys/0": "0x7fff"})
    cli = Cli(lab, host)
    [port] = examine(cli)[1]["hardware"]["ports"]

    def in_octets(values):
        return {name: value * (4 if "Octets" in name else 1) for name, value in values.items()}

    assert in_octets(port["port_counters"]) == sim.perfquery("host1", 1)
    assert in_octets(port["extended"]) == sim.perfquery("host1", 1, extended=True)
    mask = re.search(r"CapMask: (0x\w+)", sim.run(["perfquery", "-C", "ibsim0"]).stdout)[1]
    assert (port["cap_mask"], port["differ"]) == (int(mask, 16), ["RcvErrors"])

    report = cli.text("doctor").partition("\nHardware report: ")[2]
    assert "model MT4123, firmware 20.1?[2J" in report and "0x7fff (limited member)" in report
    assert re.search(r"^  PortRcvErrors +9 +- +8  differs$", report, re.M)
    assert report.endswith("agree on 2 of 3 counters\n")
    assert "host1" not in report and f"{sim.topology.nodes['host1'].guid:x}" not in report


def test_no_query_goes_to_the_old_lid_of_a_port_that_is_down(lab, sim, host):
    host.sysfs.set_state("ibsim0", up=False)
    sim.hook.record()
    checks, document = examine(Cli(lab, host))

    assert_finding(checks["adapters"], "warning", "0 of 1 local port is active", "ibstat")
    assert document["hardware"]["ports"][0]["pma_trouble"] == "the port is not active"
    assert sim.hook.requests() == []


def test_a_pma_that_does_not_answer_fails_the_umad_check(lab, sim, host, snmpd):
    with sim.hook.rule(Action.SILENCE):
        agent = Agent(lab, host, snmpd, MadTimeout=0.01)
        checks, document = examine(Cli(lab, host, agent, MadTimeout=0.01))

    assert_finding(checks["umad"], "failed", "the subagent can't reset ibsim0:1", "limited member")
    assert document["hardware"]["ports"][0]["pma_trouble"] == "ClassPortInfo timed out"


def test_fabric_sweeps_with_ever_more_requests_and_stops_when_a_switch_loses_one(lab):
    sim = Ibsim(lab, topology.small_fabric())
    cli = Cli(lab, sim.host())
    sim.hook.record()
    trials = examine(cli, "--fabric")[1]["hardware"]["fabric"]

    assert [trial["in_flight"] for trial in trials] == [1, 2, 4, 8, 16]
    assert {(trial["switches"], trial["ports"], trial["ports_read"]) for trial in trials} == {
        (3, 8, 8)
    }
    assert sim.hook.sets() == []
    with sim.hook.rule(Action.REFUSE, lid=sim.lid("leaf2"), count=1):
        [trial] = examine(cli, "--fabric")[1]["hardware"]["fabric"]
    assert trial["refused"] == 1


def test_fabric_fails_where_there_is_no_switch(lab, host):
    assert "no switch was found" in Cli(lab, host).error("doctor", "--fabric")


def test_a_host_with_nothing_is_told_where_to_begin(lab):
    checks, _ = examine(Cli(lab, Host(SysfsTree(lab)), StateDir=lab.path / "absent"), path="/none")

    assert_finding(checks["subagent"], "warning", "no subagent listens", "systemctl enable")
    assert_finding(checks["adapters"], "failed", "no port", "modprobe")
    assert_finding(checks["ledger"], "failed", "absent does not exist", "systemd-tmpfiles")
    assert_finding(checks["mibs"], "skipped", "can't run snmptranslate", "install snmp")


def test_a_bad_option_is_the_only_finding_and_an_idle_one_is_a_warning(lab):
    host, _ = sysfs_host(lab)
    checks, document = examine(Cli(lab, host, Intervall=1))
    assert_finding(checks["options"], "failed", "Intervall", "ibcounters.conf(5)")
    assert list(checks) == ["options"] and "hardware" not in document

    checks, _ = examine(Cli(lab, host, AllowReset="fabric"))
    assert_finding(checks["options"], "warning", "AllowReset", "leave it out")


def test_a_subagent_without_umad_snmpd_or_a_ledger_has_three_findings(lab):
    host, _ = sysfs_host(lab)
    (lab.state_dir / "ledger.lock").mkdir()
    agent = Agent(lab, host, Snmpd(lab, start=False), wait=False)
    agent.process.wait_until(agent.control_socket.exists, "its socket")
    checks, _ = examine(Cli(lab, host, agent, StateDir=lab.path / "not-the-subagents"))

    assert checks["subagent"]["status"] == "ok"
    assert_finding(checks["umad"], "failed", "mlx5_0:1", "modprobe ib_umad")
    assert_finding(checks["snmpd"], "warning", str(agent.snmpd.folder), "snmpd-agentx.conf")
    assert_finding(checks["ledger"], "failed", f"keeps no totals in {lab.state_dir}", "journalctl")


@pytest.mark.parametrize(
    "options, files, text",
    [({"Source": "sysfs"}, {}, "Source is sysfs"), ({}, {"link_layer": "Ethernet"}, "no active")],
)
def test_umad_is_not_missed_where_it_would_not_be_used(lab, options, files, text):
    host, tree = sysfs_host(lab)
    tree.write(tree.port("mlx5_0"), {**files, "counters/symbol_error": "N/A"})
    check = examine(Cli(lab, host, **options))[0]["umad"]

    assert check["status"] == "skipped" and text in check["text"]


def test_a_stopped_subagent_fails_and_the_other_checks_still_run(lab, snmpd):
    host, _ = sysfs_host(lab)
    agent = Agent(lab, host, snmpd, Source="sysfs")
    agent.process.signal(signal.SIGSTOP)
    checks, _ = examine(Cli(lab, host, agent, Source="sysfs"))

    assert_finding(checks["subagent"], "failed", "did not answer", "systemctl restart")
    assert list(checks) == CHECKS and checks["adapters"]["status"] == "ok"


def test_a_damaged_or_newer_ledger_is_named_and_left_as_it_is(lab):
    host, _ = sysfs_host(lab)
    collectd = Collectd(lab, host, Source="sysfs")
    collectd.settle("ibcounters-mlx5_0:1/ib_state")
    collectd.stop()
    cli = Cli(lab, host, Source="sysfs")
    assert "nothing keeps totals there now" in examine(cli)[0]["ledger"]["text"]

    ledger = lab.state_dir / "ledger.db"
    connection = sqlite3.connect(ledger)
    connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    sound = ledger.read_bytes()
    connection.execute("PRAGMA user_version = 2")
    connection.close()
    assert_finding(examine(cli)[0]["ledger"], "failed", "from a newer version", "StateDir")

    for damaged in b"not a database" * 100, sound[:-4096] + b"\xff" * 4096:
        ledger.write_bytes(damaged)
        assert_finding(examine(cli)[0]["ledger"], "failed", "corrupt", "move ledger.db* away")
        assert ledger.read_bytes() == damaged


def test_each_missing_or_old_mib_file_is_named(lab):
    cli = Cli(lab, sysfs_host(lab)[0], Source="sysfs")
    empty, old = lab.folder("mibs"), lab.folder("mibs")
    text = (paths.MIBS / "IBCOUNTERS-MIB.txt").read_text()
    (old / "IBCOUNTERS-MIB.txt").write_text(text.replace("ibcResetNote", "ibcSomethingElse"))

    assert_finding(examine(cli, mibs=empty)[0]["mibs"], "warning", "IBCOUNTERS-MIB", ".snmp/mibs")
    assert_finding(examine(cli, base_mibs=empty)[0]["mibs"], "warning", "SNMPv2-SMI", "non-free")
    assert_finding(examine(cli, mibs=old)[0]["mibs"], "warning", "old or damaged", "Replace")

    (empty / "snmptranslate").write_text("#!/bin/sh\nkill -KILL $$\n")
    (empty / "snmptranslate").chmod(0o755)
    assert "ended by signal 9" in examine(cli, path=empty)[0]["mibs"]["text"]


@needs_root
def test_an_ordinary_user_is_told_how_to_get_access(lab, snmpd):
    host, _ = sysfs_host(lab)
    agent = Agent(lab, host, snmpd)
    mibs = shutil.copytree(paths.MIBS, lab.path / "mibs")
    checks, _ = examine(Cli(lab, host, agent, user="nobody"), mibs=mibs)

    assert_finding(checks["subagent"], "warning", "may not open", "ibcounters-read")
    assert_finding(checks["ledger"], "skipped", "closed to this user", "sudo")
