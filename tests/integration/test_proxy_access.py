"""Who gets an answer from ibcounters-proxy, and which files and arguments it refuses."""

import re
from concurrent.futures import ThreadPoolExecutor

from integration.remote_ports import Fabric
from lab import Host, paths
from lab.proxy import ACCESS, PROGRAM, Proxy, private_network, v2c
from lab.snmp import V3_READER, environment, v3

RULES = """
addressPrefix 127.99.0.0/24
rocommunity public 127.0.0.1
rocommunity narrow 127.0.0.1 .1.3.6.1.2.1.1.5
view all included .1
createUser reader SHA-256 lab-passphrase AES
createUser leaves SHA-256 lab-passphrase AES
createUser whole SHA-256 lab-passphrase AES
createUser idle SHA-256 lab-passphrase AES
rouser reader priv
rouser leaves priv -V all leaf*
rouser whole priv -V all ""
"""
IN_THE_CLEAR = [word.replace("authPriv", "authNoPriv") for word in V3_READER]
SILENCE, DENIED = "timeout", "authorizationError"


def test_wrong_credentials_get_nothing_by_any_selector(lab):
    fabric = Fabric(lab)
    control = fabric.start_agent(Interval=3600).control_socket
    proxy = Proxy(lab, control, access=RULES, prefix=private_network(lab))
    proxy.switch("leaf1")
    spine_key = fabric.nodes["spine"].key
    leaf1, spine = (proxy.addresses()[fabric.nodes[name].key] for name in ("leaf1", "spine"))
    itself, elsewhere = "127.0.0.1", "--clientaddr=127.0.0.2"

    cases = [
        # By the community's suffix.
        (v2c("public@leaf1"), itself, "leaf1"),
        (["-v1", "-c", f"public@{spine_key}"], itself, "spine"),
        (v2c("wrong@leaf1"), itself, SILENCE),
        (v2c("@leaf1"), itself, SILENCE),
        (v2c("public@"), itself, SILENCE),
        (v2c("public@host2"), itself, SILENCE),
        (v2c("public@" + "x" * 200), itself, SILENCE),
        ([*v2c("public@leaf1"), elsewhere], itself, SILENCE),
        # By context.
        ([*V3_READER, "-n", "spine"], itself, "spine"),
        ([*v3("leaves"), "-n", "LEAF2"], itself, "leaf2"),
        ([*v3("leaves"), "-n", "spine"], itself, DENIED),
        ([*v3("leaves"), "-n", spine_key], itself, DENIED),
        ([*v3("whole"), "-n", "spine"], itself, DENIED),
        ([*v3("idle"), "-n", "leaf1"], itself, DENIED),
        ([*IN_THE_CLEAR, "-n", "leaf1"], itself, DENIED),
        ([*v3("nobody"), "-n", "leaf1"], itself, "Unknown user name"),
        ([*v3("reader", "wrong-passphrase"), "-n", "leaf1"], itself, "Authentication failure"),
        ([*V3_READER, "-n", "leaf9"], itself, SILENCE),
        ([*V3_READER, "-n", "switch"], itself, SILENCE),
        # By address.
        (v2c("public"), leaf1, "leaf1"),
        (v3("leaves"), leaf1, "leaf1"),
        (v2c("wrong"), leaf1, SILENCE),
        ([*v2c("public"), elsewhere], leaf1, SILENCE),
        (v2c("public@spine"), leaf1, SILENCE),
        (v2c("public"), "127.99.0.200", SILENCE),
        (v3("leaves"), spine, DENIED),
        (v3("whole"), leaf1, DENIED),
        (v3("nobody"), leaf1, "Unknown user name"),
        ([*v3("leaves"), "-n", "leaf1"], spine, SILENCE),
        ([*V3_READER, "-n", "leaf9"], leaf1, SILENCE),
        # With no switch.
        (v3("whole"), itself, "ibcounters-proxy"),
        (v3("leaves"), itself, DENIED),
        (v2c("private"), itself, SILENCE),
    ]

    def check(case):
        security, host, wanted = case
        device = proxy.device([*security, "-m", "", "-Oqv"], host)
        name = ".1.3.6.1.2.1.1.1.0" if wanted == "ibcounters-proxy" else ".1.3.6.1.2.1.1.5.0"
        result = device.run("snmpget", name, wait=2 if wanted == SILENCE else 30)
        assert wanted.lower() in (result.stderr or result.stdout).lower(), case
        assert bool(result.stdout) == (result.returncode == 0), case

    # All at once, so that no request can profit from the one before it.
    with ThreadPoolExecutor(len(cases)) as pool:
        list(pool.map(check, cases))
    for narrow in proxy.device(v2c("narrow@leaf1")), proxy.device(v2c("narrow"), leaf1):
        assert narrow.walk(".1") == {"sysName.0": "leaf1"}
        assert narrow.get("ifName.1") is None


def run(lab, text, *arguments):
    (lab.path / "proxy.conf").write_bytes(text.encode())
    env = {**Host().environment(PROGRAM), "SNMP_PERSISTENT_DIR": lab.path / "engine"}
    return lab.run([PROGRAM, "-c", "proxy.conf", "-s", "none", *arguments], env, check=False)


