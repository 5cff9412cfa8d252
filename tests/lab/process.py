"""A private folder and the child processes that work in it."""

import contextlib
import pwd
import random
import re
import shutil
import signal
import socket
import subprocess
import tempfile
from pathlib import Path
from typing import Callable, Mapping, Sequence, TypeVar

from .waiting import TIMEOUT, wait_until

T = TypeVar("T")
Command = Sequence[str | int | Path]
Environment = Mapping[str, str | Path]
Result = subprocess.CompletedProcess[str]

SANITIZER_REPORT = re.compile(r"\w+Sanitizer[: ]|: runtime error: ")
# Nothing is inherited, so that the user's settings cannot point a tool at anything real.
BASE_ENVIRONMENT = {"PATH": "/usr/sbin:/usr/bin:/sbin:/bin", "LC_ALL": "C.UTF-8"}
# Below the range from which Linux gives a port to a socket that asks for none.
SERVER_PORTS = range(20000, 32768)


class LabError(Exception):
    pass


def _wrap(command: Command, env: Environment, user: str | None, prefix: Command) -> list[str]:
    """The wrappers exec, so the pid is the command's, and it dies if this thread does."""
    words = [*map(str, prefix), "setpriv", "--pdeathsig=KILL"]
    if user:
        words += [f"--reuid={user}", f"--regid={pwd.getpwnam(user).pw_gid}", "--clear-groups"]
    return words + ["env", *(f"{key}={value}" for key, value in env.items()), *map(str, command)]


class Process:
    """A child whose output goes to a file. Lab.start() makes one."""

    def __init__(self, name: str, popen: "subprocess.Popen[bytes]", output_path: Path) -> None:
        self.name = name
        self.popen = popen
        self.pid = popen.pid
        self.output_path = output_path
        self.must_exit_cleanly = False
        # For a program that also logs to a file of its own.
        self.read_log: Callable[[], str] = str

    def output(self) -> str:
        return self.read_log() + self.output_path.read_text(errors="replace")

    def running(self) -> bool:
        return self.popen.poll() is None

    def wait_until(self, probe: Callable[[], T | None], what: str, timeout: float = TIMEOUT) -> T:
        """Like wait_until(), but gives up as soon as the process has ended."""

        def probe_while_running() -> T | None:
            running = self.running()
            result = probe()
            if not result and not running:
                raise LabError(
                    f"{self.name} ended with {self.wait()} before {what}:\n{self.output()}"
                )
            return result

        return wait_until(probe_while_running, f"{what} from {self.name}", timeout)

    def wait_for_output(self, pattern: str, timeout: float = TIMEOUT) -> re.Match[str]:
        return self.wait_until(lambda: re.search(pattern, self.output()), repr(pattern), timeout)

    def wait(self, timeout: float = TIMEOUT) -> int:
        """Returns the exit status, which is then the caller's to judge."""
        self.must_exit_cleanly = False
        return self.popen.wait(timeout)

    def signal(self, number: int) -> None:
        self.popen.send_signal(number)

    def kill(self) -> None:
        self.popen.kill()
        self.wait()

    def stop(self) -> int:
        # In this order: a SIGCONT that comes while LeakSanitizer stops the threads can hang it.
        self.signal(signal.SIGCONT)
        self.signal(signal.SIGTERM)
        try:
            return self.popen.wait(TIMEOUT)
        except subprocess.TimeoutExpired:
            self.popen.kill()
            return self.popen.wait()

    def fault(self) -> str | None:
        """What went wrong in a process that has ended, if anything did."""
        status = self.popen.returncode
        if report := SANITIZER_REPORT.search(output := self.output()):
            return f"{self.name} has a sanitizer report:\n{output[max(report.start() - 200, 0):]}"
        if self.must_exit_cleanly and status != 0:
            return f"{self.name} ended with {status}:\n{output[-4000:]}"
        return None


