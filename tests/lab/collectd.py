"""collectd with the product's plugin. Values are read back from write_log, a stock writer."""

import json
import re
import shutil
import time
from pathlib import Path
from typing import Mapping, NamedTuple, Sequence

from . import counters, paths
from .host import Host, Option
from .process import Command, Lab
from .waiting import TIMEOUT, wait_equal

HOSTNAME = "lab"
LOCAL_PORT = "ibcounters-ibsim0:1"

CONFIG = """\
Hostname "{hostname}"
FQDNLookup false
BaseDir "{folder}"
PIDFile "{folder}/pid"
TypesDB "{types}"
Interval {interval}
# One thread keeps values in order.
WriteThreads 1
PluginDir "{stock_plugins}"
LoadPlugin logfile
<Plugin logfile>
  File "{log}"
  LogLevel info
  Timestamp false
  PrintSeverity true
</Plugin>
"""
WRITER = """\
LoadPlugin write_log
<Plugin write_log>
  Format JSON
</Plugin>
"""


class Values(NamedTuple):
    time: float
    values: Sequence[float | None]  # integers stay exact; None is NaN
    meta: Mapping[str, object]


class Notification(NamedTuple):
    severity: str  # FAILURE, WARNING or OKAY
    fields: Mapping[str, str]  # host, plugin, plugin_instance, type, type_instance
    message: str


def network_config(role: str, port: int) -> str:
    """For Collectd's config. role is "Listen" or "Server"; Lab.reserve_port() gives a port."""
    return f'LoadPlugin network\n<Plugin network>\n  {role} "127.0.0.1" "{port}"\n</Plugin>\n'


def _literal(value: Option) -> str:
    return json.dumps(str(value) if isinstance(value, Path) else value, ensure_ascii=False)


def _dashed(name: str, instance: str) -> str:
    return f"{name}-{instance}" if instance else name


class Collectd:
    """Keyword arguments with a capital are the plugin's options; with no host it is not loaded.

    config comes before the plugin, and block goes inside its <Plugin> block as it is. A series is
    "host/plugin-instance/type-instance", where the host may be left out if it is collectd's own.
    """

    def __init__(
        self,
        lab: Lab,
        host: Host | None,
        *,
        interval: float = 0.1,
        hostname: str = HOSTNAME,
        config: str = "",
        block: str = "",
        writer: str = WRITER,
        plugin: Path = paths.PLUGIN,
        user: str | None = None,
        wait: bool = True,
        **options: Option,
    ) -> None:
        self.lab = lab
        self.hostname = hostname
        self.folder = lab.folder("collectd", user)
        self.config = self.folder / "collectd.conf"
        self._env = host.environment(plugin) if host else {}
        self._user = user
        self._prefix = host.prefix if host else ()
        self._log_path = self.folder / "log"
        self._log_path.touch()
        if user:
            shutil.chown(self._log_path, user)
        self._read_to = 0
        self._series: dict[str, list[Values]] = {}
        self._log: list[str] = []

        text = CONFIG.format(
            hostname=hostname,
            folder=self.folder,
            types=paths.COLLECTD_TYPES,
            interval=interval,
            stock_plugins=paths.COLLECTD_PLUGINS,
            log=self._log_path,
        )
        text += f"{writer}{config}\n"
        if host:
            text += f'PluginDir "{plugin.parent}"\nLoadPlugin ibcounters\n'
            lines = [f"  {key} {_literal(value)}\n" for key, value in host.options(lab, options)]
            if lines or block:
                text += f"<Plugin ibcounters>\n{''.join(lines)}{block}\n</Plugin>\n"
        self.config.write_text(text)
        self.start(wait)

    def start(self, wait: bool = True) -> None:
        """Series and log carry on from an earlier start."""
        starts = self.log().count("entering read-loop")
        command: Command = [paths.COLLECTD, "-f", "-C", self.config]
        self.process = self.lab.start(
            command, self.folder, self._env, self._user, prefix=self._prefix
        )
        self.process.must_exit_cleanly = True
        self.process.read_log = self.log
        if wait:
            self.process.wait_until(
                lambda: self.log().count("entering read-loop") > starts, "its read loop"
            )

    def stop(self) -> None:
        self.process.stop()

    def restart(self) -> None:
        self.stop()
        self.start()

    def _catch_up(self) -> None:
        if self._log_path.stat().st_size == self._read_to:
            return
        with self._log_path.open("rb") as log:
            log.seek(self._read_to)
            text = log.read()
        text = text[: text.rfind(b"\n") + 1]
        self._read_to += len(text)
        for line in text.decode(errors="replace").split("\n")[:-1]:
            if line.startswith('[{"values":'):
                [sent] = json.loads(line)
                plugin = _dashed(sent["plugin"], sent["plugin_instance"])
                name = f"{sent['host']}/{plugin}/{_dashed(sent['type'], sent['type_instance'])}"
                values = Values(sent["time"], sent["values"], sent.get("meta", {}))
                self._series.setdefault(name, []).append(values)
            elif line != "[info] write_log values:":
                self._log.append(line + "\n")

    def log(self) -> str:
        """Lines such as "[warning] ibcounters plugin: ...", without the values."""
        self._catch_up()
        return "".join(self._log)

    def wait_for_log(self, pattern: str) -> re.Match[str]:
        return self.process.wait_until(lambda: re.search(pattern, self.log()), repr(pattern))

    def notifications(self) -> list[Notification]:
        pattern = r"Notification: severity = (\w+)(.*?), message = (.*)"
        return [
            Notification(severity, dict(re.findall(r", (\w+) = ([^,]*)", fields)), message)
            for severity, fields, message in re.findall(pattern, self.log())
        ]

    def latest(self) -> dict[str, Values]:
        """The last values of every series so far, by full name."""
        self._catch_up()
        return {name: history[-1] for name, history in self._series.items()}

    def drain(self) -> dict[str, list[Values]]:
        """Every series since the last drain. Frees their memory and disk, for a long run."""
        self._catch_up()
        if self._read_to:
            self.lab.run(["fallocate", "--punch-hole", "--length", self._read_to, self._log_path])
        drained, self._series = self._series, {}
        return drained

    def history(self, series: str) -> list[Values]:
        self._catch_up()
        name = series if series.count("/") == 2 else f"{self.hostname}/{series}"
        return list(self._series.get(name, []))

    def value(self, series: str) -> tuple[float | None, ...] | None:
        history = self.history(series)
        return tuple(history[-1].values) if history else None

    def wait_for(self, series: str, *values: float, timeout: float = TIMEOUT) -> None:
        wait_equal(lambda: self.value(series), values, series, timeout)

    def settle(self, series: str = f"{LOCAL_PORT}/ib_state") -> None:
        """Waits until every value of a sweep that began after this call has been written."""
        # By their times, since older values may still wait in collectd's queue.
        now = time.time()
        self.process.wait_until(
            lambda: sum(sent.time > now for sent in self.history(series)[-4:]) == 4,
            f"more of {series}",
        )

    def total_history(self, name: str, port: str = LOCAL_PORT) -> list[float | None]:
        """Each value so far of one counter. port is a series without its type."""
        counter = counters.BY_NAME[name]
        return [sent.values[counter.column] for sent in self.history(f"{port}/{counter.series}")]

    def totals(self, port: str = LOCAL_PORT) -> dict[str, float | None]:
        """The last value of each counter that a port has, by name."""
        histories = {name: self.total_history(name, port) for name in counters.BY_NAME}
        return {name: history[-1] for name, history in histories.items() if history}
