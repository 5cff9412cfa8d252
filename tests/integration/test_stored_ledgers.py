"""A ledger of every released format opens whole. Each file in ledgers/ holds the same story.

On ibsim0:1, 40 symbol errors, 9 receive errors and 5 discards came, and perfquery cleared the
receive errors. It cleared 3 LinkDowned on host2, and out_of_buffer fell from 30 to 2. Then collectd
stopped, the symbol errors rose to 47 and were reset, and the errors got a baseline.
"""

import contextlib
import sqlite3
from pathlib import Path

import pytest

from integration.local_port import assert_totals, column, history, put
from lab import Agent, Collectd

LEDGERS = sorted(Path(__file__).with_name("ledgers").glob("*.sql"))


@pytest.mark.parametrize("dump", LEDGERS, ids=lambda path: path.stem)
def test_totals_baselines_notes_and_history_are_all_there(lab, sim, host, snmpd, dump):
    with contextlib.closing(sqlite3.connect(lab.state_dir / "ledger.db")) as database:
        database.executescript(dump.read_text())
    put(sim, SymbolErrors=1, XmitDiscards=7)
    host.sysfs.write(host.sysfs.port("ibsim0"), {"hw_counters/out_of_buffer": 4})
    remote = sim.topology.nodes["host2"].key

    agent = Agent(lab, host, snmpd, Fabric="all")
    assert_totals(agent, Collectd(lab, host), SymbolErrors=48, RcvErrors=9, XmitDiscards=7)
    snmpd.wait_for(f'ibcTotalLinkDowned."{remote}".1', 3)
    assert snmpd.get('ibcDriverTotal."ibsim0".1."out_of_buffer"') == 34
    assert column(snmpd, "ibcCurrentXmitDiscards") == 2
    assert history(snmpd, "NodeKey", "Cause", "SymbolErrors")[:4] == [
        ("ibsim0", "outside", None),
        (remote, "outside", None),
        ("ibsim0", "request", 47),
        ("ibsim0", "baseline", 0),
    ]
    assert not list(lab.state_dir.glob("*corrupt*"))
