import { call, expect, inspect, test } from "../harness/index.js";
import { openOffice, quote } from "../harness/office.js";
import { press, say } from "../harness/page.js";

const QUOTES = "salesQuotes?$filter=externalDocumentNumber eq 'PO-4471'&$expand=salesQuoteLines";
const RAISE = {
  tool: "customers",
  key: "C10000",
  values: { creditLimit: "75000.00" },
  reason: "They have paid on time for a year.",
};

/** @param {number} page @param {string} number */
const record = (page, number) =>
  `https://erp.example.com/BC/?company=Larkspur%20Office%20Supply&page=${page}&filter=%27No.%27%20IS%20%27${number}%27`;

test("a second person approves, and the requester's chat goes on", async ({ page, countersign, model, browser }) => {
  const company = await openOffice({ page, countersign, model });
  model.plays(call("create_record", quote("PO-4471", 30)), "The quote is made.");
  await say(page, "Quote Alder Creek Dental 30 desks at 420");
  await expect(page.getByText("This waits for maria.")).toBeVisible();
  await expect(page.getByRole("button", { name: "Approve" })).toHaveCount(0);

  const maria = await browser.newPage();
  await countersign.signIn(maria, "maria");
  await maria.getByRole("link", { name: "Approvals" }).click();
  await inspect(maria, "inbox");
  await maria.getByRole("link", { name: /Create sales quotes/ }).click();
  await expect(maria.locator(".totals dd")).toHaveText("12,600.00");
  await inspect(maria, "approval");
  expect(await company(QUOTES)).toEqual([]);
  await maria.getByRole("button", { name: "Approve" }).click();
  await expect(maria.getByText(/^Created sales quotes/)).toBeVisible();
  await inspect(maria, "approval-decided");
  const [{ number }] = await company(QUOTES);
  await expect(maria.getByRole("link", { name: "Open in Business Central" })).toHaveAttribute("href", record(41, number));
  await maria.close();

  await expect(page.getByRole("log")).toContainText("The quote is made.");
  expect((await company(QUOTES)).map((it) => it.totalAmountExcludingTax)).toEqual([12600]);
});

test("totals follow an edit, a slip is refused in place, and the corrected line is sent", async ({ page, countersign, model }) => {
  const company = await openOffice({ page, countersign, model });
  model.plays(call("create_record", quote("PO-4471", 3)), "The quote is made.");
  await say(page, "Quote three desks");
  await page.getByRole("button", { name: "Edit", exact: true }).click();
  const quantity = page.getByRole("textbox", { name: "Sales quote lines 1, quantity" });
  const total = page.locator(".totals dd");
  await quantity.fill("10");
  await expect(total).toHaveText("4,200.00");
  await press(page, "Discard edits");
  await expect(total).toHaveText("1,260.00");
  await press(page, "Edit");
  await quantity.fill("five");
  await page.getByRole("button", { name: "Approve" }).click();
  await expect(page.locator(".request output")).toHaveText("Write a number like 1,234.50.");
  await expect(total).toHaveCSS("text-decoration-line", "line-through");
  await inspect(page, "edit");
  await expect(quantity).toHaveValue("five");
  await quantity.fill("4");
  await quantity.press("Enter");
  await quantity.fill("5");
  await page.getByRole("button", { name: "Approve" }).click();
  await expect(page.getByRole("log")).toContainText("The quote is made.");
  expect((await company(QUOTES)).map((it) => it.salesQuoteLines[0].quantity)).toEqual([5]);
});

