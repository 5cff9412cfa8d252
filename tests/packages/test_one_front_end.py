"""Building, installing and packaging a front end without the other, and the check of libraries."""

import re

import pytest

from packages.built import CLONE, DEBS, files_under, make

PLUGIN = "ibcounters.so"
AGENT = "ibcounters-agent"
# For each program: its file, its package, the other program, and a header only the other needs.
ALONE = [
    pytest.param("agent", AGENT, "ibcounters-agent", "plugin", "collectd.h", id="agent"),
    pytest.param(
        "plugin",
        PLUGIN,
        "ibcounters-collectd",
        "agent and the proxy",
        "net-snmp/net-snmp-config.h",
        id="plugin",
    ),
]
alone = pytest.mark.parametrize("program, file, package, other, header", ALONE)
MISSING = "#error"


@pytest.fixture
def build(lab):
    """Runs make with these texts in place of the system's headers."""

    def build(headers, *arguments):
        include = lab.folder("include")
        for name, text in headers.items():
            (include / name).parent.mkdir(exist_ok=True)
            (include / name).write_text(text + "\n")
        settings = [f"BUILD={lab.path}/build", f"DESTDIR={lab.path}/root", f"CPPFLAGS=-I{include}"]
        return make(lab, *settings, *arguments, check=False)

    return build


def built(lab):
    return {path.name for path in lab.path.glob("build/ibcounters*")}


def version(number, macro="PACKAGE_VERSION"):
    return f'#define {macro} "{number}"'


@alone
def test_a_program_builds_and_installs_without_the_headers_of_the_other(
    lab, build, program, file, package, other, header
):
    named = build({header: MISSING}, program)
    assert (named.returncode, named.stderr, built(lab)) == (0, "", {file})

    for goals in [], ["install"]:
        plain = build({header: MISSING}, *goals)
        assert plain.returncode == 0
        assert plain.stderr.startswith(f"Left out the {other}:\n") and header in plain.stderr
    assert ("PluginDir" in plain.stdout) == (program == "plugin")
    installed = {name.rpartition("/")[2] for name in files_under(lab.path / "root")}
    assert {file, "IBCOUNTERS-MIB.txt", "ibcounters.conf.5"} <= installed
    assert (PLUGIN in installed) == (program == "plugin")
    assert any(re.search("ibcounters-agent|rules$", name) for name in installed) == (file == AGENT)


def test_uninstall_needs_no_headers_and_removes_both_programs(lab, build):
    for name in "sbin/ibcounters-agent", "lib/collectd/ibcounters.so":
        (path := lab.path / "root/usr/local" / name).parent.mkdir(parents=True)
        path.touch()

    assert build({"collectd.h": MISSING}, "uninstall").returncode == 0
    assert not files_under(lab.path / "root")


@pytest.mark.parametrize(
    "arguments",
    ["plugin", "all plugin", "{build}/ibcounters.so", "install PROGRAMS=plugin", "COLLECTD_SRC=/"]
    # What `make test` and CI build, here without fetching.
    + ["lab --assume-old=tools-build --assume-old=tools-demo"],
)
def test_a_program_that_is_asked_for_is_never_left_out(lab, build, arguments):
    result = build({"collectd.h": MISSING}, *arguments.format(build=lab.path / "build").split())

    assert result.returncode != 0 and not built(lab)
    assert result.stderr.startswith("Cannot build the plugin:\n  collectd: the header collectd.h")


def test_it_is_an_error_if_nothing_can_be_built_and_one_command_mends_it(lab, build):
    headers = "collectd.h", "net-snmp/net-snmp-config.h", "json-c/json.h"
    result = build(dict.fromkeys(headers, MISSING), "install")

    assert result.returncode != 0 and not (lab.path / "root").exists()
    assert result.stderr.startswith(
        "Cannot build the agent and the cli and the plugin and the proxy:\n"
    )
    assert (
        " apt-get install --no-install-recommends libsnmp-dev collectd-dev libjson-c-dev\n"
        in result.stderr
    )
    assert " dnf install net-snmp-devel json-c-devel\n" in result.stderr


@pytest.mark.parametrize(
    "setting, message",
    [
        ("CC=no-such-cc", "Cannot build with 'no-such-cc'"),
        ("PROGRAMS=agent,plugin", "expected one or more of these words: plugin agent"),
        ("PROGRAMS=", "expected one or more of these words: plugin agent"),
    ],
)
def test_a_bad_setting_is_named(build, setting, message):
    result = build({}, setting)
    assert result.returncode != 0 and message in result.stderr


