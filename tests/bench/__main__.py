"""Measures ibcounters beside other readers on a simulated fat tree, and prints a table."""

import argparse
import os
import platform
import signal
import sys
import time

from lab import Lab

from . import command, details, faults, footprint, jobs, proxy, report, serving, sweeps
from .stage import Settings, Stage

PARTS = {
    "sweep": sweeps.full_sweep,
    "window": sweeps.beside_perfmgr,
    "silent": sweeps.silent_switches,
    "faults": faults.values_on_time,
    "job": jobs.clear_errors,
    "job-scale": jobs.scale,
    "discovery": sweeps.discovery,
    "walk": serving.walk,
    "get": serving.get_during_sweeps,
    "command": command.answers,
    "proxy": proxy.walks,
    "proxy-sweep": proxy.sweep_while_walked,
    "proxy-prometheus": proxy.prometheus,
    "collectd": footprint.collectd,
    "memory": footprint.memory,
    "details": details.cost,
    "scale": footprint.scale,
    "ledger": footprint.ledger,
}


def parse_arguments() -> tuple[list[str], Settings]:
    usual = Settings()
    parser = argparse.ArgumentParser(prog="make bench BENCH_ARGS=", description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; all by default")
    parser.add_argument("--rounds", type=int, default=usual.rounds, help="samples in a median")
    parser.add_argument("--radix", type=int, default=usual.radix, help="ports of a switch")
    parser.add_argument("--large-radix", type=int, default=usual.large_radix)
    parser.add_argument(
        "--delays", type=int, nargs="+", default=usual.delays, help="microseconds, for sweep"
    )
    arguments = vars(parser.parse_args())
    parts, settings = arguments.pop("parts") or list(PARTS), Settings(**arguments)
    if unknown := set(parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(sorted(unknown))}")
    if settings.rounds < 1 or min(settings.delays) < 0:
        parser.error("there must be a round, and no delay can be negative")
    if settings.radix % 2 or settings.large_radix % 2:
        parser.error("a radix must be even")
    if not 4 <= settings.radix < settings.large_radix <= 38:
        parser.error("the radix must be at least 4, and the large one above it but at most 38")
    return parts, settings


def main() -> None:
    parts, settings = parse_arguments()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    began, load = time.monotonic(), os.getloadavg()[0]
    rows: list[report.Row] = []
    try:
        with Lab() as lab:
            stage = Stage(lab, settings, settings.radix)
            for part in parts:
                print(f"{time.monotonic() - began:4.0f} s: {part}", file=sys.stderr)
                for row in PARTS[part](stage):
                    print(f"        {row.figure}: {row.measured}", file=sys.stderr)
                    rows.append(row)
    finally:
        print(report.table(rows))
    print(
        f"\nMedians of {settings.rounds} rounds ({settings.brief_rounds} for the slowest), "
        f"on {os.cpu_count()} {platform.machine()} cores "
        f"with a load of {load:.1f} at the start. The run took {time.monotonic() - began:.0f} s."
    )


main()