test("a change shows old and new, and a rejection changes nothing", async ({ page, countersign, model }) => {
  const company = await openOffice({ page, countersign, model });
  const customer = () => company("customers?$filter=number eq 'C10000'");
  const before = await customer();
  model.plays(call("modify_record", RAISE), "It stays as it is.");
  await say(page, "Raise the credit limit of C10000");
  expect(before[0].creditLimit).toBe(20000);
  await expect(page.locator("tr.changed > *")).toHaveText(["Credit limit", "20,000.00", "75,000.00"]);
  await expect(page.getByRole("link", { name: "Open in Business Central" })).toHaveAttribute("href", record(21, "C10000"));
  await inspect(page, "modify");
  await page.getByRole("button", { name: "Reject" }).click();
  await page.getByRole("textbox", { name: "Reason" }).fill("Not before the audit");
  await page.getByRole("button", { name: "Turn down" }).click();
  await expect(page.getByRole("log")).toContainText("It stays as it is.");
  await page.getByText("Change in customers").click();
  await expect(page.getByText("Turned down by ana: Not before the audit")).toBeVisible();
  await expect(page.getByRole("log")).not.toContainText("Do not offer");
  expect(await customer()).toEqual(before);
});

test("a change is asked for, found in the inbox and approved by keyboard alone", async ({ page, countersign, model }) => {
  const company = await openOffice({ page, countersign, model });
  /** @param {import("@playwright/test").Locator} target */
  const choose = async (target) => {
    await target.waitFor();
    for (let stops = 0; stops < 40 && !(await target.evaluate((it) => it.matches(":focus"))); stops++) {
      await page.keyboard.press("Tab");
    }
    await expect(target).toBeFocused();
    await page.keyboard.press("Enter");
  };
  model.plays(call("modify_record", RAISE), "It is raised.");
  await expect(page.getByRole("textbox", { name: "Message" })).toBeFocused();
  await page.keyboard.type("Raise the credit limit of C10000\n");
  await expect(page.locator(".request")).toBeVisible();
  await choose(page.getByRole("link", { name: "Approvals" }));
  await page.waitForURL(/approvals$/);
  await choose(page.getByRole("link", { name: /Modify customers/ }));
  await choose(page.getByRole("button", { name: "Approve" }));
  await expect(page.getByText(/^Modified customers C10000/)).toBeVisible();
  expect((await company("customers?$filter=number eq 'C10000'"))[0].creditLimit).toBe(75000);
});

test("one row of a bulk change is edited", async ({ page, countersign, model }) => {
  const company = await openOffice({ page, countersign, model });
  const rows = ["C10000", "C10020"].map((key) => ({ key, creditLimit: "30000" }));
  model.plays(call("write_many", { tool: "customers", operation: "modify", rows }), "Both are raised.");
  await say(page, "Raise both limits");
  await expect(page.locator(".totals dd")).toHaveText(["25,000.00", "60,000.00"]);
  await expect(page.locator("#attention .figure")).toHaveText("");
  await page.getByRole("button", { name: "Edit", exact: true }).click();
  await page.getByRole("textbox", { name: "Rows 2, credit limit" }).fill("25000.50");
  await expect(page.locator(".totals dd")).toHaveText(["25,000.00", "55,000.50"]);
  await inspect(page, "bulk");
  await page.getByRole("button", { name: "Approve" }).click();
  await expect(page.getByRole("log")).toContainText("Both are raised.");
  const changed = await company("customers?$filter=number eq 'C10000' or number eq 'C10020'&$orderby=number");
  expect(changed.map((it) => it.creditLimit)).toEqual([30000, 25000.5]);
});

test("a refused call is put in words for a person, and words for the model are labelled", async ({ page, countersign, model }) => {
  await openOffice({ page, countersign, model });
  model.plays(
    call("delete_record", { tool: "salesQuotes", key: "Q1" }),
    call("lookup_data", { tool: "myCompany" }),
    "Neither could be done.",
  );
  await say(page, "Tidy up");
  await expect(page.getByRole("log")).toContainText("Neither could be done.");
  for (const step of await page.locator(".step > summary").all()) await step.click();
  await expect(page.locator("p.told")).toHaveText("Delete is Not Allowed on sales quotes.");
  await expect(page.locator("dt:text-is('Told to the agent') + dd")).toContainText("Unknown tool `myCompany`");
  await inspect(page, "refused");
});
