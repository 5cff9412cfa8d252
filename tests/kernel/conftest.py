"""Fixtures for tests that run in the guest, one after another, on its one kernel."""

import contextlib
import os
import socket
from typing import Iterator

import pytest

from kernel.adapters import SOME_COUNTS, Adapters, Port
from lab import Host, Lab, Snmpd

KERNEL_WARNING = 4
EXPECTED_WARNINGS = ("fakeib: loading out-of-tree module",)


@pytest.fixture(scope="session", autouse=True)
def guest() -> Iterator[Lab]:
    """Holds what outlives a test."""
    if socket.gethostname() != "ibcounters-guest":
        pytest.exit("these tests load kernel modules: run them in the guest, by `make test-kernel`")
    with Lab() as lab:
        lab.run(["modprobe", "ib_umad"])
        yield lab


@pytest.fixture(autouse=True)
def quiet_kernel() -> Iterator[None]:
    """Fails a test during which the kernel logged a warning, or worse."""
    with open("/dev/kmsg", "rb", buffering=0) as log:
        os.set_blocking(log.fileno(), False)
        log.seek(0, os.SEEK_END)
        yield
        records = [record.decode() for record in iter(lambda: log.read(8192), None)]
    assert not [
        record
        for record in records
        if int(record.partition(",")[0]) <= KERNEL_WARNING
        and not record.partition(";")[2].startswith(EXPECTED_WARNINGS)
    ]


@pytest.fixture
def host() -> Host:
    return Host()


@pytest.fixture(scope="session")
def snmpd(guest: Lab) -> Snmpd:
    return Snmpd(guest)


@pytest.fixture
def adapters(lab: Lab) -> Iterator[Adapters]:
    """They are unloaded while the test's daemons still run, which these must survive."""
    adapters = Adapters(lab)
    yield adapters
    adapters.unload()


@pytest.fixture
def port(adapters: Adapters) -> Port:
    """The only port, with something on each counter."""
    [port] = adapters.load()
    port.add(**SOME_COUNTS)
    return port


@pytest.fixture
def undo() -> Iterator[contextlib.ExitStack]:
    """For changes to the kernel that the next test must not find."""
    with contextlib.ExitStack() as stack:
        yield stack


@pytest.fixture
def namespace(lab: Lab, undo: contextlib.ExitStack) -> str:
    """A network namespace."""
    lab.run(["ip", "netns", "add", "other"])
    undo.callback(lab.run, ["ip", "netns", "delete", "other"])
    return "other"
