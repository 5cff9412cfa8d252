"""What reading drop reasons and FEC counts costs a sweep, and the subagent's memory."""

import random
import statistics
import time
from collections import Counter
from typing import Iterator

from lab import Agent, LabError, wait_until
from lab.details import Details, FecMode
from lab.ibsim import LONG_TIMEOUT

from .footprint import MB, peak_through_discoveries
from .report import Row, at_most
from .stage import Stage

DROPPING_SHARE = 100  # one port in so many


def _with_details(stage: Stage, radix: int) -> Stage:
    """A fabric of its own, so that the other parts measure the same whether or not this has run."""
    own = Stage(stage.lab, stage.settings, radix)
    Details(own.sim).give_fec(FecMode.RS_544)
    return own


def _wait_for_fec(stage: Stage) -> None:
    def has_all() -> bool:
        time.sleep(stage.interval)
        return len(stage.snmpd.walk("ibcFecLanes")) == stage.ports

    wait_until(has_all, "every port's FEC counts", LONG_TIMEOUT)


def _sweep_times(stage: Stage) -> dict[str, float]:
    """Two subagents can't share one snmpd, so each round starts one of each kind."""
    chance, discards = random.Random(1), Counter[tuple[str, int]]()
    ports = [(node.name, port) for node, port in stage.sim.topology.linked_ports()]
    details = Details(stage.sim)

    def sweep(agent: Agent) -> float:
        for place in chance.sample(ports, 1 + len(ports) // DROPPING_SHARE):
            discards[place] += 1
            details.set_reasons(*place, HoqLifetime=discards[place])
            stage.sim.set_counters(*place, XmitDiscards=discards[place])
        return stage.next_sweep(agent)

    def median_of(choice: str) -> float:
        with stage.agent(Details=choice) as agent:
            if choice == "auto":
                _wait_for_fec(stage)
            seconds = [sweep(agent) for _ in range(1 + stage.settings.rounds)][1:]
            if bool(stage.snmpd.walk("ibcDropHoqLifetime")) != (choice == "auto"):
                raise LabError(f"the drop reasons don't fit Details {choice}")
        return statistics.median(seconds)

    return stage.medians(
        {"auto": lambda: median_of("auto"), "none": lambda: median_of("none")}, brief=True
    )


def _peak(stage: Stage, choice: str) -> int:
    """The peak comes when new FEC counts are published while the last ones are still served."""
    often = 2 * stage.interval
    with stage.agent(Details=choice, DiscoveryInterval=often, DetailInterval=often) as agent:
        if choice == "auto":
            _wait_for_fec(stage)
        return peak_through_discoveries(stage, agent)


def cost(stage: Stage) -> Iterator[Row]:
    usual = _with_details(stage, stage.settings.radix)
    # Before any port has dropped packets, as none has on the large fabric.
    peak, plain_peak = _peak(usual, "auto"), _peak(usual, "none")
    seconds = _sweep_times(usual)
    yield at_most(
        f"A sweep of {usual.ports:,} ports with details, over one with `Details none`",
        seconds["auto"] / seconds["none"],
        1.05,
        "x",
        f"{seconds['auto']:.3f} s and {seconds['none']:.3f} s",
    )
    yield at_most(
        f"The subagent's peak memory with FEC counts for {usual.ports:,} ports",
        peak / MB,
        45,
        " MB",
        f"{plain_peak / MB:.1f} MB with `Details none`",
    )
    usual.stop()

    large = _with_details(stage, stage.settings.large_radix)
    further = (_peak(large, "auto") - peak) / (large.ports - usual.ports)
    large.stop()
    yield at_most("Memory for each further port with FEC counts", further / 1024, 2.5, " KiB")
