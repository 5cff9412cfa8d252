"""A host's life with the packages, under real dpkg, systemd and udev. The tests run in order.

Setting up follows docs/install.md: its commands are run as they stand there.
"""

import re
import socket
from pathlib import Path

import pytest

from kernel.adapters import DEVICES, Port
from lab import Lab, paths, wait_equal, wait_until
from packages.built import DEBS, FROM_SOURCE, NAMES, SLOW

MANUAL = paths.SOURCE / "docs/install.md"
OPTIONS = Path("/etc/ibcounters/ibcounters.conf")
STATE = Path("/var/lib/ibcounters")
PROXY_FILE = Path("/etc/ibcounters/proxy.conf")
PROXY_STATE = Path("/var/lib/ibcounters-proxy")
UMAD = Path("/dev/infiniband/umad0")
CSV = Path("/var/lib/collectd/csv")
RRD = Path("/var/lib/collectd/rrd")
# Columns under the MIB's root.
TOTAL_SYMBOL_ERRORS = "1.3.1.1"
SOURCE = "1.2.1.19"
PMA = "1"
# In tenths.
MOST_EXPOSURE = {"ibcounters-agent": 12, "ibcounters-proxy": 15}

CSV_WRITER = f"""\
Interval 1
LoadPlugin csv
<Plugin csv>
  DataDir "{CSV}"
</Plugin>
"""


class System:
    """A root shell that keeps its variables from one command to the next."""

    def __init__(self, lab):
        self.lab = lab
        self.variables = lab.path / "variables"
        self.variables.write_text('sudo() { "$@"; }\n')

    def run(self, script, check=True):
        keep = "declare -p community reader resetter root v3 port 2>/dev/null || true"
        script = f". {self.variables}\nset -e\n{script}\n{{ {keep}; }} >>{self.variables}"
        return self.lab.run(["bash", "-c", script], check=check, timeout=SLOW)

    def output(self, script):
        return self.run(script).stdout.strip()

    def follow(self, heading, check=True, page=MANUAL):
        section = page.read_text().partition(f"# {heading}\n")[2].partition("\n#")[0]
        commands = re.findall(r"^    (.*)", section, re.MULTILINE)
        assert commands, f"the manual has no commands under {heading!r}"
        return self.run("\n".join(commands), check)

    def get(self, column):
        tool = 'snmpget -Oqv -t9 $v3 -u ibreader -A "$reader" -X "$reader" localhost'
        return self.run(f"{tool} $root.{column}.$port", check=False).stdout.strip()

    def acl(self, path):
        return set(self.output(f"getfacl --omit-header {path}").split())


@pytest.fixture(scope="module")
def system():
    if socket.gethostname() != "ibcounters-guest":
        pytest.exit("these tests install packages: run them by `make test-packages`")
    with Lab() as lab:
        yield System(lab)


@pytest.fixture(autouse=True)
def journal(request, system):
    failures = request.session.testsfailed
    yield
    if request.session.testsfailed > failures:
        print(system.output("journalctl --no-pager --lines=40"))


def load_adapter(system):
    system.run("modprobe -a ib_umad fakeib; rdma dev set fake0 name mlx5_0")
    assert (DEVICES / "mlx5_0").exists()
    return Port(system.lab, "mlx5_0", 1, lid=1)


@pytest.fixture(scope="module")
def port(system):
    port = load_adapter(system)
    port.add(SymbolErrors=7, XmitOctets=4000)
    return port


def collectd_errors():
    files = sorted(CSV.glob("*/ibcounters-mlx5_0:1/ib_errors-symbol_errors-*"))
    rows = [row for file in files for row in re.findall(r",(\d+)\n", file.read_text())]
    return [int(row) for row in rows]


def wait_for_totals(system, port):
    total = port.truth()["SymbolErrors"]
    wait_equal(lambda: system.get(TOTAL_SYMBOL_ERRORS), str(total), "the subagent's total")
    rows = len(collectd_errors())
    wait_equal(lambda: collectd_errors()[rows:][-1:], [total], "collectd's total")
    assert collectd_errors() == sorted(collectd_errors())


def reset_unseen_by_collectd(system, port):
    """Only the ledger can bring these counts to collectd."""
    system.run("systemctl kill --signal=STOP collectd")
    try:
        port.add(SymbolErrors=100)
        system.follow("Reset a port's errors")
    finally:
        system.run("systemctl kill --signal=CONT collectd")
    hardware = port.hardware()
    assert (hardware["SymbolErrors"], hardware["XmitOctets"] >= 4000) == (0, True)
    wait_for_totals(system, port)


