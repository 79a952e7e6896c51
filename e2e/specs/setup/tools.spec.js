import { readFile } from "node:fs/promises";
import { test } from "../../harness/every-key.js";
import { call, expect, inspect } from "../../harness/index.js";
import { openOffice } from "../../harness/office.js";
import { download, field, follow, press, rows, save, say, thread } from "../../harness/page.js";

const SALES = "/setup/tool-configurations/card?name=sales";

/** @param {import("@playwright/test").Page} page @param {string} tool @param {string} action */
async function choose(page, tool, action) {
  await press(page, `Actions for ${tool}`);
  await follow(page, action);
}

test("each kind of object is added, and covered with the rights that it needs", async ({ page, countersign, api }) => {
  await page.goto(`${countersign.url}/setup/tool-configurations/card`);
  await field(page, "Name").fill("all");
  await field(page, "Connection").selectOption("erp");
  await field(page, "Allow Write Operations").check();
  const picks = {
    "API Pages": [/^Sales quotes$/i, /^Rental contracts$/i],
    Tables: [/^Cust. Ledger Entry$/],
    "Web Services": [/^Cust Ledger ?Entries$/i],
    Reports: [/^Trial Balance$/, /^Vendor - List$/],
    "BC Agents": [/credit/i],
    Agents: [/^credit-control$/],
  };
  for (const [kind, captions] of Object.entries(picks)) {
    await press(page, `Add ${kind}`);
    for (const caption of captions) await page.getByRole("checkbox", { name: caption }).check();
    await press(page, "Add Selected");
  }
  await follow(page, "salesQuotes");
  await field(page, "Action, new line of Single Actions").selectOption("makeOrder");
  await field(page, "Setting, new line of Single Actions").selectOption("On Confirmation");
  await save(page);
  expect((await api("configuration/tool_configurations/all")).tools).toEqual({
    salesQuotes: { actions: { makeOrder: "on-confirmation" } },
    rentalContracts: { route: "larkspur/rentals/v1.0" },
    custLedgerEntry: { type: "table", object: "Cust. Ledger Entry", object_id: 21 },
    Cust_LedgerEntries: { type: "web-service" },
    trialBalance: { type: "report", standard_report: "trial-balance" },
    vendorList: { type: "report", object: "Vendor - List", object_id: 301 },
    creditAgent: { type: "bc-agent", object: "CREDIT AGENT" },
    creditControl: { type: "agent", object: "credit-control" },
  });
  await follow(page, "Describe Tool");
  await expect(page.locator("pre").first()).toContainText("salesQuotes [read, action makeOrder*]");

  await page.goto(`${countersign.url}/setup/tool-configurations/cover?name=all`);
  await field(page, "otto").check();
  await press(page, "Grant These Rights");
  const { permission_sets, users } = await api("configuration");
  expect(permission_sets.all.permissions).toEqual({
    salesQuotes: "R",
    "salesQuotes.makeOrder": "X",
    salesOrders: "I",
    rentalContracts: "R",
    "Cust. Ledger Entry": "R",
    Cust_LedgerEntries: "R",
    trialBalance: "X",
    "Vendor - List": "X",
    "CREDIT AGENT.start": "X",
  });
  expect([users.otto.permission_sets, users.maria.permission_sets]).toEqual([["all"], ["desk"]]);
});

test("a tool's line is edited in place, and its menu leads to links and the schema", async ({ page, countersign, api }) => {
  await page.goto(countersign.url + SALES);
  await field(page, "Max. Search Results, journals").fill("7");
  await field(page, "Report Format, aging").selectOption("Word");
  await field(page, "Agent Task Timeout, credit").fill("45");
  await field(page, "Wait For Result, credit").check();
  await save(page);
  await choose(page, "journalLines", "Parent Links");
  await field(page, "Parent Field, new line of Parent Links").selectOption("id");
  await field(page, "Child Field, new line of Parent Links").selectOption("journalId");
  await save(page);
  const { journals, aging, credit, journalLines } = (await api("configuration/tool_configurations/sales")).tools;
  expect([journals, aging, credit, journalLines.parent_links]).toEqual([
    { max_search_results: 7 },
    { type: "report", standard_report: "aged-receivables", report_format: "word" },
    { type: "agent", object: "credit-control", agent_task_timeout: 45 },
    { id: "journalId" },
  ]);

  await page.goto(countersign.url + SALES);
  await choose(page, "customers", "Show Schema");
  await expect(page.getByRole("row", { name: /^taxRegistrationNumber Hidden/ })).toBeVisible();
  expect(await rows(page)).toContainEqual(["displayName", "Display Name", "Text", "100", ""]);
  await page.goto(countersign.url + SALES);
  await choose(page, "customerList", "Show Schema");
  await expect(page.locator("pre")).toContainText(`<ReportParameters id="101">`);
});

