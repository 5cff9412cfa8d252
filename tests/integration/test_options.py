"""Options, good and bad, through the real subagent and a real collectd."""

import os
import re

import pytest

from lab import Collectd, Host, SysfsTree, run_agent, wait_until

BAD_SETTINGS = [
    ("Sauce", "pma", "unknown option"),
    ("Source", "umad", "expected auto, pma or sysfs"),
    ("Port", "/mlx5_(/", "bad regular expression"),
    ("MaxInFlight", "0", "from 1 to 1024"),
    ("MKeyFile", "/dev/zero", "larger than the limit"),
]


@pytest.fixture
def host(lab):
    tree = SysfsTree(lab)
    for device, port in (("mlx5_0", 1), ("mlx5_0", 2), ("mlx5_1", 1)):
        tree.add_port(device, port, guid=0x100 + int(device[-1]) * 16)
        tree.set_counters(device, port, SymbolErrors=1)
    return Host(tree)


def agent_refusal(lab, host, *arguments, **options):
    result = run_agent(lab, host, "--check", *arguments, **options)
    assert result.returncode > 0
    return result.stdout + result.stderr


def collectd_refusal(lab, host, block):
    collectd = Collectd(lab, host, block=block, wait=False)
    assert collectd.process.wait() == 1
    return re.search("ibcounters plugin: (.*)", collectd.process.output())[1]


def written(lab, content):
    path = lab.folder("file") / "file"
    path.write_bytes(content)
    return path


@pytest.mark.parametrize("key, value, reason", BAD_SETTINGS)
def test_a_bad_setting_is_named_by_both_front_ends(lab, host, key, value, reason):
    message = collectd_refusal(lab, host, f'{key} "{value}"')
    assert message.startswith(f'{key} "{value}": ') and reason in message
    assert message in agent_refusal(lab, host, "-o", f"{key}={value}")
    file = written(lab, f"# first\r\n\r\n{key}\t{value}\r\n".encode())
    assert f"{file}: line 3: {message}" in agent_refusal(lab, host, "-c", file)


@pytest.mark.parametrize(
    "block, message",
    [
        ("Interval 5", 'Interval "5": the plugin follows collectd\'s interval'),
        ("AllowReset none", 'AllowReset "none": only the subagent'),
        ("ResetGap -0.25", 'ResetGap "-0.25": expected'),
        ("Fabric true", 'Fabric "true": expected none, switches or all'),
        ('Source "pma" "sysfs"', 'Source "sysfs": this option takes only one value'),
        ("Shard 3\nShards 2", 'Shard "3": expected at most Shards'),
        ('<Port "mlx5_0:1">\nSource "pma"\n</Port>', "Port: expected a line"),
    ],
)
def test_mistakes_in_collectds_block(lab, host, block, message):
    assert collectd_refusal(lab, host, block).startswith(message)


def test_the_subagent_points_to_the_plugin(lab, host):
    assert "only the collectd plugin" in agent_refusal(lab, host, PluginName="infiniband")


@pytest.mark.parametrize(
    "ignore, expected", [(False, {"mlx5_0:2", "mlx5_1:1"}), (True, {"mlx5_0:1"})]
)
def test_both_front_ends_select_the_same_ports(lab, host, ignore, expected):
    options = {"Port": ["mlx5_0:2", "/_1:/", "mlx5_0", "mlx5_1:11"], "IgnoreSelected": ignore}
    warnings = [
        'Port "mlx5_0" can match no port',
        'Port "mlx5_1:11" has matched no port; did you mean "mlx5_1:1"?',
    ]
    dump = run_agent(lab, host, "--dump", **options)
    assert set(re.findall(r"mlx5_\d:\d", dump.stdout)) == expected
    assert all(warning in dump.stderr for warning in warnings)
    assert dump.stderr.count('Port "') == len(warnings)

    collectd = Collectd(lab, host, block="pkey 0x8001\nResetGap 0.02", **options)
    collectd.wait_for("ibcounters/count-ports", len(expected))
    assert set(re.findall(r"mlx5_\d:\d", " ".join(collectd.latest()))) == expected
    for warning in warnings:
        collectd.wait_for_log(re.escape(warning))


def test_traffic_counter_names_the_files_of_an_unknown_driver(lab, host):
    folder = next(lab.path.glob("**/class/infiniband/mlx5_1/ports/1")) / "hw_counters"
    folder.mkdir(exist_ok=True)
    for name, value in {"out_a": 7000, "out_b": 77, "in_a": 5005, "in_frames": 3}.items():
        (folder / name).write_text(f"{value}\n")
    settings = ["XmitOctets=out_a+out_b", "RcvOctets=in_a", "RcvPackets=in_frame"]
    warning = 'no port has shown hw_counters/in_frame; did you mean "in_frames"?'

    dump = run_agent(lab, host, "--dump", TrafficCounter=settings)
    assert re.search(r"XmitOctets +7077\b", dump.stdout)
    assert warning in dump.stderr and dump.stderr.count("TrafficCounter") == 1

    collectd = Collectd(lab, host, TrafficCounter=settings)
    wait_until(lambda: collectd.totals("ibcounters-mlx5_1:1").get("RcvOctets") == 5005, "octets")


def test_a_file_from_windows_works(lab, host):
    file = written(lab, b'\xef\xbb\xbfPORT\t"mlx5_1:1" # uplink\r\nsource SYSFS\r\n')
    dump = run_agent(lab, host, "--dump", "-c", file)
    assert (dump.returncode, set(re.findall(r"mlx5_\d:\d", dump.stdout))) == (0, {"mlx5_1:1"})


@pytest.mark.parametrize(
    "flag, prefix, limit",
    [("-c", "", 2**20), ("-o", "NodeNameMap=", 2**25), ("-o", "MKeyFile=", 4096)],
)
def test_what_is_no_text_file_is_refused(lab, host, flag, prefix, limit):
    os.truncate(huge := written(lab, b""), limit + 1)
    for path, reason in [
        ("/dev/zero", f"larger than the limit of {limit} bytes"),
        (lab.path, "Is a directory"),
        (lab.path / "missing", "No such file"),
        (huge, f"larger than the limit of {limit} bytes"),
        (written(lab, "# text\n".encode("utf-16")), "UTF-16"),
    ]:
        message = agent_refusal(lab, host, flag, f"{prefix}{path}")
        assert str(path) in message and reason in message


def test_a_bad_key_file_is_not_quoted(lab, host):
    file = written(lab, b"m_key 0x5ec4e75ec4e7\n")
    for message in (
        agent_refusal(lab, host, MKeyFile=file),
        collectd_refusal(lab, host, f'MKeyFile "{file}"'),
    ):
        assert "line 1: expected a 64-bit key" in message and "5ec4e7" not in message
