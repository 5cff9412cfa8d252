"""The commands of docs/tasks.md and docs/fabric-setup.md, run as they stand there."""

import json
import os
import re
import shlex

import pytest

from integration.cli_hosts import sysfs_host
from lab import Agent, Cli, Host, Ibsim, SysfsTree, counters, paths, topology, wait_until
from lab.process import BASE_ENVIRONMENT

TASKS = paths.SOURCE / "docs/tasks.md"
SETUP = paths.SOURCE / "docs/fabric-setup.md"
# As the Nagios plugin guidelines define it: label=value[unit];[warn];[crit];[min];[max]
PERFORMANCE = r"(\w+)=(\d+);(\d*);(\d*);0"


def section(heading, page=TASKS):
    return page.read_text().partition(f"# {heading}\n")[2].partition("\n#")[0]


def commands(heading, page=TASKS):
    found = re.findall(r"^    (.*)", section(heading, page), re.M)
    assert found, f"{page.name} has no commands under {heading!r}"
    return found


class Shell:
    """Its PATH leads to the lab's command, and to stand-ins that note how they were called."""

    def __init__(self, lab, cli):
        self.lab = lab
        self.bin = lab.folder("bin")
        self.path = f"{self.bin}:{BASE_ENVIRONMENT['PATH']}"
        cli.install(self.bin)

    def stand_in(self, name, script='printf "%s\\n" "$@" >>"$0.calls"'):
        (self.bin / name).write_text(f"#!/bin/sh\n{script}\n")
        (self.bin / name).chmod(0o755)

    def calls(self, name):
        file = self.bin / f"{name}.calls"
        return file.read_text().splitlines() if file.exists() else []

    def run(self, script, status=0, **env):
        result = self.lab.run(["sh", "-c", script], {"PATH": self.path, **env}, check=False)
        assert result.returncode == status, f"{script}\n{result.stdout}{result.stderr}"
        return result.stdout


@pytest.fixture
def sim(lab):
    fabric = topology.Topology()
    fabric.host("host1")
    for name in "leaf4", "spine1":
        fabric.switch(name, 26)
    fabric.link("host1", 1, "leaf4", 1)
    fabric.link("leaf4", 25, "spine1", 14)
    return Ibsim(lab, fabric)


@pytest.fixture
def agent(lab, host, snmpd):
    options = {"Fabric": "all", "AllowReset": "fabric", "ControlGroup": os.getgid()}
    agent = Agent(lab, host, snmpd, Interval=0.5, **options)
    snmpd.wait_for("ibcPortCount.0", 53)
    return agent


@pytest.fixture
def cli(lab, agent):
    """On a host with no adapter, so that every answer is the subagent's."""
    return Cli(lab, Host(SysfsTree(lab)), agent, StateDir=lab.folder("state"))


@pytest.fixture
def shell(lab, cli):
    return Shell(lab, cli)


def spoil(sim, agent, errors):
    sim.set_counters("leaf4", 25, SymbolErrors=errors)
    agent.settle()


@pytest.mark.smoke
def test_a_bad_cable_is_found_kept_quiet_and_cleared(sim, agent, cli, shell):
    problems, show, top = commands("Find a bad cable")
    assert shell.run(problems) == "2 links, and none needs attention\n"
    follower = cli.start("events", "--follow", "--json")
    sim.set_counters("spine1", 14, RcvErrors=2)
    spoil(sim, agent, 6000)

    found = shell.run(problems, status=2)
    line = r"critical  errors  leaf4:25 <-> spine1:14  SymbolErrors [\d,]+.* at leaf4.*"
    assert re.fullmatch(f"{line}\n1 of 2 links needs attention\n", found)
    shown = shell.run(show)
    assert re.search(r"^SymbolErrors +SymbolErrorCounter +6,000 +0$", shown, re.M)
    assert re.search(line, shown) and re.search(line, shell.run(top))
    [problem] = cli.json("problems", status=2)["problems"]
    keys = {name: sim.topology.nodes[name].key for name in ("leaf4", "spine1")}
    assert problem["ends"] == [
        {"key": keys["leaf4"], "port": 25, "name": "leaf4"},
        {"key": keys["spine1"], "port": 14, "name": "spine1"},
    ]

    shell.run(*commands("Keep a known problem quiet"))
    assert "--acknowledged lists 1 more problem" in shell.run(problems)
    assert "new cable ordered" in agent.log()

    reset, show, history = commands("After you swap a cable")
    shell.run(reset)
    assert sim.perfquery("leaf4", 25)["SymbolErrors"] == 0
    assert sim.perfquery("spine1", 14)["RcvErrors"] == 0
    assert re.search(r"^Cable errors +none +none\nClean since +20.* 20", shell.run(show), re.M)
    assert "SymbolErrors 6,000; cable swapped" in shell.run(history)
    assert shell.run(f"{problems} --acknowledged") == "2 links, and none needs attention\n"

    recent = cli.json("events")["events"]
    wait_until(lambda: len(follower.output().splitlines()) >= len(recent), "every event")
    followed = [json.loads(line)["text"] for line in follower.output().splitlines()]
    assert followed[: len(recent)] == [event["text"] for event in recent]
    assert problem["text"].partition(", for")[0] in " ".join(followed)