def test_installing_starts_the_subagent_and_leaves_snmpd_alone(system, port):
    settings = "find /etc/snmp /etc/collectd -type f -exec md5sum {} +"
    before = system.output(settings)
    system.run(f"dpkg --install {' '.join(map(str, DEBS))}")

    assert system.output(settings) == before
    assert system.output("systemctl is-enabled ibcounters-agent") == "enabled"
    pid = system.output("systemctl show --value -p MainPID ibcounters-agent")
    assert Path(f"/proc/{pid}").owner() == "ibcounters"
    status = Path(f"/proc/{pid}/status").read_text()
    assert re.search(r"CapBnd:\t0+\n.*NoNewPrivs:\t1\nSeccomp:\t2\n", status, re.DOTALL)
    assert (STATE / "ledger.db").group() == "ibcounters-ledger"
    assert system.output("stat -c %a:%G /run/ibcounters/control") == "660:ibcounters-read"


@pytest.mark.parametrize("unit", MOST_EXPOSURE)
def test_systemd_analyze_approves_of_the_unit(system, unit):
    system.run(f"systemd-analyze security --threshold={MOST_EXPOSURE[unit]} {unit}.service")
    verified = system.run(f"systemd-analyze verify --man=no {unit}.service")
    assert verified.stdout + verified.stderr == ""


def test_only_the_subagents_user_gains_access(system):
    private = {"group::---", "other::---"}
    assert UMAD.owner() == "root"
    assert system.acl(UMAD) == {"user::rw-", "user:ibcounters:rw-", "mask::rw-", *private}
    assert system.acl("/var/agentx") == {"user::rwx", "user:ibcounters:--x", "mask::rwx", *private}
    assert "ibcounters" not in system.output("getfacl /dev/infiniband/issm*")


def test_the_manual_leads_to_values_and_a_reset(system, port):
    assert re.search(r"SymbolErrors\s+7\b", system.follow("See the ports").stdout)

    Path("/etc/collectd/collectd.conf.d/csv.conf").write_text(CSV_WRITER)
    system.follow("Send values to collectd")
    system.follow("Set up snmpd")
    assert re.search(
        r"\.1\.4\.1\.1\.6\.\S+ = Counter64: 7\n", system.follow("Read over SNMP").stdout
    )
    wait_until(lambda: list(RRD.glob("*/ibcounters-*/ib_octets.rrd")), "an RRD file")
    assert "ib_octets.rrd" in system.follow("Find the values").stdout

    reset_unseen_by_collectd(system, port)
    warnings = "journalctl -q -p warning -t ibcounters-agent | grep -v 'to snmpd' || true"
    assert system.output(warnings) == ""


def test_the_command_serves_root_and_readers_and_only_root_may_reset(system, port):
    def as_nobody(groups, arguments):
        user = f"setpriv --reuid=nobody --regid=nogroup {groups}"
        return system.run(f"{user} ibcounters {arguments}", check=False)

    assert system.output("getent group ibcounters-read").split(":")[3] in ("", "ibcounters-proxy")
    assert "may not open" in as_nobody("--clear-groups", "events").stderr
    assert as_nobody("--groups=ibcounters-read", "events").returncode == 0
    assert "but not reset" in as_nobody("--groups=ibcounters-read", "reset mlx5_0:1").stderr
    alone = as_nobody("--clear-groups", "show mlx5_0:1")
    assert re.search(r"^Read from +sysfs$", alone.stdout, re.M)

    port.add(SymbolErrors=2)
    report = system.output("ibcounters doctor")
    for check in "options", "subagent", "adapters", "umad", "ledger":
        assert re.search(rf"^ok +{check} ", report, re.M), report
    assert re.search(r"SymbolErrorCounter +(\d+) +(\1|-) +\1$", report, re.M), report
    system.run("ibcounters reset mlx5_0:1")
    assert port.hardware()["SymbolErrors"] == 0


@pytest.mark.parametrize("setting", ["CapabilityBoundingSet=", "User=nobody"])
def test_a_confined_collectd_shares_the_ledger(system, port, setting):
    folder = Path("/etc/systemd/system/collectd.service.d")
    folder.mkdir(exist_ok=True)
    (folder / "confined.conf").write_text(f"[Service]\n{setting}\n")
    # Here collectd makes the journal files; above, the subagent made them all.
    system.run(
        """
        systemctl stop collectd ibcounters-agent
        chmod -R a+rwX /var/lib/collectd
        systemctl daemon-reload
        systemctl start collectd
        systemctl start ibcounters-agent
        """
    )
    wait_for_totals(system, port)
    reset_unseen_by_collectd(system, port)


