"""Whether healthy ports' values reach collectd's writers on time while the fabric misbehaves."""

import time
from typing import Collection, Iterator

from lab import Action, Collectd
from lab.hook import Rule

from .report import Row
from .stage import Stage

INTERVAL = 5
INTERVALS = 4
# Longer than this between two values of a port, and it has missed an interval.
LATE = 1.9 * INTERVAL

# One series a port, or the log of values would be the slowest part.
ONE_SERIES = """LoadPlugin match_regex
<Chain "PreCache">
  <Rule>
    <Match "regex">
      Type "^ib_octets$"
      Invert true
    </Match>
    Target "stop"
  </Rule>
</Chain>
"""


def _on_time(daemon: Collectd, figure: str, rules: list[Rule], healthy: Collection[str]) -> Row:
    """The rules have just been set. The times are those at which the values were written."""
    began = time.monotonic()
    last, longest = dict.fromkeys(healthy, began), dict.fromkeys(healthy, 0.0)
    while (now := time.monotonic()) < began + INTERVALS * INTERVAL:
        for port in last.keys() & {series.split("/")[1] for series in daemon.drain()}:
            longest[port], last[port] = max(longest[port], now - last[port]), now
        time.sleep(0.2)
    gaps = [max(longest[port], now - last[port]) for port in healthy]
    for rule in rules:
        rule.discard()
    on_time = sum(gap < LATE for gap in gaps)
    return Row(
        f"Healthy ports that miss none of {INTERVALS} intervals of {INTERVAL} s, {figure}",
        f"{on_time:,} of {len(gaps):,} (the longest gap {max(gaps):.1f} s)",
        "all",
        on_time == len(gaps),
    )


def values_on_time(stage: Stage) -> Iterator[Row]:
    sim, hook = stage.sim, stage.hook
    ports = {
        "ibcounters-ibsim0:1"
        if node.name == "host1"
        else f"ibcounters-{node.key}:{port}": node.name
        for node, port in sim.topology.linked_ports()
    }
    dead = set(list(sim.topology.nodes)[1::2])
    lids = [sim.lid(name) for name in dead]
    daemon = Collectd(
        stage.lab,
        sim.host(),
        interval=INTERVAL,
        config=ONE_SERIES,
        Fabric="all",
        RemoteSeries="traffic",
        StateDir=stage.lab.folder("state"),
    )
    daemon.process.wait_until(lambda: len(daemon.latest()) >= stage.ports, "every port's values")
    daemon.drain()

    loss = hook.rule(Action.HOLD_REPLY, mgmt_class=None, percent=5)
    yield _on_time(daemon, "with 5% of replies lost", [loss], ports)

    silence = [hook.rule(Action.HOLD_REPLY, mgmt_class=None, lid=lid) for lid in lids]
    healthy = [port for port, node in ports.items() if node not in dead]
    yield _on_time(daemon, "from the death of every other node", silence, healthy)
    daemon.stop()
