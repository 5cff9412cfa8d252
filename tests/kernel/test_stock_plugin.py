"""Ours beside collectd's own infiniband plugin, which reads the kernel's sysfs."""

import re
import time
from pathlib import Path

import pytest

from kernel.adapters import SOME_COUNTS, WIDE_ERRORS
from kernel.checks import INTERVAL, wait_for_truth
from lab import Collectd, wait_equal, wait_until

STOCK = "LoadPlugin infiniband\n"
PORT = "infiniband-fake0:1"
# An RRD file takes one value in each whole second, and reads 1 s apart can fall into the same one.
SLOW_INTERVAL = 2
RRDTOOL = """\
LoadPlugin rrdtool
<Plugin rrdtool>
  DataDir "{}"
  StepSize 1
  HeartBeat 600
  RRARows 600
  RRATimespan 600
</Plugin>
"""


def values_of(collectd):
    return {name: tuple(sent.values) for name, sent in collectd.latest().items()}


def stop_after_next_read(collectd):
    """Once all of it is written, since collectd warns of values that are queued when it exits."""

    def times():
        return [sent.time for sent in collectd.latest().values()]

    between_reads = max(times()) + SLOW_INTERVAL / 2
    wait_until(lambda: min(times()) > between_reads, "every value of the next read")
    collectd.stop()


@pytest.mark.parametrize(
    "stock, capabilities, queries",
    [(False, {}, 2), (False, WIDE_ERRORS, 1), (True, {}, 21)],
    ids=["ours", "ours-wide", "stock"],
)
def test_pma_queries_of_a_steady_read(lab, host, adapters, stock, capabilities, queries):
    [port] = adapters.load(**capabilities)
    if stock:
        collectd = Collectd(lab, None, config=STOCK)
    else:
        collectd = Collectd(lab, host, PluginName="infiniband")

    def progress_after(reads):
        wait_until(lambda: len(collectd.history(f"{PORT}/ib_octets")) >= reads, f"read {reads}")
        return port.read("pma_gets"), len(collectd.history(f"{PORT}/ib_octets"))

    first_gets, first_reads = progress_after(3)
    gets, reads = progress_after(first_reads + 20)
    # A read may be under way at either end.
    assert (gets - first_gets) / queries == pytest.approx(reads - first_reads, abs=1)
    assert port.read("pma_sets") == 0


def test_each_stock_series_is_in_ours_with_the_same_value(lab, host, port):
    port.add(XmitOctets=2**42, RcvPackets=2**33)
    stock = Collectd(lab, None, interval=INTERVAL, config=STOCK)
    stock.settle(f"{PORT}/ib_octets")
    stock.stop()
    wanted = values_of(stock)
    assert len(wanted) == 24
    assert wanted[f"lab/{PORT}/ib_octets"][1] == 2**42 + SOME_COUNTS["XmitOctets"]

    for source in "pma", "sysfs":
        state = lab.folder("state")
        ours = Collectd(
            lab, host, interval=INTERVAL, PluginName="infiniband", Source=source, StateDir=state
        )
        wait_equal(lambda: {name: values_of(ours).get(name) for name in wanted}, wanted, source)
        ours.stop()


def test_rrd_files_of_the_stock_plugin_carry_on(lab, host, port):
    folder = lab.folder("rrd")
    writer = RRDTOOL.format(folder)
    errors = folder / "lab" / PORT / "ib_errors-symbol_errors.rrd"

    def record(collectd):
        """Lets the counter move once, with a whole step of the file on each side."""
        series = f"{PORT}/ib_errors-symbol_errors"
        wait_until(lambda: len(collectd.history(series)) >= 2, "two reads")
        port.add(SymbolErrors=100)
        collectd.wait_for(series, port.truth()["SymbolErrors"])
        stop_after_next_read(collectd)
        # The errors are a problem, which is logged as an event.
        assert not re.search(r"\[(error|warning)\](?! ibcounters plugin: event:)", collectd.log())
        return collectd.history(series)

    earlier = record(Collectd(lab, None, interval=SLOW_INTERVAL, config=writer + STOCK))
    begun = {path: (path.stat().st_ino, path.read_bytes()) for path in folder.glob("*/*/*.rrd")}
    assert len(begun) == 24
    wait_until(lambda: time.time() > earlier[-1].time + 1, "the next second")
    ours = Collectd(lab, host, interval=SLOW_INTERVAL, config=writer, PluginName="infiniband")
    later = record(ours)

    for path, (inode, content) in begun.items():
        assert path.stat().st_ino == inode and path.read_bytes() != content, path.name
    start, end = int(earlier[0].time) + 1, int(later[-1].time)
    rows = lab.run(["rrdtool", "fetch", errors, "AVERAGE", "-s", start, "-e", end]).stdout
    rates = [float(rate) for at, rate in re.findall(r"(\d+): (\S+)", rows) if int(at) <= end]
    # A gap would make this NaN, and a step would add to it.
    assert sum(rates) == pytest.approx(200), rows


def test_loadplugin_alone_is_enough_as_for_the_stock_plugin(lab, host, port, undo):
    """Only in the guest may the plugin have its default /sys and state folder."""
    state = Path("/var/lib/ibcounters")
    # Empty, as a package makes it, whatever the host keeps there.
    lab.run(["mount", "--mkdir", "-t", "tmpfs", "-o", "mode=770", "state", state])
    undo.callback(lab.run, ["umount", "--lazy", state])
    collectd = Collectd(lab, host, interval=SLOW_INTERVAL, StateDir=None)
    assert "<Plugin ibcounters>" not in collectd.config.read_text()
    wait_for_truth(port, collectd)
    stop_after_next_read(collectd)
    assert (state / "ledger.db").is_file()
    assert not re.search(r"\[(error|warning)\]", collectd.log())
    assert port.read("pma_sets") == 0
