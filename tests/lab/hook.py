"""Steers the library that is preloaded into ibsim, to delay, log, spoil and hold MADs."""

import enum
import socket
import threading
from pathlib import Path
from typing import NamedTuple

from . import paths
from .process import Environment, Lab, LabError
from .waiting import TIMEOUT, wait_until

PMA_CLASS = 0x04
DIRECTED_ROUTE_CLASS = 0x81
STATUS_BUSY = 0x0001
STATUS_UNSUPPORTED = 0x000C


class Method(enum.IntEnum):
    GET = 1
    SET = 2


class Attribute(enum.IntEnum):
    CLASS_PORT_INFO = 0x01
    PORT_SAMPLES_CONTROL = 0x10
    NODE_INFO = 0x11
    PORT_COUNTERS = 0x12
    RCV_ERROR_DETAILS = 0x15
    XMIT_DISCARD_DETAILS = 0x16
    PORT_COUNTERS_EXTENDED = 0x1D
    EXTENDED_SPEEDS_COUNTERS = 0x1F
    PORT_INFO_EXTENDED = 0x33


class Action(enum.IntEnum):
    """In the order of enum action in hook/rules.h."""

    IGNORE = 1  # a Set is served as a Get
    REFUSE = 2  # not carried out; the reply has the rule's value as its status
    SILENCE = 3  # not carried out; the kernel's timeout comes after the rule's value in seconds
    LOSE_REPLY = 4  # carried out, and then the same timeout
    DUPLICATE = 5  # the reply comes twice
    SHORTEN = 6  # the reply is cut to the rule's value in bytes
    HOLD_REQUEST = 7  # not carried out until released
    HOLD_REPLY = 8  # carried out, but not answered until released
    DELAY = 9  # answered after the rule's value in seconds


# A notice that comes after the product has given up and closed its port crashes ibsim's preload.
# So by default none comes in any test's time, and the product's own deadline ends the wait.
NO_NOTICE = 3600

DEFAULT_VALUES = {
    Action.REFUSE: STATUS_BUSY,
    Action.SILENCE: NO_NOTICE,
    Action.LOSE_REPLY: NO_NOTICE,
    Action.SHORTEN: 40,
}


class Request(NamedTuple):
    microseconds: int  # on the monotonic clock
    pid: int
    mgmt_class: int
    method: int
    attribute: int
    lid: int
    port: int  # of a PMA request, like select
    select: int  # CounterSelect, with CounterSelect2 from bit 16 up


class Rule:
    """As a context manager, it is released at the end."""

    def __init__(self, hook: "Hook", number: int) -> None:
        self._hook = hook
        self._number = number

    def __enter__(self) -> "Rule":
        return self

    def __exit__(self, *exception: object) -> None:
        self.release()

    def hits(self) -> int:
        return self._hook.ask("hits", self._number)

    def wait(self, hits: int = 1) -> None:
        wait_until(lambda: self.hits() >= hits, f"{hits} MADs to match a rule")

    def release(self) -> None:
        """Ends the rule, and lets go of what it holds."""
        self._hook.ask("release", self._number)

    def discard(self) -> None:
        """Ends the rule, and loses what it holds."""
        self._hook.ask("discard", self._number)


class Hook:
    def __init__(self, lab: Lab, log: Path) -> None:
        self._log = log
        self._lock = threading.Lock()
        self._socket, self.far_end = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        self._socket.settimeout(TIMEOUT)
        lab.cleanup.enter_context(self._socket)

    def environment(self) -> Environment:
        if not paths.HOOK.is_file():
            raise LabError(f"{paths.HOOK} is missing: run `make lab`, or set IBC_BUILD")
        control = str(self.far_end.fileno())
        return {"LD_PRELOAD": paths.HOOK, "HOOK_CONTROL_FD": control, "HOOK_LOG": self._log}

    def ask(self, command: str, *numbers: int) -> int:
        with self._lock:
            self._socket.send(" ".join([command, *(f"{n:d}" for n in numbers)]).encode())
            answer = int(self._socket.recv(64))
        if answer < 0:
            raise LabError(f"the hook refused {command} {numbers}")
        return answer

    def delay(self, seconds: float) -> None:
        """Holds back every PMA reply for that long."""
        self.ask("delay", round(seconds * 1e6))

    def record(self, on: bool = True) -> None:
        """Empties the log of requests and starts it, or stops it."""
        self.ask("record", on)

    def requests(self, mgmt_class: int | None = PMA_CLASS, pid: int | None = None) -> list[Request]:
        size = self.ask("flush")
        lines = self._log.read_bytes()[:size].splitlines()
        logged = (Request(*map(int, line.split())) for line in lines)
        return [r for r in logged if mgmt_class in (None, r.mgmt_class) and pid in (None, r.pid)]

    def sets(self, pid: int | None = None) -> list[Request]:
        return [request for request in self.requests(pid=pid) if request.method == Method.SET]

    def wait_for_requests(self, attribute: Attribute, count: int = 1) -> None:
        """Waits until the log has that many, of any class."""
        wait_until(
            lambda: sum(r.attribute == attribute for r in self.requests(None)) >= count,
            f"{count} requests for {attribute.name}",
        )

    def rule(
        self,
        action: Action,
        value: float | None = None,
        *,
        pid: int | None = None,
        mgmt_class: int | None = PMA_CLASS,
        method: int | None = None,
        attribute: int | None = None,
        lid: int | None = None,
        port: int | None = None,
        skip: int = 0,
        count: int | None = None,
        percent: int = 100,
    ) -> Rule:
        """Acts on count matching requests after the first skip. None matches anything.

        The oldest rule that matches a request has it. With percent, a rule passes over the rest
        of its requests at random.
        """
        value = DEFAULT_VALUES.get(action, 0) if value is None else value
        value *= 1e6 if action in (Action.SILENCE, Action.LOSE_REPLY, Action.DELAY) else 1
        fields = (skip, count, percent, pid, mgmt_class, method, attribute, lid, port)
        numbers = (-1 if field is None else field for field in fields)
        return Rule(self, self.ask("rule", action, round(value), *numbers))
