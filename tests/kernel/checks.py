"""What many tests ask of the two front ends."""

from kernel.adapters import COUNTERS, Port
from lab import Agent, Collectd, wait_equal

# Each sample costs emulated time three times over: to take, to log and to parse.
INTERVAL = 0.2


def wait_for_truth(port: Port, *front_ends: Agent | Collectd) -> None:
    """Waits until each total is what the port has really counted."""
    for front_end in front_ends:
        name = port.index if isinstance(front_end, Agent) else port.series
        wait_equal(lambda: front_end.totals(name), dict(port.truth()), f"the totals of {name}")


def settle(port: Port, collectd: Collectd) -> None:
    collectd.settle(f"{port.series}/ib_state")


def assert_never_wrong(port: Port, collectd: Collectd) -> None:
    """No total that collectd was ever sent fell, or ran ahead of the truth; and the last is it."""
    truth = port.truth()
    for counter in COUNTERS:
        history = [total or 0 for total in collectd.total_history(counter.name, port.series)]
        assert history == sorted(history), counter.name
        assert history[-1] == truth[counter.name], counter.name


def outside_resets(port: Port, collectd: Collectd) -> float | None:
    return collectd.history(f"{port.series}/derive-outside_resets")[-1].values[0]
