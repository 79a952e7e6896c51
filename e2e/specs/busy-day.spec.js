import { Gateway } from "../harness/gateway.js";
import { call, expect, inspect, test } from "../harness/index.js";
import { openOffice, quote } from "../harness/office.js";
import { say } from "../harness/page.js";

test("the cards of one reply stand side by side, and are decided in any order", async ({ page, countersign, model }) => {
  const company = await openOffice({ page, countersign, model });
  const quotes = ["PO-1", "PO-2", "PO-3"].map((reference, at) => quote(reference, at + 1));
  model.plays(call("create_record", ...quotes), "Two quotes are drafted.");
  await say(page, "Quote these three orders");
  const approve = page.getByRole("button", { name: "Approve" });
  await expect(approve).toHaveCount(3);
  await inspect(page, "side-by-side");

  await approve.last().click();
  await expect(approve).toHaveCount(2);
  await expect(page.getByRole("log")).toContainText("Created sales quotes");
  expect(await company("salesQuotes?$filter=externalDocumentNumber eq 'PO-3'")).toHaveLength(1);
  await inspect(page, "side-by-side-one-done");

  const chat = page.url();
  await page.getByRole("link", { name: /^Approvals/ }).first().click();
  await expect(page.locator("main .entry .figure")).toHaveText(["420.00", "840.00"]);
  await inspect(page, "side-by-side-inbox");
  await page.goto(chat);
  await page.getByRole("button", { name: "Reject" }).last().click();
  await page.getByRole("button", { name: "Turn down" }).click();
  await expect(approve).toHaveCount(1);
  await approve.click();
  await expect(page.getByText("Two quotes are drafted.")).toBeVisible();
  expect(await company("salesQuotes?$filter=externalDocumentNumber eq 'PO-2'")).toEqual([]);
});

test("an approved write waits out an outage in sight, and is then sent", async ({ page, countersign, model }) => {
  const gateway = new Gateway();
  const company = await openOffice({ page, countersign, model, gateway });
  model.plays(call("create_record", quote("PO-4471", 3)), "The quote is drafted.");
  await say(page, "Quote three desks");
  gateway.refusal = { status: 429, message: "Too many requests." };
  await page.getByRole("button", { name: "Approve" }).click();
  await expect(page.getByRole("log")).toContainText("Waiting for Business Central");
  await inspect(page, "outage");

  gateway.refusal = null;
  await expect(page.getByText("The quote is drafted.")).toBeVisible();
  await expect(page.getByRole("log")).not.toContainText("Waiting for Business Central");
  expect(await company("salesQuotes?$filter=externalDocumentNumber eq 'PO-4471'")).toHaveLength(1);
});
