"""A model provider and an MCP server, for the events that the scripted model cannot cause."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

TOOL = {
    "name": "search",
    "description": "Finds contacts",
    "inputSchema": {"type": "object", "properties": {"text": {"type": "string"}}},
}


class StandIns(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        # The model leaves the next request unanswered, and sets `hung`, while this is true.
        self.hangs = False
        self.hung = threading.Event()
        threading.Thread(target=self.serve_forever, daemon=True).start()


class Handler(BaseHTTPRequestHandler):
    server: StandIns

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path == "/mcp":
            self.answer_as_mcp_server(request)
        elif self.server.hangs:
            self.server.hangs = False
            self.server.hung.set()
            self.rfile.read()
        else:
            self.answer_as_model()

    def answer_as_model(self) -> None:
        """Speaks Anthropic's format, whose signed reasoning has to be stored raw."""
        thinking = {"type": "thinking", "thinking": "A greeting.", "signature": "c2lnbmVk"}
        usage = {"input_tokens": 900, "cache_read_input_tokens": 100}
        events: list[dict[str, Any]] = [{"type": "message_start", "message": {"usage": usage}}]
        for index, block in enumerate([thinking, {"type": "text", "text": "Hello."}]):
            events.append({"type": "content_block_start", "index": index, "content_block": block})
            events.append({"type": "content_block_stop", "index": index})
        end = {"delta": {"stop_reason": "end_turn"}, "usage": {"output_tokens": 7}}
        events += [{"type": "message_delta", **end}, {"type": "message_stop"}]
        self.reply(200, "text/event-stream", "".join(f"data: {json.dumps(e)}\n\n" for e in events))

    def answer_as_mcp_server(self, request: dict[str, Any]) -> None:
        results = {
            "initialize": {
                "protocolVersion": "2025-11-25",
                "capabilities": {"tools": {}},
                "serverInfo": {"name": "crm", "version": "1"},
            },
            "tools/list": {"tools": [TOOL]},
            "tools/call": {"content": [{"type": "text", "text": "Found nobody."}]},
        }
        if "id" not in request:
            return self.reply(202, "text/plain", "")
        answer: dict[str, Any] = {"jsonrpc": "2.0", "id": request["id"]}
        if request["method"] in results:
            answer["result"] = results[request["method"]]
        else:
            answer["error"] = {"code": -32601, "message": "No such method"}
        self.reply(200, "application/json", json.dumps(answer))

    def reply(self, status: int, media_type: str, body: str) -> None:
        self.send_response(status)
        self.send_header("Content-Type", media_type)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, format: str, *args: Any) -> None:
        """Keeps requests out of the output."""
