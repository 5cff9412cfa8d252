"""What every command has in common: names, help, completion, terminals, pipes and JSON."""

import json
import re
import shlex

import pytest

from integration.cli_hosts import QUICK, sysfs_host
from lab import Agent, Cli, Ibsim, Lab, Snmpd, paths, topology

HOSTILE = "\x1b[2J$(touch ran)|'x"
PRINTED = "?[2J$(touch ran)|'x"
BASH_COMPLETION = "/usr/share/bash-completion/bash_completion"


@pytest.fixture(scope="module")
def fabric():
    """Its tests only read, so they share it."""
    nodes = topology.small_fabric()
    nodes.nodes["host3"].description = nodes.nodes["host4"].description = "twin"
    nodes.nodes["host2"].description = HOSTILE
    with Lab() as lab:
        sim = Ibsim(lab, nodes)
        sim.set_counters("leaf2", 3, XmitOctets=2**64 - 4)
        sim.set_counters("leaf2", 8, SymbolErrors=1234, RcvErrors=65535)
        names = lab.path / "names"
        names.write_text(f'{nodes.nodes["spine"].key} "core switch in rack 7: top"\n')
        host = sim.host()
        agent = Agent(lab, host, Snmpd(lab), Fabric="all", NodeNameMap=names, Interval=3600)
        agent.snmpd.wait_for("ibcPortCount.0", 28)
        yield sim, agent, Cli(lab, host, agent)


@pytest.fixture
def cli(fabric):
    return fabric[2]


@pytest.fixture
def alone(lab):
    return Cli(lab, sysfs_host(lab)[0], Source="sysfs")


def test_a_node_is_found_by_each_of_its_names_and_oid_leads_to_its_row(fabric):
    sim, agent, cli = fabric
    spine = sim.topology.nodes["spine"]
    digits = f"{spine.guid:016x}"
    spellings = [spine.key, hex(spine.guid), digits, f"S-{digits}", spine.key.upper()]
    spellings += [":".join(re.findall("....", digits)), "core switch in rack 7: top", "spine"]

    [index] = {cli.text("oid", f"{name}:2").strip().lstrip(".") for name in spellings}
    assert agent.snmpd.get(f"ibcPortNodeName.{index}") == "core switch in rack 7: top"
    assert f"\n{index} core switch in rack 7: top:2\n" in cli.text("oid")
    assert cli.json("oid", hex(sim.topology.nodes["host3"].guid + 1))["port"] == 1


def test_a_wrong_or_ambiguous_name_is_refused_with_candidates(fabric):
    sim, _, cli = fabric
    ambiguous = cli.error("show", "twin:1")
    assert all(sim.topology.nodes[name].key in ambiguous for name in ("host3", "host4"))
    assert "leaf2" in cli.error("show", "laef2:1")
    assert "leaf2" in cli.error("show", "leaf2:9") and "leaf2" in cli.error("show", "leaf2")


def test_show_has_perfquerys_names_and_values(fabric):
    sim, _, cli = fabric
    perfquery = sim.run(["perfquery", "-C", "ibsim0", sim.lid("leaf2"), 8]).stdout
    rows = re.findall(r"^\w+ +(\w+) +([\d,]+)", cli.text("show", "leaf2:8", *QUICK), re.M)
    shown = {name: int(value.replace(",", "")) for name, value in rows}
    errors = re.findall(r"^(\w*(?:Error|Discard|Down|VL15)\w*):\.+(\d+)$", perfquery, re.M)

    assert len(errors) == 12 and shown["SymbolErrorCounter"] == 1234
    assert shown.items() >= {name: int(value) for name, value in errors}.items()


def test_json_has_exact_64_bit_values(fabric):
    sim, _, cli = fabric
    [port] = cli.json("ports", "leaf2:3", *QUICK)["ports"]

    assert port["total"]["XmitOctets"] == sim.hardware("leaf2", 3)["XmitOctets"] == 2**64 - 4


def test_a_name_from_the_fabric_stays_text_and_a_pipe_gets_no_colour(cli):
    piped = cli.text("ports", *QUICK)
    assert f"{PRINTED}:1" in piped and "\x1b" not in piped
    assert PRINTED in {port["name"] for port in cli.json("ports", *QUICK)["ports"]}
    assert "\x1b" not in cli.error("show", "\x1b[2J") + cli.error("\x1b[2J", status=2)


def test_columns_fit_a_terminal_which_gets_colour_unless_it_wants_none(cli):
    plain = cli.on_terminal("ports", *QUICK, columns=72, env={"NO_COLOR": "1"}).text
    assert "\x1b" not in plain and max(map(len, plain.splitlines())) <= 72
    assert len(plain.splitlines()) == 1 + 28

    assert "\x1b[" in cli.on_terminal("ports", *QUICK).text


