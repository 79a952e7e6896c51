"""One contestant against its own stub, with every batch of runs checked."""

import json
import os
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Literal

from . import model
from .countersign import USER, Installation
from .process import BUILD, HOME, ROOT, BenchError, Child, scratch, spawn
from .stub import customers, metadata
from .stub.replies import Call, Json, Script

SCENARIO = json.loads((ROOT / "scenario.json").read_text())
MODEL_CALLS = len(SCENARIO["lookups"]) + 1
LOOKUPS = sum(map(len, SCENARIO["lookups"]))

Sample = dict[str, float]


@dataclass(frozen=True)
class Contestant:
    command: list[str]
    through: Literal["library", "serve"] | None = None

    def call(self, lookup: Json) -> Call:
        """The same lookup, in the words of this contestant's tools."""
        rows = customers.select({f"${option}": str(value) for option, value in lookup.items()})
        holds = [rows[0]["number"], rows[-1]["number"], rows[-1]["email"]]
        if not self.through:
            return Call("list_customers", lookup, holds)
        arguments = {name.replace("orderby", "order_by"): value for name, value in lookup.items()}
        return Call("lookup_data", {"tool": "customers", **arguments}, holds)


@dataclass
class Session:
    driver: Child
    measured: Child
    """The server if there is one, or else the driver."""
    stub: model.Stub
    started: float

    def batch(self, runs: int, concurrency: int) -> Sample:
        before, stub_cpu = self.stub.counts(), self.stub.child.cpu_s()
        cpu, start = self.measured.cpu_s(), time.perf_counter()
        self.driver.send(f"{runs} {concurrency}")
        reply = self.driver.receive()
        end, cpu_end = time.perf_counter(), self.measured.cpu_s()
        if reply != "ok":
            raise BenchError(f"expected 'ok', got {reply!r}")
        stub_cpu, seen = self.stub.child.cpu_s() - stub_cpu, self.stub.counts() - before
        expected = {"model_requests": runs * MODEL_CALLS, "odata_requests": runs * LOOKUPS}
        if any(seen[key] != count for key, count in expected.items()):
            raise BenchError(f"expected {expected}, stub saw {dict(seen)}")
        return {
            "cpu_ms_per_run": (cpu_end - cpu) * 1000 / runs,
            "wall_ms_per_run": (end - start) * 1000 / runs,
            "runs_per_s": runs / (end - start),
            "wall_since_spawn_ms": (end - self.started) * 1000,
            "peak_rss_mib": self.measured.peak_rss_mib(),
            "mapped_mib": self.measured.mapped_mib(),
            "stub_ceiling_per_s": runs / stub_cpu,
            "kilobytes_per_run": seen["model_request_bytes"] / runs / 1000,
            "load_average": os.getloadavg()[0],
        }


@contextmanager
def session(contestant: Contestant, model_delay: float = 0) -> Iterator[Session]:
    turns = [[contestant.call(lookup) for lookup in turn] for turn in SCENARIO["lookups"]]
    places = {"python": sys.executable, "home": HOME, "build": BUILD}
    command = [part.format_map(places) for part in contestant.command]
    with ExitStack() as stack:
        folder = stack.enter_context(scratch())
        stub = stack.enter_context(model.stub(Script(turns, SCENARIO["answer"]), model_delay))
        env = {
            "PEERS_URL": stub.url,
            "PEERS_COMPANY": f"{stub.url}/BC/api/v2.0/companies({customers.COMPANY_ID})",
            "PEERS_SCRATCH": str(folder),
        }
        installation, server = None, None
        if contestant.through:
            erp, tools = {"url": f"{stub.url}/BC"}, dict.fromkeys(metadata.SETS, Json())
            installation = Installation(folder, erp, tools, stub.url, SCENARIO["instructions"])
            env |= {"COUNTERSIGN_DATA": str(installation.data), "COUNTERSIGN_USER": USER}
        started = time.perf_counter()
        if installation and contestant.through == "serve":
            server = stack.enter_context(installation.serve())
            env |= {"COUNTERSIGN_URL": server.url, "COUNTERSIGN_TOKEN": server.token}
        driver = stack.enter_context(spawn(command, env))
        yield Session(driver, server.child if server else driver, stub, started)
        if installation:
            installation.run("audit", "verify")
