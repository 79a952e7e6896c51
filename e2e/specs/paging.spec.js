import { expect, inspect, test } from "../harness/index.js";
import { openOffice } from "../harness/office.js";
import { follow } from "../harness/page.js";

test("an inbox that is longer than a page is counted whole, and read to its end", async ({ page, countersign, model }) => {
  await openOffice({ page, countersign, model });
  const headers = { authorization: `Bearer ${await countersign.run("token", "ana")}` };
  for (let number = 1; number <= 53; number++) {
    const change = { tool: "customers", key: "C10000", values: { city: "Bern" }, reason: `Letter ${number}.` };
    const address = `${countersign.url}/api/v1/agents/sales-desk/tools/modify_record?wait=true`;
    await fetch(address, { method: "POST", headers, body: JSON.stringify(change) });
  }
  await page.reload();
  await follow(page, "See all (53)");
  await expect(page.getByText("50 of 53")).toBeVisible();
  await follow(page, "Newer");
  await expect(page.locator(".entry a")).toHaveText([/Letter 51/, /Letter 52/, /Letter 53/]);
  await expect(page.getByRole("link", { name: "Newer" })).toHaveCount(0);
  await inspect(page, "approvals-last-page");
  await follow(page, "Oldest");
  await expect(page.locator(".entry a")).toHaveCount(50);

  const listed = JSON.parse(await countersign.run("approvals", "list", "--limit", "52", "--json"));
  expect(listed.at(-1).card.reason).toBe("Letter 52.");
});