BAD_LINES = {
    "rwcommunity secret": "rwcommunity: the proxy is read-only",
    "master agentx": "master: expected a blank and a value after one of rocommunity,",
    "rocommunity=secret": "rocommunity: expected a blank and a value",
    "rocommunity # secret": "rocommunity: the value is missing",
    "rocommunity secret@x": "rocommunity: a community can't hold @",
    "rocommunity secret 127.0.0.1 .1 leaf1": "rocommunity: only rouser can be limited",
    "rocommunity secret 127.0.0.0/33": "Error: bad mask length",
    "createUser nms SHA-256 secret AES": "Error: passphrase chosen is below",
    "rocommunity secret 127.0.0.1 127.0.0.2": "rocommunity: expected an OID or -V VIEW; give each",
    "rocommunity secret default -V systemonly": "rocommunity: no view line defines the view",
    "createUser nms secret": "createUser: expected a protocol and a passphrase",
    "createUser -M -e 0x8000000001 nms SHA": "createUser: expected a protocol and a passphrase",
    "createUser nms SHA #secret AES": "createUser: expected a protocol and a passphrase",
    "rouser nms strict\ncreateUser nms": "Error: bad security level",
    "rouser nsm\ncreateUser nms": "rouser: no createUser line in this file makes that user",
    "rouser -s usm nms priv -V al\nCreateUser 'nms'\nview all included .1": "rouser: no view line",
    "agentAddress udp::1161": 'agentAddress: "udp::1161": expected udp:HOST:PORT',
    "addressPrefix 127.99.0.1/24": "addressPrefix: 127.99.0.1 is not the start of its prefix",
    "addressPrefix ::1/24": "addressPrefix: expected an IPv4 prefix",
    "agentAddress 161": 'agentAddress: "161": expected udp:HOST:PORT',
}


def test_a_bad_line_is_named_without_its_secret(lab):
    for line, message in BAD_LINES.items():
        result = run(lab, f"rocommunity public 127.0.0.1\n{line}\n", "--check", "udp:127.0.0.1:1")
        assert (result.returncode, result.stdout) == (2, ""), line
        assert f"error: proxy.conf: line 2: {message}" in result.stderr
        assert "secret" not in result.stderr


def test_it_has_no_default_reader_and_no_default_address(lab):
    nobody = run(lab, "# rocommunity public\n", "udp:127.0.0.1:1")
    assert nobody.returncode == 2 and "nobody may read" in nobody.stderr
    nowhere = run(lab, ACCESS)
    assert nowhere.returncode == 2 and "no address to listen on" in nowhere.stderr


def test_a_file_as_people_type_it_works_and_each_clash_or_damage_is_named(lab):
    typed = "\ufeff" + ACCESS.lstrip().replace("\n", " \t\r\n").replace("rouser", "  ROUser")
    proxy = Proxy(lab, lab.path / "none", "addressPrefix 127.99.0.0/24 # ours", typed)
    assert proxy.device().get("sysServices.0") == proxy.device(V3_READER).get("sysServices.0") == 72
    assert "passphrase" not in "".join(file.read_text() for file in proxy.state_dir.iterdir())

    def failure(text):
        result = run(lab, text, proxy.address)
        assert result.returncode == 1
        return result.stderr

    assert f"can't listen on {proxy.address}: Address already in use" in failure(ACCESS)
    assert "another ibcounters-proxy uses it" in failure(proxy.config.read_text())
    proxy.stop()
    assert "can't connect to the subagent" in proxy.log()
    assert "no switch will answer at its address" in proxy.log()
    (proxy.state_dir / "engine").write_text("rwcommunity private\n")
    assert "engine (remove it to get a new engine ID): line 1" in failure(proxy.config.read_text())


def test_a_file_of_only_access_rules_needs_no_state_folder(lab):
    """As for a user who tries it by hand, and may not write to /var/lib."""
    (lab.path / "proxy.conf").write_text(ACCESS)
    (lab.path / "file").touch()
    env = {**Host().environment(PROGRAM), "SNMP_PERSISTENT_DIR": lab.path / "file/state"}
    address = f"udp:127.0.0.1:{lab.reserve_port()}"
    ask = ["snmpget", *V3_READER, "-Oqv", address, ".1.3.6.1.6.3.10.2.1.1.0"]
    engines = set()
    for _ in range(2):
        proxy = lab.start([PROGRAM, "-c", "proxy.conf", "-s", "none", address], lab.path, env)
        proxy.wait_for_output("listening on")
        assert "engine gets a new ID at each start: can't keep state in" in proxy.output()
        engines.add(lab.run(ask, environment(lab.folder("client"))).stdout)
        assert proxy.stop() == 0
    assert len(engines) == 2

    named = run(lab, f"{ACCESS}persistentDir file/state\n", address)
    assert named.returncode == 1 and "can't keep state in file/state" in named.stderr


def test_the_example_serves_nobody_until_it_is_edited(lab):
    example = (paths.SOURCE / "packaging/examples/proxy.conf").read_text()
    assert run(lab, example).returncode == 2

    edited = "\n".join(line[1:] for line in example.splitlines() if line[1:2].isalpha())
    assert run(lab, edited, "--check").returncode == 2
    checked = run(
        lab, re.sub("SECRET|COMMUNITY", "long-enough", edited), "--check", "udp:0.0.0.0:1"
    )
    assert (checked.stdout, checked.stderr) == ("The configuration is valid.\n", "")
    assert not (lab.path / "engine").exists()
