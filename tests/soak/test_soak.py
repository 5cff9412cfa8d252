"""One round of the soak, and proof that its checks can fail."""

import os
import sys

import pytest

from soak.books import SoakError
from soak.run import soak
from soak.stage import LOCAL, Stage
from soak.usage import Usage

LEAKS = {
    "memory": "b'x' * 2**20",
    "descriptors": "open('/dev/null')",
}


def test_a_round_is_exact_and_one_count_too_many_is_not(lab):
    stage = Stage(lab)
    soak(stage, seconds=0, seed=1)

    stage.books.count((LOCAL, "SymbolErrors"), 1)
    with pytest.raises(SoakError, match="(?s)SNMP's Total.*SNMP's Current.*collectd's total"):
        stage.check_views(timeout=0)
    with pytest.raises(SoakError, match="perfquery's SymbolErrors"):
        stage.check_hardware([LOCAL])


@pytest.mark.parametrize("what", LEAKS)
def test_a_leak_is_noticed(lab, what):
    program = f"import sys; [({LEAKS[what]}, print(flush=True)) for _ in sys.stdin]"
    leaker = lab.start([sys.executable, "-c", program], lab.folder("leaker"), console=True)
    usage = Usage("leaker", leaker.pid)
    for _ in range(8):
        leaker.popen.stdin.write(b"\n")
        os.read(leaker.popen.stdout.fileno(), 1)
        usage.sample()

    with pytest.raises(SoakError, match=f"leaker grew from .* {what}"):
        usage.check()
