"""Each driver's files, in made-up sysfs trees, reach a real collectd and snmpd as right numbers."""

import os
import re
import shutil

import pytest

from lab import Agent, Collectd, Host, SnmpError, SysfsTree, counters, run_agent, wait_equal

WORDS = {"port_xmit_data": 1000, "port_rcv_data": 2000}
PACKETS = {"port_xmit_packets": 30, "port_rcv_packets": 40}
FILES_21 = {c.sysfs_file: 0 for c in counters.ALL if c.sysfs_file} | WORDS | PACKETS
FILES_17 = {name: value for name, value in FILES_21.items() if "cast" not in name}


def under(folder, files):
    return {f"{folder}/{name}": value for name, value in files.items()}


def hw(names, values=(5001, 6001, 30, 40)):
    return under("hw_counters", dict(zip(names.split(), values)))


PMA = under("counters", FILES_21)
ROCE = {"link_layer": "Ethernet", "lid": "0x0"}
PLAIN = hw("tx_bytes rx_bytes tx_pkts rx_pkts")
IRDMA = hw("ip4OutOctets ip4InOctets ip4OutPkts ip4InPkts", (5000, 6000, 29, 39)) | hw(
    "ip6OutOctets ip6InOctets ip6OutPkts ip6InPkts", (1, 1, 1, 1)
)
VENDOR_STACK = under("counters", FILES_17 | dict.fromkeys(WORDS, 2**32 - 1)) | under(
    "counters_ext", {f"{name}_64": 2**32 + value for name, value in WORDS.items()}
)
ERDMA = hw("tx_bytes_cnt rx_bytes_cnt tx_packets_cnt rx_packets_cnt")

# The parent's driver, the port's files, and the octets sent and received.
LAYOUTS = {
    "mlx5_ib": ("mlx5_core", PMA | hw("rx_write_requests"), 4000, 8000),
    "mlx5_roce": ("mlx5_core", PMA | ROCE, 4000, 8000),
    "mlx4_ib": ("mlx4_core", under("counters", FILES_17), 4000, 8000),
    "mlx4_roce": ("mlx4_core", PMA | ROCE, 4000, 8000),
    "mlx4_vendor": ("mlx4_core", VENDOR_STACK, 2**34 + 4000, 2**34 + 8000),
    "hfi1": ("hfi1", PMA, 8000, 16000),
    "qib": ("ib_qib", PMA, 4000, 8000),
    "efa": ("efa", PLAIN | {"link_layer": "Unknown"}, 5001, 6001),
    "irdma": ("ice", IRDMA | ROCE, 5001, 6001),
    "bnxt_re": ("bnxt_en", PLAIN | ROCE, 5001, 6001),
    "bnxt_re_pma": ("bnxt_en", PLAIN | PMA | ROCE, 5001, 6001),
    "mana": ("mana", hw("tx_bytes rx_bytes tx_packets rx_packets") | ROCE, 5001, 6001),
    "erdma": ("erdma", ERDMA | ROCE, 5001, 6001),
    "rxe": (None, hw("sent_bytes rcvd_bytes sent_pkts rcvd_pkts") | ROCE, 5001, 6001),
    "rxe_old": (None, hw("sent_pkts rcvd_pkts", (30, 40)) | ROCE, None, None),
    "unknown": ("novel", PMA, 4000, 8000),
}


def add(tree, device, layout=None, guid=None):
    parent, files, *_ = LAYOUTS[layout or device]
    number = len(list(tree.devices.iterdir())) + 1
    tree.add_port(device, guid=guid or number << 8, **files)
    if parent:
        (tree.devices / device / "device").mkdir()
        (tree.devices / device / "device/driver").symlink_to(f"../../drivers/{parent}")


def refuse(path):
    """Reads of this file give EINVAL, as a driver's refusal does."""
    path.unlink()
    path.symlink_to("/proc/self/ns/uts")


