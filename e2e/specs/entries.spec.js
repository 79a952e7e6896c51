import { call, expect, inspect, test } from "../harness/index.js";
import { openOffice } from "../harness/office.js";
import { press, say } from "../harness/page.js";

/** @param {number} days */
const day = (days) => new Date(Date.now() + days * 86_400_000).toISOString().slice(0, 10);

test("an accrual shows both sides, its reversal and totals, and an edit reaches the reversal", async ({ page, countersign, model }) => {
  const company = await openOffice({ page, countersign, model });
  const values = {
    accountNumber: "6600",
    debit: 1200,
    balancingAccountNumber: "2100",
    description: "Audit fee",
    dimensions: "DEPARTMENT=ADM",
    reverseOn: day(9),
  };
  model.plays(call("create_record", { tool: "journalLines", values, reason: "The audit is not billed yet." }), "It is accrued.");
  await say(page, "Accrue the audit fee");
  const postings = page.locator(".postings");
  await expect(postings.locator("thead th")).toHaveText(["Row", "Account", "Debit (USD)", "Credit (USD)"]);
  await expect(postings.locator("tr.day")).toHaveText([day(0), day(9)].map((it) => `Posting date ${new Date(it).toLocaleDateString("en-US", { dateStyle: "medium", timeZone: "UTC" })}`));
  await expect(postings.locator("tfoot td")).toHaveText(["2,400.00", "2,400.00"]);
  await expect(postings).toContainText("2100 Accrued Expenses");
  await expect(page.locator(".warnings")).toHaveCount(0);
  await inspect(page, "accrual");
  await press(page, "Edit");
  await page.getByRole("textbox", { name: "Rows 1, amount" }).fill("1100");
  await expect(page.locator(".totals dd")).toHaveText("1,100.00");
  await inspect(page, "accrual-edit");
  await press(page, "Approve");
  await expect(page.getByRole("log")).toContainText("It is accrued.");
  const [{ id }] = await company("journals?$filter=code eq 'AGENT'");
  expect((await company(`journals(${id})/journalLines`)).map((it) => it.amount)).toEqual([1100, -1100]);
});

test("a card leads with its warnings, apart from routine reasons", async ({ page, countersign, model }) => {
  const company = await openOffice({ page, countersign, model });
  const [invoice] = await company("salesInvoices?$filter=status eq 'Open' and customerNumber eq 'C10030'");
  const rows = [
    { appliesToInvoiceNumber: invoice.number, amount: invoice.remainingAmount + 100, externalDocumentNumber: "TR-88" },
    { customerNumber: "C10050", amount: -300 },
  ];
  model.plays(call("write_many", { tool: "customerPayments", operation: "create", rows, reason: "From the statement." }));
  await say(page, "Enter the receipts");
  await expect(page.locator(".warnings li")).toHaveText([/wrong sign in row 1/, /overpaid by 100.00 USD/]);
  await expect(page.locator(".request .notice")).toHaveText([/^2 warnings/, /^Why this needs approval/]);
  await expect(page.locator(".postings tfoot tr")).toHaveText([/USD/, /300.00 GBP/]);
  await page.getByRole("link", { name: "Approvals" }).click();
  await page.getByRole("link", { name: /customer payments.*Warning/ }).click();
  await inspect(page, "receipts");
});

test("a call that is written as text does not stay on the page", async ({ page, countersign, model }) => {
  await openOffice({ page, countersign, model });
  const text = 'lookup_data({"tool": "customers"})';
  model.plays(text, text);
  await say(page, "Who owes most?");
  await expect(page.getByRole("log")).toContainText("wrote a tool call out as text");
  await expect(page.getByRole("log")).not.toContainText("lookup_data");
});
