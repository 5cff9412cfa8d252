"""Runs each libFuzzer target: a fixed number of inputs, or for IBC_FUZZ_SECONDS."""

import os
import re
import subprocess
from pathlib import Path

import pytest

from fuzz import seeds
from lab import paths

FOLDER = paths.BUILD / "fuzz"
SECONDS = os.environ.get("IBC_FUZZ_SECONDS")

# How many inputs take about a second, and the most bytes in one.
TARGETS = {
    "control": (4_000, 64),
    "details": (10_000, 360),
    "ledger": (20_000, 2048),
    "mad": (400, 210),
    "mkey": (20_000, 256),
    "netlink": (20_000, 1024),
    "node_names": (20_000, 5000),
    "oid": (10_000, 512),
    "options": (10_000, 5000),
    "sysfs": (50_000, 128),
}


@pytest.mark.parametrize(
    "name", sorted(path.stem.removeprefix("fuzz_") for path in Path(__file__).parent.glob("*_*.c"))
)
def test_target(name, tmp_path):
    runs, longest = TARGETS[name]
    for number, seed in enumerate(getattr(seeds, name.upper())):
        (tmp_path / str(number)).write_bytes(seed)
    flags = [f"-max_len={longest}", "-timeout=20", f"-artifact_prefix={FOLDER}/{name}-"]
    if SECONDS:
        (corpus := FOLDER / "corpus" / name).mkdir(parents=True, exist_ok=True)
        flags += [f"-max_total_time={SECONDS}", "-use_value_profile=1", corpus]
    else:
        flags += [f"-runs={runs}", "-seed=1", "-reload=0"]

    result = subprocess.run(
        [FOLDER / f"fuzz_{name}", *flags, tmp_path],
        cwd=paths.SOURCE,
        env={**os.environ, "UBSAN_OPTIONS": "print_stacktrace=1"},
        stderr=subprocess.PIPE,
        errors="replace",
    )

    report = re.sub(r"^#\d+\t(NEW|REDUCE|pulse).*\n", "", result.stderr, flags=re.MULTILINE)
    if result.returncode:
        pytest.fail(report, pytrace=False)
    done = re.search(r"#(\d+)\tDONE +cov: (\d+)", report)
    assert done and (SECONDS or int(done[1]) == runs), report
    print(f"\n{name}: {int(done[1]):,} inputs reached {done[2]} edges")
