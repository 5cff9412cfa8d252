"""A private Zabbix: its database, server and web front end, and a client of its API.

The database has only a Unix socket, and the other two listen on loopback.
"""

import getpass
import gzip
import json
import shutil
import socket
from typing import Any
from urllib.request import ProxyHandler, Request, build_opener

from lab import Lab, LabError, paths

SLOW = 300
SETTINGS_PATH = "/etc/zabbix/zabbix.conf.php"

# With no pingers, discoverers or HTTP pollers, the server talks only to the hosts that a test adds.
SERVER_CONFIG = """\
DBHost=localhost
DBSocket={folder}/db.sock
DBName=zabbix
DBUser=root
# Zabbix 6.0.14 does not know Debian's MariaDB.
AllowUnsupportedDBVersions=1
AllowRoot=1
ListenIP=127.0.0.1
ListenPort={port}
LogType=console
PidFile={folder}/server.pid
SocketDir={folder}
CacheUpdateFrequency=1
CacheSize=128M
StartPollers=4
UnreachableDelay=2
UnavailableDelay=2
StartPingers=0
StartDiscoverers=0
StartHTTPPollers=0
"""
WEB_CONFIG = """<?php
$DB = ['TYPE' => 'MYSQL', 'SERVER' => 'localhost', 'PORT' => '0', 'DATABASE' => 'zabbix',
       'USER' => 'root', 'PASSWORD' => '', 'DOUBLE_IEEE754' => true];
$ZBX_SERVER = '127.0.0.1';
$ZBX_SERVER_PORT = '{port}';
"""
IMPORTED = "groups templates hosts items discoveryRules triggers graphs valueMaps".split()


class Zabbix:
    def __init__(self, lab: Lab) -> None:
        self.lab = lab
        self.folder = lab.folder("zabbix")
        self._token = None
        port = lab.reserve_port(socket.SOCK_STREAM)
        self._start_database()
        self._start_server(port)
        self._start_web(port)
        self._token = self.call("user.login", username="Admin", password="zabbix")

    def _start_database(self) -> None:
        own = ["--no-defaults", f"--datadir={self.folder}/db", f"--user={getpass.getuser()}"]
        install = ["mariadb-install-db", *own, "--auth-root-authentication-method=normal"]
        self.lab.run(install, timeout=SLOW)
        unsafe = ["--innodb-flush-log-at-trx-commit=0", "--innodb-doublewrite=0"]
        command = ["mariadbd", *own, f"--socket={self.folder}/db.sock", "--skip-networking"]
        self.lab.start([*command, *unsafe], self.folder).wait_for_output("ready for connections")

        parts = [b"create database zabbix character set utf8mb4 collate utf8mb4_bin; use zabbix;\n"]
        for name in "schema", "images", "data":
            file = paths.TOOLS / f"usr/share/zabbix-server-mysql/{name}.sql.gz"
            parts.append(gzip.decompress(file.read_bytes()))
        # This stock host would poll whatever listens on the machine's port 10050.
        parts.append(b"update hosts set status = 1 where host = 'Zabbix server';\n")
        (script := self.folder / "load.sql").write_bytes(b"".join(parts))
        client = 'mariadb --no-defaults --socket="$0/db.sock" --user=root <"$1"'
        self.lab.run(["sh", "-c", client, self.folder, script], timeout=SLOW)

    def _start_server(self, port: int) -> None:
        config = self.folder / "server.conf"
        config.write_text(SERVER_CONFIG.format(folder=self.folder, port=port))
        env = {
            "MIBS": "",
            "SNMPCONFPATH": str(self.folder),
            "SNMP_PERSISTENT_DIR": str(self.folder),
        }
        command = [paths.TOOLS / "usr/sbin/zabbix_server", "--foreground", "--config", config]
        self.server = self.lab.start([str(word) for word in command], self.folder, env)
        self.server.wait_for_output(r"started \[poller", SLOW)

    def _start_web(self, server_port: int) -> None:
        web, settings = self.folder / "web", self.folder / "zabbix.conf.php"
        settings.write_text(WEB_CONFIG.format(port=server_port))
        # A copy, since the path of the settings is fixed in the code.
        shutil.copytree(paths.TOOLS / "usr/share/zabbix", web, symlinks=True)
        source = web / "include/classes/core/CConfigFile.php"
        source.write_text(source.read_text().replace(SETTINGS_PATH, str(settings)))
        (self.folder / "fonts").symlink_to("/usr/share/fonts")
        # Without this locale every page shows an error.
        (self.folder / "en_US.utf8").symlink_to("/usr/lib/locale/C.utf8")

        address = f"127.0.0.1:{self.lab.reserve_port(socket.SOCK_STREAM)}"
        php = {
            "mysqli.default_socket": self.folder / "db.sock",
            "session.save_path": self.folder,
            "date.timezone": "UTC",
            "memory_limit": "512M",
            "post_max_size": "16M",
            "max_execution_time": SLOW,
            "max_input_time": SLOW,
        }
        flags = [f"-d{key}={value}" for key, value in php.items()]
        process = self.lab.start(
            ["php", *flags, "-S", address, "-t", web], self.folder, {"LOCPATH": self.folder}
        )
        process.wait_for_output("started")
        self.url = f"http://{address}"

    def call(self, method: str, **params: Any) -> Any:
        body = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params, "auth": self._token}
        headers = {"Content-Type": "application/json-rpc"}
        request = Request(f"{self.url}/api_jsonrpc.php", json.dumps(body).encode(), headers)
        with build_opener(ProxyHandler({})).open(request, timeout=SLOW) as reply:
            answer = json.load(reply)
        if "error" in answer:
            raise LabError(f"{method}: {answer['error']}")
        return answer["result"]

    def load(self, source: str, form: str) -> None:
        """As the Import button does."""
        rules = {kind: {"createMissing": True, "updateExisting": True} for kind in IMPORTED}
        rules["templateLinkage"] = {"createMissing": True}
        self.call("configuration.import", format=form, source=source, rules=rules)