def index(device):
    return f'"{device}".1'


def series(device):
    return f"ibcounters-{device}:1"


@pytest.fixture
def tree(lab):
    return SysfsTree(lab)


@pytest.fixture
def start(lab, tree, snmpd):
    """Starts both front ends on the tree."""

    def start_both(**options):
        return Agent(lab, Host(tree), snmpd, **options), Collectd(lab, Host(tree), **options)

    return start_both


def test_every_driver_gives_true_traffic(tree, start):
    for device in LAYOUTS:
        add(tree, device)
    agent, collectd = start()
    collectd.settle(f"{series('unknown')}/ib_state")

    for device, (_, _, sent, received) in LAYOUTS.items():
        wanted = {"XmitOctets": sent, "RcvOctets": received, "XmitPackets": 30, "RcvPackets": 40}
        for totals in (agent.totals(index(device)), collectd.totals(series(device))):
            assert {name: totals.get(name) for name in wanted} == wanted, device
    assert len(agent.totals(index("mlx4_roce"))) == 4
    assert "SymbolErrors" not in collectd.totals(series("hfi1"))
    assert "cannot" not in agent.log() + collectd.log()


def test_driver_values_keep_their_kind_level_and_name(tree, snmpd, start):
    add(tree, "hfi1")
    odd = {"SwLinkUp,32": 3, "a b": 4, "a_b": 5, "x" * 70: 6, "lifespan": 10}
    tree.write(tree.port("hfi1") / "hw_counters", odd)
    tree.write(tree.devices / "hfi1/hw_counters", {"DRIVER_CtxtsOpen": 9, "a_b": 7, "lifespan": 10})
    _, collectd = start()

    tree.write(tree.devices / "hfi1/hw_counters", {"DRIVER_CtxtsOpen": 2})
    collectd.wait_for("ibcounters-hfi1/gauge-hw_DRIVER_CtxtsOpen", 2)
    collectd.settle(f"{series('hfi1')}/ib_state")
    snmpd.wait_for('ibcDriverCurrent."hfi1".0."DRIVER_CtxtsOpen"', 2)

    sent = [values.values[0] for name, values in collectd.latest().items() if "derive-hw_" in name]
    assert sorted(sent) == sorted(snmpd.walk("ibcDriverTotal").values()) == [3, 4, 5, 6, 7]
    assert snmpd.get('ibcDriverTotal."hfi1".1."SwLinkUp_32"') == 3
    assert collectd.value(f"{series('hfi1')}/derive-hw_a_b") == (5,)
    assert (tree.port("hfi1") / "hw_counters/lifespan").read_text() == "10\n"


def test_port_255_is_not_taken_for_its_device(lab, tree):
    tree.add_port("mlx5_0", 255, **ROCE, **hw("out_of_buffer", [5]))
    tree.write(tree.devices / "mlx5_0", hw("out_of_buffer", [7]))
    collectd = Collectd(lab, Host(tree))
    collectd.wait_for("ibcounters-mlx5_0:255/derive-hw_out_of_buffer", 5)
    collectd.wait_for("ibcounters-mlx5_0/derive-hw_out_of_buffer", 7)


def test_a_wrap_is_counted_and_is_no_clear(tree, snmpd, start):
    add(tree, "mlx5_ib")
    add(tree, "bnxt_re_pma")

    def write(hw_value, file_value):
        tree.write(tree.port("mlx5_ib"), {"hw_counters/out_of_buffer": hw_value})
        tree.write(tree.port("bnxt_re_pma"), {"counters/port_rcv_errors": file_value})

    def expect(hw_total, file_total):
        snmpd.wait_for('ibcDriverTotal."mlx5_ib".1."out_of_buffer"', hw_total)
        snmpd.wait_for('ibcTotalRcvErrors."bnxt_re_pma".1', file_total)
        collectd.wait_for(f"{series('mlx5_ib')}/derive-hw_out_of_buffer", hw_total)
        collectd.wait_for(f"{series('bnxt_re_pma')}/ib_packets-errors", file_total, 0)

    write(2**32 - 3, 2**16 - 1)
    _, collectd = start()
    expect(2**32 - 3, 2**16 - 1)
    assert not snmpd.get('ibcPortSaturated."bnxt_re_pma".1')
    write(4, 5)
    expect(2**32 + 4, 2**16 + 5)
    assert snmpd.get('ibcPortOutsideResets."bnxt_re_pma".1') == 0


