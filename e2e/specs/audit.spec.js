import { readFile } from "node:fs/promises";
import { call, expect, inspect, test } from "../harness/index.js";
import { download, follow } from "../harness/page.js";

test("calls are found, read, exported and verified, and their cost is summed", async ({ page, countersign, model }) => {
  test.slow();
  const [{ url }, sandbox] = await Promise.all([countersign.serve(), countersign.sandbox()]);
  const tools = { customers: { allow_modify: "allowed" }, items: { allow_modify: "allowed" } };
  const prices = { "test-model": { input: "2.50", output: "10" } };
  const agent = { model: "test-model", users: ["*"], tool_configurations: ["sales"], permission_sets: ["all"] };
  const configuration = {
    providers: { main: { kind: "openai-compatible", endpoint: model.url, prices } },
    connections: { erp: { url: sandbox, company: "Larkspur Office Supply" } },
    tool_configurations: { sales: { allow_write_operations: true, tools } },
    permission_sets: { all: { permissions: { "*": "RM" } } },
    agents: { desk: { ...agent, general: true } },
    users: { ana: { permission_sets: ["all"] }, maria: { permission_sets: ["all"] }, otto: { roles: ["auditor"] } },
  };
  await countersign.apply({ "countersign.yaml": JSON.stringify(configuration) });
  const change = { tool: "customers", key: "C10000", values: { creditLimit: "12345.60" } };
  model.plays(call("modify_record", change), call("delete_record", { tool: "customers", key: "C10010" }), "Done.");
  await countersign.run("ask", "Raise the limit of <b>C10000</b>", "--as", "ana");
  for (let reads = 0; reads < 3; reads++) {
    const lookups = Array.from({ length: 20 }, () => call("lookup_data", { tool: "items", top: 1 }));
    model.plays(...lookups, "Done.");
    await countersign.run("ask", "Look around", "--as", "maria");
  }
  await countersign.signIn(page, "otto");

  const lines = page.locator(".calls tbody tr");
  await follow(page, "Audit");
  await expect(lines).toHaveCount(50);
  await follow(page, "Older");
  await expect(lines).toHaveCount(12);
  await expect(page.getByRole("link", { name: "Older" })).toBeHidden();
  await inspect(page, "audit-trail");
  /** @type {[string, RegExp[]][]} */
  const searches = [
    ["user=ana", [/Delete record.*Denied/, /Modify.*Done.*C10000/]],
    ["document=c10000&outcome=ok", [/Modify/]],
    ["agent=nobody", []],
    ["to=2020-01-01", []],
    ["from=2020-01-01&outcome=denied", [/Delete record/]],
  ];
  for (const [query, found] of searches) {
    await page.goto(`${url}/audit?${query}`);
    await expect(lines, query).toHaveText(found);
  }

  const denied = JSON.parse(await readFile(await download(page, "JSON"), "utf8"));
  expect(denied.map((/** @type {any} */ it) => [it.verb, it.outcome])).toEqual([["delete_record", "denied"]]);

  await page.getByLabel("Outcome").selectOption("Any");
  await page.getByLabel("User").fill("ana");
  await page.getByLabel("User").press("Enter");
  await expect(lines).toHaveCount(2);
  expect((await readFile(await download(page, "CSV"), "utf8")).match(/"ana","ana"/g)).toHaveLength(2);
  await follow(page, "Modify: customers");
  await expect(page.getByText("Raise the limit of <b>C10000</b>")).toBeVisible();
  await expect(page.getByRole("row", { name: /^Credit limit [\d.]+ 12345.60? 12345.60?$/ })).toBeVisible();
  await inspect(page, "audit-call");
  await follow(page, "C10000");
  await expect(page.locator(".event")).toHaveText([/Modify: customers.*asked by ana through desk/]);
  await inspect(page, "audit-document");

  await page.goto(`${url}/audit/usage`);
  await expect(page.getByRole("row", { name: "ana 1 3,840 0.0114" })).toBeVisible();
  await expect(page.getByRole("row", { name: "desk 4 84,480 0.2508" })).toBeVisible();
  await inspect(page, "audit-usage");

  await follow(page, "Verify");
  await page.getByLabel("Earlier Checkpoint").setInputFiles(await download(page, "Download a Checkpoint"));
  await page.getByRole("button", { name: "Verify" }).click();
  await expect(page.getByRole("status")).toContainText("as they were written, and agree with the checkpoint");
  await inspect(page, "audit-verify");
});
