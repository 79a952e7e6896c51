import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { call, test as base, expect, inspect } from "../harness/index.js";

/** @typedef {import("@playwright/test").Page} Page */
/** @typedef {import("../harness/server.js").Countersign} Countersign */
/** @typedef {(path: string) => Promise<any>} Api */

/** A server with `every-key.yaml` in force and Ana signed in. `api` reads its HTTP API. */
const test = base.extend(
  /** @type {import("@playwright/test").Fixtures<{ api: Api }, {}, { page: Page, countersign: Countersign, model: import("../harness/model.js").Model }>} */ ({
    api: async ({ page, countersign, model }, use) => {
      const [{ url }, sandbox] = await Promise.all([countersign.serve(), countersign.sandbox()]);
      const text = await readFile(join(import.meta.dirname, "every-key.yaml"), "utf8");
      const filled = text.replaceAll("SANDBOX_URL", sandbox).replaceAll("MODEL_URL", model.url);
      await countersign.apply({ "countersign.yaml": filled });
      await countersign.signIn(page, "ana");
      const authorization = `Bearer ${await countersign.run("token", "ana", "--scope", "admin")}`;
      await use(async (path) => (await fetch(`${url}/api/v1/${path}`, { headers: { authorization } })).json());
    },
  }),
);

/** @param {Page} page @param {string} name */
const press = (page, name) => page.getByRole("button", { name, exact: true }).click();
/** @param {Page} page @param {string} name */
const follow = (page, name) => page.getByRole("link", { name, exact: true }).first().click();
/** A control by its label, with or without the star of a required one.
 * @param {Page} page @param {string} label */
const field = (page, label) => page.getByLabel(label, { exact: true }).first();
/** @param {Page} page */
const rows = (page) => page.locator(".list tbody tr").evaluateAll((all) => all.map((row) => [...row.children].map((it) => it.textContent?.trim())));

/** @param {Page} page */
async function save(page) {
  await Promise.all([page.waitForEvent("load"), press(page, "Save")]);
  await expect(page.getByText("Saved as")).toBeVisible();
}

/** @param {Page} page @param {string} message */
async function ask(page, message) {
  await page.getByLabel("Message").fill(message);
  await press(page, "Send");
}

base("Sales Lookup is built by clicking, from an empty install to a first answer", async ({ page, countersign, model }) => {
  base.slow();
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
  await ask(page, "Who is C10000?");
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
  await ask(page, "Draft a quote for C10000");
  await page.getByRole("button", { name: /^Approve/ }).first().click();
  await expect(page.getByText("Drafted.")).toBeVisible();
  await page.goto(`${url}/audit`);
  await expect(page.getByRole("row", { name: /Create: salesQuotes Done .* ana sales-desk ana$/ })).toBeVisible();
});

test("saving any card unchanged changes nothing", async ({ page, countersign, api }) => {
  test.slow();
  const configuration = await api("configuration");
  /** @type {(value: unknown) => string[]} */
  const keysOf = (value) =>
    value && typeof value === "object" ? Object.entries(value).flatMap(([key, it]) => [key, ...keysOf(it)]) : [];
  const { schemas } = (await api("openapi.json")).components;
  /** @type {(schema: any) => string[]} */
  const declared = (schema) => {
    if (!schema || typeof schema !== "object") return [];
    if (schema.$ref) return declared(schemas[schema.$ref.split("/").at(-1)]);
    return [...Object.keys(schema.properties ?? {}), ...Object.values(schema).flatMap(declared)];
  };
  const used = new Set(keysOf(configuration));
  expect(declared(schemas.Config).length).toBeGreaterThan(150);
  expect(declared(schemas.Config).filter((key) => !used.has(key))).toEqual([]);

  const single = ["system_instructions", "sign_in", "retention_days"];
  const cards = Object.entries(configuration).flatMap(([section, entries]) => {
    const card = `${countersign.url}/setup/${section.replaceAll("_", "-")}/card`;
    if (single.includes(section)) return [card];
    return Object.entries(entries).flatMap(([name, entry]) => {
      const own = `${card}?name=${encodeURIComponent(name)}`;
      const tools = section === "tool_configurations" ? Object.keys(entry.tools) : [];
      return [own, ...tools.map((tool) => `${own}&tool=${tool}`)];
    });
  });
  for (const card of cards) {
    await page.goto(card);
    await save(page);
    expect(new URL(page.url()).searchParams.get("saved"), card).toBe("1");
  }
  expect(await api("versions")).toHaveLength(1);
});