def test_traffic_carries_on_when_17_files_turn_out_to_be_wide(tree, snmpd, start):
    add(tree, "mlx4_ib")
    _, collectd = start()
    collectd.wait_for(f"{series('mlx4_ib')}/ib_octets", 8000, 4000)
    tree.set_counters("mlx4_ib", XmitOctets=2**35, RcvOctets=8004)
    collectd.wait_for(f"{series('mlx4_ib')}/ib_octets", 8004, 2**35)
    snmpd.wait_for('ibcTotalXmitOctets."mlx4_ib".1', 2**35)


@pytest.mark.parametrize("device", ["mlx5_roce", "efa", "hfi1"])
def test_a_reset_without_a_pma_is_a_baseline(lab, tree, snmpd, device):
    add(tree, device)
    agent = Agent(lab, Host(tree), snmpd)
    totals = agent.totals(index(device))
    snmpd.set(f"ibcReset.{index(device)}", "all")
    assert snmpd.get(f"ibcResetResult.{index(device)}") == "baselineOnly"
    assert agent.currents(index(device)) == dict.fromkeys(totals, 0)
    assert agent.totals(index(device)) == totals != {}


def test_a_bad_file_costs_only_its_value_and_its_return_causes_no_jump(tree, snmpd, start):
    for device in ("mlx5_ib", "efa"):
        add(tree, device)
    tree.set_counters("mlx5_ib", Vl15Dropped=5)
    agent, collectd = start()
    dropped = f"{series('mlx5_ib')}/ib_packets-vl15_dropped"
    collectd.wait_for(dropped, 5, 0)

    refuse(tree.port("mlx5_ib") / "counters/VL15_dropped")
    snmpd.wait_for('ibcTotalVl15Dropped."mlx5_ib".1', None)
    collectd.settle(f"{series('efa')}/ib_octets")
    sent = len(collectd.history(dropped))
    collectd.settle(f"{series('mlx5_ib')}/ib_octets")
    assert len(collectd.history(dropped)) == sent
    assert len(agent.totals(index("mlx5_ib"))) == 20

    tree.set_counters("mlx5_ib", Vl15Dropped=6)
    snmpd.wait_for('ibcTotalVl15Dropped."mlx5_ib".1', 6)
    collectd.wait_for(dropped, 6, 0)
    for log in (agent.log(), collectd.log()):
        assert log.count("cannot read ports/1/counters/VL15_dropped: Invalid argument") == 1
        assert log.count("can read ports/1/counters/VL15_dropped again") == 1


@pytest.mark.threaded
def test_a_driver_that_hangs_stalls_no_other_device_nor_the_exit(tree, snmpd, start):
    for device in ("mlx5_ib", "efa"):
        add(tree, device)
    agent, collectd = start()
    collectd.wait_for(f"{series('mlx5_ib')}/ib_octets", 8000, 4000)
    os.mkfifo(tree.root / "fifo")
    (tree.root / "fifo").replace(tree.port("mlx5_ib") / "rate")
    collectd.wait_for_log("hangs")
    agent.process.wait_for_output("hangs")

    tree.write(tree.port("efa"), {"hw_counters/rx_bytes": 7001})
    snmpd.wait_for('ibcTotalRcvOctets."efa".1', 7001)
    collectd.wait_for(f"{series('efa')}/ib_octets", 7001, 5001)
    wait_equal(lambda: agent.totals(index("mlx5_ib")), {}, "the hung port's totals")
    assert collectd.log().count("hangs in a read of ports/1/rate") == 1
    assert "hangs" in snmpd.get('ibcPortProblem."mlx5_ib".1')
    assert (agent.process.stop(), collectd.process.stop()) == (0, 0)


