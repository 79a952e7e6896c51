import { call, expect, inspect, test } from "../harness/index.js";
import { openOffice, quote } from "../harness/office.js";
import { press, say, thread } from "../harness/page.js";

const CUSTOMERS = "customers?$filter=number eq 'C10000' or number eq 'C10020'&$orderby=number";

test("a bulk change is undone from its receipt, but for the row that has changed since", async ({ page, countersign, model }) => {
  const company = await openOffice({ page, countersign, model });
  const limits = async () => (await company(CUSTOMERS)).map((it) => it.creditLimit);
  const [first] = await limits();
  const rows = ["C10000", "C10020"].map((key) => ({ key, creditLimit: "30000" }));
  model.plays(call("write_many", { tool: "customers", operation: "modify", rows }), "Both are raised.");
  await say(page, "Raise both limits");
  await press(page, "Approve");
  await expect(thread(page)).toContainText("Both are raised.");
  model.plays(call("modify_record", { tool: "customers", key: "C10020", values: { creditLimit: "31000" } }), "Raised again.");
  await say(page, "A little more for C10020");
  await press(page, "Approve");
  await expect(thread(page)).toContainText("Raised again.");
  await inspect(page, "undo-receipts");
  const chat = page.url();

  await press(page, "Undo all 2");
  await expect(page.getByRole("heading", { name: "Undo: Modify customers C10000" })).toBeVisible();
  await expect(page.locator(".notes")).toHaveText("Left out, 1 of 2: C10020. Someone has changed credit limit since.");
  await inspect(page, "undo-card");
  expect(await limits()).toEqual([30000, 31000]);
  await press(page, "Approve");
  await expect(page.getByText(/^Modified customers C10000/)).toBeVisible();
  expect(await limits()).toEqual([first, 31000]);

  await page.goto(chat);
  await expect(thread(page).getByText("1 undone")).toBeVisible();
  await press(page, "Undo the rest");
  await expect(thread(page).getByRole("alert").filter({ hasText: "C10020" })).toContainText("Someone has changed credit limit since.");
  await inspect(page, "undo-refused");
});

test("a workload's receipt says which right its undo lacks", async ({ page, countersign, model }) => {
  const company = await openOffice({ page, countersign, model });
  await page.getByRole("link", { name: "Workloads" }).click();
  await page.getByRole("link", { name: "New workload" }).click();
  await page.getByLabel("Description").fill("Three desks for Alder Creek");
  await press(page, "Create");
  model.plays(call("create_record", quote("PO-4471", 3)), "One quote is drafted.");
  await press(page, "Process");
  await press(page, "Approve");
  await expect(page.getByText("One quote is drafted.")).toBeVisible();
  await press(page, "Undo");
  await expect(page.getByText("Delete is Not Allowed on sales quotes.")).toBeVisible();
  await inspect(page, "undo-workload");
  expect(await company("salesQuotes?$filter=externalDocumentNumber eq 'PO-4471'")).toHaveLength(1);
});
