import { call, expect, inspect, test } from "../../harness/index.js";
import { field, follow, press, rows, save, say } from "../../harness/page.js";

test("Sales Lookup is built by clicking, from an empty install to a first answer", async ({ page, countersign, model }) => {
  test.slow();
  const [{ url, link }, sandbox] = await Promise.all([countersign.serve(), countersign.sandbox()]);
  await page.goto(await link());
  await page.getByLabel("Name").fill("ana");
  await page.getByLabel("Password").fill("correct horse battery");
  await press(page, "Create administrator");
  await follow(page, "Setup");
  await inspect(page, "setup-guide");

  await follow(page, "Connect to Business Central");
  await field(page, "Name").fill("Practice");
  await field(page, "Address").fill(sandbox);
  await field(page, "Company").fill("Larkspur Office Supply");
  await press(page, "Save and Test");
  await expect(page.getByRole("row", { name: "Company Passed Larkspur Office Supply" })).toBeVisible();
  await inspect(page, "setup-connection");

  await follow(page, "Add a model provider");
  await field(page, "Name").fill("Local");
  await field(page, "Kind").selectOption("OpenAI-Compatible Server");
  await field(page, "Endpoint").fill(model.url);
  await field(page, "API Key").fill("key-that-is-never-shown");
  await field(page, "Model to test").fill("test-model");
  model.plays(call("echo", { word: "ready" }));
  await press(page, "Save and Test");
  await expect(page.getByRole("row", { name: "Passed test-model made the call." })).toBeVisible();
  await expect(page.getByText("Stored", { exact: true })).toBeVisible();
  expect(await page.content()).not.toContain("key-that-is-never-shown");
  await inspect(page, "setup-provider");

  await follow(page, "Choose the tools");
  await field(page, "Name").fill("Sales Lookup");
  await press(page, "Add API Pages");
  await field(page, "Customers").check();
  await field(page, "Search").fill("sales ord");
  await expect(field(page, "Customers")).toBeHidden();
  await page.getByLabel(/^Sales orders$/i).check();
  await inspect(page, "setup-browse");
  await press(page, "Add Selected");
  await expect(field(page, "Allow Read, salesOrders")).toBeChecked();
  await expect(field(page, "Allow Create, salesOrders")).toBeDisabled();

  await follow(page, "Create an agent");
  await field(page, "Code").fill("sales-desk");
  await field(page, "Model").fill("test-model");
  await save(page);
  await expect(page.getByText("The agent sales-desk lacks rights")).toBeVisible();
  await inspect(page, "setup-agent-new");

  await follow(page, "Grant the rights");
  expect(await rows(page)).toEqual([["customers", "Read"], ["salesOrders", "Read"]]);
  await press(page, "Grant These Rights");
  await follow(page, "Ask a first question");
  const lookup = { tool: "customers", filter: "number eq 'C10000'", select: ["displayName"] };
  model.plays(call("lookup_data", lookup), "That is the first customer.");
  await say(page, "Who is C10000?");
  await expect(page.getByText("That is the first customer.")).toBeVisible();
  await page.goto(`${url}/audit`);
  await expect(page.getByRole("row", { name: /Lookup data: customers.*Done/ })).toBeVisible();

  await follow(page, "Setup");
  await expect(page.getByText("Get to a first answer")).toBeHidden();
  await follow(page, "Tool Configurations");
  await follow(page, "Sales Lookup");
  await field(page, "Allow Write Operations").check();
  await press(page, "Add API Pages");
  await expect(field(page, "Customers")).toBeDisabled();
  await page.getByLabel(/^Sales quotes$/i).check();
  await press(page, "Add Selected");
  await field(page, "Allow Create, salesQuotes").selectOption("On Confirmation");
  await save(page);
  await inspect(page, "setup-sales-lookup");
  await follow(page, "Create a permission set that covers these tools");
  expect((await rows(page)).at(-1)).toEqual(["salesQuotes", "Read, Insert New"]);
  await inspect(page, "setup-cover");
  await press(page, "Grant These Rights");

  await page.goto(url);
  model.plays(call("create_record", { tool: "salesQuotes", values: { customerNumber: "C10000" } }), "Drafted.");
  await say(page, "Draft a quote for C10000");
  await page.getByRole("button", { name: /^Approve/ }).first().click();
  await expect(page.getByText("Drafted.")).toBeVisible();
  await page.goto(`${url}/audit`);
  await expect(page.getByRole("row", { name: /Create: salesQuotes Done .* ana sales-desk ana$/ })).toBeVisible();
});