def test_a_device_that_has_never_answered_has_a_row_that_says_why(lab, tree, snmpd):
    add(tree, "mlx5_ib")
    state = lab.folder("state")
    agent = Agent(lab, Host(tree), snmpd, StateDir=state)
    tree.set_counters("mlx5_ib", XmitOctets=400)
    snmpd.wait_for('ibcTotalXmitOctets."mlx5_ib".1', 4400)
    agent.stop()
    fifo = tree.root / "fifo"
    os.mkfifo(fifo)
    (tree.port("mlx5_ib") / "rate").unlink()
    (tree.port("mlx5_ib") / "rate").symlink_to(fifo)

    assert "hangs in a read of ports/1/rate" in run_agent(lab, Host(tree), "--dump").stdout
    agent.start()
    assert "hangs" in snmpd.get('ibcPortProblem."mlx5_ib".1')
    assert snmpd.get("ibcUnreachablePorts.0") == 1
    assert agent.totals(index("mlx5_ib")) == {}
    with pytest.raises(SnmpError, match="resourceUnavailable"):
        snmpd.set('ibcReset."mlx5_ib".1', "all")

    tree.write(tree.port("mlx5_ib"), {"rate": "100 Gb/sec (4X EDR)"})
    fifo.write_text("")
    snmpd.wait_for('ibcTotalXmitOctets."mlx5_ib".1', 4400)
    assert snmpd.get_many("ibcPortCount.0", "ibcUnreachablePorts.0") == [1, 0]


@pytest.mark.threaded
def test_a_device_appears_is_renamed_reloaded_and_vanishes(lab, tree, snmpd, start):
    agent, collectd = start()
    assert snmpd.get("ibcPortCount.0") == 0

    def load(device, octets):
        staged = SysfsTree(lab)
        add(staged, device, "mlx5_ib")
        staged.set_counters(device, XmitOctets=octets)
        (staged.devices / device).rename(tree.devices / device)

    def expect(device, octets):
        snmpd.wait_for(f"ibcTotalXmitOctets.{index(device)}", octets)
        collectd.wait_for(f"{series(device)}/ib_octets", 8000, octets)
        wait_equal(lambda: list(snmpd.walk("ibcPortName").values()), [f"{device}:1"], "the ports")

    load("mlx5_0", 4000)
    expect("mlx5_0", 4000)
    # After this clear only the stored total can give 4400.
    tree.set_counters("mlx5_0", XmitOctets=400)
    expect("mlx5_0", 4400)
    (tree.devices / "mlx5_0").rename(tree.devices / "ibp1s0")
    expect("ibp1s0", 4400)
    (tree.devices / "ibp1s0").rename(tree.root / "unloaded")
    load("ibp1s0", 40)
    expect("ibp1s0", 4440)
    tree.remove_device("ibp1s0")
    snmpd.wait_for("ibcPortCount.0", 0)
    assert "cannot" not in agent.log() + collectd.log()


def test_256_virtual_functions_without_guids_stay_apart(lab, tree, snmpd):
    for number in range(256):
        files = {"node_guid": "0000:0000:0000:0000", "ports/1/state": "4: ACTIVE"}
        tree.write(tree.devices / f"vf{number}", files)
        tree.set_counters(f"vf{number}", XmitPackets=30 + number)
    host = Host(tree, prefix=["prlimit", "--nofile=128"])
    agent = Agent(lab, host, snmpd, Interval=60)
    wanted = {f"ibcTotalXmitPackets.{index(f'vf{n}')}": 30 + n for n in range(256)}
    assert snmpd.walk("ibcTotalXmitPackets") == wanted
    assert "cannot" not in agent.log()


