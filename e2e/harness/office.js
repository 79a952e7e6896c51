// A small, fictional office on the sandbox: ana asks, maria approves, and visitor has no rights.

/** @param {string} erp @param {string} model */
const configuration = (erp, model) => ({
  "countersign.yaml": `
providers:
  main: {kind: openai-compatible, endpoint: "${model}"}
connections:
  erp: {url: "${erp}", company: Larkspur Office Supply, web_client_url: "https://erp.example.com/BC"}
tool_configurations:
  sales:
    allow_write_operations: true
    tools:
      customers: {allow_modify: on-confirmation}
      items: {}
      salesQuotes:
        allow_create: on-confirmation
        approval_rules:
          - {when: total gt 10000, approvers: [maria], not_requester: true}
      salesQuoteLines: {allow_create: allowed, parent: salesQuotes}
      salesInvoices: {}
      journals: {}
      journalLines: {allow_create: on-confirmation, parent: journals, default_parent: AGENT}
      lineDimensions: {object: dimensionSetLines, parent: journalLines, allow_create: allowed}
      customerPaymentJournals: {}
      customerPayments: {allow_create: on-confirmation, parent: customerPaymentJournals, default_parent: BANK}
      credit: {type: agent, object: credit-control}
  limits:
    allow_write_operations: true
    tools:
      customers: {allow_modify: on-confirmation}
permission_sets:
  desk: {permissions: {"*": RIMX}}
workload_types:
  new-orders: {agent: sales-desk, instructions: Draft a quote for each request, responders: [maria]}
users:
  ana: {permission_sets: [desk], roles: [admin]}
  maria: {permission_sets: [desk]}
  visitor: {}
`,
  "agents/sales-desk.agent.md": `---
name: Sales Desk
description: Answers sales questions and drafts quotes
provider: main
model: test-model
general: true
memory: true
users: ["*"]
tool_configurations: [sales]
permission_sets: [desk]
states: [{name: drafting}, {name: agreed, checkpoint: true, approvers: [maria]}]
handoffs:
  - {label: Draft a reminder, agent: writer, prompt: Draft a reminder, send: true}
---
Help the sales desk.`,
  "agents/credit-control.agent.md": `---
name: Credit Control
description: Judges credit limits
provider: main
model: test-model
users: ["*"]
tool_configurations: [limits]
permission_sets: [desk]
---
Be careful.`,
  "agents/writer.agent.md": `---
name: Writer
description: Drafts letters
provider: main
model: test-model
use_tools: false
users: ["*"]
---
Write plainly.`,
  "prompts/balance.prompt.md": `---
description: A customer's balance
argument-hint: customer
---
What does \${input:customer} owe?`,
});

/**
 * Starts the office, and signs ana in.
 * @param {object} fixtures
 * @param {import("@playwright/test").Page} fixtures.page
 * @param {import("./server.js").Countersign} fixtures.countersign
 * @param {import("./model.js").Model} fixtures.model
 * @param {import("./gateway.js").Gateway} [fixtures.gateway] stands between it and the sandbox
 * @param {(yaml: string) => string} [fixtures.change] alters its `countersign.yaml`
 * @param {string[]} sandboxOptions
 * @returns what reads a path of the company from the sandbox itself
 */
export async function openOffice({ page, countersign, model, gateway, change = (it) => it }, ...sandboxOptions) {
  const erp = await countersign.sandbox(...sandboxOptions);
  const files = configuration((await gateway?.before(erp)) ?? erp, model.url);
  await countersign.apply({ ...files, "countersign.yaml": change(files["countersign.yaml"]) });
  await countersign.serve();
  await countersign.signIn(page, "ana");
  /** @param {string} path @returns {Promise<any[]>} */
  const read = async (path) => (await (await fetch(`${erp}/api/v2.0/${path}`)).json()).value;
  const { id } = (await read("companies")).find((it) => it.name === "Larkspur Office Supply");
  return (/** @type {string} */ path) => read(`companies(${id})/${path}`);
}

/** The arguments that create a quote for desks. @param {string} reference @param {number} quantity */
export function quote(reference, quantity) {
  const line = { lineType: "Item", lineObjectNumber: "1000", quantity, unitPrice: "420.00" };
  return {
    tool: "salesQuotes",
    values: { customerNumber: "C10000", externalDocumentNumber: reference },
    children: { salesQuoteLines: [line] },
    reason: "The customer asked for desks for a new practice.",
  };
}
