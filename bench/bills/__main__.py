"""Enter fictional bills, some with a fault, and count the warnings that each kind gets."""

import argparse
import json
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from datetime import UTC, date, datetime
from pathlib import Path
from random import Random
from typing import Any
from urllib.error import HTTPError
from urllib.request import Request

from ..countersign import Server
from ..process import DIRECT, TIMEOUT_S, BenchError, fetch_json, output, spawn
from ..report import table
from ..stub.replies import Json
from .bills import E_INVOICES, PDFS, Bill, Company, invent
from .einvoices import cii, ubl
from .faults import DUPLICATES, FAULTS, call, duplicate, misread
from .pdf import pdf

FAULTY, ATTACHED, APPROVED = 0.15, 0.8, 0.04
# So many bills come first and are approved, so that a duplicate has something to repeat.
OPENING = 3


@dataclass(frozen=True)
class Outcome:
    fault: str
    layout: str
    is_attached: bool
    is_refused: bool
    kinds: list[str]


def read_company(url: str) -> Company:
    def rows(name: str) -> Any:
        return fetch_json(f"{url}/{name}")["value"]

    record, ordered = (
        rows("companyInformation")[0],
        {it["vendorNumber"] for it in rows("purchaseOrders")},
    )
    vendors = [
        it for it in rows("vendors") if it["blocked"] == "_x0020_" and it["number"] not in ordered
    ]
    if record["country"] == "US":
        # None of its vendors charges sales tax until it is told to.
        for vendor in [it for it in vendors if it["country"] == "US"][::3]:
            headers = {"If-Match": "*", "Content-Type": "application/json"}
            address, body = f"{url}/vendors({vendor['id']})", b'{"taxLiable": true}'
            DIRECT.open(Request(address, body, headers, method="PATCH"), timeout=TIMEOUT_S).close()
            vendor["taxLiable"] = True
    first_day = date.fromisoformat(rows("generalLedgerSetup")[0]["allowPostingFrom"])
    return Company({**record, "url": url}, vendors, first_day)