test("lines are added and removed, and a refused card keeps what was typed", async ({ page, countersign, api }) => {
  await page.goto(`${countersign.url}/setup/tool-configurations/card?name=sales`);
  await press(page, "Actions for customers");
  await follow(page, "Field Rules");
  await field(page, "Remove city").check();
  const added = page.getByLabel("Field, new line of Field Rules");
  await added.last().selectOption("email");
  await added.last().selectOption("website");
  await page.getByLabel("Hidden, new line of Field Rules").first().check();
  await page.getByLabel("Fill Behaviour, new line of Field Rules").nth(1).selectOption("Always the Default");
  await field(page, "Max. Preview").fill("many");
  await field(page, "Service Name").fill("clients");
  await press(page, "Save");
  await expect(field(page, "Max. Preview")).toHaveAccessibleDescription(/^Expected a whole number/);
  await expect(field(page, "Max. Preview")).toHaveValue("many");
  await expect(page.locator("tr.problem")).toHaveText("Fill Behaviour “Always the Default” needs a Default Value or a User Default.");
  await inspect(page, "setup-refused");

  await field(page, "Max. Preview").fill("");
  await page.getByLabel("Default Value, new line of Field Rules").nth(1).fill("example.com");
  await field(page, "Row Filter").fill("nuber eq '1'");
  await press(page, "Save");
  await expect(field(page, "Row Filter")).toHaveAccessibleDescription(/nuber/);
  await field(page, "Row Filter").fill("");
  await save(page);
  const { tools } = await api("configuration/tool_configurations/sales");
  expect(Object.keys(tools)[0]).toBe("clients");
  expect(tools.clients).toEqual({
    object: "customers",
    usage: "Balances\nand limits",
    allow_modify: "on-confirmation",
    allow_documents: true,
    max_search_results: 10,
    max_download: 100,
    views: { blocked: "blocked eq 'All'" },
    field_rules: {
      taxRegistrationNumber: { hidden: true },
      email: { hidden: true },
      website: { default: "example.com", fill: "auto" },
    },
  });
});

test("a rename is followed, the master switch resets writes, and a version comes back", async ({ page, countersign, api }) => {
  page.on("dialog", (dialog) => dialog.accept());
  const before = await api("configuration");
  await page.goto(`${countersign.url}/setup/tool-configurations/card?name=sales`);
  await field(page, "Allow Write Operations").uncheck();
  await field(page, "Name").fill("selling");
  await field(page, "Name").press("Enter");
  await expect(page.getByRole("heading", { name: "selling" })).toBeVisible();
  await expect(field(page, "Allow Delete, quotes")).toHaveValue("not-allowed");
  const after = await api("configuration");
  expect(after.agents["sales-desk"].tool_configurations[0]).toBe("selling");
  expect(JSON.stringify(after.tool_configurations.selling)).not.toMatch(/allow_(create|modify|delete|bound)|actions/);

  await press(page, "Delete");
  await expect(page.getByRole("alert")).toContainText("Agent sales-desk");
  await page.goto(`${countersign.url}/setup/users/card?name=ana`);
  await field(page, "Administrator").uncheck();
  await press(page, "Save");
  await expect(page.getByRole("alert")).toContainText("This would leave no administrator.");
  await field(page, "Administrator").check();
  await field(page, "Value, salesperson").fill("AN");
  await save(page);
  await follow(page, "version 3");
  expect(await rows(page)).toEqual([["Users › ana › Defaults › salesperson", "0100", "AN"]]);

  await page.goto(`${countersign.url}/setup/versions/1`);
  await press(page, "Restore This Version");
  await expect(page.getByRole("heading", { name: "Version 4" })).toBeVisible();
  expect(await api("configuration")).toEqual(before);
});

