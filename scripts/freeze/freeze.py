"""Has a released binary write every kind of event, and keeps what it stored for the tests.

    .ci/postgres python3 scripts/freeze/freeze.py PATH/TO/countersign

It needs `faketime` and `pg_dump`, and writes crates/store/tests/released/VERSION.zip.
docs/storage.md says what that holds.
"""

import json
import os
import re
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import zipfile
from contextlib import closing
from datetime import timedelta
from pathlib import Path
from typing import Any

from product import FIRST_DAY, Product
from stand_ins import StandIns

HERE = Path(__file__).resolve().parent
PASSWORD = "a fictional password"
SECRET = "a fictional key"

# These are taken out again, so that the frozen configuration names no server but the sandbox.
PASSING_CONFIGURATION = """
providers:
  stand-in:
    kind: anthropic
    endpoint: $STAND_INS
    api_key_env: MODEL_KEY
    prices: {small: {input: 1.25, output: 10}}
connections:
  own:
    url: $SANDBOX
    company: Larkspur Office Supply
    auth: {kind: delegated, tenant: example.com, client_id: sandbox,
           client_secret_env: BC_SECRET, authority: "$AUTHORITY"}
tool_configurations:
  outside:
    allow_write_operations: true
    tools:
      crm: {type: mcp, url: $STAND_INS/mcp, actions: {search: allowed}}
agents:
  talker:
    provider: stand-in
    model: small
    users: ["*"]
    context_tokens: 1000
    approval_hours: 1
    tool_configurations: [outside]
    permission_sets: [everything]
"""


def approval(run: Any) -> str:
    assert run["status"] == "waiting", run
    return str(run["approvals"][0]["id"])


