"""The four ways in, each timed from outside. A job fails unless its reply holds what it should."""

import json
import subprocess
import tempfile
import time
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import partial
from http.cookiejar import CookieJar
from itertools import cycle
from statistics import median
from typing import Literal

from ..countersign import AGENT, USER, Installation, Server
from ..process import ENV, BenchError, Child, fetch
from ..stub.replies import Json

Interface = Literal["API", "Command line", "MCP", "Page"]
Nodes = Iterator[Server]
LEAST_TRIES = 3
MOST_TRIES = 9
ENOUGH_S = 1.5


@dataclass(frozen=True)
class Cost:
    feature: str
    through: Interface
    milliseconds: float
    peak_mib: float


@dataclass(frozen=True)
class Interfaces:
    """Each job has a process of its own, so that its peak memory is its own."""

    installation: Installation
    nodes: int = 1
    """Each request goes to the next one, and their memory is added up."""

    def api(self, feature: str, path: str, body: object = None, *, holds: str) -> Cost:
        return self.served(feature, "API", lambda nodes: next(nodes).send(path, body), holds)

    def upload(self, feature: str, ending: str, content: bytes, *, holds: str) -> Cost:
        """Under a new name each time, since a file that comes again is not stored again."""

        def job(nodes: Nodes) -> bytes:
            return next(nodes).send(f"files?name=file-{time.time_ns()}.{ending}", content)

        return self.served(feature, "API", job, holds)

    def mcp(self, feature: str, method: str, parameters: Json, *, holds: str) -> Cost:
        headers = {
            "Authorization": f"Bearer {self.installation.run('token', USER, '--scope=mcp')}",
            "Accept": "application/json, text/event-stream",
            "Content-Type": "application/json",
            "MCP-Protocol-Version": "2025-06-18",
        }
        body = {"jsonrpc": "2.0", "id": 1, "method": method, "params": parameters}

        def job(nodes: Nodes) -> bytes:
            return fetch(f"{next(nodes).url}/mcp/{AGENT}", headers, body)

        return self.served(feature, "MCP", job, holds)

    def page(self, feature: str, path: str, *, holds: str) -> Cost:
        browser = urllib.request.build_opener(
            urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor(CookieJar())
        )

        def sign_in(server: Server) -> None:
            link = self.installation.run("link", USER, "--url", server.url)
            browser.open(link, b"next=/account").close()

        def job(nodes: Nodes) -> bytes:
            return bytes(browser.open(next(nodes).url + path).read())

        return self.served(feature, "Page", job, holds, prepare=sign_in)

    def served(
        self,
        feature: str,
        through: Interface,
        job: Callable[[Nodes], bytes],
        holds: str,
        prepare: Callable[[Server], None] = lambda _: None,
    ) -> Cost:
        with ExitStack() as stack:
            servers = [stack.enter_context(self.installation.serve()) for _ in range(self.nodes)]
            for server in servers:
                prepare(server)
                # A server reads `$metadata` once, and a command each time.
                server.send(f"agents/{AGENT}/tools")
            milliseconds = _milliseconds(feature, partial(job, cycle(servers)), holds)
            peak = sum(server.child.peak_rss_mib() for server in servers)
            return Cost(feature, through, milliseconds, peak)

    def command(self, feature: str, *arguments: str, holds: str) -> Cost:
        peaks = [0.0]

        def run() -> bytes:
            with tempfile.TemporaryFile() as printed, tempfile.TemporaryDirectory() as folder:
                command = self.installation.command(*arguments)
                child = Child(
                    subprocess.Popen(command, cwd=folder, env=ENV, stdout=printed, text=True)
                )
                while child.process.poll() is None:
                    # An ended process has no figures, and `wait4` would count this one's memory.
                    with suppress(IndexError, OSError):
                        peaks.append(child.peak_rss_mib())
                    time.sleep(0.002)
                if child.process.returncode:
                    raise BenchError(f"{arguments} failed")
                printed.seek(0)
                return printed.read()

        return Cost(feature, "Command line", _milliseconds(feature, run, holds), max(peaks))


def _milliseconds(feature: str, job: Callable[[], bytes], holds: str) -> float:
    """The median of several tries."""
    times: list[float] = []
    while len(times) < (MOST_TRIES if sum(times) < ENOUGH_S else LEAST_TRIES):
        start = time.perf_counter()
        reply = job()
        times.append(time.perf_counter() - start)
        if holds.encode() not in reply:
            raise BenchError(f"{feature}: no {json.dumps(holds)} in {reply[-2000:]!r}")
    return median(times) * 1000