test("a card is refused when someone else saved meanwhile", async ({ page, countersign, api }) => {
  const other = await page.context().newPage();
  /** @param {string} set @param {string} text */
  const describe = async (set, text) => {
    await other.goto(`${countersign.url}/setup/permission-sets/card?name=${set}`);
    await field(other, "Description").fill(text);
    await save(other);
  };
  await page.goto(`${countersign.url}/setup/permission-sets/card?name=staff`);
  await field(page, "Description").fill("Mine");
  await describe("desk", "Elsewhere");
  await press(page, "Save");
  await expect(page.getByRole("alert")).toContainText("This card was not affected");
  await save(page);

  await field(page, "Description").fill("Mine again");
  await describe("staff", "Theirs");
  for (let tries = 0; tries < 2; tries++) {
    await Promise.all([page.waitForEvent("load"), press(page, "Save")]);
    await expect(page.getByRole("alert")).toContainText("This card was changed too");
  }
  await expect(field(page, "Description")).toHaveValue("Mine again");
  const { desk, staff } = (await api("configuration")).permission_sets;
  expect([desk.description, staff.description]).toEqual(["Elsewhere", "Theirs"]);
});

test("each kind of object is added, and covered with the rights that it needs", async ({ page, countersign, api }) => {
  await page.goto(`${countersign.url}/setup/tool-configurations/card`);
  await field(page, "Name").fill("all");
  await field(page, "Connection").selectOption("erp");
  await field(page, "Allow Write Operations").check();
  const picks = {
    "API Pages": [/^Sales quotes$/i, /^Rental contracts$/i],
    Tables: [/^Cust. Ledger Entry$/],
    "Web Services": [/^Cust Ledger ?Entries$/i],
    Reports: [/^Trial Balance$/, /^Vendor - List$/],
    "BC Agents": [/credit/i],
    Agents: [/^credit-control$/],
  };
  for (const [kind, captions] of Object.entries(picks)) {
    await press(page, `Add ${kind}`);
    for (const caption of captions) await page.getByRole("checkbox", { name: caption }).check();
    await press(page, "Add Selected");
  }
  await follow(page, "salesQuotes");
  await field(page, "Action, new line of Single Actions").selectOption("makeOrder");
  await field(page, "Setting, new line of Single Actions").selectOption("On Confirmation");
  await save(page);
  expect((await api("configuration/tool_configurations/all")).tools).toEqual({
    salesQuotes: { actions: { makeOrder: "on-confirmation" } },
    rentalContracts: { route: "larkspur/rentals/v1.0" },
    custLedgerEntry: { type: "table", object: "Cust. Ledger Entry", object_id: 21 },
    Cust_LedgerEntries: { type: "web-service" },
    trialBalance: { type: "report", standard_report: "trial-balance" },
    vendorList: { type: "report", object: "Vendor - List", object_id: 301 },
    creditAgent: { type: "bc-agent", object: "CREDIT AGENT" },
    creditControl: { type: "agent", object: "credit-control" },
  });
  await follow(page, "Describe Tool");
  await expect(page.locator("pre").first()).toContainText("salesQuotes [read, action makeOrder*]");

  await page.goto(`${countersign.url}/setup/tool-configurations/cover?name=all`);
  await field(page, "otto").check();
  await press(page, "Grant These Rights");
  const { permission_sets, users } = await api("configuration");
  expect(permission_sets.all.permissions).toEqual({
    salesQuotes: "R",
    "salesQuotes.makeOrder": "X",
    salesOrders: "I",
    rentalContracts: "R",
    "Cust. Ledger Entry": "R",
    Cust_LedgerEntries: "R",
    trialBalance: "X",
    "Vendor - List": "X",
    "CREDIT AGENT.start": "X",
  });
  expect([users.otto.permission_sets, users.maria.permission_sets]).toEqual([["all"], ["desk"]]);
});

test("permission sets are imported, and a new user gets a link", async ({ page, countersign, api, browser }) => {
  await page.goto(`${countersign.url}/setup/permission-sets`);
  await follow(page, "Import");
  /** @param {string} text */
  const upload = async (text) => {
    await field(page, "File").setInputFiles({ name: "sets.xml", mimeType: "text/xml", buffer: Buffer.from(text) });
    await press(page, "Import");
  };
  await upload("<PermissionSets>");
  await expect(page.getByRole("alert")).toContainText("Nothing was imported.");
  await upload(`<PermissionSets><TenantPermissionSet RoleID="CUSTOMERS" RoleName="Read customers"><TenantPermission>
    <ObjectType>0</ObjectType><ObjectID>18</ObjectID><ReadPermission>1</ReadPermission>
    </TenantPermission></TenantPermissionSet></PermissionSets>`);
  await expect(page.getByText("Imported as version 2.")).toBeVisible();
  await inspect(page, "setup-import");

  await page.goto(`${countersign.url}/setup/users`);
  await follow(page, "New User");
  await field(page, "User Name").fill("maria");
  await field(page, "Permission Set, new line of Permission Sets").selectOption("CUSTOMERS");
  await press(page, "Save");
  await expect(field(page, "User Name")).toHaveAccessibleDescription(/maria already exists/);
  await field(page, "User Name").fill("Jørn Ø");
  await save(page);
  expect((await api("configuration")).users["Jørn Ø"]).toEqual({ permission_sets: ["CUSTOMERS"] });
  await press(page, "Make a Sign-In Link");
  const theirs = await browser.newPage();
  await theirs.goto(await field(page, "Link").inputValue());
  await expect(theirs.getByRole("link", { name: "Account: Jørn Ø" })).toBeVisible();
  await inspect(page, "setup-link");
});