@contextmanager
def installed(binary: Path) -> Iterator[tuple[list[Company], Server, Server]]:
    """The `payables` template on a new sandbox, as its clerk and as its approver reach it."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        command: list[str | Path] = [binary, "--data", folder / "data"]
        erp = stack.enter_context(spawn([*command, "sandbox", "--listen=127.0.0.1:0"]))
        root = erp.receive().removeprefix("listening on ")
        url, files = f"{root}/api/v2.0/companies", folder / "configuration"
        companies = [read_company(f"{url}({it['id']})") for it in fetch_json(url)["value"]]
        names = [it.record["displayName"] for it in companies]
        output([*command, "init", files, "--template=payables"])
        for file in files.glob("*.yaml"):
            text = (
                file.read_text()
                .replace("YOUR-USER-NAME", "ana")
                .replace("YOUR-APPROVER-NAME", "bo")
            )
            setting = "    allow_write_operations:"
            file.write_text(text.replace(setting, f"    companies: {json.dumps(names)}\n{setting}"))
        services = {
            "providers": {"main": {"kind": "scripted"}},
            "models": {"default": {"model": "none"}},
            "connections": {"erp": {"url": root, "company": names[0]}},
        }
        (files / "services.yaml").write_text(json.dumps(services))
        output([*command, "apply", files])
        tokens = [output([*command, "token", it, "--scope=run,approve"]) for it in ("ana", "bo")]
        child = stack.enter_context(spawn([*command, "serve", "--listen=127.0.0.1:0"]))
        url = child.receive().removeprefix("listening on ")
        yield companies, Server(child, url, tokens[0]), Server(child, url, tokens[1])


def book(bill: Bill, decider: Server, approval: Json) -> None:
    """Approves a right entry, and holds the bill's own total to the sandbox's."""
    run = decider.post(f"approvals/{approval['id']}", {"decision": "approve"})
    found = f"{bill.company['url']}/purchaseInvoices?$filter=vendorInvoiceNumber eq '{bill.number}'"
    totals = [
        it["totalAmountIncludingTax"] for it in fetch_json(found.replace(" ", "%20"))["value"]
    ]
    # Tax may be rounded on each line.
    if (
        len(totals) != 1
        or abs(totals[0] - float(bill.total)) > 0.01 * len(bill.lines + bill.charges) + 1e-6
    ):
        raise BenchError(f"{bill.number} of {bill.total} was booked as {totals}: {run}")


def play(binary: Path, count: int, seed: int, keep: Path | None) -> Iterator[Outcome]:
    plan, today, booked = Random(seed), datetime.now(UTC).date(), list[Bill]()
    later = range(OPENING, count)
    faulty = plan.sample(later, min(round(count * FAULTY), len(later)))
    faults = dict(zip(faulty, plan.sample(FAULTS, len(FAULTS)) * count, strict=False))
    with installed(binary) as (companies, clerk, approver):
        for n in range(count):
            random, fault, serial = Random(f"{seed} {n}"), faults.get(n, ""), 30_000 + n
            if fault in DUPLICATES:
                if not booked:
                    raise BenchError("no bill could be booked, so none can be a duplicate")
                bill = entered = duplicate(fault, random.choice(booked), serial, random)
            else:
                while True:
                    bill = invent(random, companies, serial, today)
                    vendors = next(it.vendors for it in companies if it.record is bill.company)
                    entered = misread(fault, bill, vendors, random)
                    if not fault or entered != bill:
                        break
            write = {"ubl": ubl, "cii": cii}.get(bill.layout.totals, pdf)
            name, content = f"scan{n:04}.{'pdf' if write is pdf else 'xml'}", write(bill)
            upload = json.loads(clerk.send(f"files?name={name}", content))
            is_attached = random.random() < ATTACHED
            arguments = call(entered, today) | ({"attachments": [name]} if is_attached else {})
            path = f"agents/payables-clerk/tools/create_record?wait=true&files={upload['id']}"
            run = json.loads(clerk.send(path, arguments))
            result = run["calls"][0]
            warnings = [{"kind": {"type": result["status"]}, "text": result["text"]}]
            if approval := next(iter(run["approvals"]), None):
                warnings = [it for it in approval["card"]["concerns"] if it["is_warning"]]
                decider = clerk if "ana" in approval["approvers"]["users"] else approver
                if not fault and not bill.is_credit and (n < OPENING or random.random() < APPROVED):
                    book(bill, decider, approval)
                    booked.append(bill)
                else:
                    decider.post(f"approvals/{approval['id']}", {"decision": "reject"})
            elif result["status"] not in ("denied", "invalid"):
                raise BenchError(f"{name} got neither a card nor a refusal: {run}")
            if keep and bool(fault) != bool(warnings):
                (folder := keep / ("missed" if fault else "false")).mkdir(
                    parents=True, exist_ok=True
                )
                case: Json = {"fault": fault, "layout": bill.layout.name, "warnings": warnings}
                case |= {"entered": arguments, "right": call(bill, today), "upload": upload}
                (folder / name).write_bytes(content)
                (folder / f"{name}.json").write_text(json.dumps(case, indent=2))
            kinds = sorted({it["kind"]["type"] for it in warnings})
            yield Outcome(fault, bill.layout.name, is_attached, not approval, kinds)


def summary(heading: str, counted: str, outcomes: list[Outcome], groups: list[str]) -> None:
    def row(label: str, some: list[Outcome]) -> list[str]:
        kinds = Counter(kind for it in some for kind in it.kinds).most_common()
        flagged, refused = sum(bool(it.kinds) for it in some), sum(it.is_refused for it in some)
        why = ", ".join(f"{kind} {times}" for kind, times in kinds)
        share = f"{flagged / len(some):.1%}" if some else ""
        return [label, why, str(len(some)), str(flagged), share, str(refused)]

    rows = [
        row(name, [it for it in outcomes if (it.fault or it.layout) == name]) for name in groups
    ]
    rows.append(row("File attached", [it for it in outcomes if it.is_attached]))
    rows.append(row("File only handed in", [it for it in outcomes if not it.is_attached]))
    headings = [heading, "Concerns", "Bills", counted, "Share", "Of those, refused"]
    table(headings, [*rows, row("**All**", outcomes)], texts=2)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, required=True)
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--keep", type=Path, help="a folder for each miss and false warning")
    given = parser.parse_args()
    try:
        outcomes = list(play(given.binary.resolve(), given.count, given.seed, given.keep))
    except (BenchError, OSError) as error:
        detail = error.read().decode() if isinstance(error, HTTPError) else ""
        print(f"FAILED, {error} {detail}", file=sys.stderr)
        return 1
    summary("Fault", "Warned or refused", [it for it in outcomes if it.fault], list(FAULTS))
    layouts = [it.name for it in PDFS + E_INVOICES]
    summary("Layout", "False warnings", [it for it in outcomes if not it.fault], layouts)
    return 0


if __name__ == "__main__":
    sys.exit(main())
