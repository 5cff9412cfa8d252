"""Waiting on conditions."""

import os
import time
from typing import Callable, TypeVar

T = TypeVar("T")

# Only a failing test waits this long. Slow hosts, such as an emulated guest, may raise it.
TIMEOUT = float(os.environ.get("IBC_TIMEOUT", 30))


def wait_until(probe: Callable[[], T | None], what: str, timeout: float = TIMEOUT) -> T:
    """Returns the first true result of probe()."""
    deadline = time.monotonic() + timeout
    pause = 0.002
    while not (result := probe()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {timeout:g} s for {what}")
        time.sleep(pause)
        pause = min(pause * 1.5, 0.05)
    return result


def wait_equal(
    probe: Callable[[], object], wanted: object, what: str, timeout: float = TIMEOUT
) -> None:
    """Waits until probe() returns wanted. A failure shows what it returned last."""
    seen: object = None

    def matches() -> bool:
        nonlocal seen
        seen = probe()
        return seen == wanted

    try:
        wait_until(matches, f"{what} to be {wanted!r}", timeout)
    except TimeoutError as error:
        raise TimeoutError(f"{error}; it is {seen!r}") from None