class Lab:
    """Closing it stops its processes, newest first, and fails if any of them went wrong."""

    def __init__(self) -> None:
        # Short, since Unix sockets live here, and open to daemons that run as other users.
        self.path = Path(tempfile.mkdtemp(prefix="ibc-"))
        self.path.chmod(0o755)
        self.processes: list[Process] = []
        self.cleanup = contextlib.ExitStack()
        self.cleanup.callback(shutil.rmtree, self.path)
        self.state_dir = self.folder("state")

    def __enter__(self) -> "Lab":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def folder(self, name: str, user: str | None = None) -> Path:
        """Makes a new folder: name, or name-2 and so on if that is taken."""
        path, number = self.path / name, 1
        while path.exists():
            number += 1
            path = self.path / f"{name}-{number}"
        path.mkdir()
        path.chmod(0o755)
        if user:
            shutil.chown(path, user)
        return path

    def reserve_port(self, kind: socket.SocketKind = socket.SOCK_DGRAM) -> int:
        """A free loopback port that no other lab takes while this one is open."""
        for port in random.sample(SERVER_PORTS, 100):
            # The name of an abstract socket is a lock that all processes see.
            lock = self.cleanup.enter_context(socket.socket(socket.AF_UNIX))
            with contextlib.suppress(OSError), socket.socket(socket.AF_INET, kind) as probe:
                lock.bind(f"\0ibcounters-lab-port-{port}")
                probe.bind(("127.0.0.1", port))
                return port
        raise LabError("found no free port on the loopback interface")

    def start(
        self,
        command: Command,
        folder: Path,
        env: Environment = {},
        user: str | None = None,
        console: bool = False,
        pass_fds: Sequence[int] = (),
        prefix: Command = (),
    ) -> Process:
        """Starts command in folder. With console, its stdin and stdout are pipes."""
        handle, output_path = tempfile.mkstemp(dir=folder, prefix="output-")
        with open(handle, "wb"), open(output_path, "ab") as output:
            popen = subprocess.Popen(
                _wrap(command, env, user, prefix),
                cwd=folder,
                env=BASE_ENVIRONMENT,
                bufsize=0,
                stdin=subprocess.PIPE if console else subprocess.DEVNULL,
                stdout=subprocess.PIPE if console else output,
                stderr=output,
                pass_fds=pass_fds,
                # Ctrl-C must reach only us, so that clients stop before their servers.
                start_new_session=True,
            )
            self.processes.append(Process(folder.name, popen, Path(output_path)))
        for pipe in filter(None, (popen.stdin, popen.stdout)):
            self.cleanup.enter_context(pipe)
        return self.processes[-1]

    def run(
        self,
        command: Command,
        env: Environment = {},
        user: str | None = None,
        folder: Path | None = None,
        check: bool = True,
        timeout: float = TIMEOUT,
        prefix: Command = (),
    ) -> Result:
        """Runs command to its end. A sanitizer report is an error even without check."""
        result = subprocess.run(
            _wrap(command, env, user, prefix),
            cwd=folder or self.path,
            env=BASE_ENVIRONMENT,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="replace",
            timeout=timeout,
        )
        if (check and result.returncode) or SANITIZER_REPORT.search(result.stderr):
            words = " ".join(map(str, command))
            raise LabError(f"{words} ended with {result.returncode}:\n{result.stderr}")
        return result

    def outputs(self, lines: int = 40) -> str:
        """The end of each process's output, for the report of a failed test."""
        return "\n".join(
            f"[{process.name}] {line}"
            for process in self.processes
            if process.must_exit_cleanly or process.popen.poll() != 0
            for line in process.output().splitlines()[-lines:]
        )

    def close(self) -> None:
        faults = []
        with self.cleanup:
            while self.processes:
                process = self.processes.pop()
                process.stop()
                faults.append(process.fault())
        if any(faults):
            raise LabError("\n".join(filter(None, faults)))
