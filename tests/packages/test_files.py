"""The packages as files, and `make install`."""

import re

import pytest

from lab import Lab
from packages.built import CLONE, DEBS, NAMES, SLOW, files_under, make

UNIT = "lib/systemd/system/ibcounters-agent.service"


@pytest.fixture(scope="module")
def unpacked():
    with Lab() as lab:
        for deb in DEBS:
            lab.run(["dpkg-deb", "--extract", deb, lab.path / "root"])
        yield lab.path / "root"


def test_the_debs_have_the_version_of_the_program(lab, unpacked):
    version = lab.run([unpacked / "usr/sbin/ibcounters-agent", "--version"]).stdout.split()[-1]
    assert [deb.name.split("_")[:2] for deb in DEBS] == [[name, version] for name in NAMES]


def test_building_leaves_the_tree_clean(lab):
    status = lab.run(["git", "-C", CLONE, "status", "--porcelain", "--ignored"])
    assert status.stdout == "!! build/\n"


def test_lintian_has_no_error_or_warning(lab):
    result = lab.run(["lintian", *DEBS], {"HOME": lab.path}, check=False, timeout=SLOW)
    assert (result.stdout, result.returncode) == ("", 0)


@pytest.mark.parametrize(
    "binary",
    [
        "usr/bin/ibcounters",
        "usr/sbin/ibcounters-agent",
        "usr/sbin/ibcounters-proxy",
        "usr/lib/collectd/ibcounters.so",
    ],
)
def test_binaries_are_hardened(lab, unpacked, binary):
    report = lab.run(["readelf", "--all", "--wide", unpacked / binary]).stdout
    for mark in ("Type: +DYN", "GNU_RELRO", "BIND_NOW", "GNU_STACK.* RW ", "__stack_chk_fail"):
        assert re.search(mark, report), mark
    assert re.search(r"__\w+printf_chk", report)


def test_every_example_is_shipped(unpacked):
    monitoring = {f"monitoring/{name}" for name in files_under(CLONE / "packaging/monitoring")}
    wanted = files_under(CLONE / "packaging/examples") | monitoring
    assert wanted <= files_under(unpacked / "usr/share/ibcounters/examples")


def test_each_commented_option_of_the_subagent_is_valid(lab, unpacked):
    example = (unpacked / "etc/ibcounters/ibcounters.conf").read_text()
    (lab.path / "mkey").write_text("0x1\n")
    (lab.path / "node-name-map").write_text("0x1 leaf\n")
    active, count = re.subn(r"^#(?=\w)", "", example, flags=re.MULTILINE)
    (lab.path / "active").write_text(active.replace("/etc/ibcounters", str(lab.path)))

    checked = lab.run([unpacked / "usr/sbin/ibcounters-agent", "-c", "active", "--check"])
    assert count and not checked.stderr


def test_make_install_follows_its_settings_and_enables_nothing(lab):
    settings = [f"DESTDIR={lab.path}/root", "PREFIX=/opt/ib", "SNMP_ENTERPRISE=32473"]
    make(lab, "install", *settings)
    prefix = lab.path / "root/opt/ib"

    assert all(name.startswith("opt/ib/") for name in files_under(lab.path / "root"))
    assert files_under(prefix / "lib") == {
        "collectd/ibcounters.so",
        "systemd/system/ibcounters-agent.service",
        "systemd/system/ibcounters-proxy.service",
        "sysusers.d/ibcounters.conf",
        "sysusers.d/ibcounters-proxy.conf",
        "tmpfiles.d/ibcounters.conf",
        "tmpfiles.d/ibcounters-agent.conf",
        "tmpfiles.d/ibcounters-proxy.conf",
        "udev/rules.d/90-ibcounters.rules",
    }
    assert "\nExecStart=/opt/ib/sbin/ibcounters-agent " in (prefix / UNIT).read_text()
    views = (prefix / "share/ibcounters/examples/snmpd-resetter.conf").read_text()
    assert " .1.3.6.1.4.1.32473.199.2\n" in views and "8072" not in views
    module = (prefix / "share/ibcounters/examples/monitoring/snmp.yml").read_text()
    assert " 1.3.6.1.4.1.32473.199.1.3\n" in module and "8072" not in module

    make(lab, "uninstall", *settings)
    assert not files_under(lab.path / "root")


def test_rpms_hold_what_the_debs_hold(lab, unpacked):
    def essentials(paths):
        found = {re.sub(r"^/?(usr/)?|\.gz$", "", path).replace("lib64/", "lib/") for path in paths}
        return {path for path in found if not re.match(r"share/(doc|licenses)/", path)}

    make(lab, "rpm", "RPMBUILD_ARGS=--define 'optflags -O0'")
    rpms = sorted(CLONE.glob("build/rpm/RPMS/*/*.rpm"), key=lambda path: path.name)
    query = ["rpm", "--dbpath", lab.path / "db", "--query", "--package", *rpms, "--queryformat"]
    assert lab.run([*query, "%{NAME} "]).stdout.split() == NAMES

    entries = lab.run([*query, r"[%{FILEMODES:perms} %{FILENAMES}\n]"]).stdout.splitlines()
    files = [entry.split()[1] for entry in entries if entry.startswith("-")]
    assert essentials(files) == essentials(files_under(unpacked))
