// The official conformance suite. `not-applicable/` lists what it may fail, and why; a failure
// that is not listed fails this test, and so does a listed one that passes.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer, request } from "node:http";
import { test } from "node:test";
import { listen, start } from "./product.js";

const { endpoint, token } = await start();

// The suite cannot send a token, so this adds one and changes nothing else.
const url = await listen(
  createServer((incoming, outgoing) => {
    const headers = [...incoming.rawHeaders, "Authorization", `Bearer ${token}`];
    const onward = request(endpoint, { method: incoming.method, headers }, (reply) =>
      reply.pipe(outgoing.writeHead(reply.statusCode ?? 502, reply.rawHeaders)),
    );
    incoming.pipe(onward.on("error", () => outgoing.destroy()));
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
