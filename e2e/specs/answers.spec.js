import { call, expect, inspect, test } from "../harness/index.js";
import { openOffice } from "../harness/office.js";
import { say, thread } from "../harness/page.js";

test("a figure leads to its source, and one with none is marked", async ({ page, countersign, model }) => {
  await openOffice({ page, countersign, model });
  const answer = "**C10020** has a margin of 41.7%, and `C10030` a limit below 9,876.50. I mailed margins.xlsx.";
  model.plays(
    call("lookup_data", { tool: "customers", filter: "number eq 'C10020'", select: ["number", "displayName"] }),
    call("lookup_data", { tool: "customers", filter: "number eq 'C10030'", select: ["number", "creditLimit"] }),
    answer,
    answer,
  );
  await say(page, "Whose limit is below 9876.5?");
  await expect(thread(page).locator("mark")).toHaveText(["41.7", "margins.xlsx"]);
  await expect(thread(page).locator(".notice")).toContainText("Check these in the answer: 41.7; margins.xlsx.");
  await expect(thread(page)).toContainText("This reply changed nothing in Business Central, and sent nothing.");

  const row = thread(page).getByRole("cell", { name: "Copperfield Architects" });
  await expect(row).toBeHidden();
  await thread(page).getByRole("link", { name: "C10020" }).click();
  await expect(row).toBeVisible();
  await inspect(page, "answer-checked");
  await thread(page).getByRole("link", { name: "9,876.50" }).click();
  await expect(page.locator(":target")).toContainText("Whose limit");
});

test("a change that was only claimed is contradicted", async ({ page, countersign, model }) => {
  await openOffice({ page, countersign, model });
  model.plays(call("modify_record", { tool: "customers", key: "C10020", values: { limit: 15000 } }), "The limit is now 15,000.");
  await say(page, "Raise the limit to 15,000");
  await expect(thread(page).locator(".notice")).toHaveText("The agent asked for a change, but none was made and nothing was sent.");
  await inspect(page, "answer-contradicted");
});
