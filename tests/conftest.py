"""Fixtures over tests/lab. Each test has its own lab, so that tests can run side by side."""

import os
from typing import Any, Generator, Iterator

import pytest

from lab import Agent, Collectd, Host, Ibsim, Lab, Snmpd, topology

pytest.register_assert_rewrite("integration.local_port", "kernel.checks")


@pytest.hookimpl(hookwrapper=True)  # type: ignore[misc]  # Debian's pluggy has no types
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, Any, None]:
    report = (yield).get_result()
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"no test may be skipped in CI: {report.longrepr}"
    if report.failed and report.when != "teardown":
        for fixture in getattr(item, "funcargs", {}).values():
            if isinstance(fixture, Lab):
                report.sections.append(("the lab's processes", fixture.outputs()))


@pytest.fixture
def lab() -> Iterator[Lab]:
    with Lab() as lab:
        yield lab


@pytest.fixture
def sim(lab: Lab) -> Ibsim:
    """Two hosts back to back. A test file that needs another fabric defines its own sim."""
    return Ibsim(lab, topology.pair())


@pytest.fixture
def host(sim: Ibsim) -> Host:
    return sim.host()


@pytest.fixture
def snmpd(lab: Lab) -> Snmpd:
    return Snmpd(lab)


@pytest.fixture
def agent(lab: Lab, host: Host, snmpd: Snmpd) -> Agent:
    return Agent(lab, host, snmpd)


@pytest.fixture
def collectd(lab: Lab, host: Host) -> Collectd:
    collectd = Collectd(lab, host)
    collectd.settle()
    return collectd
