"""The files in packaging/monitoring, against the programs that they are for."""

import itertools
import json
import re
from pathlib import Path

import pytest
import yaml

from lab import Agent, Lab, Snmpd, paths, wait_equal, wait_until
from monitoring.stack import PROGRAMS, SHIPPED, Stack, fetch, start_exporter

DASHBOARD = json.loads((SHIPPED / "grafana-dashboard.json").read_text())
QUERIES = [target["expr"] for panel in DASHBOARD["panels"] for target in panel.get("targets", [])]
# Each gets a value of its own, so that a rule which reads the wrong series shows.
ERRORS = """SymbolErrors LinkRecoveries LinkDowned RcvErrors RcvRemotePhysErrors
    RcvSwitchRelayErrors XmitDiscards XmitConstraintErrors RcvConstraintErrors
    LinkIntegrityErrors BufferOverruns Vl15Dropped""".split()


def rules(name, kind):
    groups = yaml.safe_load((SHIPPED / name).read_text())["groups"]
    return {rule[kind] for group in groups for rule in group["rules"]}


@pytest.fixture(scope="module")
def stack():
    """A fabric on which, since Prometheus first looked, a bit of everything has happened."""
    with Lab() as lab:
        stack = Stack(lab)
        sim, snmpd = stack.stage.sim, stack.stage.snmpd
        sim.set_counters("leaf1", 1, RcvErrors=9)
        stack.wait_for('count(ib:errors:rate5m{node="leaf2", counter="RcvErrors"}) == 3 * 8')
        stack.wait_for('count(ib:errors:rate5m{node="leaf1", counter="RcvErrors"}) == 3 * 8')
        sim.clear("leaf1", 1, 0x8)
        sim.set_counters("spine", 1, SymbolErrors=65535)
        sim.set_counters("leaf2", 2, **dict(zip(ERRORS, itertools.count(1))))
        snmpd.set('ibcReset."ibsim0".1', "errors")
        snmpd.set(f'ibcResetBaseline."{sim.topology.nodes["spine"].key}".2', "errors")
        yield stack


@pytest.fixture(params=["collectd", "snmp", "fabric"])
def instance(request, stack):
    return getattr(stack, request.param)


def test_the_exporter_module_is_what_the_mib_generates():
    generated = paths.BUILD / "monitoring/snmp.yml"
    assert (SHIPPED / "snmp.yml").read_text() == generated.read_text(), f"copy {generated}"


def test_the_exporter_reads_as_the_example_user_with_the_manuals_settings(lab, sim, host):
    def filled_in(path):
        return (paths.SOURCE / path).read_text().replace("SECRET", "only-to-read")

    module = yaml.safe_load((SHIPPED / "snmp.yml").read_text())
    settings = re.search(r"```yaml\n(.*?)```", filled_in("docs/monitoring.md"), re.DOTALL)[1]
    module["ibcounters"].update(yaml.safe_load(settings))
    (lab.path / "snmp.yml").write_text(yaml.safe_dump(module))

    sim.set_counters("host1", 1, SymbolErrors=7)
    reader = filled_in("packaging/examples/snmpd-reader.conf")
    snmpd = Snmpd(lab, access=f"rocommunity public 127.0.0.1\n{reader}")
    Agent(lab, host, snmpd).settle()
    exporter = start_exporter(lab, lab.path / "snmp.yml")

    target = snmpd.address.removeprefix("udp:")
    page = fetch(f"http://{exporter}/snmp?module=ibcounters&target={target}")
    assert module["ibcounters"]["version"] == 3
    assert re.search(r'^ibcTotalSymbolErrors{.*"ibsim0:1".*} 7$', page, re.MULTILINE)


def test_promtool_accepts_the_config_and_passes_a_test_of_every_alert(lab):
    cases = Path(__file__).with_name("alerts.yml")
    lab.run([PROGRAMS / "promtool", "check", "config", SHIPPED / "prometheus.yml"])
    assert "SUCCESS" in lab.run([PROGRAMS / "promtool", "test", "rules", cases]).stdout
    tested = set(re.findall(r"alertname: (\w+)", cases.read_text()))
    assert tested == rules("alert-rules.yml", "alert")