class Story:
    """One store's life, from its first configuration to the requests that are left waiting."""

    def __init__(self, product: Product) -> None:
        self.product = product
        self.stand_ins = StandIns()
        self.sandbox = product.listen("sandbox")

    def ask(self, message: str, *options: str) -> Any:
        return self.product.json("ask", message, *options)

    def call(self, verb: str, arguments: Any, *options: str) -> Any:
        return self.product.json("call", verb, json.dumps(arguments), *options)

    def decide(self, decision: str, run: Any, *options: str) -> Any:
        return self.product.json("approvals", decision, approval(run), *options)

    def restart_sandbox(self, *options: str) -> None:
        self.sandbox.stop()
        self.sandbox = self.product.listen("sandbox", *options, address=self.sandbox.address)

    def configure(self, more: str = "") -> None:
        folder = self.product.folder / "configuration"
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        for name, text in [("base", (HERE / "configuration.yaml").read_text()), ("more", more)]:
            text = text.replace("$SANDBOX", self.sandbox.url)
            text = text.replace("$AUTHORITY", f"http://{self.sandbox.address}")
            (folder / f"{name}.yaml").write_text(text.replace("$STAND_INS", self.stand_ins.url))
        self.product.run("apply", "configuration", "--offline")

    def erase_and_restore(self, database: str | None) -> None:
        """Leaves an erased run, and moves the store to where it stays by way of a backup."""
        product = self.product
        self.configure()
        self.ask("Look around", "--file", "list.csv")
        product.days_passed = 2
        product.run("prune", "--before", str(FIRST_DAY + timedelta(days=1)))
        product.run("backup", "moving.jsonl")
        for file in product.folder.glob("data/countersign.db*"):
            file.unlink()
        if database:
            product.variables["COUNTERSIGN_DATABASE"] = database
        product.run("backup", "--restore", "moving.jsonl")

    def meet_other_servers(self) -> None:
        product = self.product
        product.run("secret", "MODEL_KEY", given=SECRET)
        product.run("secret", "BC_SECRET", given="sandbox")
        self.configure(PASSING_CONFIGURATION)
        product.run("connect", "own", "--as", "ana", given="ana")
        product.run("secret", "BC_SECRET", "--remove")

        talker = ("--agent", "talker")
        self.call("describe_tool", {"tool": "crm"}, *talker)
        search = {"tool": "crm", "action": "search", "parameters": {"text": "Frost"}}
        self.call("invoke_action", search, *talker)
        # The first reply passes `context_tokens`, so the second message is given a summary.
        self.ask("Again", "--conversation", self.ask("Hello", *talker)["conversation"], *talker)

        self.stand_ins.hangs = True
        asking = product.start("ask", "Hello", *talker)
        assert self.stand_ins.hung.wait(60)
        asking.kill()
        lapsing = self.ask("Ask me", "--agent", "clerk")
        product.days_passed += 366
        # A server takes the killed run up, and finds that the question has expired.
        server = product.listen("serve")
        token = product.run("token", "ana")
        killed = server.api(token, "work?agent=talker")[0]["run"]
        for run in [killed, lapsing["id"]]:
            events = f"/api/v1/runs/{run}/events"
            server.send("GET", events, {"Authorization": f"Bearer {token}"}).read()
        server.api(token, "runs?wait=true", {"message": "Send the scout"})
        server.stop()
        product.run("tokens", "--revoke", product.json("tokens")[0]["id"])
        self.configure()

    def sign_in(self) -> None:
        server = self.product.listen("serve")
        link = re.findall(r"/sign-in/link/\S+", self.product.run("link", "maria"))[0]
        cookie = server.form("/account/password", server.form(link), new=PASSWORD)
        server.form("/sign-out", cookie)
        assert not server.form("/sign-in", name="maria", password="not her password")
        assert server.form("/sign-in", name="maria", password=PASSWORD)
        server.stop()

    def finish_work(self) -> None:
        product = self.product
        self.ask("Take notes", "--file", "list.csv", "--out", "downloads")
        self.ask("Remember this", "--idempotency-key", "once")
        self.ask("Look around", "--invoke", "manual")
        self.ask("Look around", "--invoke", "tools-only")
        self.decide("approve", self.ask("Write the plan", "--agent", "writer"), "--as", "maria")

        booking = self.ask("Book the office supplies")
        product.run("approvals", "approve", approval(booking), "--as", "rita", status=1)
        self.decide("reject", booking, "--reason", "Wrong month")
        self.ask("Look around", "--conversation", self.ask("Ask me")["conversation"])

        items = self.call("lookup_data", {"tool": "items", "top": 2, "select": ["number"]})
        numbers = [row[0] for row in items["calls"][0]["table"]["rows"]]
        rows = [{"key": number, "unitPrice": "19.90"} for number in numbers]
        self.call("write_many", {"tool": "items", "operation": "modify", "rows": rows})
        vendor = {"tool": "vendors", "values": {"number": "V-GONE", "displayName": "Gone"}}
        self.decide("approve", self.call("create_record", vendor), "--set", "displayName=Went")
        self.call("delete_record", {"tool": "vendors", "key": "V-GONE"})

        # The sandbox resets this price, so the outcome holds a difference.
        self.restart_sandbox("--quirk", "field-reset")
        line = {"lineType": "Item", "lineObjectNumber": numbers[0], "quantity": 2, "unitPrice": 5}
        quote = {"tool": "salesQuotes", "values": {"customerNumber": "C10010"}}
        whole = {**quote, "children": {"salesQuoteLines": [line]}, "attachments": ["list.csv"]}
        made = self.call("create_record", whole, "--file", "list.csv")
        key = self.decide("approve", made)["changes"][0]["document"]
        order = {"tool": "salesQuotes", "key": key, "action": "makeOrder"}
        self.decide("approve", self.call("invoke_action", order))

        for options in [("--trial",), ()]:
            workload = product.run("workloads", "create", "requests", "Have the clerk ask")
            run = product.json("workloads", "process", workload, *options)
            product.run("approvals", "answer", approval(run), "White", "--as", "maria")

    def lose_replies(self) -> None:
        """Leaves one write that a person has settled, and one that is still unknown."""
        self.restart_sandbox("--quirk", "lost-reply")
        for name in ["Lost and Found", "Lost"]:
            vendor = self.call(
                "create_record", {"tool": "vendors", "values": {"displayName": name}}
            )
            self.product.start("approvals", "approve", approval(vendor)).communicate()
            [unknown] = self.product.json("approvals", "unknown")
            if name == "Lost and Found":
                self.product.run("approvals", "settle", unknown["id"], "--happened")
        self.restart_sandbox()

    def leave_waiting(self) -> dict[str, str]:
        """Returns the ids of the open approvals, by what each is for."""
        product = self.product
        # Ana's edit takes it past the limit. Maria signs, which leaves Omar's signature to come.
        quote = self.ask("Quote the desks")
        quote = self.decide("approve", quote, "--set", "salesQuoteLines.1.quantity=25")
        quote = self.decide("approve", quote, "--as", "maria")
        rows = [{"key": key, "city": "Frostburg"} for key in ["C10020", "C10030"]]
        bulk = {"tool": "customers", "operation": "modify", "rows": rows}
        workload = product.run("workloads", "create", "requests", "Ask me", "--file", "list.csv")
        waiting = {
            "write": self.ask("Book the office supplies"),
            "half_signed": quote,
            "bulk": self.call("write_many", bulk),
            "question": product.json("workloads", "process", workload),
            "sign_off": self.ask("Write the plan", "--agent", "writer"),
            "sub_agent": self.ask("Have the clerk add a vendor"),
        }
        return {name: approval(run) for name, run in waiting.items()}