def test_the_proxy_is_off_until_it_is_set_up_and_then_can_only_read(system, port):
    assert system.run("systemctl is-enabled ibcounters-proxy", False).stdout == "disabled\n"
    assert system.run("systemctl is-active ibcounters-proxy", False).stdout == "inactive\n"
    assert system.output(f"stat -c %a:%U:%G {PROXY_FILE}") == "640:root:ibcounters-proxy"

    options = OPTIONS.read_text()
    # A user makes it keep state.
    PROXY_FILE.write_text(PROXY_FILE.read_text() + "createUser nms SHA-256 long-enough AES\n")
    manual = MANUAL.with_name("switches.md")
    system.follow("Set up the proxy", page=manual)
    get = f'snmpget -Oqv -t9 -v2c -c "$community" 127.0.0.1:1161 $root.{TOTAL_SYMBOL_ERRORS}.$port'
    total = port.truth()["SymbolErrors"]
    wait_equal(lambda: system.run(get, check=False).stdout, f"{total}\n", "the proxy's total")
    assert (PROXY_STATE / "engine").owner() == "ibcounters-proxy"

    pid = system.output("systemctl show --value -p MainPID ibcounters-proxy")
    status = Path(f"/proc/{pid}/status").read_text()
    assert re.search(r"CapBnd:\t0+\n.*NoNewPrivs:\t1\nSeccomp:\t2\n", status, re.DOTALL)
    assert system.output("id -Gn ibcounters-proxy") == "ibcounters-proxy ibcounters-read"
    for path in UMAD, STATE / "ledger.db", Path("/var/agentx/master"):
        assert path.exists() and not Path(f"/proc/{pid}/root{path}").exists()

    # The manual's drop-in for port 161, which snmpd has here, on another port below 1024.
    drop_in = re.search(r"    \[Service\]\n(    .*\n)+", manual.read_text())[0]
    (folder := Path("/etc/systemd/system/ibcounters-proxy.service.d")).mkdir()
    (folder / "override.conf").write_text(drop_in)
    PROXY_FILE.write_text(PROXY_FILE.read_text().replace(":1161", ":961"))
    system.run("systemctl daemon-reload; systemctl restart ibcounters-proxy")
    get = get.replace(":1161", ":961")
    wait_equal(lambda: system.run(get, check=False).stdout, f"{total}\n", "the total on port 961")

    OPTIONS.write_text(options)
    system.run("systemctl restart ibcounters-agent")


def test_an_upgrade_keeps_settings_access_and_totals(system, port):
    edited = OPTIONS.read_text() + "# Ours.\n"
    OPTIONS.write_text(edited)
    main_pids = "systemctl show --value -p MainPID ibcounters-agent ibcounters-proxy"
    old_pids = system.output(main_pids).split()
    # dpkg takes the same steps for the same version as for a later one.
    system.run(f"dpkg --install {' '.join(map(str, DEBS))}")

    assert set(system.output(main_pids).split()).isdisjoint([*old_pids, "0"])
    assert system.output(f"stat -c %a:%G {PROXY_FILE}") == "640:ibcounters-proxy"
    assert OPTIONS.read_text() == edited
    assert port.truth()["SymbolErrors"] > port.hardware()["SymbolErrors"]
    wait_for_totals(system, port)
    system.follow("Upgrading")
    wait_for_totals(system, port)
    reset_unseen_by_collectd(system, port)


def test_an_adapter_that_comes_later_is_reached(system):
    system.run("rmmod fakeib")
    port = load_adapter(system)
    port.add(SymbolErrors=3)
    wait_until(lambda: system.follow("Reset a port's errors", False).returncode == 0, "a reset")
    assert system.get(SOURCE) == PMA
    assert port.hardware()["SymbolErrors"] == 0


def test_removing_revokes_access_and_keeps_the_ledger(system):
    system.run("systemctl stop collectd")
    assert "The ledger stays" in system.output(f"dpkg --remove {' '.join(NAMES)}")

    assert system.run("systemctl is-active ibcounters-agent", check=False).stdout == "inactive\n"
    assert "ibcounters" not in system.output(f"getfacl {UMAD} /var/agentx")
    assert (STATE / "ledger.db").stat().st_size > 0


def test_purging_deletes_the_ledger(system):
    assert "Deleting the ledger" in system.output(f"dpkg --purge {' '.join(NAMES)}")
    assert not STATE.exists() and not PROXY_STATE.exists()
    assert not Path("/etc/ibcounters").exists()


def test_the_manual_leads_from_source_to_a_reset(system, port):
    system.run(f"cp -r {FROM_SOURCE}/usr /")
    system.follow("Do what the packages would")
    port.add(SymbolErrors=5)
    system.follow("Reset a port's errors")
    assert port.hardware()["SymbolErrors"] == 0
    assert (STATE / "ledger.db").group() == "ibcounters-ledger"