def test_an_acceptance_test_fails_for_one_error(sim, agent, shell):
    snapshot, check = commands("Run an acceptance test")
    shell.run(snapshot)
    assert " links=2;" in shell.run(check)
    sim.set_counters("spine1", 14, RcvErrors=1)

    assert "\nRose on spine1:14: RcvErrors +1\n" in shell.run(check, status=1)


def test_nagios_gets_each_status_with_performance_data(sim, agent, shell):
    [line] = commands("The line for NRPE")
    command = line.partition("=")[2].replace("/usr/bin", str(shell.bin))
    starts = dict(re.findall(r"^\| (\d) \| `(IB \w+ - )", section("The line for NRPE"), re.M))
    example = re.search(r"```\n(.*)\n```", section("The line for NRPE"))[1]

    def check(status):
        first, *rest = shell.run(command, status).splitlines()
        text, _, data = first.partition(" | ")
        assert text.startswith(starts[str(status)]) and "|" not in "".join([text, *rest])
        values = [re.fullmatch(PERFORMANCE, word).groups() for word in data.split()]
        assert not data or re.sub(r"=\d+", "", data) == re.sub(r"=\d+", "", example)
        return text, {label: int(value) for label, value, *_ in values}

    assert check(0)[1] == {"critical": 0, "warning": 0, "info": 0, "links": 2}
    sim.set_counters("leaf4", 25, SymbolErrors=100)
    assert check(1)[1] == {"critical": 0, "warning": 1, "info": 0, "links": 2}
    sim.set_counters("leaf4", 1, SymbolErrors=6000)
    text, values = check(2)
    assert values == {"critical": 1, "warning": 1, "info": 0, "links": 2}
    assert re.match(r"IB CRITICAL - leaf4:1 <-> ibsim0:1: SymbolErrors .*; and 1 more$", text)
    agent.stop()
    assert "no adapter" in check(3)[0]


def test_the_slurm_scripts_and_the_nhc_line_judge_a_node(lab, snmpd):
    host, tree = sysfs_host(lab)
    shell = Shell(lab, Cli(lab, host, Agent(lab, host, snmpd, Source="sysfs")))
    for name in "logger", "scontrol":
        shell.stand_in(name)
    jobs = lab.folder("run")
    prolog, epilog = (
        re.sub("PATH=.*", "", "\n".join(commands(heading))).replace("/run/", f"{jobs}/")
        for heading in ("The prolog", "The epilog")
    )
    nhc = re.fullmatch(
        r"\* \|\| check_cmd_status -t 10 -r 0 (.*)", *commands("Check a node with NHC")
    )[1]

    def job(number, errors):
        env = {"SLURM_JOB_ID": number, "SLURMD_NODENAME": "node7"}
        shell.run(prolog, **env)
        tree.set_counters("mlx5_0", SymbolErrors=errors)
        shell.run(epilog, **env)
        assert not list(jobs.iterdir())

    job(1, errors=0)
    shell.run(epilog, SLURM_JOB_ID="had-no-prolog")
    shell.run(nhc)
    assert shell.calls("logger") == []
    job(2, errors=77)
    assert "job 2: IB WARNING - mlx5_0:1: SymbolErrors" in shell.calls("logger")[2]
    assert shell.calls("scontrol") == []
    job(3, errors=9000)
    *words, reason = shell.calls("scontrol")
    assert words == ["update", "NodeName=node7", "State=DRAIN"]
    assert re.fullmatch(r"Reason=IB CRITICAL - mlx5_0:1: SymbolErrors [^|]*", reason)
    shell.run(nhc, status=2)


