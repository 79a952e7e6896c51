import { call, expect, gate, inspect, test } from "../harness/index.js";
import { openOffice, quote } from "../harness/office.js";

const QUOTES = "salesQuotes?$filter=externalDocumentNumber eq 'PO-4471'";

/** @param {string} name @param {string} text */
const file = (name, text) => ({ name, mimeType: "text/plain", buffer: Buffer.from(text) });

test("a workload with a file is tried, processed and approved", async ({ page, countersign, model }) => {
  const company = await openOffice({ page, countersign, model }, "--quirk", "field-reset");
  await page.getByRole("link", { name: "Workloads" }).click();
  await inspect(page, "workloads-empty");
  await page.getByRole("link", { name: "New workload" }).click();
  await page.getByLabel("Description").fill("Orders from Monday's mail");
  await page.getByLabel("Drop files here").setInputFiles(file("order.txt", "Three desks, please. PO-4471"));
  await expect(page.locator("[name=files]")).toHaveCount(1);
  await inspect(page, "workload-new");
  await page.getByRole("button", { name: "Create" }).click();
  await expect(page.getByRole("link", { name: "order.txt" })).toBeVisible();
  await page.getByLabel("Drop files here").setInputFiles(file("terms.txt", "Net 30"));
  await expect(page.getByRole("link", { name: "terms.txt" })).toBeVisible();

  const cheaper = quote("PO-4471", 3);
  cheaper.children.salesQuoteLines[0].unitPrice = "399.00";
  model.plays(call("create_record", cheaper), "I would draft one quote.");
  await page.getByRole("button", { name: "Trial run" }).click();
  await expect(page.getByText("I would draft one quote.")).toBeVisible();
  await expect(page.locator(".told")).toHaveText("This was only proposed. Nothing was sent.");
  await expect(page.getByText("Why this would need approval")).toBeVisible();
  await inspect(page, "workload-trial");
  expect(await company(QUOTES)).toEqual([]);

  model.plays(call("read_file", { path: "order.txt" }), call("create_record", cheaper), "One quote is drafted.");
  await page.getByRole("button", { name: "Process" }).click();
  await page.getByText("Read file order.txt").click();
  await expect(page.getByText("Three desks, please.")).toBeVisible();
  await page.getByRole("button", { name: "Approve" }).click();
  await expect(page.getByText("One quote is drafted.")).toBeVisible();
  const [made] = await company(QUOTES);
  await expect(page.locator("#documents")).toContainText(made.number);
  await expect(page.getByRole("row", { name: /Sales quote lines 1, unit price 399/ })).toBeVisible();
  await inspect(page, "workload");

  model.plays(["Looking again", gate().opened]);
  await page.getByRole("button", { name: "Process again" }).click();
  await expect(page.getByText("Looking again")).toBeVisible();
  await page.getByRole("button", { name: "Stop" }).click();
  await expect(page.locator("#status")).toHaveText("Cancelled");
  await page.getByRole("link", { name: "Workloads" }).first().click();
  await inspect(page, "workloads");
});

test("a workload whose change was rejected is not done, and the list finds it", async ({ page, countersign, model }) => {
  await openOffice({ page, countersign, model });
  await countersign.run("workloads", "create", "new-orders", "Tuesday's mail");
  const id = await countersign.run("workloads", "create", "new-orders", "Three desks for Alder Creek");
  model.plays(call("create_record", quote("PO-4471", 3)), "The quote is drafted.");
  const run = JSON.parse(await countersign.run("workloads", "process", id, "--json"));
  await countersign.run("approvals", "reject", run.approvals[0].id);
  const listed = await countersign.run("workloads", "list", "--outcome", "not-done");
  expect(listed).toBe(`${id}  new-orders for ana: not done\n  Three desks for Alder Creek\n  A person rejected 1 request.`);

  await page.getByRole("link", { name: "Workloads" }).click();
  await expect(page.locator(".list tbody tr")).toHaveCount(2);
  await inspect(page, "workloads-not-done");
  await page.getByRole("combobox", { name: "Status" }).selectOption("Not done");
  await expect(page.locator(".list tbody tr")).toHaveText([/Alder Creek.*Not done.*A person rejected 1 request/]);
  await page.getByRole("link", { name: "Alder Creek" }).click();
  await expect(page.locator("#status")).toHaveText("Not done");
  await expect(page.getByRole("alert").first()).toHaveText("A person rejected 1 request.");
  await inspect(page, "workload-not-done");
});
