import { call, expect, inspect, test } from "../harness/index.js";
import { openOffice } from "../harness/office.js";
import { say, thread } from "../harness/page.js";

/** @param {import("@playwright/test").Page} page @param {string} name @param {string} text */
const attach = (page, name, text) =>
  page.locator(".chooser input").setInputFiles({ name, mimeType: "text/plain", buffer: Buffer.from(text) });

const INVOICE = `<Invoice xmlns="urn:oasis:names:specification:ubl:schema:xsd:Invoice-2">
<ID>FJ-2041</ID><IssueDate>2027-03-14</IssueDate><DocumentCurrencyCode>EUR</DocumentCurrencyCode>
<AccountingSupplierParty><Party><PartyName><Name>&lt;b>Fernhill&lt;/b> Joinery</Name></PartyName></Party></AccountingSupplierParty>
<TaxTotal><TaxAmount>296.00</TaxAmount></TaxTotal>
<LegalMonetaryTotal><TaxExclusiveAmount>1184.00</TaxExclusiveAmount><TaxInclusiveAmount>1480.00</TaxInclusiveAmount></LegalMonetaryTotal>
<InvoiceLine><ID>1</ID><InvoicedQuantity unitCode="H87">2</InvoicedQuantity><LineExtensionAmount>1180.00</LineExtensionAmount>
<Item><Name>Oak desk</Name></Item><Price><PriceAmount>590.00</PriceAmount></Price></InvoiceLine></Invoice>`;

test("a date with two readings is chosen once", async ({ page, countersign, model }) => {
  await openOffice({ page, countersign, model });
  await attach(page, "bank.csv", "Date,Amount\n01/02/2027,5\n03/01/2027,6");
  const choice = page.getByRole("group", { name: "How to read date" });
  await expect(choice.getByRole("button", { pressed: false })).toHaveCount(2);
  await inspect(page, "file-choice");
  await choice.getByRole("button", { name: "2 January 2027" }).click();
  await expect(choice.getByRole("button", { pressed: true })).toHaveText("2 January 2027");
  model.plays(call("query_data", { sql: "select max(date) from bank" }), "That is the last day.");
  await say(page, "When is the last?");
  await expect(thread(page)).toContainText("That is the last day.");
  await expect(thread(page)).toContainText("2027-03-01");

  await attach(page, "april.csv", "Date,Amount\n04/05/2027,7");
  await expect(choice.getByRole("button", { pressed: true })).toHaveText("5 April 2027");
});

test("an electronic invoice in a mail has a page that people can read", async ({ page, countersign, model }) => {
  await openOffice({ page, countersign, model });
  const attachment = `--a\nContent-Disposition: attachment; filename=bill.xml\n\n${INVOICE}\n--a--\n`;
  await attach(page, "mail.eml", `From: a@example.com\nContent-Type: multipart/mixed; boundary=a\n\n${attachment}`);
  await expect(page.getByText("With bill.xml")).toBeVisible();
  await inspect(page, "file-mail");
  model.plays("I have it.");
  await say(page, "Here is a bill");
  await expect(thread(page)).toContainText("I have it.");
  await inspect(page, "file-mail-sent");
  await page.getByRole("link", { name: "Read bill.xml" }).click();
  await expect(page.locator(".facts")).toContainText("<b>Fernhill</b> Joinery");
  await expect(page.getByRole("row", { name: /Oak desk/ })).toContainText("1,180.00");
  await expect(page.getByText(/lines and charges come to 1180.00/)).toBeVisible();
  await inspect(page, "file-invoice");
});