def add_interfaces(tree):
    add(tree, "mlx5_ib", guid=0x1100)
    names = "rx_packets tx_packets rx_bytes tx_bytes rx_errors tx_errors rx_dropped tx_dropped"
    statistics = {name: value for value, name in enumerate([*names.split(), "multicast"], 1)}
    for name, ifindex, pkey in (("ibs1", 4, "ff:ff"), ("storage", 9, "80:05")):
        link = {
            "type": 32,
            "ifindex": ifindex,
            "iflink": 4,
            "address": "80:00:02:08:fe:80:00:00:00:00:00:00:00:00:00:00:00:00:11:01",
            "broadcast": f"00:ff:ff:ff:ff:12:40:1b:{pkey}:00:00:00:00:00:00:ff:ff:ff:ff",
        }
        tree.write(tree.root / "class/net" / name, link | under("statistics", statistics))


def test_ipoib_interfaces_show_in_both_and_take_a_baseline(tree, snmpd, start):
    add_interfaces(tree)
    _, collectd = start()

    pairs = {"packets": (1, 2), "octets": (3, 4), "errors": (5, 6), "dropped": (7, 8)}
    for kind, values in (pairs | {"multicast": (9,)}).items():
        collectd.wait_for(f"ibcounters-storage/if_{kind}", *values)
    columns = ("Name", "NodeKey", "Port", "PKey", "ParentIfIndex", "TotalTxBytes")
    row = snmpd.get_many(*(f"ibcIpoib{column}.9" for column in columns))
    assert row == ["storage", "mlx5_ib", 1, 0x8005, 4, 4]

    snmpd.set("ibcIpoibResetBaseline.9", "all")
    tree.write(tree.root / "class/net/storage", {"statistics/tx_bytes": 10})
    snmpd.wait_for("ibcIpoibTotalTxBytes.9", 10)
    assert snmpd.get_many("ibcIpoibCurrentTxBytes.9", "ibcIpoibCurrentTxBytes.4") == [6, 4]


def test_an_interface_that_hangs_keeps_its_row_and_its_values_age(lab, tree, snmpd):
    add_interfaces(tree)
    agent = Agent(lab, Host(tree), snmpd)
    os.mkfifo(tree.root / "fifo")
    (tree.root / "fifo").replace(tree.root / "class/net/storage/statistics/rx_bytes")
    agent.process.wait_for_output("hangs")
    snmpd.wait_for("ibcIpoibTotalTxBytes.9", None)
    assert snmpd.get_many("ibcIpoibName.9", "ibcIpoibTotalTxBytes.4") == ["storage", 4]

    (tree.root / "class/net/storage").rename(tree.root / "deleted")
    snmpd.wait_for("ibcIpoibName.9", None)


def test_dump_says_why_values_are_missing(lab, tree):
    for device in ("mlx5_ib", "mlx4_roce", "mana", "qib"):
        add(tree, device)
    refuse(tree.port("mana") / "rate")
    for name in FILES_21:
        refuse(tree.port("qib") / "counters" / name)
    for folder in ("counters", "hw_counters"):
        shutil.rmtree(tree.port("mlx5_ib") / folder)

    dump = run_agent(lab, Host(tree), "--dump")
    assert dump.returncode == 0
    ports = dict(re.findall(r'^(\w+):1 ".*\n((?: .*\n)+)', dump.stdout, re.M))
    assert "outside the device's network namespace" in ports["mlx5_ib"]
    assert "mlx4 does not fill all of counters/" in ports["mlx4_roce"]
    assert "cannot read ports/1/rate: Invalid argument" in ports["mana"]
    assert re.search(r"RcvOctets +6001", ports["mana"])
    assert "counters/symbol_error and 16 more: Invalid argument" in ports["qib"]
