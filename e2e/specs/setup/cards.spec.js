import { test } from "../../harness/every-key.js";
import { expect, inspect } from "../../harness/index.js";
import { field, follow, press, rows, save } from "../../harness/page.js";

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
  // These are refused beside a delegated connection.
  expect(declared(schemas.Config).filter((key) => !used.has(key))).toEqual(["business_central_rights", "approval_setup"]);

  const single = ["system_instructions", "sign_in", "retention_days", "notifications", "business_central_rights"];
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
