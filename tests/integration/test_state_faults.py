"""Trouble with StateDir leaves reading alive, is reported once, and destroys nothing."""

import contextlib
import dataclasses
import os
import sqlite3
import subprocess

import pytest

from integration.local_port import assert_totals, hardware, put, reset
from lab import Agent, Collectd

# Root could write to any folder.
ORDINARY_USER = "nobody" if os.geteuid() == 0 else None


def assert_reads_and_warns_once(sim, front_end, folder):
    for count in (5, 6):
        put(sim, SymbolErrors=count)
        assert_totals(front_end, SymbolErrors=count)
    assert len([line for line in front_end.log().splitlines() if str(folder) in line]) == 1


def assert_reset_loses_nothing(sim, agent):
    put(sim, SymbolErrors=40)
    reset(agent.snmpd, "SymbolErrors")
    assert hardware(sim)["SymbolErrors"] == 0
    assert_totals(agent, SymbolErrors=40)


def make_ledger(lab, sim, host, snmpd):
    agent = Agent(lab, host, snmpd)
    put(sim, RcvErrors=20)
    reset(snmpd, "RcvErrors")
    agent.stop()
    return lab.state_dir / "ledger.db"


def test_missing_folder(lab, sim, host, snmpd):
    missing = lab.path / "no/such/folder"
    agent = Agent(lab, host, snmpd, StateDir=missing)

    assert_reads_and_warns_once(sim, agent, missing)
    assert_reset_loses_nothing(sim, agent)


def test_missing_folder_in_collectd(lab, sim, host):
    missing = lab.path / "no/such/folder"

    assert_reads_and_warns_once(sim, Collectd(lab, host, StateDir=missing), missing)


def test_read_only_folder(lab, sim, host, snmpd):
    lab.state_dir.chmod(0o555)
    agent = Agent(lab, host, snmpd, user=ORDINARY_USER)

    assert_reads_and_warns_once(sim, agent, lab.state_dir)
    assert_reset_loses_nothing(sim, agent)
    assert list(lab.state_dir.iterdir()) == []


def on_small_disk(host, folder, prepare="true"):
    """Gives the process a small file system of its own at folder, which ends with it."""
    script = f'mount -t tmpfs -o size=2m tmpfs "$0" && {prepare} && exec "$@"'
    unshare = ["unshare", "--mount"] + (["--map-root-user"] if os.geteuid() else [])
    if subprocess.run([*unshare, "true"], capture_output=True).returncode:
        pytest.skip("this system gives us no mount namespace")
    return dataclasses.replace(host, prefix=[*unshare, "sh", "-c", script, folder])


def test_folder_that_is_full_at_start(lab, sim, host, snmpd):
    full = on_small_disk(host, lab.state_dir, 'fallocate -l 2m "$0/filler"')
    agent = Agent(lab, full, snmpd)

    assert_reads_and_warns_once(sim, agent, lab.state_dir)
    assert_reset_loses_nothing(sim, agent)


def test_folder_that_fills_up(lab, sim, host, snmpd):
    agent = Agent(lab, on_small_disk(host, lab.state_dir), snmpd)
    filler = f"/proc/{agent.process.pid}/root{lab.state_dir}/filler"
    with pytest.raises(OSError, match="No space"), open(filler, "wb", buffering=0) as file:
        for _ in range(1024):
            file.write(bytes(4096))

    assert_reset_loses_nothing(sim, agent)
    assert agent.log().count("full") == 1


@pytest.mark.parametrize(
    "start, end", [(0, None), (44, 48), (4096, None)], ids=["header", "schema_format", "pages"]
)
def test_corrupt_ledger_is_set_aside(lab, sim, host, snmpd, start, end):
    ledger = make_ledger(lab, sim, host, snmpd)
    whole = ledger.read_bytes()
    spoilt = whole[:start] + b"\xa5" * len(whole[start:end]) + (whole[end:] if end else b"")
    assert spoilt != whole
    ledger.write_bytes(spoilt)

    agent = Agent(lab, host, snmpd)

    assert_reads_and_warns_once(sim, agent, lab.state_dir)
    assert spoilt in [file.read_bytes() for file in lab.state_dir.iterdir() if file != ledger]
    reset(snmpd, "SymbolErrors")
    agent.restart()
    assert_totals(agent, SymbolErrors=6)


def test_ledger_of_a_newer_version_is_left_untouched(lab, sim, host, snmpd):
    ledger = make_ledger(lab, sim, host, snmpd)
    with contextlib.closing(sqlite3.connect(ledger)) as database:
        [version] = database.execute("PRAGMA user_version").fetchone()
        database.execute(f"PRAGMA user_version = {version + 1}")
    newer = ledger.read_bytes()

    agent = Agent(lab, host, snmpd)

    assert_reads_and_warns_once(sim, agent, lab.state_dir)
    assert "newer" in agent.log()
    assert_reset_loses_nothing(sim, agent)
    agent.stop()
    assert ledger.read_bytes() == newer
