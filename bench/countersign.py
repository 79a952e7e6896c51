"""Sets up and starts the `countersign` binary, as an administrator would."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .process import BUILD, Child, Command, fetch_json, output, spawn
from .stub.replies import Json

USER = "ana"
AGENT = "assistant"


@dataclass
class Server:
    child: Child
    url: str
    token: str

    @property
    def headers(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {self.token}"}

    def address(self, path: str) -> str:
        """A call there returns once its run has ended or waits for a person."""
        return f"{self.url}/api/v1/{path}?wait=true"

    def post(self, path: str, body: Json) -> Any:
        return fetch_json(self.address(path), self.headers, body)


class Installation:
    """A data folder with one user and one agent, who both may use `tools`."""

    def __init__(
        self, folder: Path, erp: Json, tools: Json, model_url: str = "", instructions: str = ""
    ) -> None:
        self.data = folder / "data"
        provider = {"kind": "openai-compatible", "endpoint": f"{model_url}/v1"}
        configuration = {
            "providers": {"main": provider if model_url else {"kind": "scripted"}},
            "connections": {"erp": erp},
            "tool_configurations": {"books": {"allow_write_operations": True, "tools": tools}},
            "permission_sets": {"books": {"permissions": {"*": "RI"}}},
            "users": {USER: {"permission_sets": ["books"], "roles": ["admin"]}},
        }
        agent = {
            "name": "Assistant",
            "provider": "main",
            "model": "gpt-4o",
            "general": True,
            "users": ["*"],
            "tool_configurations": ["books"],
            "permission_sets": ["books"],
        }
        files = folder / "configuration"
        (files / "agents").mkdir(parents=True)
        (files / "countersign.yaml").write_text(json.dumps(configuration))
        (files / f"agents/{AGENT}.agent.md").write_text(
            f"---\n{json.dumps(agent)}\n---\n{instructions}\n"
        )
        self.run("apply", str(files))
        self.token = self.run("token", USER, "--scope=run,approve")

    def run(self, *arguments: str) -> str:
        return output(_command(self.data, *arguments))

    @contextmanager
    def serve(self) -> Iterator[Server]:
        with _listening(self.data, "serve") as (child, url):
            yield Server(child, url, self.token)


@contextmanager
def sandbox(folder: Path, scale: int = 0) -> Iterator[Json]:
    """Starts the sandbox, and gives the settings of a connection to its first company."""
    with _listening(folder / "sandbox", "sandbox", f"--scale={scale}") as (_, url):
        yield {"url": url, "company": fetch_json(f"{url}/api/v2.0/companies")["value"][0]["id"]}


def _command(data: Path, *arguments: str) -> Command:
    return [BUILD / "countersign", "--data", data, *arguments]


@contextmanager
def _listening(data: Path, *arguments: str) -> Iterator[tuple[Child, str]]:
    with spawn(_command(data, *arguments, "--listen=127.0.0.1:0")) as child:
        yield child, child.receive().removeprefix("listening on ")
