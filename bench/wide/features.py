"""The jobs. Each function gives their costs at the usual size, and then at ten times that."""

import json
import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path

from .. import model
from ..countersign import AGENT, AT_ONCE, Installation, direct, sandbox
from ..stub import metadata
from ..stub.replies import Call, Script
from .interfaces import Cost, Interfaces, Nodes
from .uploads import FORMATS

Sizes = Iterator[list[Cost]]

FIVE_CUSTOMERS = {"tool": "customers", "top": 5}
SCRIPT = Script([[Call("lookup_data", FIVE_CUSTOMERS, ["customers"])]], "These owe the most.")
QUESTION = "Who owes the most?"
COMPLETED = '"status":"completed"'
COPIES_IN_2_MB = round(2e6 / (len(metadata.document(2)) - len(metadata.document(1))))
LEDGER = "generalLedgerEntries"
PROPOSALS = 200
BATCH = 300


def schema(folder: Path) -> Sizes:
    """2 and 20 MB of `$metadata`"""
    for times in (1, 10):
        with model.stub(SCRIPT, copies=COPIES_IN_2_MB * times) as stub:
            erp = {"url": f"{stub.url}/BC"}
            via = Interfaces(Installation(folder / str(times), erp, {"customers": {}}, stub.url))
            lookup, objects = json.dumps(FIVE_CUSTOMERS), "connections/erp/objects?type=api-page"
            yield [
                via.command("Read it and look up", "call", "lookup_data", lookup, holds="number"),
                via.command("List its objects", "discover", "api-page", holds="vendors9"),
                via.api("List its objects", objects, holds="vendors9"),
                via.page(
                    "Browse its objects",
                    "/setup/tool-configurations/add?name=books&type=api-page",
                    holds="accounts",
                ),
            ]


def tools(folder: Path) -> Sizes:
    """100 and 1,000 tools"""
    with model.stub(SCRIPT, copies=COPIES_IN_2_MB) as stub:
        for count in (100, 1000):
            names = list(metadata.sets(COPIES_IN_2_MB))[:count]
            erp, last = {"url": f"{stub.url}/BC"}, names[-1]
            installation = Installation(
                folder / str(count), erp, {it: {} for it in names}, stub.url
            )
            via, search = Interfaces(installation), {"text": last}
            call = {"name": "find_tools", "arguments": search}
            yield [
                via.command("Check them", "check", str(installation.files), holds=""),
                via.api("A run", "runs?wait=true", {"message": QUESTION}, holds=COMPLETED),
                via.command("A run", "ask", QUESTION, holds=SCRIPT.answer),
                via.api("Find one", f"{direct('find_tools')}?wait=true", search, holds=COMPLETED),
                via.mcp("Find one", "tools/call", call, holds='"status":"ok"'),
                via.mcp("List the verbs", "tools/list", {}, holds="lookup_data"),
                via.api("Effective rights", f"agents/{AGENT}/rights?user=ana", holds=last),
                via.page("Their card", "/setup/tool-configurations/card?name=books", holds=last),
            ]


def turns(folder: Path) -> Sizes:
    """50 and 500 turns, each with a lookup"""
    with model.stub(SCRIPT) as stub:
        installation = Installation(folder, {"url": f"{stub.url}/BC"}, {"customers": {}}, stub.url)
        via = Interfaces(installation)
        for count in (50, 500):
            with installation.serve() as server:
                chat = server.post("runs", {"message": QUESTION})["conversation"]
                message = {"message": QUESTION, "conversation": chat}
                for _ in range(count - 1):
                    server.repeat(1, "runs", message, "completed")
            yield [
                via.api("Show them", f"conversations/{chat}", holds=SCRIPT.answer),
                via.page("Show them", f"/chat/{chat}", holds=SCRIPT.answer),
                via.api("One more", "runs?wait=true", message, holds=COMPLETED),
                via.command("One more", "ask", QUESTION, "--conversation", chat, holds="These"),
            ]


def rows(folder: Path) -> Sizes:
    """10,000 and 100,000 rows"""
    columns = "entryNumber, postingDate, accountNumber, description, debitAmount"
    with sandbox(folder, 100_000) as erp:
        for count in (10_000, 100_000):
            sql = f"SELECT {columns} FROM {LEDGER} LIMIT {count}"
            report = {"type": "report", "sql_report": {"title": "Ledger", "sql": sql}}
            via = Interfaces(Installation(folder / str(count), erp, {LEDGER: {}, "all": report}))
            csv, excel = ({"sql": sql, "download": it} for it in ("csv", "xlsx"))
            query, saved = f"{direct('query_data')}?wait=true", f"{count} rows"
            printed = f"{direct('run_report')}?wait=true"
            statement = folder / "statement.csv"
            lines = (f"2027-01-{n % 28 + 1:02},INV-{n},Payer {n},{n}.25,EUR" for n in range(count))
            statement.write_text("\n".join(["Date,Reference,Payer,Amount,Currency", *lines]))
            counted = json.dumps({"sql": "SELECT count(amount) AS payments FROM statement"})
            with via.installation.serve() as server:
                made = server.post(direct("query_data"), excel)["calls"][0]["files"][0]["id"]
                workbook = server.send(f"files/{made}")
            yield [
                via.api("Download as CSV", query, csv, holds=saved),
                via.command("Download as CSV", "call", "query_data", json.dumps(csv), holds=".csv"),
                via.mcp(
                    "Download as CSV",
                    "tools/call",
                    {"name": "query_data", "arguments": csv},
                    holds=saved,
                ),
                via.api("Download as Excel", query, excel, holds=saved),
                via.api("Print as PDF", printed, {"tool": "all", "format": "pdf"}, holds=".pdf"),
                via.api("Print as Word", printed, {"tool": "all", "format": "word"}, holds=".docx"),
                via.upload("Upload Excel", "xlsx", workbook, holds='"tables":["file_'),
                via.upload("Upload CSV", "csv", statement.read_bytes(), holds='"tables":["file_'),
                via.command(
                    "Upload CSV and query it",
                    *("call", "query_data", counted, "--file", str(statement), "--json"),
                    holds=f"{count} of statement",
                ),
            ]


