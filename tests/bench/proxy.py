"""What the proxy gains over AgentX, and what it costs."""

import contextlib
import threading
import time
from typing import Callable, Iterator

from lab import Agent, LabError, Snmpd
from lab.ibsim import LONG_TIMEOUT
from lab.proxy import Device, Proxy, v2c
from monitoring.stock_if_mib import scrape_switches

from .report import Row, at_least, at_most
from .serving import DEFAULT_INTERVAL, numeric
from .stage import PROGRAMS, Stage, cpu_seconds, peak_bytes

IF_MIB = [".1.3.6.1.2.1.2", ".1.3.6.1.2.1.31"]
VACM_MIB = ".1.3.6.1.6.3.16"  # snmpd answers it from memory, as the proxy does
SCRAPE_INTERVAL = 30
SCRAPES_A_ROUND = 2


def _switches(stage: Stage) -> list[str]:
    return [node.name for node in stage.sim.topology.nodes.values() if node.is_switch]


@contextlib.contextmanager
def _running(stage: Stage, interval: int) -> Iterator[tuple[Agent, Proxy]]:
    with stage.agent(Interval=interval) as agent:
        proxy = Proxy(stage.lab, agent.control_socket)
        proxy.device().wait_for("ibcPortCount.0", stage.ports, LONG_TIMEOUT)
        yield agent, proxy
        proxy.stop()


def _walk_table(stage: Stage, agent: Snmpd | Device, table: str) -> float:
    """Values a second, as snmpbulkwalk gets them."""
    command = ["snmpbulkwalk", *v2c("public"), "-m", "", "-Onq", "-Cr50", agent.address, table]
    began = time.monotonic()
    values = stage.lab.run(command, stage.snmpd.environment, timeout=LONG_TIMEOUT).stdout.count(
        "\n"
    )
    if values < 20 * stage.ports:
        raise LabError(f"a walk got only {values} values of {stage.ports} ports")
    return values / (time.monotonic() - began)


def _walk_each(
    stage: Stage, agent: Snmpd | Proxy, oid: str, communities: list[str], least: int
) -> int:
    """Counts the values. One process asks, since starting a client takes longer than one switch."""
    command = [str(PROGRAMS / "walk_communities"), agent.address, oid, *communities]
    output = stage.lab.run(command, agent.environment, timeout=LONG_TIMEOUT).stdout
    counts = [int(count) for count in output.split()]
    if len(counts) != len(communities) or min(counts) < least:
        raise LabError(f"a walk of {oid} got fewer than {least} values")
    return sum(counts)


def _walk_switches(stage: Stage, proxy: Proxy) -> float:
    """Values a second."""
    communities = [f"public@{name}" for name in _switches(stage)]
    began, least = time.monotonic(), 15 * stage.settings.radix
    values = sum(_walk_each(stage, proxy, oid, communities, least) for oid in IF_MIB)
    return values / (time.monotonic() - began)


def _agentx_rate(stage: Stage, column: str) -> float:
    """Values a second for the client of _walk_switches()."""
    began = time.monotonic()
    values = _walk_each(stage, stage.snmpd, column, ["public"], stage.ports)
    return values / (time.monotonic() - began)


def walks(stage: Stage) -> Iterator[Row]:
    table = numeric(stage.snmpd, "ibcTotalTable")
    column = numeric(stage.snmpd, "ibcTotalSymbolErrors")
    with _running(stage, DEFAULT_INTERVAL) as (_, proxy):
        readers = {
            "table by AgentX": lambda: _walk_table(stage, stage.snmpd, table),
            "table": lambda: _walk_table(stage, proxy.device(), table),
            "column by AgentX": lambda: _agentx_rate(stage, column),
            "switches": lambda: _walk_switches(stage, proxy),
        }
        rates = stage.medians(readers, brief=True)
        memory = peak_bytes(proxy.process)
    for figure, ours, theirs, target in (
        ("A walk of ibcTotalTable through the proxy", "table", "table by AgentX", 7),
        (f"IF-MIB of {len(_switches(stage))} switches", "switches", "column by AgentX", 15),
    ):
        basis = f"{rates[ours]:,.0f} and {rates[theirs]:,.0f} values a second"
        yield at_least(f"{figure}, over AgentX", rates[ours] / rates[theirs], target, "x", basis)
    yield at_most("The proxy's peak memory", memory / 1e6, 50, " MB")


