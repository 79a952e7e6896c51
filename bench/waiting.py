"""The memory of `serve` with many runs that wait for approval, against none."""

import argparse
import asyncio
import time

import aiohttp

from .countersign import AGENT, Installation, Server, sandbox
from .process import BenchError, scratch
from .report import table
from .stub.replies import Json

TOOLS = {"customers": {"allow_create": "on-confirmation"}}
AT_ONCE = 50
WARM_UP = 2000
IDLE_S = 5


async def start_runs(server: Server, count: int, verb: str, arguments: Json, status: str) -> Json:
    """Makes `count` direct calls, each of which must come to `status`. Gives one of the runs."""
    url, queue = server.address(f"agents/{AGENT}/tools/{verb}"), iter(range(count))
    run: Json = {}

    async def worker(http: aiohttp.ClientSession) -> None:
        nonlocal run
        for _ in queue:
            async with http.post(url, json=arguments, raise_for_status=True) as response:
                run = await response.json()
            if run["status"] != status:
                raise BenchError(f"expected a {status} run, got {run}")

    async with aiohttp.ClientSession(headers=server.headers) as http:
        await asyncio.gather(*(worker(http) for _ in range(AT_ONCE)))
    return run


def warm_up(server: Server) -> None:
    lookup = {"tool": "customers", "top": 1}
    asyncio.run(start_runs(server, WARM_UP, "lookup_data", lookup, "completed"))


def at_rest(label: str, server: Server) -> list[str]:
    cpu = server.child.cpu_s()
    time.sleep(IDLE_S)
    idle_ms = (server.child.cpu_s() - cpu) * 1000 / IDLE_S
    return [label, f"{server.child.rss_mib():.0f}", f"{idle_ms:.1f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=100_000)
    count = parser.parse_args().runs
    create = {"tool": "customers", "values": {"displayName": "Fictional Traders"}}
    with scratch() as folder, sandbox(folder) as erp:
        installation = Installation(folder, erp, TOOLS)
        with installation.serve() as server:
            warm_up(server)
            rows = [at_rest("None", server)]
            run = asyncio.run(start_runs(server, count, "create_record", create, "waiting"))
            rows.append(at_rest(f"{count:,}, in the process that started them", server))
        with installation.serve() as server:
            warm_up(server)
            rows.append(at_rest(f"{count:,}, after a kill and a restart", server))
            run = server.post(f"approvals/{run['approvals'][0]['id']}", {"decision": "approve"})
            if [change["status"] for change in run["changes"]] != ["ok"]:
                raise BenchError(f"the approved run did not write: {run}")
    table(["Runs that wait for approval", "MiB", "Idle CPU, ms a second"], rows)


if __name__ == "__main__":
    main()