def formats(folder: Path) -> Sizes:
    """An upload of 300 and 3,000 entries or lines"""
    with sandbox(folder) as erp:
        via = Interfaces(Installation(folder, erp, {LEDGER: {}}))
        for count in (300, 3000):
            yield [
                via.upload(name, ending, make(count), holds=holds)
                for name, (make, ending, holds) in FORMATS.items()
            ]


def history(folder: Path) -> Sizes:
    """10,000 and 100,000 runs, of ten audit entries each"""
    # A start, two turns, six results and an end. These calls ask nothing of the sandbox.
    calls = [{"describe_tool": {"tool": "dimensions"}}] * 6
    scenario = {"request": QUESTION, "script": [{"calls": calls}, {"say": SCRIPT.answer}]}
    granted = {"dimensions": {}, "customers": {"allow_create": "on-confirmation"}}
    create = {"tool": "customers", "values": {"number": "C-TRAIL", "displayName": "Fictional Ltd"}}
    with sandbox(folder) as erp:
        installation = Installation(folder, erp, granted, scenario=scenario)
        via = Interfaces(installation)
        with installation.serve() as server:
            approval = server.post(direct("create_record"), create)["approvals"][0]["id"]
            server.post(f"approvals/{approval}", {"decision": "approve"})
            proposal = {"tool": "customers", "values": {"displayName": "Fictional Traders"}}
            server.repeat(PROPOSALS, direct("create_record"), proposal, "waiting")
        for more in (10_000, 90_000):
            with installation.serve() as server:
                run = server.repeat(more, "runs", {"message": QUESTION}, "completed")
            yield [
                via.command("Verify the chain", "audit", "verify", holds=""),
                via.api("Verify the chain", "audit/verify", b"", holds='"intact":true'),
                via.command("Export as CSV", "audit", "export", holds=run["id"]),
                via.api("Export as evidence", "audit?format=evidence", holds=run["id"]),
                via.command("A document's trail", "audit", "trail", "C-TRAIL", holds="Fictional"),
                via.api("A document's trail", "audit?document=C-TRAIL", holds="Fictional"),
                via.page("A document's trail", "/audit/document?number=C-TRAIL", holds="Fictional"),
                via.page("Home", "/", holds=QUESTION),
                via.page("A chat", f"/chat/{run['conversation']}", holds=SCRIPT.answer),
                via.page("Conversations", "/conversations", holds=QUESTION),
                via.page(f"{PROPOSALS} open approvals", "/approvals", holds="Create customers"),
                via.page("Agent Work", "/work", holds=QUESTION),
                via.page("Audit", "/audit", holds="dimensions"),
                via.page("Usage", "/audit/usage", holds="ana"),
            ]


def nodes(folder: Path) -> Sizes:
    """One node and three, on PostgreSQL"""
    message, granted = {"message": QUESTION}, {"customers": {"allow_create": "on-confirmation"}}
    lookup = {"name": "lookup_data", "arguments": FIVE_CUSTOMERS}

    def follow(nodes: Nodes) -> bytes:
        run = json.loads(next(nodes).send("runs", message))
        return next(nodes).send(f"runs/{run['id']}/events")

    def approve(nodes: Nodes) -> bytes:
        create = {"tool": "customers", "values": {"displayName": "Fictional Traders"}}
        approval = next(nodes).post(direct("create_record"), create)["approvals"][0]["id"]
        return next(nodes).send(f"approvals/{approval}?wait=true", {"decision": "approve"})

    def batch(nodes: Nodes) -> bytes:
        with ThreadPoolExecutor(AT_ONCE) as pool:
            runs = pool.map(lambda node: node.post("runs", message), islice(nodes, BATCH))
            return f"{sum(run['status'] == 'completed' for run in runs)} completed".encode()

    with sandbox(folder) as erp, model.stub(SCRIPT) as stub:
        database = os.environ["COUNTERSIGN_TEST_POSTGRES"]
        installation = Installation(folder, erp, granted, stub.url, database=database)
        for count in (1, 3):
            via = Interfaces(installation, count)
            yield [
                via.api("A run", "runs?wait=true", message, holds=COMPLETED),
                via.served("A run, followed on the next node", "API", follow, COMPLETED),
                via.served("Propose, and approve on the next node", "API", approve, COMPLETED),
                via.served(f"{BATCH} runs, {AT_ONCE} at once", "API", batch, f"{BATCH} completed"),
                via.page("Home", "/", holds=QUESTION),
                via.mcp("A lookup", "tools/call", lookup, holds='"status":"ok"'),
            ]
        installation.run("audit", "verify")
