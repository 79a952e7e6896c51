// Countersign as a server to the official client, on each transport and protocol version.

import assert from "node:assert/strict";
import { join } from "node:path";
import { after, test } from "node:test";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { start } from "./product.js";

const { countersign, endpoint, token } = await start();
const headers = { Authorization: `Bearer ${token}` };

const transports = {
  HTTP: () => new StreamableHTTPClientTransport(endpoint, { requestInit: { headers } }),
  stdio: () =>
    new StdioClientTransport({
      command:
        process.env.COUNTERSIGN_BIN ?? join(import.meta.dirname, "../../target/debug/countersign"),
      args: ["mcp", "--agent", "assistant", "--as", "ana", "--url", endpoint.origin],
      env: /** @type {Record<string, string>} */ (countersign.env),
    }),
};

/** @param {Client} client @param {string} name @param {Record<string, unknown>} args */
async function call(client, name, args) {
  const result = await client.callTool({ name, arguments: args });
  return { ...result, facts: /** @type {Record<string, string>} */ (result.structuredContent) };
}

for (const [kind, transport] of Object.entries(transports)) {
  for (const version of ["2025-11-25", "2026-07-28"]) {
    test(`${kind}, ${version}`, async (t) => {
      const mode = version === "2025-11-25" ? "legacy" : { pin: version };
      const client = new Client(
        { name: "test", version: "1" },
        { versionNegotiation: { mode }, capabilities: { elicitation: { form: {}, url: {} } } },
      );
      let asked = 0;
      client.setRequestHandler("elicitation/create", () => {
        asked += 1;
        return { action: "accept", content: {} };
      });
      await client.connect(transport());
      after(() => client.close());
      assert.equal(client.getNegotiatedProtocolVersion(), version);

      await t.test("the instructions are the agent's, with its catalogue", () => {
        assert.match(client.getInstructions() ?? "", /You help accountants[^]*customers \[read, modify\*]/);
      });

      await t.test("the tools are the agent's verbs, with what each may do", async () => {
        const { tools } = await client.listTools();
        const hints = tools.map(({ name, annotations: it }) => [name, it?.readOnlyHint, it?.destructiveHint]);
        assert.deepEqual(hints, [
          ["describe_tool", true, false],
          ["lookup_data", true, false],
          ["query_data", true, false],
          ["modify_record", false, true],
          ["write_many", false, true],
          ["undo", false, true],
          ["get_document", true, false],
          ["get_outcome", true, false],
        ]);
      });

      await t.test("the agent's slash commands are prompts", async () => {
        const inputs = [{ name: "customer", required: true }, { name: "days", description: "Default: 30" }];
        const { prompts } = await client.listPrompts();
        assert.deepEqual(prompts, [{ name: "quote", description: "Draft a quote", arguments: inputs }]);
        /** @param {Record<string, string>} given */
        const quote = (given) => client.getPrompt({ name: "quote", arguments: given });
        const { messages } = await quote({ customer: 'Oak "days=1" Ltd', days: "" });
        const content = { type: "text", text: 'Quote Oak "days=1" Ltd for 30 days.' };
        assert.deepEqual(messages, [{ role: "user", content }]);
        await assert.rejects(quote({}), /needs `customer`/);
        await assert.rejects(quote({ customer: "Oak", day: "1" }), /Did you mean `days`/);
        await assert.rejects(client.getPrompt({ name: "elsewhere" }), /no prompt `elsewhere`/);
      });

      await t.test("a read gives rows, and a forbidden write an error", async () => {
        const read = await call(client, "lookup_data", { tool: "customers", filter: "number eq 'C10000'" });
        assert.match(read.facts.text, /Alder Creek Dental/);
        const { isError, facts } = await call(client, "delete_record", { tool: "customers", key: "C10000" });
        assert.deepEqual([isError, facts.status], [true, "denied"]);
      });

      await t.test("a file is a resource", async () => {
        const sql = "SELECT min(number) AS number FROM salesInvoices WHERE status = 'Open'";
        const key = (await call(client, "query_data", { sql })).facts.text.match(/^number\n(.+)$/m)?.[1];
        const { content } = await call(client, "get_document", { tool: "salesInvoices", key });
        const link = content.find((block) => block.type === "resource_link");
        assert.ok(link, JSON.stringify(content));
        const [file] = (await client.readResource({ uri: link.uri })).contents;
        assert.ok("blob" in file);
        assert.deepEqual([file.mimeType, atob(file.blob).slice(0, 5)], ["application/pdf", "%PDF-"]);
      });

      await t.test("a change waits for a person, whom the client cannot stand in for", async () => {
        const change = { tool: "customers", key: "C10000", values: { city: `${kind} ${version}` } };
        const { facts } = await call(client, "modify_record", change);
        assert.equal(facts.status, "waiting");
        assert.equal((await call(client, "modify_record", change)).facts.call, facts.call);

        const id = facts.approval_url.replace(`${endpoint.origin}/approvals/`, "");
        /** @param {string} bearer */
        const approve = (bearer) =>
          fetch(new URL(`/api/v1/approvals/${id}`, endpoint), {
            method: "POST",
            headers: { Authorization: `Bearer ${bearer}`, "Content-Type": "application/json" },
            body: JSON.stringify({ decision: "approve" }),
          });
        assert.equal((await approve(token)).status, 403);
        assert.equal((await call(client, "get_outcome", { call: facts.call })).facts.status, "waiting");

        const outcome = call(client, "get_outcome", { call: facts.call, wait_seconds: 45 });
        assert.ok((await approve(await countersign.run("token", "ana", "--scope", "approve"))).ok);
        assert.match((await outcome).facts.text, /^Approved by ana\. Modified customers C10000/);
        assert.equal(asked, 0);
      });

      await t.test("a number that a float has mangled is refused", async () => {
        const values = { creditLimit: 0.1 + 0.2 };
        const change = { tool: "customers", key: "C10000", values };
        const { isError, content } = await call(client, "modify_record", change);
        assert.equal(isError, true);
        assert.match(JSON.stringify(content), /0\.30000000000000004 has more than 15 digits/);
      });
    });
  }
}