const PAGES = {
  overview: "",
  agents: "/agents",
  agent: "/agents/card?name=sales-desk",
  prompt: "/agents/description?name=sales-desk",
  "tool-configurations": "/tool-configurations",
  "tool-configuration": "/tool-configurations/card?name=sales",
  tool: "/tool-configurations/card?name=sales&tool=quotes",
  report: "/tool-configurations/card?name=sales&tool=cities",
  schema: "/tool-configurations/schema?name=sales&tool=customers",
  "report-schema": "/tool-configurations/schema?name=sales&tool=customerList",
  description: "/tool-configurations/description?name=sales&tool=quotes",
  "entra-connection": "/connections/card?name=as-app",
  "permission-set": "/permission-sets/card?name=everything",
  profile: "/profiles/card?name=lean",
  user: "/users/card?name=ana",
  "workload-type": "/workload-types/card?name=review",
  skill: "/skills/card?name=pricing",
  aliases: "/models",
  instructions: "/system-instructions",
  "sign-in": "/sign-in",
  rights: "/rights?agent=sales-desk",
  versions: "/versions",
  version: "/versions/1",
};

test("every page is accessible and fits a phone", async ({ page, countersign, api }) => {
  test.setTimeout(600_000);
  expect(await api("versions")).toHaveLength(1);
  for (const [name, path] of Object.entries(PAGES)) {
    expect((await page.goto(`${countersign.url}/setup${path}`))?.status(), name).toBe(200);
    await inspect(page, `setup-${name}`);
  }
});

test("auditors only read, and others see nothing", async ({ page, countersign, api }) => {
  const reads = [...Object.values(PAGES).map((it) => `/setup${it}`), "/audit", "/audit/usage", "/audit/verify"];
  reads.push("/audit/checkpoint", "/audit/export?format=csv", "/audit/document?number=1");
  const writes = ["users/card?name=otto", "users/delete?name=maria", "users/link?name=ana", "import", "versions/1"];
  writes.push("tool-configurations/add?name=sales&type=api-page", "tool-configurations/cover?name=sales");
  /** @param {string} [csrf] */
  const statuses = async (csrf = "") => {
    const [{ url }, form] = [countersign, { csrf, version: 1, $version: 1, roles: "admin" }];
    const read = reads.map((it) => page.request.get(url + it, { maxRedirects: it.includes("?") ? 0 : 1 }));
    const written = writes.map((it) => page.request.post(`${url}/setup/${it}`, { form, maxRedirects: 0 }));
    const said = (/** @type {import("@playwright/test").APIResponse} */ it) =>
      (it.headers().location ?? new URL(it.url()).pathname).startsWith("/sign-in") ? "sign in" : it.status();
    return Promise.all([read, written].map(async (all) => [...new Set((await Promise.all(all)).map(said))]));
  };
  /** @param {string} user */
  const as = async (user) => {
    await countersign.signIn(page, user);
    return statuses((await page.locator("meta[name=csrf]").getAttribute("content")) ?? "");
  };
  expect(await as("maria")).toEqual([[403], [403]]);
  expect(await as("otto")).toEqual([[200], [403]]);
  await page.goto(`${countersign.url}/setup/users/card?name=otto`);
  await expect(field(page, "Administrator")).toBeDisabled();
  await expect(page.getByRole("main").getByRole("button")).toHaveCount(0);
  await page.context().clearCookies();
  expect(await statuses()).toEqual([["sign in"], ["sign in"]]);
  expect(await api("versions")).toHaveLength(1);
});
