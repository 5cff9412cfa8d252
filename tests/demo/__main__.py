"""Shows each command with its output, and fails if one of its claims does not hold."""

import argparse
import signal
import sys
from typing import NamedTuple

from lab import Ibsim, Lab, LabError

from .stage import Stage

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
ERRORS = {"SymbolErrors": 1234, "RcvErrors": 56}
OLD_ERRORS_AT = [("host1", 1), ("leaf2", 2)]
BAD_CABLE = [("leaf1", 8), ("spine", 1)]
BAD_PORT = "{}:{}".format(*BAD_CABLE[0])
RESET_CABLE = f'ibcounters reset --link {BAD_PORT} --note "cable swapped"'


class Port(NamedTuple):
    node: str
    key: str
    number: int
    lid: int

    @property
    def row(self) -> str:
        return f'"{self.key}".{self.number}'

    def series(self, name: str) -> str:
        return f"{self.node}/ibcounters-{self.key}:{self.number}/{name}"

    def reset_command(self) -> str:
        return f"snmpset $HOST 'IBCOUNTERS-MIB::ibcResetCounters.{self.row}' = symbolErrors"

    def perfquery_command(self) -> str:
        return f"perfquery -C ibsim0 {self.lid} {self.number} | grep -E 'Symbol|PortRcvErrors'"

    def views_command(self) -> str:
        return f"snmpget $HOST IBCOUNTERS-MIB::ibc{{Current,Total}}SymbolErrors.'{self.row}'"

    def collectd_command(self) -> str:
        return f"tail -qn 3 csv/{self.series('ib_errors-symbol_errors')}-*"


def say(text: str) -> None:
    print(f"\n# {text}")


def show(stage: Stage, command: str, status: int = 0) -> None:
    print(f"$ {command}\n{stage.run(command, status)}", end="")


def expect(what: str, seen: object, wanted: object) -> None:
    if seen != wanted:
        raise LabError(f"{what} is {seen}, not {wanted}")


def show_totals(stage: Stage, port: Port) -> None:
    total = ERRORS["SymbolErrors"]
    expect("collectd's total", stage.collectd_value(port.series("ib_errors-symbol_errors")), total)
    expect("SNMP's total", stage.agent.totals(port.row)["SymbolErrors"], total)
    show(stage, port.views_command())
    show(stage, port.collectd_command())


def show_reset(stage: Stage, port: Port) -> None:
    show(stage, port.reset_command())
    say("perfquery agrees: that counter is 0, and the other is untouched.")
    show(stage, port.perfquery_command())
    hardware = stage.sim.hardware(port.node, port.number)
    expect("the hardware", {name: hardware[name] for name in ERRORS}, ERRORS | {"SymbolErrors": 0})
    say("Current follows the hardware. The totals, in SNMP and in collectd, have not moved.")
    show_totals(stage, port)


def spoil_cable(stage: Stage) -> None:
    say(f"A cable goes bad: errors rise at {BAD_PORT}, and a few at its other end.")
    for (node, port), errors in zip(BAD_CABLE, (4000, 12)):
        stage.sim.set_counters(node, port, SymbolErrors=errors)
    stage.agent.settle()


def show_bad_cable(stage: Stage) -> None:
    spoil_cable(stage)
    show(stage, "ibcounters problems", status=2)
    show(stage, f"ibcounters show {BAD_PORT} | grep -E '^(PORT|Rate|Cable|ERRORS|Symbol)'")
    say("After the swap, one command clears both ends.")
    show(stage, RESET_CABLE)
    for node, port in BAD_CABLE:
        expect(f"perfquery of {node}", stage.sim.hardware(node, port)["SymbolErrors"], 0)
    show(stage, "ibcounters problems")
    show(stage, f"ibcounters history {BAD_PORT}")


