import { expect, inspect, test } from "../harness/index.js";
import { openOffice } from "../harness/office.js";
import { field, follow, press, save, say, thread } from "../harness/page.js";

test("without a general agent, the chat says so and leads to the switch", async ({ page, countersign, model }) => {
  await openOffice({ page, countersign, model });
  await page.goto(`${countersign.url}/setup/agents/card?name=sales-desk`);
  await field(page, "General Agent").uncheck();
  await save(page);
  await countersign.signIn(page, "maria");
  await expect(page.locator(".notice")).toContainText("Ask an administrator to turn on General Agent for one.");
  await countersign.signIn(page, "ana");
  await inspect(page, "no-general-agent");
  await follow(page, "Turn on General Agent for one");
  await follow(page, "sales-desk");
  await field(page, "General Agent").check();
  await save(page);
  await follow(page, "Home");
  await expect(page.getByRole("heading", { name: "Ask Sales Desk" })).toBeVisible();
  await expect(page.locator(".notice")).toHaveCount(0);
});

test("an agent without tools leads to its card, and then to its data connections", async ({ page, countersign, model }) => {
  await openOffice({ page, countersign, model });
  await page.getByRole("combobox", { name: "Agent" }).selectOption("Writer");
  await follow(page, "Turn on Use Tools");
  await field(page, "Use Tools").check();
  await save(page);
  await page.goto(`${countersign.url}/?agent=writer`);
  await follow(page, "Give it a data connection");
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("writer");
});

test("Help leads to the instructions, earlier chats and the connections", async ({ page, countersign, model }) => {
  await openOffice({ page, countersign, model });
  await press(page, "Help");
  await expect(page.getByText("Drop the file anywhere on this page")).toBeVisible();
  await inspect(page, "help");
  await follow(page, "Refine the agent's instructions");
  await expect(field(page, "Instructions")).toHaveValue("Help the sales desk.");
  for (const [link, title] of [["Resume a conversation", "Conversations"], ["Test the connection", "Connections"]]) {
    await follow(page, "Home");
    await press(page, "Help");
    await follow(page, link);
    await expect(page.getByRole("heading", { level: 1 })).toHaveText(title);
  }
});

test("a provider's error leads to the providers", async ({ page, countersign, model }) => {
  await openOffice({ page, countersign, model });
  model.stop();
  await say(page, "Anyone there?");
  await expect(thread(page).getByRole("alert")).toContainText("main");
  await follow(page, "Check the provider's endpoint and key");
  await follow(page, "main");
  await expect(field(page, "Endpoint")).toHaveValue(model.url);
});
