"""How long it takes to read the fabric, and to find it."""

import random
import statistics
import time
from collections import Counter
from typing import Iterator

from lab import Action, Agent, LabError, Process
from lab.hook import DIRECTED_ROUTE_CLASS, PMA_CLASS
from lab.ibsim import DEVICE, LONG_TIMEOUT

from .report import Row, at_least, at_most
from .stage import USUAL_DELAY, Stage, resumed, span

PERFMGR_WINDOW = 500
EDR_OCTETS_A_SECOND = 12_500_000_000


def _perfmgr_turn(stage: Stage, opensm: Process) -> float:
    """Its first sweep asks only for capabilities, and the subnet manager has bursts too."""
    with resumed(opensm):
        for _ in range(20):
            stage.wait_for_burst()
            requests = stage.hook.requests(None)
            if [request.mgmt_class for request in requests] == [PMA_CLASS] * 2 * stage.ports:
                return span(requests)
    raise LabError("PerfMgr never made one whole sweep on its own; is the machine too busy?")


def _ibqueryerrors(stage: Stage) -> float:
    flags = ["--skip-sl", "--counters", "--load-cache", str(stage.cache)]
    stage.hook.record()
    stage.sim.run(["ibqueryerrors", "-C", DEVICE, *flags], timeout=LONG_TIMEOUT)
    return span(stage.requests(PMA_CLASS))


def _add_bursts(stage: Stage, bursts: random.Random, octets: Counter[tuple[str, int]]) -> None:
    """A tenth of the ports, others each time, send what their link carries in half an interval."""
    ports = stage.sim.topology.linked_ports()
    for node, port in bursts.sample(ports, len(ports) // 10):
        octets[node.name, port] += EDR_OCTETS_A_SECOND * stage.interval // 2
        stage.sim.set_counters(node.name, port, XmitOctets=octets[node.name, port])


def full_sweep(stage: Stage) -> Iterator[Row]:
    bursts, octets = random.Random(1), Counter[tuple[str, int]]()

    def ours() -> float:
        return stage.take_turn(agent, lambda: _add_bursts(stage, bursts, octets))

    with stage.agent() as agent:
        stage.take_turn(agent)
        for delay in stage.settings.delays:
            stage.set_delay(delay)
            readers = {"ibcounters": ours, "bare loop": stage.bare_loop}
            if delay == USUAL_DELAY:
                readers["ibqueryerrors"] = lambda: _ibqueryerrors(stage)
            seconds = stage.medians(readers, brief=delay != USUAL_DELAY)
            yield Row(
                f"A sweep of {stage.ports:,} ports with bursty traffic, {delay:,} µs a reply",
                ", ".join(f"{reader} {value:.3f} s" for reader, value in seconds.items()),
            )
            if delay == USUAL_DELAY:
                own, bare, ibqueryerrors = seconds.values()
                yield at_most("Our time over the bare loop's", own / bare, 1.1, "x")
                yield at_least("ibqueryerrors' time over ours", ibqueryerrors / own, 10, "x")
        stage.set_delay(USUAL_DELAY)


def beside_perfmgr(stage: Stage) -> Iterator[Row]:
    """Both with PerfMgr's window, and both from the first request to the last."""

    def ours() -> float:
        stage.take_turn(agent)
        return span(stage.requests(None))

    opensm = stage.sim.start_opensm(
        "--sweep", "0", "--perfmgr", "--perfmgr_sweep_time_s", str(stage.interval)
    )
    _perfmgr_turn(stage, opensm)
    with stage.agent(MaxInFlight=PERFMGR_WINDOW) as agent:
        stage.take_turn(agent)
        for delay in filter(None, stage.settings.delays):
            stage.set_delay(delay)
            own, perfmgr = stage.medians(
                {"ours": ours, "PerfMgr": lambda: _perfmgr_turn(stage, opensm)}
            ).values()
            yield at_most(
                f"A sweep's time over PerfMgr's, {PERFMGR_WINDOW} in flight, {delay:,} µs a reply",
                own / perfmgr,
                1,
                "x",
                f"{own:.3f} s and {perfmgr:.3f} s",
            )
        stage.set_delay(USUAL_DELAY)
    opensm.stop()


def _sweeps_after_the_first(stage: Stage, agent: Agent, count: int) -> list[float]:
    return [stage.next_sweep(agent) for _ in range(1 + count)][1:]


def silent_switches(stage: Stage) -> Iterator[Row]:
    """Healthy, silent, then healthy again: stopping the subagent would run out its back-off."""
    rounds = stage.settings.rounds
    switches = [node for node in stage.sim.topology.nodes.values() if node.is_switch]
    victims = switches[::100]
    with stage.agent() as agent:
        # Any rule slows the hook, so the healthy sweeps have one that matches nothing.
        idle_rule = stage.hook.rule(Action.DUPLICATE, lid=0)
        healthy = _sweeps_after_the_first(stage, agent, rounds)
        lids = [stage.sim.lid(node.name) for node in victims]
        rules = [stage.hook.rule(Action.HOLD_REPLY, mgmt_class=None, lid=lid) for lid in lids]
        silent = _sweeps_after_the_first(stage, agent, 2 * rounds)
        unreachable = stage.snmpd.number("ibcUnreachablePorts.0")
        if unreachable != sum(node.ports for node in victims):
            raise LabError(f"{len(victims)} silent switches cost {unreachable} ports")
        for rule in rules:
            rule.release()
        while stage.snmpd.number("ibcUnreachablePorts.0"):
            stage.next_sweep(agent)
        healthy += _sweeps_after_the_first(stage, agent, rounds)
        idle_rule.release()
    usual, slowed = statistics.median(healthy), statistics.median(silent)
    yield at_most(
        f"A sweep with {len(victims)} of {len(switches)} switches silent, over a healthy one",
        slowed / usual,
        1.2,
        "x",
        f"{slowed:.3f} s and {usual:.3f} s; the slowest {max(silent):.3f} s and "
        f"{max(healthy):.3f} s",
    )


def discovery(stage: Stage) -> Iterator[Row]:
    smps: dict[str, int] = {}

    def ours() -> float:
        stage.hook.record()
        agent = stage.start_agent(Interval=3600)
        time.sleep(3 * stage.sweep_guess)
        agent.process.wait_until(lambda: stage.snmpd.get("ibcDiscoveries.0"), "a discovery")
        stage.snmpd.wait_for("ibcPortCount.0", stage.ports)
        smps["ours"] = len(stage.requests(DIRECTED_ROUTE_CLASS))
        seconds = stage.snmpd.number("ibcDiscoveryDuration.0") / 1e6
        agent.stop()
        return seconds

    def theirs() -> float:
        stage.hook.record()
        stage.sim.ibnetdiscover()
        requests = stage.requests(DIRECTED_ROUTE_CLASS)
        smps["theirs"] = len(requests)
        return span(requests)

    seconds = stage.medians({"ours": ours, "theirs": theirs})
    yield at_most(
        "Discovery's time over ibnetdiscover's",
        seconds["ours"] / seconds["theirs"],
        1,
        "x",
        " and ".join(f"{seconds[who]:.3f} s for {smps[who]:,} SMPs" for who in seconds),
    )
