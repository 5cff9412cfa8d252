"""The MIB file: the manual's copy of its OIDs, and moving it to another enterprise number."""

import re

from lab import Agent, Host, Snmpd, SysfsTree, paths, snmp

MANUAL = (paths.SOURCE / "docs/snmp.md").read_text()
ROOT = "1.3.6.1.4.1.8072.9999.9999.199"


def oids(lab, folder):
    """Every name that the MIB in that folder defines."""
    listing = lab.run(["snmptranslate", "-Tz"], snmp.environment(lab.path, folder))
    assert listing.stderr == ""
    return dict(re.findall(r'"(ibc\w+)"\s+"([\d.]+)"', listing.stdout))


def make(lab, build, enterprise, *targets):
    words = ["make", "-C", paths.SOURCE, f"BUILD={build}", f"SNMP_ENTERPRISE={enterprise}"]
    return lab.run([*words, *targets], check=False, timeout=600)


def test_the_manual_has_every_oid(lab):
    source = (paths.MIBS / "IBCOUNTERS-MIB.txt").read_text()
    definitions = re.findall(r"^(\w+) (?:OBJECT|NOTIFICATION)-TYPE(.*?)::=", source, re.M | re.S)
    names = [n for n, text in definitions if n.endswith("Table") or "not-accessible" not in text]
    numbers = oids(lab, paths.MIBS)
    listed = re.findall(r"`(ibc\w+)` \| `(\.[\d.]+)`", MANUAL)
    assert sorted((name, ROOT + suffix) for name, suffix in listed) == sorted(
        (name, numbers[name]) for name in names
    )
    assert set(re.findall(r"\bibc[A-Z]\w+", MANUAL)) <= set(numbers)


def test_the_commands_of_the_manual_work(lab):
    tree = SysfsTree(lab)
    tree.add_port("mlx5_0", link_layer="Ethernet")
    tree.set_counters("mlx5_0", SymbolErrors=7, RcvOctets=400)
    snmpd = Snmpd(lab, access="\n".join(re.findall(r"^    (r[ow]community .*)", MANUAL, re.M)))
    Agent(lab, Host(tree), snmpd)

    commands = re.findall(r"^    ((?:snmp|serial=|export )(?:.*\\\n)?.*)", MANUAL, re.M)
    script = "\n".join(commands).replace("localhost", snmpd.address)
    script = script.replace(" -v2c ", " -v2c -t30 ")
    result = lab.run(["sh", "-ec", script], snmpd.environment)
    assert len(commands) > 10 and result.stderr == "" and "No Such" not in result.stdout
    assert snmpd.get('ibcCurrentSymbolErrors."mlx5_0".1') == 0


def test_one_setting_moves_the_agent_and_the_mib(lab):
    build = lab.folder("build")
    mib, root = build / "mibs/IBCOUNTERS-MIB.txt", build / "obj/snmp-subagent/root.o"
    # The first build shows that a change of the setting is noticed.
    for enterprise in ("32473", "32473.1.2"):
        assert make(lab, build, enterprise, mib, root).returncode == 0
        assert oids(lab, mib.parent)["ibcPortCount"] == f"1.3.6.1.4.1.{enterprise}.199.1.1.1"
        lint = ["smilint", "-c", "/dev/null", "-l", "5", mib]
        assert lab.run(lint, {"SMIPATH": paths.base_mibs()}).stderr == ""

    # Everything else is the same for any root, so the tested build's objects save compiling it.
    objects = (paths.BUILD / "obj/snmp-subagent").glob("*.o")
    others = [path for path in objects if path.name != root.name]
    needed = lab.run(["ldd", paths.AGENT]).stdout
    libraries = re.findall(r"=> (\S+)", needed)
    program = build / "ibcounters-agent"
    lab.run(["cc", "-o", program, root, *others, paths.BUILD / "libibcounters.a", *libraries])

    snmpd = Snmpd(lab, mibs=mib.parent)
    Agent(lab, Host(SysfsTree(lab)), snmpd, program=program, wait=False)
    snmpd.wait_for("ibcPortCount.0", 0)
    assert snmpd.get(f"iso.{ROOT.removeprefix('1.')}.1.1.1.0") is None


def test_a_bad_enterprise_number_is_refused(lab):
    build = lab.folder("build")
    for enterprise in ("acme", "032473", "1.3.6.1.4.1.32473", "32473.", "99999999999"):
        result = make(lab, build, enterprise, build / "mibs/IBCOUNTERS-MIB.txt")
        assert result.returncode != 0
        assert f'SNMP_ENTERPRISE="{enterprise}": expected an enterprise number' in result.stderr
