"""Memory and CPU, and how they and the ledger's lock hold up on a large fabric."""

import contextlib
import socket
import sqlite3
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Iterator

from lab import Agent, Collectd, wait_until
from lab.collectd import network_config

from .report import Row, at_most
from .stage import Stage, cpu_seconds, peak_bytes

MB = 1e6
LOCK_POLL = 0.001


def _series_count(path: Path) -> int:
    with socket.socket(socket.AF_UNIX) as client:
        client.connect(str(path))
        client.sendall(b"LISTVAL\n")
        with client.makefile("rb") as answer:
            count = int(answer.readline().split()[0])
            return sum(1 for _ in zip(range(count), answer))


def _collectd_with(stage: Stage, series: str, sink_port: int) -> Row:
    control = stage.lab.folder("unixsock") / "socket"
    daemon = Collectd(
        stage.lab,
        stage.sim.host(),
        interval=3 * stage.interval,
        writer=network_config("Server", sink_port),
        config=f'LoadPlugin unixsock\n<Plugin unixsock>\n  SocketFile "{control}"\n</Plugin>\n',
        Fabric="all",
        RemoteSeries=series,
        StateDir=stage.lab.folder("state"),
    )
    reads = stage.settings.brief_rounds
    for _ in range(3):
        stage.wait_for_burst()
    before = cpu_seconds(daemon.process)
    for _ in range(reads):
        stage.wait_for_burst()
    cpu = (cpu_seconds(daemon.process) - before) / reads
    peak = peak_bytes(daemon.process)
    count = _series_count(control)
    daemon.stop()
    return Row(
        f"collectd at {stage.ports:,} ports, `RemoteSeries {series}`",
        f"{count:,} series, {cpu:.2f} s of CPU a read, {peak / MB:.0f} MB at the peak",
    )


def collectd(stage: Stage) -> Iterator[Row]:
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as sink:
        sink.bind(("127.0.0.1", 0))
        for series in ("all", "traffic", "none"):
            yield _collectd_with(stage, series, sink.getsockname()[1])


def peak_through_discoveries(stage: Stage, agent: Agent) -> int:
    """A second discovery is the peak: its result stands beside a full set of ports."""
    goal = stage.snmpd.number("ibcDiscoveries.0") + 2
    while stage.snmpd.number("ibcDiscoveries.0") < goal:
        time.sleep(stage.interval / 2)
    agent.settle()
    return peak_bytes(agent.process)


def _peak_of_agent(stage: Stage) -> int:
    with stage.agent(DiscoveryInterval=2 * stage.interval) as agent:
        return peak_through_discoveries(stage, agent)


def memory(stage: Stage) -> Iterator[Row]:
    large = stage.large
    small_peak, large_peak = _peak_of_agent(stage), _peak_of_agent(large)
    further = (large_peak - small_peak) / (large.ports - stage.ports)
    yield at_most(
        f"The subagent's peak memory at {stage.ports:,} ports", small_peak / MB, 45, " MB"
    )
    yield at_most("Memory for each further port", further / 1024, 2.5, " KiB")
    yield at_most(
        f"Memory per port at {large.ports:,} ports over that at {stage.ports:,}",
        (large_peak / large.ports) / (small_peak / stage.ports),
        1.3,
        "x",
        f"{large_peak / MB:.0f} MB in all",
    )


def scale(stage: Stage) -> Iterator[Row]:
    large = stage.large
    with stage.agent() as small_agent:
        stage.take_turn(small_agent)
        with large.agent() as large_agent:
            large.take_turn(large_agent)
            seconds = stage.medians(
                {
                    "small": lambda: stage.take_turn(small_agent),
                    "large": lambda: large.take_turn(large_agent),
                    "bare": large.bare_loop,
                },
                brief=True,
            )
    yield at_most(
        f"A sweep's time per port at {large.ports:,} ports over that at {stage.ports:,}",
        (seconds["large"] / large.ports) / (seconds["small"] / stage.ports),
        1.3,
        "x",
        f"{seconds['large']:.2f} s in all; the bare loop {seconds['bare']:.2f} s",
    )


def _longest_wait(database: Path, done: threading.Event) -> float:
    """Of a second writer, which asks for the lock again and again and writes nothing."""
    longest, waiting_since = 0.0, None
    wait_until(lambda: Path(f"{database}-wal").exists(), "the ledger")
    with contextlib.closing(sqlite3.connect(database, timeout=0, isolation_level=None)) as writer:
        while not done.wait(LOCK_POLL):
            try:
                writer.execute("BEGIN IMMEDIATE")
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY:
                    raise
                waiting_since = waiting_since or time.monotonic()
                longest = max(longest, time.monotonic() - waiting_since + LOCK_POLL)
            else:
                writer.execute("ROLLBACK")
                waiting_since = None
    return longest


def ledger(stage: Stage) -> Iterator[Row]:
    """Through all that writes much: the first sweep, a reset of every port, and the shutdown."""
    large, state = stage.large, stage.lab.folder("state")
    done = threading.Event()
    with ThreadPoolExecutor() as pool, contextlib.ExitStack() as finish:
        finish.callback(done.set)
        longest = pool.submit(_longest_wait, state / "ledger.db", done)
        with large.agent(StateDir=state, AllowReset="fabric"):
            began = time.monotonic()
            large.snmpd.set("ibcJobTarget.0", "*", "ibcJobReset.0", "all")
            while large.snmpd.get("ibcJobState.0") == "active":
                time.sleep(0.5)
            job = time.monotonic() - began
            failed = large.snmpd.number("ibcJobPortsFailed.0")
            began = time.monotonic()
        shutdown = time.monotonic() - began
    yield at_most(
        f"The longest wait for the ledger at {large.ports:,} ports",
        1000 * longest.result(),
        50,
        " ms",
    )
    yield Row(f"A job that resets {large.ports:,} ports", f"{job:.0f} s, {failed} failed")
    yield Row(f"Saving {large.ports:,} ports and exiting", f"{shutdown:.1f} s")
