// Editing a card, and approving several from the list.

import { call, expect, inspect, test } from "../harness/index.js";
import { openOffice, quote } from "../harness/office.js";
import { press, say } from "../harness/page.js";

const QUOTES = "salesQuotes?$filter=startswith(externalDocumentNumber,'ED-447')&$expand=salesQuoteLines";

/** @param {import("@playwright/test").Page} page @param {number} line @param {string} name */
const cell = (page, line, name) => page.getByLabel(`Sales quote lines ${line}, ${name}`, { exact: true });

test.describe("in a Danish browser", () => {
  test.use({ locale: "da-DK" });

  test("numbers are shown and typed the Danish way", async ({ page, countersign, model }) => {
    const company = await openOffice({ page, countersign, model });
    model.plays(call("create_record", quote("ED-4471", 3)), "The quote is made.");
    await say(page, "Quote three desks");
    const total = page.locator(".totals dd");
    await expect(total).toHaveText("1.260,00");
    await press(page, "Edit");
    const price = cell(page, 1, "unit price");
    await price.fill("1.5");
    await press(page, "Approve");
    await expect(page.locator("output")).toHaveText("Write a number like 1.234,50.");
    await price.fill("1.234,50");
    await expect(total).toHaveText("3.703,50");
    await price.fill("1.234");
    await expect(page.locator("output")).toHaveText("= 1.234,00");
    await inspect(page, "edit-danish");
    await press(page, "Approve");
    await expect(page.getByRole("log")).toContainText("The quote is made.");
    expect((await company(QUOTES)).map((it) => it.salesQuoteLines[0].unitPrice)).toEqual([1234]);
  });
});

test("a line is split, another is added from a lookup, and the card says who changed what", async ({ page, countersign, model }) => {
  const company = await openOffice({ page, countersign, model });
  const [item] = await company("items?$filter=number eq '1010'");
  model.plays(call("create_record", quote("ED-4471", 10)), "The quote is made.");
  await say(page, "Quote ten desks");
  await press(page, "Edit");
  await press(page, "Split Sales quote lines 1");
  await cell(page, 1, "quantity").fill("6");
  await cell(page, 2, "quantity").fill("4");
  await cell(page, 2, "unit price").fill("400");
  await press(page, "Add a line");
  await cell(page, 3, "line object number").fill(item.displayName);
  await expect(page.locator("datalist option[value='1010']")).toHaveCount(1);
  await cell(page, 3, "line object number").fill("9999");
  await cell(page, 3, "quantity").fill("2");
  await cell(page, 3, "unit price").fill("50");
  await press(page, "Approve");
  await expect(page.locator(".request").getByRole("alert")).toContainText("9999");
  await cell(page, 3, "line object number").fill("1010");
  await expect(page.locator(".totals dd")).toHaveText("4,220.00");
  await inspect(page, "edit-lines");
  await press(page, "Approve");
  await expect(page.getByRole("log")).toContainText("The quote is made.");
  await page.locator("details.step > summary").click();
  await page.locator("a[href^='/approvals/']").first().click();
  await expect(page.getByRole("list", { name: "So far" })).toContainText("Sales quote lines 2: split from 1");
  await inspect(page, "edit-lines-decided");
  const [{ salesQuoteLines }] = await company(QUOTES);
  expect(salesQuoteLines.map((/** @type {any} */ it) => [it.lineObjectNumber, it.quantity, it.unitPrice])).toEqual([
    ["1000", 6, 420],
    ["1000", 4, 400],
    ["1010", 2, 50],
  ]);
});

test("a row that is unticked is left out", async ({ page, countersign, model }) => {
  const company = await openOffice({ page, countersign, model });
  const rows = [10, 20, 30].map((amount) => ({ accountNumber: "6100", balancingAccountNumber: "1010", amount }));
  model.plays(call("write_many", { tool: "journalLines", operation: "create", rows }), "They are entered.");
  await say(page, "Enter these");
  await press(page, "Edit");
  await page.getByRole("checkbox", { name: /^Include Rows? 2/ }).uncheck();
  await inspect(page, "edit-rows");
  await press(page, "Approve");
  await expect(page.getByRole("log")).toContainText("They are entered.");
  const [journal] = await company("journals?$filter=code eq 'AGENT'&$expand=journalLines");
  expect(journal.journalLines.map((/** @type {any} */ it) => it.amount)).toEqual([10, 30]);
});

test("clean cards are approved together, and one with a warning is not among them", async ({ page, countersign, model }) => {
  const company = await openOffice({ page, countersign, model });
  model.plays(call("create_record", quote("ED-4470", 1)), "It is made.");
  await say(page, "Quote a desk");
  await press(page, "Approve");
  await expect(page.getByRole("log")).toContainText("It is made.");
  for (const [reference, desks] of /** @type {const} */ ([["ED-4470", 1], ["ED-4471", 2], ["ED-4472", 3]])) {
    model.plays(call("create_record", quote(reference, desks)));
    await page.goto(countersign.url);
    await say(page, `Quote ${reference}`);
    await expect(page.getByRole("button", { name: "Approve" })).toBeVisible();
  }
  await page.getByRole("link", { name: "Approvals" }).click();
  await expect(page.locator(".entry")).toHaveCount(3);
  await expect(page.locator(".entry.warned").getByRole("checkbox")).toHaveCount(0);
  await page.getByLabel("Warnings").selectOption("With a warning");
  await expect(page.locator(".entry")).toHaveCount(1);
  await page.getByLabel("Warnings").selectOption("");
  await expect(page.locator(".entry")).toHaveCount(3);
  await page.getByLabel("All that have no warning").check();
  await inspect(page, "inbox-several");
  await press(page, "Approve the ticked");
  await expect(page.getByText(/^Created sales quotes/)).toHaveCount(2);
  await inspect(page, "inbox-approved");
  expect((await company(QUOTES)).map((it) => it.externalDocumentNumber).sort()).toEqual(["ED-4470", "ED-4471", "ED-4472"]);
});
