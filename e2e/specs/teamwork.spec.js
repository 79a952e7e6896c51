import { call, expect, inspect, test } from "../harness/index.js";
import { openOffice } from "../harness/office.js";
import { follow, press, say, thread } from "../harness/page.js";

test("a state waits for its sign-off, which is refused and then given", async ({ page, countersign, model, browser }) => {
  await openOffice({ page, countersign, model });
  const maria = await browser.newPage();
  await countersign.signIn(maria, "maria");
  const open = async () => {
    await expect(page.getByText("This waits for maria.")).toBeVisible();
    await follow(maria, "Approvals");
    await maria.getByRole("link", { name: /Sign off: .* moves to agreed/ }).click();
  };
  model.plays(call("set_state", { state: "agreed", reason: "The terms are settled." }), "It stays a draft.");
  await say(page, "Mark it agreed");
  await open();
  await expect(maria.locator(".request .badge")).toHaveText("Sign-off");
  await expect(maria.locator("blockquote")).toContainText("The terms are settled.");
  await expect(maria.locator(".request").getByRole("button")).toHaveText(["Approve", "Reject"]);
  await inspect(maria, "sign-off");
  await press(maria, "Reject");
  await press(maria, "Turn down");
  await expect(thread(page)).toContainText("It stays a draft.");

  model.plays(call("set_state", { state: "agreed" }), "It is agreed.");
  await say(page, "Try again");
  await open();
  await press(maria, "Approve");
  await expect(thread(page)).toContainText("It is agreed.");
  await expect(page.locator(".reply > header .badge")).toHaveText(["agreed"]);
  await maria.close();
});

test("a sub-agent's request comes up in the chat, and its steps have a page", async ({ page, countersign, model }) => {
  const company = await openOffice({ page, countersign, model });
  model.plays(
    call("delegate", { tool: "credit", task: "Review the limit of C10000" }),
    call("lookup_data", { tool: "customers", filter: "number eq 'C10000'", select: ["displayName"] }),
    call("modify_record", { tool: "customers", key: "C10000", values: { creditLimit: "21000" } }),
    "I raised it a little.",
    "Credit Control has raised the limit.",
  );
  await say(page, "Have the limit reviewed");
  await expect(page.locator(".request header")).toContainText("Credit Control for ana");
  await press(page, "Approve");
  await expect(thread(page)).toContainText("Credit Control has raised the limit.");
  await expect(thread(page).locator(".notice")).toContainText("Modified customers C10000");
  expect((await company("customers?$filter=number eq 'C10000'"))[0].creditLimit).toBe(21000);
  await page.getByText("Delegate to credit").click();
  await expect(page.locator(".told")).toContainText("I raised it a little.");
  await inspect(page, "delegation");

  await follow(page, "Work by Credit Control");
  await expect(page.locator(".message")).toContainText("Review the limit of C10000");
  await expect(page.locator(".step > summary")).toHaveText([/^Look up customers/, /^Change in customers/]);
  await page.getByText("Look up customers").click();
  await expect(page.getByRole("cell", { name: "Alder Creek Dental" })).toBeVisible();
  await inspect(page, "sub-agent");
});
