"""The released binary, driven by its command line, its API and its sign-in forms."""

import http.client
import json
import re
import subprocess
import urllib.parse
from datetime import date
from pathlib import Path
from typing import Any

# An approval lasts a year at most. The binary's clock is set to this day, so that the approvals
# outlast every test.
FIRST_DAY = date(2100, 1, 4)


class Server:
    def __init__(self, process: subprocess.Popen[str]) -> None:
        assert process.stdout
        self.process = process
        self.url = process.stdout.readline().split()[-1]
        self.address = urllib.parse.urlsplit(self.url).netloc

    def stop(self) -> None:
        self.process.terminate()
        self.process.wait()

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def send(
        self, method: str, path: str, headers: dict[str, str], body: str | None = None
    ) -> http.client.HTTPResponse:
        connection = http.client.HTTPConnection(self.address, timeout=120)
        connection.request(method, path, body, headers)
        return connection.getresponse()

    def api(self, token: str, path: str, body: Any = None) -> Any:
        headers = {"Authorization": f"Bearer {token}"}
        if body is None:
            reply = self.send("GET", f"/api/v1/{path}", headers)
        else:
            reply = self.send("POST", f"/api/v1/{path}", headers, json.dumps(body))
        assert reply.status < 300, reply.read()
        return json.load(reply)

    def form(self, path: str, cookie: str = "", **fields: str) -> str:
        """Posts a form as a browser would, and returns the cookie that it is given."""
        headers = {"Cookie": cookie, "Content-Type": "application/x-www-form-urlencoded"}
        if cookie:
            page = self.send("GET", "/account", headers).read().decode()
            fields["csrf"] = re.findall('name="csrf" value="(.*?)"', page)[0]
        reply = self.send("POST", path, headers, urllib.parse.urlencode(fields))
        return reply.getheader("Set-Cookie", "").split(";")[0]


class Product:
    def __init__(self, binary: Path, folder: Path) -> None:
        self.binary = binary
        self.folder = folder
        self.days_passed = 0
        self.started: list[subprocess.Popen[str]] = []
        # `faketime` would stand between us and the process, so only its library is borrowed.
        library = subprocess.check_output(["faketime", "-m", "now", "printenv", "LD_PRELOAD"])
        self.variables = {
            "COUNTERSIGN_DATA": "data",
            "COUNTERSIGN_LEASE": "2",
            "LD_PRELOAD": library.decode().strip(),
            "FAKETIME_DONT_FAKE_MONOTONIC": "1",
        }

    def start(self, *arguments: str) -> subprocess.Popen[str]:
        ahead = (FIRST_DAY - date.today()).days + self.days_passed
        process = subprocess.Popen(
            [self.binary, *arguments],
            cwd=self.folder,
            env={**self.variables, "FAKETIME": f"+{ahead}d"},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        self.started.append(process)
        return process

    def run(self, *arguments: str, given: str = "", status: int = 0) -> str:
        process = self.start(*arguments)
        printed, _ = process.communicate(given, timeout=120)
        assert process.returncode == status, f"{arguments}: {printed}"
        return printed.strip()

    def json(self, *arguments: str, status: int = 0) -> Any:
        return json.loads(self.run(*arguments, "--json", status=status))

    def listen(self, *arguments: str, address: str = "127.0.0.1:0") -> Server:
        return Server(self.start(*arguments, "--listen", address))

    def end_processes(self) -> None:
        for process in self.started:
            process.kill()
            process.wait()