def test_each_reset_clears_what_the_table_says(sim, agent, shell):
    resets = re.findall(r"\| `(ibcounters reset .*?)` \|", section("Choose a reset"))
    ports = [("leaf4", 25), ("spine1", 14), ("leaf4", 1), ("host1", 1)]
    both, one, none = (0, 0), (0, 1), (1, 1)
    cleared = [
        [both, both, none, none],
        [one, none, none, none],
        [none, none, none, none],
        [both, none, both, none],
        [both, both, both, both],
    ]

    for reset, wanted in zip(resets, cleared, strict=True):
        for node, port in ports:
            sim.set_counters(node, port, SymbolErrors=1, RcvErrors=1)
        # There is no terminal to be asked on.
        shell.run(f"{reset} --yes" if reset.endswith("leaf4") else reset)
        seen = [sim.perfquery(node, port) for node, port in ports]
        assert [(port["SymbolErrors"], port["RcvErrors"]) for port in seen] == wanted, reset


def test_the_base_mibs_make_names_work(lab):
    download, extract, *rest = commands("Get the base MIBs")
    assert download == "apt-get download erlang-snmp" and extract.endswith(" erlang-snmp")
    # The lab's tools have that package, unpacked.
    (lab.path / "erlang-snmp").symlink_to(paths.TOOLS)
    home = lab.folder("home")
    rest.insert(1, f"cp {paths.MIBS}/IBCOUNTERS-MIB.txt ~/.snmp/mibs")
    env = {"HOME": home, "SNMPCONFPATH": home, "SNMP_PERSISTENT_DIR": home, "MIBS": ""}

    result = lab.run(["sh", "-ec", "\n".join(rest)], env)
    assert result.stdout == ".1.3.6.1.4.1.8072.9999.9999.199.2.2.1.1\n"
    assert "Cannot find" not in result.stderr


def test_a_whole_fabric_is_set_up_by_its_page(lab, sim, host, snmpd):
    sim.set_counters("spine1", 14, SymbolErrors=65535)
    etc = lab.folder("etc")
    (etc / "ibcounters.conf").write_text(f"ControlGroup {os.getgid()}\n")
    agent = Agent(lab, host, snmpd, arguments=["-c", etc / "ibcounters.conf"])
    shell = Shell(lab, Cli(lab, host, agent))
    simulated = shlex.join(f"{key}={value}" for key, value in sim.environment().items())
    shell.stand_in("ibswitches", f"exec env {simulated} /usr/sbin/ibswitches -C ibsim0")
    shell.stand_in("sudo", 'exec "$@"')
    shell.stand_in("systemctl")

    def follow(heading):
        script = "\n".join(["set -e", *commands(heading, SETUP)])
        return shell.run(script.replace("/etc/ibcounters", str(etc)))

    follow("1. Name the switches")
    follow("2. Read every port")
    assert shell.calls("systemctl") == ["restart", "ibcounters-agent"]
    agent.restart()
    ports = follow("3. See that it works")
    assert re.search(r"^switch\d:25 +switch\d:14 +active +100 Gb/s", ports, re.M)
    assert "stuck" in shell.run("ibcounters problems", status=1)
    assert follow("4. Start clean") == "Reset 53 of 53 ports\n2 links, and none needs attention\n"
    assert sim.perfquery("spine1", 14)["SymbolErrors"] == 0


def test_the_page_of_counters_explains_each_and_gives_its_maximum():
    meanings, _, maxima = (paths.SOURCE / "docs/counters.md").read_text().partition("| Maximum |")
    rows = re.findall(r"^\| (`.*?) \|", meanings, re.M)
    assert sorted(re.findall(r"`(\w+)`", "".join(rows))) == sorted(counters.BY_NAME)

    rows = re.findall(r"^\| ([\d,]+) \|(.*)", maxima, re.M)
    stated = {
        name: int(most.replace(",", ""))
        for most, row in rows
        for name in re.findall(r"`(\w+)`", row)
    }
    assert stated == {
        counter.name: 2**counter.bits - 1 for counter in counters.ALL if counter.bits
    }
