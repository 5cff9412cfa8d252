"""Prometheus on the proxy's switches, through the SNMP exporter's own if_mib module."""

import json
from typing import Iterable

from lab import Lab, paths
from lab.proxy import Proxy

from . import standard_mibs
from .stack import PROGRAMS, Prometheus, start_exporter

EXAMPLE = paths.TOOLS / "usr/share/doc/prometheus-snmp-exporter/examples/generator.yml"


def _start_exporter(lab: Lab, switches: Iterable[str]) -> str:
    """This exporter keeps the community in the module, so each switch has a copy of it."""
    folder = lab.folder("generator")
    start = (stock := EXAMPLE.read_text()).index("  if_mib:\n")
    (folder / "generator.yml").write_text("modules:\n" + stock[start:].partition("\n\n")[0])
    mibs = standard_mibs.write(lab.folder("mibs"))
    lab.run(
        [PROGRAMS / "prometheus-snmp-generator", "generate", "--no-fail-on-parse-errors"],
        {"MIBDIRS": mibs, "SNMP_PERSISTENT_DIR": folder},
        folder=folder,
    )
    module = (folder / "snmp.yml").read_text().partition("if_mib:\n")[2]
    # Whole copies, since its YAML parser refuses hundreds of aliases.
    copies = (f'{name}:\n  auth: {{community: "public@{name}"}}\n{module}' for name in switches)
    (folder / "snmp.yml").write_text("".join(copies))
    return start_exporter(lab, folder / "snmp.yml")


def scrape_switches(proxy: Proxy, switches: list[str], seconds: int) -> Prometheus:
    """The label instance is the switch's name."""
    exporter = _start_exporter(proxy.lab, switches)
    job = {
        "job_name": "switches",
        "scrape_interval": f"{seconds}s",
        "metrics_path": "/snmp",
        "params": {"target": [proxy.address.removeprefix("udp:")]},
        "static_configs": [
            {"targets": [exporter], "labels": {"instance": name, "__param_module": name}}
            for name in switches
        ],
    }
    config = proxy.lab.folder("prometheus") / "prometheus.yml"
    config.write_text(json.dumps({"scrape_configs": [job]}))
    return Prometheus(proxy.lab, config)
