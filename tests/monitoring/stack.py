"""Debian's Prometheus and SNMP exporter, with the shipped files, on the demo's fabric."""

import json
import shutil
import socket
from pathlib import Path
from typing import Any, Mapping
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

from demo.stage import Stage
from lab import Cli, Lab, LabError, paths, wait_until
from lab.proxy import Proxy

SHIPPED = paths.SOURCE / "packaging/monitoring"
PROGRAMS = paths.TOOLS / "usr/bin"


def _edited(name: str, replacements: Mapping[str, str]) -> str:
    text = (SHIPPED / name).read_text()
    for old, new in replacements.items():
        if old not in text:
            raise LabError(f"{name} no longer has {old}")
        text = text.replace(old, new)
    return text


def free_address(lab: Lab) -> str:
    return f"127.0.0.1:{lab.reserve_port(socket.SOCK_STREAM)}"


def prometheus_writer(address: str) -> str:
    """For collectd's configuration."""
    return _edited("collectd-write-prometheus.conf", {"9103": address.split(":")[1]})


def fetch(url: str) -> str:
    try:
        with build_opener(ProxyHandler({})).open(url) as reply:
            return str(reply.read().decode())
    except HTTPError as error:
        raise LabError(f"{url}: {error.read().decode()}") from None


def start_exporter(lab: Lab, config: Path) -> str:
    """Returns its address."""
    address = free_address(lab)
    lab.start(
        [
            PROGRAMS / "prometheus-snmp-exporter",
            f"--config.file={config}",
            f"--web.listen-address={address}",
        ],
        lab.folder("exporter"),
        {},
    ).wait_for_output("Listening on")
    return address


class Prometheus:
    """A server that keeps its data beside its configuration."""

    def __init__(self, lab: Lab, config: Path) -> None:
        self._address = free_address(lab)
        self.process = lab.start(
            [
                PROGRAMS / "prometheus",
                f"--config.file={config}",
                f"--storage.tsdb.path={config.parent / 'data'}",
                f"--web.listen-address={self._address}",
            ],
            config.parent,
        )
        self.process.wait_for_output("ready to receive web requests")

    def alerts(self) -> list[Any]:
        """Those that fire, and those that are still waiting to."""
        return list(json.loads(fetch(f"http://{self._address}/api/v1/alerts"))["data"]["alerts"])

    def query(self, expression: str) -> list[Any]:
        url = f"http://{self._address}/api/v1/query?{urlencode({'query': expression})}"
        return list(json.loads(fetch(url))["data"]["result"])

    def wait_for(self, expression: str) -> list[Any]:
        return wait_until(lambda: self.query(expression), f"data from {expression}", 90)


class Stack(Prometheus):
    """Every job of the shipped file. collectd, snmp and fabric are their instance labels."""

    fabric = "fabric"

    def __init__(self, lab: Lab) -> None:
        self.collectd = free_address(lab)
        self.stage = Stage(lab, collectd_config=prometheus_writer(self.collectd))
        self.snmp = self.stage.snmpd.address.removeprefix("udp:")

        folder = lab.folder("prometheus")
        self._start_proxy(lab, folder / "ibcounters-switches.json")
        exporter = start_exporter(lab, SHIPPED / "snmp.yml")
        super().__init__(lab, self._configure(folder, exporter))

    def _start_proxy(self, lab: Lab, targets: Path) -> None:
        agent = self.stage.agent
        hosts = ["127.0.0.1", "127.99.0.1", "127.99.0.2", "127.99.0.3"]
        self.proxy = Proxy(lab, agent.control_socket, "addressPrefix 127.99.0.0/24", hosts=hosts)
        self.proxy.switch("spine")
        self.cli = Cli(lab, agent.host, agent)
        where = ["--proxy", f"127.0.0.1:{self.proxy.port}"]
        where += ["--addresses", str(self.proxy.state_dir / "addresses")]
        targets.write_text(self.cli.text("targets", "--format", "prometheus", *where))

    def _configure(self, folder: Path, exporter: str) -> Path:
        for rules in SHIPPED.glob("*-rules.yml"):
            shutil.copy(rules, folder)
        changes = {
            "30s": "2s",
            "localhost:9103": self.collectd,
            "localhost:161": self.snmp,
            "localhost:1161": f"127.0.0.1:{self.proxy.port}",
            "localhost:9116": exporter,
        }
        (folder / "prometheus.yml").write_text(_edited("prometheus.yml", changes))
        return folder / "prometheus.yml"
