"""Reads a script as one line of JSON, prints its URL, then serves until stopped."""

import argparse
import asyncio
import socket
from collections import Counter
from itertools import takewhile

import msgspec
from aiohttp import web

from . import customers, metadata
from .replies import Script, call_id, replies

BACKLOG = 4096
LARGEST_REQUEST = 64 << 20


class Stub:
    def __init__(self, script: Script, model_delay: float, copies: int) -> None:
        self.replies = replies(script)
        self.expected = {
            call_id(turn, index): call.result_holds
            for turn, calls in enumerate(script.turns)
            for index, call in enumerate(calls)
        }
        self.model_delay = model_delay
        self.metadata = metadata.document(copies).encode()
        self.definitions = [{"entitySetName": name} for name in metadata.sets(copies)]
        self.pages: dict[str, bytes] = {}
        self.counts: Counter[str] = Counter()
        self.latest: dict[int, bytes] = {}

    async def chat(self, request: web.Request) -> web.StreamResponse:
        raw = await request.read()
        self.counts.update(model_requests=1, model_request_bytes=len(raw))
        body = msgspec.json.decode(raw)
        tail = takewhile(lambda m: m["role"] != "user", reversed(body["messages"]))
        # Ids may not repeat within a conversation, so later messages' have a prefix.
        earlier = sum(m["role"] == "user" for m in body["messages"]) - 1
        prefix = f"m{earlier}_" if earlier else ""
        answers = (m for m in tail if m["role"] == "tool")
        results = {m["tool_call_id"].removeprefix(prefix): str(m["content"]) for m in answers}
        events = self.replies.get(len(results))
        if not body.get("stream"):
            return refusal("the request is not streamed")
        if events is None or not all(self.is_right(*result) for result in results.items()):
            return refusal(f"unexpected tool results: {[it[:300] for it in results.values()]}")
        self.latest[len(results)] = raw
        if prefix:
            events = [event.replace(b'"call_', f'"{prefix}call_'.encode()) for event in events]
        if self.model_delay:
            await asyncio.sleep(self.model_delay)
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        await response.prepare(request)
        for event in events[:-1]:
            await response.write(event)
        await response.write_eof(events[-1])
        return response

    def is_right(self, call: str, result: str) -> bool:
        return call in self.expected and all(text in result for text in self.expected[call])

    async def rows(self, request: web.Request) -> web.Response:
        self.counts["odata_requests"] += 1
        if request.query_string not in self.pages:
            try:
                self.pages[request.query_string] = customers.page(request.query)
            except ValueError as error:
                return refusal(str(error))
        return web.Response(body=self.pages[request.query_string], content_type="application/json")

    async def schema(self, _: web.Request) -> web.Response:
        return web.Response(body=self.metadata, content_type="application/xml")

    async def captions(self, _: web.Request) -> web.Response:
        return web.json_response({"value": self.definitions})

    async def stats(self, _: web.Request) -> web.Response:
        return web.json_response(self.counts)

    async def requests(self, _: web.Request) -> web.Response:
        """The latest request for each turn of the script."""
        body = b"[%s]" % b",".join(self.latest.values())
        return web.Response(body=body, content_type="application/json")


def refusal(message: str) -> web.Response:
    return web.json_response({"error": {"message": message}}, status=400)


async def companies(_: web.Request) -> web.Response:
    return web.json_response({"value": [{"id": customers.COMPANY_ID, "name": "Fictional Ltd"}]})


async def no_routes(_: web.Request) -> web.Response:
    return web.json_response({"value": []})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model-delay", type=float, default=0, help="seconds")
    parser.add_argument("--copies", type=int, default=1, help="of the 20 sets, in $metadata")
    args = parser.parse_args()
    stub = Stub(msgspec.json.decode(input(), type=Script), args.model_delay, args.copies)
    app = web.Application(client_max_size=LARGEST_REQUEST)
    app.router.add_post("/v1/chat/completions", stub.chat)
    app.router.add_get("/BC/api/v2.0/companies", companies)
    app.router.add_get("/BC/api/v2.0/$metadata", stub.schema)
    app.router.add_get("/BC/api/v2.0/{company}/customers", stub.rows)
    app.router.add_get("/BC/api/v2.0/entityDefinitions", stub.captions)
    app.router.add_get("/BC/api/v2.0/apicategoryroutes", no_routes)
    app.router.add_get("/stats", stub.stats)
    app.router.add_get("/requests", stub.requests)
    sock = socket.create_server(("127.0.0.1", 0), backlog=BACKLOG)
    print(f"http://127.0.0.1:{sock.getsockname()[1]}", flush=True)
    web.run_app(app, sock=sock, backlog=BACKLOG, access_log=None, print=None)


if __name__ == "__main__":
    main()
