// Countersign as a client of the official server, in each protocol version.

import assert from "node:assert/strict";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { McpServer, createMcpHandler, fromJsonSchema } from "@modelcontextprotocol/server";
import { listen, start } from "./product.js";

/** The protocol version and the arguments of each call. @type {unknown[]} */
const received = [];

const handler = createMcpHandler(() => {
  const server = new McpServer({ name: "crm", version: "1" });
  const properties = /** @type {const} */ ({ text: { type: "string" }, details: { type: "object" } });
  const inputSchema = fromJsonSchema({ type: "object", properties });
  server.registerTool("file_note", { inputSchema }, () => ({ content: [{ type: "text", text: "Filed." }] }));
  return server;
});

const url = await listen(
  createServer(async (request, response) => {
    const body = (await text(request)) || undefined;
    const message = JSON.parse(body ?? "{}");
    const headers = /** @type {Record<string, string>} */ (request.headers);
    if (headers.authorization !== "Bearer crm-secret") return response.writeHead(401).end();
    // A server of 2025 does not know this method.
    if (request.url === "/old" && message.method === "server/discover") return response.writeHead(400).end();
    if (message.method === "tools/call") {
      received.push([headers["mcp-protocol-version"], message.params.arguments]);
    }
    const reply = await handler.fetch(new Request(url, { method: request.method, headers, body }));
    response.writeHead(reply.status, Object.fromEntries(reply.headers)).end(await reply.text());
  }),
);

const tool = { type: "mcp", token_env: "CRM_TOKEN", actions: { file_note: "allowed" } };
const { countersign } = await start({
  tools: { old: { ...tool, url: `${url}/old` }, new: { ...tool, url: `${url}/new` } },
});

for (const [tool, version] of [["old", "2025-11-25"], ["new", "2026-07-28"]]) {
  test(`a tool is listed and called in ${version}`, async () => {
    assert.match(await countersign.run("discover", "mcp", "--connection", tool), /file_note/);
    const parameters = { text: "Call back", details: { amounts: [1234567.89, null], urgent: true } };
    const action = JSON.stringify({ tool, action: "file_note", parameters });
    assert.match(await countersign.run("call", "invoke_action", action), /Filed\./);
    assert.deepEqual(received.splice(0), [[version, parameters]]);
  });
}
