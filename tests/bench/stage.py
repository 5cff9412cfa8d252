"""A fat tree in ibsim, and the means to time its readers without getting in their way."""

import contextlib
import functools
import os
import re
import signal
import statistics
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Callable, Iterator, Mapping, Sequence

from lab import Agent, Ibsim, Lab, LabError, Process, Snmpd, paths, topology, wait_until
from lab.hook import Request
from lab.host import Option
from lab.ibsim import LONG_TIMEOUT

PROGRAMS = paths.BUILD / "bench"
USUAL_DELAY = 250  # microseconds
QUIET = 0.1  # seconds without a request that end a burst
SHORTEST_LOG_LINE = 20


@dataclass
class Settings:
    rounds: int = 5
    radix: int = 20
    large_radix: int = 36
    delays: Sequence[int] = (0, USUAL_DELAY, 1000)

    @property
    def brief_rounds(self) -> int:
        """For the slowest measurements."""
        return (self.rounds + 1) // 2


def peak_bytes(process: Process) -> int:
    status = Path(f"/proc/{process.pid}/status").read_text()
    return 1024 * int(re.findall(r"VmHWM:\s*(\d+)", status)[0])


def cpu_seconds(process: Process) -> float:
    fields = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def span(requests: Sequence[Request]) -> float:
    return (requests[-1].microseconds - requests[0].microseconds) / 1e6


@contextlib.contextmanager
def resumed(process: Process) -> Iterator[None]:
    """Readers that sweep on their own timers take turns by being stopped in between."""
    process.signal(signal.SIGCONT)
    yield
    process.signal(signal.SIGSTOP)


class Stage:
    """The hook logs every reader's requests, so each pays the same for that."""

    def __init__(self, lab: Lab, settings: Settings, radix: int) -> None:
        self.lab = lab
        self.settings = settings
        self.sim = Ibsim(lab, topology.fat_tree(radix))
        self.hook = self.sim.hook
        self.snmpd = Snmpd(lab)
        self.ports = len(self.sim.topology.linked_ports())
        self.cache = self.sim.folder / "cache"
        self.sim.ibnetdiscover("--cache", str(self.cache))
        listing = self.sim.ibnetdiscover("-p", "--load-cache", str(self.cache))
        self._targets = self.sim.folder / "targets"
        targets = re.findall(r"^\w+ +(\d+ +\d+) .* - ", listing, re.MULTILINE)
        if len(targets) != self.ports:
            raise LabError(f"ibnetdiscover saw {len(targets)} of {self.ports} ports")
        self._targets.write_text("\n".join(targets))
        self.set_delay(USUAL_DELAY)
        self.sweep_guess = self.bare_loop()
        # Leaves a gap between sweeps, also on a slow machine.
        self.interval = max(1, round(3 * self.sweep_guess))

    @functools.cached_property
    def large(self) -> "Stage":
        return Stage(self.lab, self.settings, self.settings.large_radix)

    def stop(self) -> None:
        self.snmpd.stop()
        self.sim.process.stop()

    def set_delay(self, microseconds: int) -> None:
        self.hook.delay(microseconds / 1e6)

    def medians(
        self, readers: Mapping[str, Callable[[], float]], brief: bool = False
    ) -> dict[str, float]:
        """Each round measures every reader once, so that all see the same noise."""
        count = self.settings.brief_rounds if brief else self.settings.rounds
        rounds = [[read() for read in readers.values()] for _ in range(count)]
        return dict(zip(readers, map(statistics.median, zip(*rounds))))

    def bare_loop(self) -> float:
        self.hook.record()
        result = self.sim.run([PROGRAMS / "bare_loop", self._targets], timeout=LONG_TIMEOUT)
        return float(result.stdout)

    def wait_for_burst(self) -> None:
        """Waits for about a request a port and then a pause. Polling by SNMP would cost a core."""
        self.hook.record()
        least = self.ports * SHORTEST_LOG_LINE
        wait_until(lambda: self.hook.ask("flush") > least, "a sweep", LONG_TIMEOUT)
        deadline, size = time.monotonic() + LONG_TIMEOUT, 0
        while size != (size := self.hook.ask("flush")):
            if time.monotonic() > deadline:
                raise LabError("the requests never pause")
            time.sleep(QUIET)

    def requests(self, mgmt_class: int | None) -> list[Request]:
        """Those in the log. A reader that gave up early must not pass for a fast one."""
        requests = self.hook.requests(mgmt_class)
        if len(requests) < self.ports:
            raise LabError(f"only {len(requests)} requests were sent for {self.ports} ports")
        return requests

    def start_agent(self, **options: Option) -> Agent:
        """With a new ledger, unless StateDir names one."""
        merged: dict[str, Any] = {
            "Fabric": "all",
            "Interval": self.interval,
            "DiscoveryInterval": 3600,
            "StateDir": self.lab.folder("state"),
            **options,
        }
        return Agent(self.lab, self.sim.host(), self.snmpd, wait=False, **merged)

    @contextlib.contextmanager
    def agent(self, **options: Option) -> Iterator[Agent]:
        """A subagent that has read every port."""
        agent = self.start_agent(**options)

        def has_read_all() -> bool:
            time.sleep(QUIET)
            names = "ibcPortCount.0", "ibcUnreachablePorts.0", "ibcDiscovering.0"
            return self.snmpd.get_many(*names) == [self.ports, 0, "false"]

        agent.process.wait_until(has_read_all, f"{self.ports} ports", LONG_TIMEOUT)
        yield agent
        agent.stop()

    def next_sweep(self, agent: Agent) -> float:
        """The seconds that the subagent gives for it: first request to published snapshot."""
        before = agent.sweeps()
        self.wait_for_burst()
        agent.process.wait_until(lambda: agent.sweeps() > before, "a sweep", LONG_TIMEOUT)
        return self.snmpd.number("ibcSweepDuration.0") / 1e6

    def take_turn(self, agent: Agent, before: Callable[[], None] = lambda: None) -> float:
        """A steady sweep of a subagent that is left stopped. before runs in the gap ahead of it."""
        with resumed(agent.process):
            self.next_sweep(agent)
            before()
            seconds = self.next_sweep(agent)
            if self.snmpd.number("ibcUnreachablePorts.0"):
                raise LabError(f"a sweep missed ports:\n{agent.log()}")
        return seconds