test("a report that is added opens on its filters", async ({ page, countersign, model }) => {
  await openOffice({ page, countersign, model });
  await page.goto(`${countersign.url}/setup/tool-configurations/add?name=sales&type=report`);
  await page.getByRole("checkbox", { name: /^Vendor - List$/ }).check();
  await press(page, "Add Selected");
  await expect(page.getByRole("heading", { name: "vendorList" })).toBeVisible();
  await expect(page.getByRole("heading", { name: "Report Filters" })).toBeVisible();
});

test("a report in SQL is written on a blank card, and run with its default filter", async ({ page, countersign, model }) => {
  await openOffice({ page, countersign, model });
  await page.goto(countersign.url + SALES);
  await press(page, "Add Reports");
  await follow(page, "Write a Report in SQL");
  await inspect(page, "setup-new-report");
  await field(page, "Service Name").fill("limits");
  await field(page, "Report Format").selectOption("HTML");
  await field(page, "Title").fill("Credit Limits");
  await field(page, "SQL").fill("select number, displayName, creditLimit from custmers");
  await page.getByText("Request Page", { exact: true }).click();
  await field(page, "Name, new line of Report Fields").fill("customer");
  await field(page, "Column, new line of Report Fields").fill("number");
  await press(page, "Save");
  await expect(page.getByRole("alert")).toContainText("custmers");
  await field(page, "SQL").fill("select number, displayName, creditLimit from customers");
  await save(page);
  await page.goto(countersign.url + SALES);
  await choose(page, "limits", "Configure Report Filters");
  await field(page, "Field, new line of Report Filters").fill("customer");
  await field(page, "Filter, new line of Report Filters").fill("C10000");
  await save(page);

  await page.goto(countersign.url);
  model.plays(call("run_report", { tool: "limits" }), "Here it is.");
  await say(page, "Run the limits report");
  await expect(page.getByText("Rows: 1. Filters: Customer C10000.")).toBeVisible();
  expect(await readFile(await download(page, "Credit Limits.html"), "utf8")).toContain("Alder Creek Dental");
});

test("an MCP server is added on a blank card, and its tool is called after an approval", async ({ page, countersign, model }) => {
  await openOffice({ page, countersign, model });
  const token = await countersign.run("token", "maria", "--scope", "mcp");
  await page.goto(countersign.url + SALES);
  await press(page, "Add an MCP Server");
  await field(page, "Service Name").fill("branch");
  await field(page, "Server Address").fill(`${countersign.url}/mcp/credit-control`);
  await field(page, "Bearer Token").fill(token);
  await inspect(page, "setup-new-mcp");
  await save(page);
  expect(await page.content()).not.toContain(token);
  await field(page, "Action, new line of Single Actions").selectOption("lookup_data");
  await field(page, "Setting, new line of Single Actions").selectOption("On Confirmation");
  await save(page);

  await page.goto(countersign.url);
  const parameters = { tool: "customers", filter: "number eq 'C10000'" };
  model.plays(call("invoke_action", { tool: "branch", action: "lookup_data", parameters }), "They know it too.");
  await say(page, "Ask the branch about C10000");
  await expect(page.locator(".request")).toContainText("This leaves Business Central");
  await press(page, "Approve");
  await expect(thread(page)).toContainText("They know it too.");
  await expect(thread(page).locator(".notice")).toHaveText("Lookup data in branch: done.");
  await page.getByText("Lookup data on branch").click();
  await expect(thread(page).getByText("Alder Creek Dental")).toBeVisible();
  await inspect(page, "mcp-call");
});

test("Confirmation Fields choose what an approval shows", async ({ page, countersign, model }) => {
  await openOffice({ page, countersign, model });
  await page.goto(`${countersign.url}${SALES}&tool=customers`);
  for (const name of ["city", "balanceDue"]) {
    await page.getByRole("combobox", { name: "Confirmation Fields" }).last().selectOption(name);
  }
  await save(page);
  await page.goto(countersign.url);
  model.plays(call("modify_record", { tool: "customers", key: "C10020", values: { creditLimit: "9000" } }));
  await say(page, "Raise the limit of C10020");
  await expect(page.locator(".request").getByRole("rowheader")).toHaveText(["City", "Balance due", "Credit limit"]);
});
