"""The four ways in, each timed from outside. A job fails unless its reply holds what it should."""

import json
import subprocess
import tempfile
import time
import urllib.request
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from http.cookiejar import CookieJar
from statistics import median
from typing import Literal

from ..countersign import AGENT, USER, Installation, Server
from ..process import ENV, BenchError, Child, fetch
from ..stub.replies import Json

Interface = Literal["API", "Command line", "MCP", "Page"]
MOST_TRIES = 9
ENOUGH_S = 0.3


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

    def api(self, feature: str, path: str, body: object = None, *, holds: str) -> Cost:
        with self.installation.serve() as server:
            send = partial(fetch, f"{server.url}/api/v1/{path}", server.headers, body)
            return _served(feature, "API", server, send, holds)

    def mcp(self, feature: str, method: str, parameters: Json, *, holds: str) -> Cost:
        headers = {
            "Authorization": f"Bearer {self.installation.run('token', USER, '--scope=mcp')}",
            "Accept": "application/json, text/event-stream",
            "Content-Type": "application/json",
            "MCP-Protocol-Version": "2025-06-18",
        }
        body = {"jsonrpc": "2.0", "id": 1, "method": method, "params": parameters}
        with self.installation.serve() as server:
            send = partial(fetch, f"{server.url}/mcp/{AGENT}", headers, body)
            return _served(feature, "MCP", server, send, holds)

    def page(self, feature: str, path: str, *, holds: str) -> Cost:
        browser = urllib.request.build_opener(
            urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor(CookieJar())
        )
        with self.installation.serve() as server:
            link = self.installation.run("link", USER, "--url", server.url)
            browser.open(link, b"next=/account").close()
            send = partial(browser.open, server.url + path)
            return _served(feature, "Page", server, lambda: send().read(), holds)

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


def _served(
    feature: str, through: Interface, server: Server, job: Callable[[], bytes], holds: str
) -> Cost:
    # A server reads `$metadata` once, and a command each time.
    fetch(f"{server.url}/api/v1/agents/{AGENT}/tools", server.headers)
    return Cost(feature, through, _milliseconds(feature, job, holds), server.child.peak_rss_mib())


def _milliseconds(feature: str, job: Callable[[], bytes], holds: str) -> float:
    """The median of several tries; a slow job is done once."""
    times: list[float] = []
    while len(times) < MOST_TRIES and sum(times) < ENOUGH_S:
        start = time.perf_counter()
        reply = job()
        times.append(time.perf_counter() - start)
        if holds.encode() not in reply:
            raise BenchError(f"{feature}: no {json.dumps(holds)} in {reply[-2000:]!r}")
    return median(times) * 1000
