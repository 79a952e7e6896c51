"""The memory of `serve` with many runs that wait for approval, against none."""

import argparse
import time

from .countersign import Installation, Server, direct, sandbox
from .process import BenchError, scratch
from .report import table

TOOLS = {"customers": {"allow_create": "on-confirmation"}}
WARM_UP = 2000
IDLE_S = 5


def warm_up(server: Server) -> None:
    lookup = {"tool": "customers", "top": 1}
    server.repeat(WARM_UP, direct("lookup_data"), lookup, "completed")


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
            run = server.repeat(count, direct("create_record"), create, "waiting")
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