def test_long_names_cost_a_narrow_terminal_no_number(lab, snmpd):
    nodes = topology.small_fabric()
    for name in "leaf2", "spine":
        nodes.nodes[name].description = f"MF0;ibsw-{name}-rack12:MQM8700/U1"
    sim = Ibsim(lab, nodes)
    cli = Cli(lab, sim.host(), Agent(lab, sim.host(), snmpd, Fabric="all", Interval=3600))
    cli.text("check")
    sim.set_counters("leaf2", 8, SymbolErrors=9000)
    cli.text("check", status=2)

    def shown(columns, *arguments):
        text = cli.on_terminal(*arguments, columns=columns, env={"NO_COLOR": "1"}).text
        assert max(map(len, text.splitlines())) <= columns, text
        return text

    for columns in 80, 45:
        assert re.match(
            r"critical  errors  MF0\S+:8 <-> MF0\S+:2\n +Sym", shown(columns, "problems")
        )
    both_ends = shown(72, "show", f"{nodes.nodes['leaf2'].key}:8", *QUICK)
    assert re.search(r"^ERRORS SINCE RESET .*:8 +MF0\S+:2\n.* 9,000 +0$", both_ends, re.M)
    assert re.search(r"^Cable errors +9,000, at [\d,]+/h +none$", both_ends, re.M)


def test_a_closed_pipe_is_quiet_and_a_full_disk_is_an_error(lab, alone):
    command = shlex.join(map(str, [*alone.command, "ports", *QUICK]))
    lab.run(["mkfifo", "pipe"])
    closed = lab.run(["sh", "-c", f"exec 3<>pipe 4>pipe 3<&-; {command} >&4"], check=False)
    full = lab.run(["sh", "-c", f"{command} >/dev/full"], check=False)

    assert (closed.returncode, closed.stderr) == (0, "")
    assert full.returncode == 1 and "No space left" in full.stderr


@pytest.mark.parametrize(
    "arguments, status, message",
    [
        ("", 2, "no command"),
        ("prots", 2, "ports"),
        ("ports --jsno", 2, "--json"),
        ("ports --yes", 2, "ports does not take --yes"),
        ("show", 2, "show needs a PORT"),
        ("show a b", 2, 'unexpected argument "b"'),
        ("top --sample 0", 2, "expected seconds"),
        ("reset", 2, "just one of"),
        ("reset mlx5_0 --all", 2, "just one of"),
        ("reset mlx5_0:1 --counters SymbolErors", 2, "SymbolErrors"),
        ("reset mlx5_0:1 --note " + "x" * 129, 2, "at most 128 bytes"),
        ("ack mlx5_0:1 --note " + "x" * 129, 2, "at most 128 bytes"),
        ("ack mlx5_0:1 --kind bad", 2, "flapping"),
        ("events", 1, "needs the subagent"),
        ("ports -o Fabric=maybe", 1, "maybe"),
        ("check --sinse x", 3, "--since"),
        ("problems extra", 3, "unexpected argument"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_bad_arguments_are_named(alone, arguments, status, message):
    assert message in alone.error(*arguments.split(), status=status)


def complete(cli, line):
    """What bash offers for the last word of line. The command in it is the lab's."""
    script = f"""
        . {BASH_COMPLETION}; . {paths.SOURCE}/packaging/completion/ibcounters
        ibcounters() {{ {shlex.join(map(str, cli.command))} "$@"; }}
        COMP_LINE=$1 COMP_POINT=${{#1}}
        read -ra COMP_WORDS <<<"${{1//:/ : }}"
        [[ $1 != *' ' ]] || COMP_WORDS+=('')
        COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
        _ibcounters; printf '%s\\n' "${{COMPREPLY[@]}}"
    """
    result = cli.lab.run(["bash", "-c", script, "bash", f"ibcounters {line}"], folder=cli.folder)
    return result.stdout.splitlines()


def test_completion_offers_ports_and_runs_nothing_that_a_name_holds(cli):
    assert complete(cli, "show leaf2:") == list("12345678")
    assert complete(cli, "reset --counters LinkDowned,Sym") == ["LinkDowned,SymbolErrors"]
    assert [PRINTED] in map(shlex.split, complete(cli, "top "))
    assert not (cli.folder / "ran").exists()


def test_the_help_the_man_page_and_completion_agree(alone):
    manual = (paths.SOURCE / "docs/man/ibcounters.1").read_text().replace("\\-", "-")
    commands = re.findall(r"^  ([a-z]+) ", alone.text("--help").partition("\n  -s")[0], re.M)
    assert len(commands) == 13 and complete(alone, "") == commands

    for command in commands:
        text = alone.text(command, "--help")
        flags = set(re.findall(r"^  (--\w+)", text, re.M))
        assert re.search(rf"^Examples:\n.*ibcounters.* {command}\b", text, re.M)
        assert max(map(len, text.splitlines())) <= 80, command
        assert set(complete(alone, f"{command} --")) == flags | {"--help", "--version"}
        assert re.search(rf"^\.TP\n\.B[RI]? {command}\b", manual, re.M)
        assert all(flag in manual for flag in flags)


def test_the_man_page_names_every_member_of_the_json(cli):
    def members(value):
        if isinstance(value, dict):
            return set(value).union(*map(members, value.values()))
        return set().union(*map(members, value)) if isinstance(value, list) else set()

    manual = (paths.SOURCE / "docs/man/ibcounters.1").read_text()
    words = set(re.findall(r"\w+", manual.partition("\n.SH JSON\n")[2]))
    lines = ["problems", "snapshot", "events", "oid leaf1:1", "targets", "doctor"]
    lines += [f"{line} --sample 0.01" for line in ("ports", "show leaf2:8", "top")]
    for line in lines:
        result = cli.run("--json", *line.split())
        found = {name for name in members(json.loads(result.stdout)) if name[0].islower()}
        assert found <= words, line
