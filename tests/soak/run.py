"""Rounds of every action in a random order, with the checks after each."""

import time
from concurrent.futures import ThreadPoolExecutor

from .actions import Actions
from .stage import Stage
from .usage import Usage

PROGRESS_SECONDS = 60


def _round(stage: Stage, actions: Actions, usages: list[Usage]) -> None:
    every = actions.beside_a_walk + actions.alone
    with ThreadPoolExecutor(1) as walker:
        for action in actions.random.sample(every, len(every)):
            walk = walker.submit(stage.walk_totals) if action in actions.beside_a_walk else None
            try:
                action()
                if walk:
                    walk.result()
                stage.check_views()
            except Exception as error:
                error.add_note(f"during {action.__name__}")
                raise
            for usage in usages:
                usage.sample()
    stage.check_hardware(stage.ports)


def soak(stage: Stage, seconds: float, seed: int) -> None:
    """With 0 seconds, runs one round. Raises an exception at the first thing that is wrong."""
    actions = Actions(stage, seed)
    usages = [Usage("subagent", stage.agent.process.pid)]
    usages.append(Usage("collectd", stage.collectd.process.pid))
    if seconds:
        actions.fill_history()
    stage.check_views()
    start = told = time.monotonic()
    rounds = 0
    while not rounds or time.monotonic() - start < seconds:
        _round(stage, actions, usages)
        rounds += 1
        if time.monotonic() - told > PROGRESS_SECONDS:
            told = time.monotonic()
            print(f"{told - start:.0f} s: round {rounds} is exact")

    print(
        f"{rounds} rounds of {len(actions.beside_a_walk + actions.alone)} actions",
        f"in {time.monotonic() - start:.0f} s, over {stage.agent.sweeps():,} sweeps",
        f"\n{len(stage.cells)} counters were exact after each action,",
        f"with {sum(stage.books.total.values()):,} counts in all",
        f"\n{stage.values_checked:,} totals were read, and none fell",
    )
    for usage in usages:
        print(usage.report())
    for usage in usages:
        usage.check()
