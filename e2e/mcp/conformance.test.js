// The official conformance suite. `not-applicable/` lists what it may fail, and why; a failure
// that is not listed fails this test, and so does a listed one that passes.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer, request } from "node:http";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { listen, start } from "./product.js";

const { endpoint, token } = await start({
  prompts: {
    test_simple_prompt: { description: "Plain", body: "Who owes most?" },
    test_prompt_with_arguments: { description: "Filled", body: "Compare ${input:arg1} with ${input:arg2}." },
  },
});
const authorization = `Bearer ${token}`;

/** The address of a query's result as a file. @param {string} download */
async function file(download) {
  const client = new Client({ name: "test", version: "1" });
  await client.connect(new StreamableHTTPClientTransport(endpoint, { requestInit: { headers: { authorization } } }));
  const sql = "SELECT number FROM customers";
  const { content } = await client.callTool({ name: "query_data", arguments: { sql, download } });
  await client.close();
  return content.find((block) => block.type === "resource_link")?.uri;
}

const read = { name: "lookup_data", arguments: { tool: "customers", top: 1 } };
const record = { tool: "customers", key: "C10000" };

/** What is really asked for where the suite names a tool or resource of its example server.
 * @type {Record<string, { name?: string, arguments?: object, uri?: string }>} */
const standIns = {
  test_simple_text: read,
  test_logging_tool: read,
  test_error_handling: { name: "delete_record", arguments: record },
  test_streaming_elicitation: { name: "modify_record", arguments: { ...record, values: { city: "Oslo" } } },
  "test://static-text": { uri: await file("csv") },
  "test://static-binary": { uri: await file("xlsx") },
};

/** @param {string} body */
function withStandIn(body) {
  if (!Object.keys(standIns).some((name) => body.includes(`"${name}"`))) return body;
  const message = JSON.parse(body);
  Object.assign(message.params, standIns[message.params.name ?? message.params.uri]);
  return JSON.stringify(message);
}

// The suite cannot send a token. This adds one, puts the stand-ins in, and changes no reply.
const url = await listen(
  createServer(async (incoming, outgoing) => {
    const body = withStandIn(await text(incoming));
    const headers = { ...incoming.headers, authorization, "content-length": Buffer.byteLength(body) };
    const standIn = standIns[String(incoming.headers["mcp-name"])];
    if (standIn) Object.assign(headers, { "mcp-name": standIn.name ?? standIn.uri });
    const onward = request(endpoint, { method: incoming.method, headers }, (reply) =>
      reply.pipe(outgoing.writeHead(reply.statusCode ?? 502, reply.rawHeaders)),
    );
    onward.on("error", () => outgoing.destroy()).end(body);
  }),
);

const hook = JSON.stringify(import.meta.resolve("./node20.js"));
const suite = [
  `--import=data:text/javascript,import { register } from "node:module"; register(${hook})`,
  "node_modules/@modelcontextprotocol/conformance/dist/index.js",
];

for (const version of ["2025-11-25", "2026-07-28"]) {
  test(`the server conforms to ${version}`, async () => {
    const options = ["--requirements", version, "--expected-failures", `not-applicable/${version}.yaml`];
    const child = spawn(process.execPath, [...suite, "server", "--url", url, ...options], {
      cwd: import.meta.dirname,
      stdio: "inherit",
    });
    assert.deepEqual(await once(child, "exit"), [0, null]);
  });
}
