"""A child process, measured from outside so that every language is read alike (Linux)."""

import ctypes
import json
import os
import re
import resource
import select
import subprocess
import tempfile
import time
import urllib.request
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent
TARGET = ROOT.parent / os.environ.get("CARGO_TARGET_DIR", "target")
BUILD = TARGET / "release"
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
HOME = Path(os.environ.get("PEERS_HOME") or CACHE / "erp-agent-peers")
TIMEOUT_S = 300
MOST_REPLY_MIB = 32
# Children get only this, so no real key, proxy or exporter setting reaches them.
ENV = {
    "PATH": os.environ["PATH"],
    "PYTHONPYCACHEPREFIX": str(HOME / "pycache"),
    "OPENAI_AGENTS_DISABLE_TRACING": "1",
    "LANGSMITH_TRACING": "false",
    "AGNO_TELEMETRY": "false",
    "AGENT_FRAMEWORK_USER_AGENT_DISABLED": "true",
    "ENABLE_INSTRUMENTATION": "false",
    "OTEL_SDK_DISABLED": "true",
}
DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))

Command = Sequence[str | Path]


class BenchError(Exception):
    """A process died, hung or did different work from what it was given."""


@dataclass
class Child:
    process: subprocess.Popen[str]

    def send(self, line: str) -> None:
        print(line, file=self.process.stdin, flush=True)

    def receive(self) -> str:
        stdout = self.process.stdout
        assert stdout
        if not select.select([stdout], [], [], TIMEOUT_S)[0]:
            raise BenchError(f"no reply in {TIMEOUT_S} s")
        if not (line := str(stdout.readline()).strip()):
            raise BenchError(f"{self.process.args!r} ended without a reply")
        return line

    def cpu_s(self) -> float:
        """User plus system time of all the process's threads."""
        clock = ctypes.c_int()
        if ctypes.CDLL(None).clock_getcpuclockid(self.process.pid, ctypes.byref(clock)):
            raise BenchError("process is gone")
        return time.clock_gettime(clock.value)

    def rss_mib(self) -> float:
        return self._status_mib("VmRSS")

    def peak_rss_mib(self) -> float:
        return self._status_mib("VmHWM")

    def mapped_mib(self) -> float:
        """The resident pages of files, mostly the program's own."""
        return self._status_mib("RssFile")

    def _status_mib(self, name: str) -> float:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.findall(rf"{name}:\s+(\d+)", status)[0]) / 1024


@contextmanager
def spawn(command: Command, env: Mapping[str, str] | None = None) -> Iterator[Child]:
    # 500 runs at once hold more sockets than the usual soft limit allows.
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    pipe = subprocess.PIPE
    with subprocess.Popen(
        command, cwd=ROOT, env={**ENV, **(env or {})}, stdin=pipe, stdout=pipe, text=True
    ) as process:
        try:
            yield Child(process)
        finally:
            process.kill()


def output(command: Command, given: str = "") -> str:
    """What a command prints, once it has succeeded."""
    done = subprocess.run(
        command, env=ENV, input=given, capture_output=True, text=True, check=False
    )
    if done.returncode:
        raise BenchError(f"{command} failed: {done.stderr or done.stdout}")
    return done.stdout.strip()


def fetch(url: str, headers: dict[str, str] | None = None, body: object = None) -> bytes:
    """GET, or POST `body`: bytes as they are, and anything else as JSON.

    Of a huge reply it keeps only the end, or it would time its own memory more than the server.
    """
    data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
    with DIRECT.open(urllib.request.Request(url, data, headers or {}), timeout=TIMEOUT_S) as reply:
        return b"".join(deque(iter(lambda: reply.read(1 << 20), b""), maxlen=MOST_REPLY_MIB))


def fetch_json(url: str, headers: dict[str, str] | None = None, body: object = None) -> Any:
    return json.loads(fetch(url, headers, body))


@contextmanager
def scratch() -> Iterator[Path]:
    """An empty folder where a sync reaches a disk."""
    if output(["stat", "--file-system", "--format=%T", HOME]) in ("tmpfs", "ramfs"):
        raise BenchError(f"{HOME} is in memory; set PEERS_HOME to a folder on a disk")
    with tempfile.TemporaryDirectory(prefix="scratch-", dir=HOME) as folder:
        yield Path(folder)