def tell(product: Product, database: str | None) -> dict[str, bytes]:
    """Plays the story on one engine, and returns the files to keep."""
    folder = product.folder
    (folder / "list.csv").write_text("name,amount\nMüller,12.50\n", encoding="utf-8")
    (folder / "scenarios").mkdir()
    shutil.copy(HERE / "scenarios.yaml", folder / "scenarios")
    story = Story(product)
    story.erase_and_restore(database)
    story.meet_other_servers()
    story.sign_in()
    story.finish_work()
    story.lose_replies()
    users = ["ana", "maria", "omar"]
    facts = {
        "approvals": story.leave_waiting(),
        "tokens": {user: product.run("token", user, "--scope", "run,approve") for user in users},
        "password": PASSWORD,
        "secret": SECRET,
        "sandbox": story.sandbox.url,
    }
    story.sandbox.stop()
    product.run("audit", "verify")
    product.run("backup", "backup.jsonl")
    files = {
        "facts.json": json.dumps(facts, indent=2).encode(),
        "checkpoint.json": product.run("audit", "checkpoint").encode(),
        "evidence.jsonl": product.run("audit", "export", "--format", "evidence").encode() + b"\n",
    }
    kept = ["backup.jsonl", "scenarios/scenarios.yaml", "data/secret.key"]
    kept.append("data/sandbox/books.jsonl")
    if database:
        dump = subprocess.check_output(["pg_dump", "--inserts", "--no-owner", database])
        # Only psql understands these lines.
        files["postgres.sql"] = re.sub(rb"(?m)^\\(un)?restrict .*\n", b"", dump)
    else:
        # The last commits are in a side file until they are moved over.
        with closing(sqlite3.connect(folder / "data/countersign.db")) as connection:
            connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        kept.append("data/countersign.db")
    files |= {name: (folder / name).read_bytes() for name in kept}
    for name, content in files.items():
        assert bytes(folder) not in content, f"{name} names this machine's folder"
    return files


def main() -> None:
    binary = Path(sys.argv[1]).resolve()
    version = subprocess.check_output([binary, "--version"], text=True).split()[-1]
    target = HERE.parents[1] / f"crates/store/tests/released/{version}.zip"
    if target.exists():
        sys.exit(f"{target} exists, and what a release stored is never made again")
    files: dict[str, bytes] = {}
    for engine, database in [
        ("sqlite", None),
        ("postgres", os.environ["COUNTERSIGN_TEST_POSTGRES"]),
    ]:
        with tempfile.TemporaryDirectory() as folder:
            product = Product(binary, Path(folder))
            try:
                files |= {f"{engine}/{name}": it for name, it in tell(product, database).items()}
            finally:
                product.end_processes()
    target.parent.mkdir(exist_ok=True)
    with zipfile.ZipFile(target, "x", zipfile.ZIP_DEFLATED, compresslevel=9) as archive:
        for name, content in files.items():
            archive.writestr(name, content)


if __name__ == "__main__":
    main()