@pytest.mark.parametrize(
    "header, text, message",
    [
        ("sqlite3.h", version("3.7.17", "SQLITE_VERSION"), "SQLite 3.7.17 is too old: 3.26 or"),
        ("net-snmp/net-snmp-config.h", version("5.7.3"), "Net-SNMP 5.7.3 is too old: 5.8 or"),
        ("collectd.h", version("5.9.2.git"), "collectd 5.9.2.git is too old: 5.12 or"),
        ("collectd.h", version("6.0.0.rc3"), "collectd 6.0.0.rc3 is too new: a version before 6.0"),
        ("json-c/json.h", version("0.13.1", "JSON_C_VERSION"), "json-c 0.13.1 is too old: 0.14 or"),
        ("collectd.h", "", "collectd.h does not say which version it is"),
        ("infiniband/umad_sm.h", MISSING, "libibumad is too old"),
        ("rdma/rdma_netlink.h", "enum { RDMA_NLDEV_CMD_GET };", "Linux is too old"),
    ],
)
def test_a_wrong_version_is_refused_before_anything_is_compiled(lab, build, header, text, message):
    result = build({header: text}, "plugin", "agent", "cli")

    assert result.returncode != 0 and message in result.stderr
    assert "apt-get" not in result.stderr
    assert not list(lab.path.glob("build/obj/**/*.o"))


@pytest.mark.parametrize(
    "sqlite, net_snmp, collectd",
    [("3.26.0", "5.8", "5.12.0"), ("3.100.1", "5.10", "5.13.0.7.gabc")],
)
def test_the_oldest_versions_and_later_ones_pass(build, sqlite, net_snmp, collectd):
    headers = {
        "sqlite3.h": version(sqlite, "SQLITE_VERSION"),
        "net-snmp/net-snmp-config.h": version(net_snmp),
        "collectd.h": version(collectd),
    }
    result = build(headers, "headers", "--assume-old=tools-build")
    assert (result.returncode, result.stderr) == (0, "")


def test_the_manual_states_the_versions_and_packages_that_are_checked():
    table = re.search(r"libraries='\n(.*?)\n'", (CLONE / "mk/check-headers.sh").read_text(), re.S)
    manual = (CLONE / "docs/install.md").read_text()

    for library, _, oldest, too_new, _, deb, rpm in map(str.split, table[1].splitlines()):
        row = re.search(rf"^\| {library}\b.*", manual, re.M)[0]
        assert re.findall(r"\d[\d.]*", row.split("|")[2]) == [oldest, *{too_new} - {"-"}]
        assert re.findall("`(.*?)`", row) == [deb, *{rpm} - {"-"}]


def listing(lab, deb):
    return sorted(
        line.split()[-1] for line in lab.run(["dpkg-deb", "--contents", deb]).stdout.splitlines()
    )


@alone
def test_a_build_profile_leaves_out_one_deb_and_changes_no_other(
    lab, program, file, package, other, header
):
    # With no tools, collectd's headers are neither there nor to be fetched.
    tools = [f"TOOLS={lab.path}/tools"] if program == "agent" else []
    make(lab, "deb", f"BUILD={lab.path}", f"PROGRAMS={program}", *tools)

    debs = sorted(lab.path.glob("deb/*.deb"))
    assert [deb.name.split("_")[0] for deb in debs] == [package, "ibcounters-common"]
    assert not (lab.path / "tools").exists()
    for deb in debs:
        assert listing(lab, deb) == listing(lab, DEBS[0].with_name(deb.name))


@alone
def test_an_rpm_conditional_leaves_out_one_package(lab, program, file, package, other, header):
    tools = [f"TOOLS={lab.path}/tools"] if program == "agent" else []
    flags = "RPMBUILD_ARGS=--define 'optflags -O0'"
    make(lab, "rpm", f"BUILD={lab.path}", f"PROGRAMS={program}", flags, *tools)

    query = ["rpm", "--dbpath", lab.path / "db", "--query", "--package"]
    rpms = sorted(lab.path.glob("rpm/RPMS/*/*.rpm"), key=lambda path: path.name)
    names = lab.run([*query, "--queryformat", "%{NAME} ", *rpms]).stdout
    assert names.split() == [package, "ibcounters-common"]
    assert f"/{file}\n" in lab.run([*query, "--list", rpms[0]]).stdout
    needs = lab.run([*query, "--requires", *lab.path.glob("rpm/SRPMS/*")]).stdout
    assert ("net-snmp-devel" in needs) == (program == "agent")


@pytest.mark.parametrize(
    "profiles, wanted",
    [
        ("", ["collectd-dev", "libsnmp-dev"]),
        ("pkg.ibcounters.noplugin", ["libsnmp-dev"]),
        ("pkg.ibcounters.noagent", ["collectd-dev", "libsnmp-dev"]),
        ("pkg.ibcounters.noagent pkg.ibcounters.noproxy", ["collectd-dev"]),
    ],
)
def test_a_build_profile_drops_the_build_dependency(lab, profiles, wanted):
    (lab.path / "status").touch()
    command = ["dpkg-checkbuilddeps", f"--admindir={lab.path}", CLONE / "packaging/debian/control"]
    unmet = lab.run(command, {"DEB_BUILD_PROFILES": profiles}, check=False).stderr
    assert re.findall("collectd-dev|libsnmp-dev", unmet) == wanted
