"""The stub as the harness sees it: what it was asked, and what that costs in tokens."""

import json
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import msgspec

from .process import HOME, ROOT, Child, fetch_json, output, spawn
from .stub.replies import Json, Script


@dataclass
class Stub:
    child: Child
    url: str

    def counts(self) -> Counter[str]:
        return Counter(fetch_json(f"{self.url}/stats"))

    def tokens_per_run(self) -> int:
        requests = fetch_json(f"{self.url}/requests")
        return tokens(text for request in requests for text in _texts(request))


@contextmanager
def stub(script: Script, model_delay: float = 0, copies: int = 1) -> Iterator[Stub]:
    command = [sys.executable, "-m", "bench.stub", f"--model-delay={model_delay}"]
    with spawn([*command, f"--copies={copies}"], {"PYTHONPATH": str(ROOT.parent)}) as child:
        child.send(msgspec.json.encode(script).decode())
        yield Stub(child, child.receive())


def tokens(texts: Iterable[str]) -> int:
    """By the o200k_base encoding."""
    return int(output(["node", HOME / "node/tokens.mjs"], json.dumps(list(texts))))


def _texts(request: Json) -> Iterator[str]:
    """What a model reads of a request. JSON's escapes are not among it."""
    for tool in request["tools"]:
        yield json.dumps(tool["function"], separators=(",", ":"), ensure_ascii=False)
    for message in request["messages"]:
        content = message.get("content") or ""
        yield from [content] if isinstance(content, str) else (part["text"] for part in content)
        for call in message.get("tool_calls") or []:
            yield from (call["function"]["name"], call["function"]["arguments"])