def sweep_while_walked(stage: Stage) -> Iterator[Row]:
    """A walk takes a core from the sweep whatever it asks, so an unrelated snmpd is walked too."""
    unrelated = Snmpd(stage.lab)

    def walk_unrelated() -> None:
        _walk_each(stage, unrelated, VACM_MIB, ["public"] * len(_switches(stage)), 1)

    def sweep() -> float:
        stage.next_sweep(agent)
        return stage.next_sweep(agent)

    def sweep_during(walk: Callable[[], object]) -> float:
        done = threading.Event()

        def keep_walking() -> None:
            while not done.is_set():
                walk()

        (walker := threading.Thread(target=keep_walking)).start()
        try:
            seconds = sweep()
            if not walker.is_alive():
                raise LabError("the walks ended early")
            return seconds
        finally:
            done.set()
            walker.join()

    with _running(stage, stage.interval) as (agent, proxy):
        readers = {
            "proxy": lambda: sweep_during(lambda: _walk_switches(stage, proxy)),
            "unrelated": lambda: sweep_during(walk_unrelated),
            "idle": sweep,
        }
        seconds = stage.medians(readers)
    unrelated.stop()
    yield at_most(
        "A sweep while the proxy is walked, over one while an unrelated snmpd is",
        seconds["proxy"] / seconds["unrelated"],
        1.1,
        "x",
        f"{seconds['proxy']:.3f} and {seconds['unrelated']:.3f} s",
    )
    yield Row(
        "The same, over a sweep while nothing is walked",
        f"{seconds['proxy'] / seconds['idle']:.2f}x ({seconds['idle']:.3f} s)",
    )


def prometheus(stage: Stage) -> Iterator[Row]:
    """Five rounds make five minutes."""
    switches = _switches(stage)
    seconds = SCRAPE_INTERVAL * SCRAPES_A_ROUND * stage.settings.rounds
    with _running(stage, DEFAULT_INTERVAL) as (agent, proxy):
        server = scrape_switches(proxy, switches, SCRAPE_INTERVAL)
        exporter = [p for p in stage.lab.processes if p.name.startswith("exporter")][-1]
        parts = {
            "proxy": proxy.process,
            "subagent": agent.process,
            "exporter": exporter,
            "Prometheus": server.process,
        }
        server.wait_for("up")
        before = {name: cpu_seconds(process) for name, process in parts.items()}
        time.sleep(seconds)
        used = {name: cpu_seconds(process) - before[name] for name, process in parts.items()}
        scrapes, good, heard, ports = (
            int(server.query(expression)[0]["value"][1])
            for expression in (
                "sum(count_over_time(up[1h]))",
                "sum(sum_over_time(up[1h]))",
                "count(up)",
                "count(ifHCInOctets)",
            )
        )
        server.process.stop()
        exporter.stop()
    if (heard, ports) != (len(switches), len(switches) * stage.settings.radix):
        raise LabError(f"Prometheus scraped {heard} switches with {ports} ports")
    yield Row(
        f"Failed scrapes of {len(switches)} switches, each {SCRAPE_INTERVAL} s for {seconds} s",
        f"{scrapes - good} of {scrapes:,}",
        "none",
        scrapes == good,
    )
    shares = ", ".join(f"{name} {100 * cpu / seconds:.1f}%" for name, cpu in used.items())
    yield Row("CPU for that, of one core", shares)