def test_every_recorded_series_has_data(stack, instance):
    lacking = (
        ("ib:last_reset", "ib:problem_severity")
        if instance == stack.collectd
        else ("ib:problems_of_kind",)
    )
    for name in rules("recording-rules.yml", "record"):
        if not name.startswith(lacking):
            assert stack.wait_for(f'{name}{{instance="{instance}"}}')


def test_each_error_rate_comes_from_its_own_counter(stack, instance):
    def ranking():
        found = stack.query(f'ib:errors:rate5m{{instance="{instance}", node="leaf2", port="2"}}')
        rates = {row["metric"]["counter"]: float(row["value"][1]) for row in found}
        return sorted(rates, key=rates.get) == ERRORS and len(set(rates.values())) == len(ERRORS)

    assert wait_until(ranking, "rates in the order of the values", 60)


def test_values_arrive_in_their_units(stack, instance):
    def value(name, labels=""):
        return float(stack.wait_for(f'{name}{{instance="{instance}"{labels}}}')[0]["value"][1])

    assert value("ib:ports") == 4 + 3 * 8
    assert value("ib:port_rate:bits_per_second", ', node="leaf1", port="2"') == 100e9
    assert 0 < value("ib:sweep_duration:seconds") < 60
    saturated = stack.wait_for(f'ib:port_saturated{{instance="{instance}"}} > 0')
    assert [row["metric"]["node"] for row in saturated] == ["spine"]
    cleared = stack.wait_for(f'ib:outside_resets:increase5m{{instance="{instance}"}} > 0')
    assert [row["metric"]["node"] for row in cleared] == ["leaf1"]


@pytest.mark.parametrize("query", QUERIES)
def test_every_dashboard_query_returns_data_under_names(stack, instance, query):
    # The history of resets is in the MIB only.
    source = stack.snmp if "ib:last_reset" in query and instance == stack.collectd else instance
    rows = stack.wait_for(query.replace("$instance", source).replace("$node", ".*"))
    shown = [value for row in rows for key, value in row["metric"].items() if key != "guid"]
    assert not [value for value in shown if "0x" in value]


def test_the_dashboard_variables_have_values(stack):
    for variable in DASHBOARD["templating"]["list"][1:]:
        series, label = re.fullmatch(r"label_values\((.*), (\w+)\)", variable["query"]).groups()
        found = stack.wait_for(series.replace("$instance", ".*"))
        assert all(row["metric"][label] for row in found)


def test_real_problems_raise_their_alerts_on_every_path_and_relay_errors_none(stack):
    """The last test, since it breaks the fabric."""
    sim, tree = stack.stage.sim, stack.stage.agent.host.sysfs

    def raised(name):
        found = [alert["labels"] for alert in stack.alerts()]
        return {(one["instance"], one["where"]) for one in found if one["alertname"] == name}

    def wait_for(name, where):
        wanted = {(stack.collectd, "host1"), (stack.snmp, where), (stack.fabric, where)}
        wait_equal(lambda: raised(name), wanted, name, 90)

    wait_for("IbCounterSaturated", "spine:1 <-> leaf1:8")
    stack.cli.text("ack", "spine:1")
    wait_equal(lambda: raised("IbCounterSaturated"), set(), "the acknowledged alert", 90)

    sim.set_counters("leaf1", 2, RcvSwitchRelayErrors=60000)
    sim.unlink("leaf2", 1)
    sim.set_counters("leaf2", 1, LinkDowned=1)
    wait_for("IbLinkDown", "leaf2:1 <-> host3:1")
    assert not [where for _, where in raised("IbErrorRateHigh") if "leaf1:2" in where]

    tree.remove_device("ibsim0")
    wait_for("IbAdapterMissing", "host1")