def tour(stage: Stage, local: Port, remote: Port) -> None:
    say("The counters of this host's own port, over SNMP.")
    show(stage, "snmpwalk $HOST IBCOUNTERS-MIB::ibcCurrentTable | grep ibsim0")
    say("collectd has the same port. Its csv writer gives time and value.")
    show(stage, f"ls csv/{local.series('')} | sed 's/-[0-9-]*$//' | xargs | fmt -w 100")
    show_totals(stage, local)
    say("Clear one counter in the hardware.")
    show_reset(stage, local)

    say("The same host reads every port of the fabric.")
    show(stage, "snmpget $HOST IBCOUNTERS-MIB::ibcPortCount.0")
    show(stage, "snmpwalk $HOST IBCOUNTERS-MIB::ibcPortNodeName | grep -F '.1 ='")
    say(f"Port {remote.number} of the switch {remote.node} has errors too. Clear it the same way.")
    show_totals(stage, remote)
    show_reset(stage, remote)

    say("Both resets are on record.")
    show(stage, "snmpwalk $HOST IBCOUNTERS-MIB::ibcResetLogTable | grep -E 'Key|Outcome|Symbol'")

    show_bad_cable(stage)
    say("`make demo-stay` keeps all this running for you to try.")


def stay(stage: Stage, local: Port, remote: Port) -> None:
    say("In another terminal, start a shell that is set up for the demo:")
    print(stage.shell)
    say("Look around:")
    print("ibnetdiscover -C ibsim0")
    for table in ("ibcPortTable", "ibcCurrentTable", "ibcResetLogTable"):
        print(f"snmpwalk $HOST IBCOUNTERS-MIB::{table}")
    for port in (local, remote):
        say(f"Clear a counter on port {port.number} of {port.node}, and see what changed:")
        print(port.reset_command(), port.perfquery_command(), sep="\n")
        print(port.views_command(), port.collectd_command(), sep="\n")
    spoil_cable(stage)
    print("ibcounters problems", f"ibcounters show {BAD_PORT}", RESET_CABLE, sep="\n")
    print("ibcounters top")
    say("Ctrl-C stops everything.")
    while True:
        signal.pause()


def ignore_stop_signals() -> None:
    """A second Ctrl-C must not cut the clean-up short."""
    for number in STOP_SIGNALS:
        signal.signal(number, signal.SIG_IGN)


def interrupt(number: int, frame: object) -> None:
    ignore_stop_signals()
    raise KeyboardInterrupt


def put_old_errors(sim: Ibsim) -> None:
    for node, port in OLD_ERRORS_AT:
        print(f"# Port {port} of {node} has old errors.")
        sim.set_counters(node, port, **ERRORS)


def perform(lab: Lab, keep_running: bool) -> None:
    print("# Starting ibsim (4 hosts, 3 switches), opensm, snmpd, ibcounters-agent and collectd.")
    stage = Stage(lab, prepare=put_old_errors)
    local = Port("host1", "ibsim0", 1, stage.sim.lid("host1"))
    remote = Port("leaf2", stage.sim.topology.nodes["leaf2"].key, 2, stage.sim.lid("leaf2"))
    stage.agent.settle()
    print(f"# snmpd listens at HOST={stage.snmpd.address}; its community is in snmp.conf.")
    (stay if keep_running else tour)(stage, local, remote)


def main() -> int:
    parser = argparse.ArgumentParser(prog="demo", description=__doc__)
    parser.add_argument("--stay", action="store_true", help="keep running, and print commands")
    keep_running = parser.parse_args().stay
    for number in STOP_SIGNALS:
        signal.signal(number, interrupt)
    with Lab() as lab:
        try:
            perform(lab, keep_running)
        except KeyboardInterrupt:
            return 0 if keep_running else 130
        except (LabError, TimeoutError) as error:
            print(f"{lab.outputs(10)}\ndemo: {error}", file=sys.stderr)
            return 1
        finally:
            ignore_stop_signals()
    return 0


if __name__ == "__main__":
    sys.exit(main())
