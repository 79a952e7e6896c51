"""What the Python contestants share: clients, the 20 tools and the harness protocol."""

import asyncio
import json
import os
import sys
from collections.abc import Awaitable, Callable, Iterator
from pathlib import Path

import aiohttp
from openai import AsyncOpenAI, DefaultAioHttpClient

URL = os.environ["PEERS_URL"]
COMPANY = os.environ["PEERS_COMPANY"]
SCENARIO = json.loads(Path("scenario.json").read_text())
TOOLS = json.loads(Path("tools.json").read_text())
INSTRUCTIONS: str = SCENARIO["instructions"]
MODEL = "gpt-4o"
MAX_TURNS = 10

Tool = Callable[..., Awaitable[str]]
Run = Callable[[str], Awaitable[str]]


def model_client() -> AsyncOpenAI:
    """The SDK's aiohttp transport, which it recommends for concurrency."""
    return AsyncOpenAI(
        base_url=f"{URL}/v1", api_key="stub", max_retries=0, http_client=DefaultAioHttpClient()
    )


def _tool(http: aiohttp.ClientSession, name: str, description: str) -> Tool:
    url = f"{COMPANY}/{name.removeprefix('list_')}"

    async def tool(
        filter: str | None = None,
        select: str | None = None,
        orderby: str | None = None,
        expand: str | None = None,
        top: int | None = None,
        skip: int | None = None,
    ) -> str:
        query = {
            "$filter": filter,
            "$select": select,
            "$orderby": orderby,
            "$expand": expand,
            "$top": top,
            "$skip": skip,
        }
        params = {key: value for key, value in query.items() if value is not None}
        async with http.get(url, params=params, raise_for_status=True) as response:
            return await response.text()

    properties = TOOLS["parameters"]["properties"]
    arguments = "".join(f"    {key}: {spec['description']}\n" for key, spec in properties.items())
    tool.__name__ = tool.__qualname__ = name
    tool.__doc__ = f"{description}\n\nArgs:\n{arguments}"
    return tool


def tools() -> list[Tool]:
    """Typed, documented functions; each framework derives its own schemas from them."""
    http = aiohttp.ClientSession()
    return [_tool(http, name, description) for name, description in TOOLS["tools"].items()]


async def serve(run: Run) -> None:
    """Answer each `RUNS CONCURRENCY` line with `ok` once every run streamed the right text."""

    async def worker(queue: Iterator[int]) -> None:
        for _ in queue:
            answer = await run(SCENARIO["prompt"])
            if answer != SCENARIO["answer"]:
                sys.exit(f"wrong answer: {answer!r}")

    for line in sys.stdin:
        runs, concurrency = map(int, line.split())
        queue = iter(range(runs))
        await asyncio.gather(*(worker(queue) for _ in range(concurrency)))
        print("ok", flush=True)
