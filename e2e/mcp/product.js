// The binary, configured for a sandbox and serving, for one file of tests.

import { once } from "node:events";
import { after } from "node:test";
import { Countersign } from "../harness/server.js";

/** @param {{ tools?: object, prompts?: object }} [more] besides those that every test has */
export async function start({ tools, prompts } = {}) {
  const countersign = await Countersign.create();
  after(() => countersign.stop());
  countersign.env.CRM_TOKEN = "crm-secret";
  const access = { permission_sets: ["everything"] };
  const configuration = {
    providers: { main: { kind: "scripted" } },
    connections: { erp: { url: await countersign.sandbox(), company: "Larkspur Office Supply" } },
    tool_configurations: {
      books: {
        allow_write_operations: true,
        tools: { customers: { allow_modify: "on-confirmation" }, salesInvoices: {}, ...tools },
      },
    },
    prompts: {
      quote: { description: "Draft a quote", body: "Quote ${input:customer} for ${input:days:30} days." },
      elsewhere: { description: "For another agent", agent: "other", body: "Not here." },
      ...prompts,
    },
    permission_sets: { everything: { permissions: { "*": "RIMDX" } } },
    users: { ana: { ...access, roles: ["admin"] } },
    agents: {
      other: { provider: "main", model: "scripted" },
      assistant: {
        ...access,
        provider: "main",
        model: "scripted",
        general: true,
        users: ["*"],
        tool_configurations: ["books"],
        instructions: "You help accountants.",
      },
    },
  };
  await countersign.apply({ "countersign.yaml": JSON.stringify(configuration) });
  const { url } = await countersign.serve();
  const token = await countersign.run("token", "ana", "--scope", "mcp");
  return { countersign, endpoint: new URL("/mcp/assistant", url), token };
}

/** Listens on a free port of loopback, and gives the address.
 * @param {import("node:http").Server} server */
export async function listen(server) {
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  return `http://127.0.0.1:${port}`;
}
