"""The example files themselves, under the real snmpd and collectd."""

import re

import pytest

from lab import Collectd, Snmpd, SnmpError, paths
from lab.snmp import v3

EXAMPLES = paths.SOURCE / "packaging/examples"
PORT = '"ibsim0".1'
READER = v3("ibreader", "only-to-read")
RESETTER = v3("ibresetter", "also-to-reset")
# For the lab's own waiting.
OBSERVER = "rocommunity public 127.0.0.1\n"

WRITES = [
    (f"ibcReset.{PORT}", "all"),
    (f"ibcResetBaseline.{PORT}", "all"),
    (f"ibcResetCounters.{PORT}", "symbolErrors"),
    (f"ibcResetCounterSelect.{PORT}", 1),
    (f"ibcResetExtCounterSelect.{PORT}", 1),
    ("ibcJobTarget.0", "ibsim0", "ibcJobReset.0", "all"),
]


def example(name, passphrase="SECRET"):
    return (EXAMPLES / f"snmpd-{name}.conf").read_text().replace("SECRET", passphrase)


@pytest.fixture
def snmpd(lab):
    users = example("reader", "only-to-read") + example("resetter", "also-to-reset")
    return Snmpd(lab, access=OBSERVER + users)


@pytest.fixture
def errors(sim, snmpd, agent):
    """Reads the hardware's count, which starts at 7."""
    sim.set_counters("host1", 1, SymbolErrors=7)
    snmpd.wait_for(f"ibcTotalSymbolErrors.{PORT}", 7)
    return lambda: sim.hardware("host1", 1)["SymbolErrors"]


def test_the_reader_reads_and_cannot_reset(snmpd, errors):
    for write in WRITES:
        with pytest.raises(SnmpError, match="noAccess"):
            snmpd.set(*write, security=READER)

    assert errors() == 7
    assert snmpd.walk("ibcCurrentTable", READER)[f"ibcCurrentSymbolErrors.{PORT}"] == 7
    assert snmpd.get("sysUpTime.0", READER)


def test_the_resetter_resets(snmpd, errors):
    for write in WRITES:
        snmpd.set(*write, security=RESETTER)

    assert errors() == 0
    assert snmpd.get(f"ibcTotalSymbolErrors.{PORT}", RESETTER) == 7


def test_the_resetter_reaches_nothing_else_of_snmpd(snmpd):
    with pytest.raises(SnmpError, match="noAccess"):
        snmpd.set("sysLocation.0", "elsewhere", security=RESETTER)
    assert list(snmpd.walk("system", RESETTER)) == ["sysUpTime.0"]


def test_a_reset_needs_encryption(snmpd, errors):
    in_the_clear = [word.replace("authPriv", "authNoPriv") for word in RESETTER]
    with pytest.raises(SnmpError, match="authorizationError"):
        snmpd.set(*WRITES[0], security=in_the_clear)
    assert errors() == 7


@pytest.mark.parametrize("name", ["reader", "resetter"])
def test_an_example_without_its_passphrase_makes_no_user(lab, name):
    snmpd = Snmpd(lab, access=example(name))
    with pytest.raises(SnmpError, match="Unknown user name"):
        snmpd.get("sysUpTime.0", v3(f"ib{name}"))


def test_each_commented_option_of_the_plugin_is_valid(lab, host):
    text = (EXAMPLES / "collectd.conf").read_text()
    block = text[text.index("#<Plugin ibcounters>") : text.index("#</Plugin>")].partition("\n")[2]
    active = re.sub("^#", "", block, flags=re.MULTILINE).replace("mlx5_0", "ibsim0")
    Collectd(lab, host, block=active).settle("infiniband-ibsim0:1/ib_state")
