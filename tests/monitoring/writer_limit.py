"""Finds the size of fabric at which collectd's write_prometheus stops keeping up.

Usage: python -m monitoring.writer_limit RADIX...

It counts CPU seconds and not time on the clock, so that other work on the machine matters little.
"""

import sys
import time

from bench.stage import cpu_seconds, peak_bytes
from lab import Collectd, Ibsim, Lab, Process, topology, wait_until

from .stack import fetch, free_address, prometheus_writer

INTERVAL = 10
STEADY_INTERVALS = 3
GIVE_UP_AFTER = 600
# By default collectd forgets a series that is two intervals old. A writer that is further behind
# has to take in the same series again and again, and there would be no end to measure.
NEVER_EXPIRE = "Timeout 1000"


def _is_idle(process: Process) -> bool:
    before = cpu_seconds(process)
    time.sleep(1)
    return cpu_seconds(process) - before < 0.05


def measure(radix: int) -> str:
    with Lab() as lab:
        sim = Ibsim(lab, topology.fat_tree(radix))
        ports = len(sim.topology.linked_ports())
        address = free_address(lab)
        writer = f"{NEVER_EXPIRE}\n{prometheus_writer(address)}"
        process = Collectd(lab, sim.host(), interval=INTERVAL, writer=writer, Fabric="all").process

        def page_once_caught_up() -> str | None:
            """Asking while it is busy would add to its work."""
            page = fetch(f"http://{address}/metrics") if _is_idle(process) else ""
            return page if page.count("\ncollectd_ibcounters_ib_xmit_wait_total") == ports else None

        page = wait_until(page_once_caught_up, "every port", GIVE_UP_AFTER)
        start = cpu_seconds(process)
        time.sleep(STEADY_INTERVALS * INTERVAL)
        steady = (cpu_seconds(process) - start) / STEADY_INTERVALS
        series, memory = page.count("\ncollectd_"), peak_bytes(process) / 1e6
        return f"| {ports:,} | {series:,} | {start:.1f} | {steady:.2f} | {memory:.0f} MB |"


if __name__ == "__main__":
    print("| Ports | Series | CPU seconds to catch up | Then, each interval | Peak memory |")
    print("|---|---|---|---|---|")
    for argument in sys.argv[1:]:
        print(measure(int(argument)))
