import { Gateway } from "../harness/gateway.js";
import { call, expect, inspect, test } from "../harness/index.js";
import { openOffice, quote } from "../harness/office.js";
import { say } from "../harness/page.js";

/**
 * Starts an office whose way to the sandbox answers every write with a 500, and passes none on.
 * @param {import("@playwright/test").Page} page
 * @param {import("../harness/server.js").Countersign} countersign
 */
async function openFailingOffice(page, countersign) {
  const gateway = new Gateway();
  gateway.refusal = { status: 500, message: "The activity was deadlocked." };
  const url = await gateway.before(await countersign.sandbox());
  const erp = { url, company: "Larkspur Office Supply", web_client_url: "https://erp.example.com/BC" };
  const tools = { items: { allow_modify: "allowed" } };
  const agent = { model: "scripted", general: true, users: ["*"], tool_configurations: ["stock"], permission_sets: ["all"] };
  const configuration = {
    providers: { main: { kind: "scripted" } },
    connections: { erp },
    tool_configurations: { stock: { allow_write_operations: true, tools } },
    permission_sets: { all: { permissions: { "*": "RM" } } },
    agents: { desk: agent },
    users: { ana: { permission_sets: ["all"], roles: ["admin"] } },
  };
  await countersign.apply({ "countersign.yaml": JSON.stringify(configuration) });
  await countersign.serve();
  await countersign.signIn(page, "ana");
}

/** @param {import("../harness/server.js").Countersign} countersign @param {string} verb @param {object} given */
const attempt = (countersign, verb, given) =>
  // A call whose outcome is unknown makes the command fail.
  countersign.run("call", verb, JSON.stringify(given), "--as", "ana").catch(() => {});

test("a write whose reply was lost shows what was sent, and is settled once confirmed", async ({ page, countersign, model }) => {
  const company = await openOffice({ page, countersign, model }, "--quirk", "lost-reply");
  model.plays(call("create_record", quote("PO-4471", 3)), "I cannot tell whether it was made.");
  await say(page, "Quote three desks");
  await page.getByText("Add a comment").click();
  await page.getByLabel("Comment").fill("Agreed by phone");
  await inspect(page, "comment");
  await page.getByRole("button", { name: "Approve" }).click();
  await expect(page.getByRole("button", { name: "Stop" })).toBeHidden();
  await expect(page.locator("#attention .badge")).toHaveText("1");
  const chat = page.url();
  await page.getByRole("link", { name: "Settle it" }).click();

  const [{ number }] = await company("salesQuotes?$filter=externalDocumentNumber eq 'PO-4471'");
  const card = page.locator(".unknown");
  await expect(card.locator(".values")).toContainText("PO-4471");
  await expect(card.locator(".lines").last()).toContainText(number);
  await expect(page.getByRole("button", { name: "It did not happen" })).toBeDisabled();
  await inspect(page, "unknown");
  page.once("dialog", (dialog) => dialog.dismiss());
  await page.getByRole("button", { name: "It happened" }).click();
  await page.reload();
  page.once("dialog", (dialog) => dialog.accept());
  await page.getByRole("button", { name: "It happened" }).click();
  await expect(page.getByText("Nothing waits for you")).toBeVisible();
  await page.goto(chat);
  await expect(page.getByRole("log")).toContainText(`Created sales quotes ${number} with 1`);
  await expect(page.getByRole("log")).toContainText("the reply was lost, and ana found that it happened.");

  await page.goto(new URL(`/audit/document?number=${number}`, chat).href);
  await expect(page.locator(".event")).toContainText("ana wrote: Agreed by phone");
  await inspect(page, "settled-trail");
});

test("the rows of a call share a card, and the cards come in pages", async ({ page, countersign }) => {
  test.slow();
  await openFailingOffice(page, countersign);
  const sql = "select number as key, unitPrice + 1 as unitPrice from items order by number limit 30";
  await attempt(countersign, "write_many", { tool: "items", operation: "modify", sql });
  for (const key of ["1040", "1041", "1042", "1043", "1044"]) {
    await attempt(countersign, "modify_record", { tool: "items", key, values: { unitPrice: 5 } });
  }
  await page.getByRole("link", { name: /^Approvals/ }).first().click();
  const cards = page.locator(".unknown");
  await expect(cards).toHaveCount(5);
  const bulk = cards.first();
  await bulk.getByRole("button", { name: "Look again" }).click();
  await expect(bulk).toContainText("The activity was deadlocked.");
  await expect(bulk).toContainText("30 rows: Business Central shows that it has not happened.");
  await expect(page.locator("#unknown [data-poll]")).toHaveCount(0);
  await inspect(page, "unknown-rows");

  await bulk.getByLabel("All of these rows").uncheck();
  await bulk.getByLabel("Row 2", { exact: true }).check();
  page.once("dialog", (dialog) => dialog.accept());
  await bulk.getByRole("button", { name: "They happened" }).click();
  await expect(bulk.getByRole("heading", { level: 2 })).toHaveText("Modify 29 items");

  await page.getByRole("link", { name: "More unknown outcomes" }).click();
  await expect(cards.getByRole("heading", { level: 2 })).toHaveText(["Modify: items 1044"]);
});
