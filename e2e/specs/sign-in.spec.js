import { APP, identityProvider } from "../harness/identity.js";
import { test as base, expect, inspect } from "../harness/index.js";
import { field, press } from "../harness/page.js";

/** @typedef {import("@playwright/test").Page} Page */

const PASSWORD = "correct horse battery";

/** A server whose users sign in through `provider`, and connect their own accounts through it. */
const test = base.extend(
  /** @type {import("@playwright/test").Fixtures<{ provider: string }, {}, { countersign: import("../harness/server.js").Countersign }>} */ ({
    provider: async ({ countersign }, use) => {
      countersign.env.APP_SECRET = APP.secret;
      const [{ url }, sandbox] = await Promise.all([countersign.serve(), countersign.sandbox()]);
      const provider = await identityProvider(url);
      const app = { client_id: APP.id, client_secret_env: "APP_SECRET" };
      const entra = { tenant: APP.tenant, authority: provider.url, scope: "business-central" };
      const auth = { kind: "delegated", ...app, ...entra };
      const configuration = {
        sign_in: { issuer: provider.url, ...app },
        connections: { erp: { url: sandbox, company: "Larkspur Office Supply", auth } },
        users: { ana: { roles: ["admin"], identity: "oid-of-ana" }, maria: {} },
        groups: { audit: { roles: ["auditor"], identity: "id-of-audit" } },
      };
      await countersign.apply({ "countersign.yaml": JSON.stringify(configuration) });
      await use(provider.url);
      provider.stop();
    },
  }),
);

/** @param {Page} page @param {string} name @param {string} password @param {string} button */
async function enter(page, name, password, button = "Sign in") {
  await page.getByLabel("Name").fill(name);
  await page.getByLabel("Password").fill(password);
  await press(page, button);
}

/** @param {Page} page @param {string} account */
async function chooseAccount(page, account) {
  await page.getByLabel("Account", { exact: true }).fill(account);
  await press(page, "Continue");
}

test("the demo's link opens the role center once", async ({ page, countersign }) => {
  const { url, link } = await countersign.demo();
  await page.goto(await link());
  await expect(page).toHaveURL(`${url}/`);
  await expect(page.getByRole("link", { name: "Account: accountant" })).toBeVisible();
  expect(await page.evaluate(() => document.cookie)).toBe("");

  await page.goto(await link());
  await expect(page.getByText("This link was used on")).toBeVisible();
  await inspect(page, "link-used");
});

test("the first administrator chooses a password, and manages tokens", async ({ page, countersign }) => {
  const { url, link } = await countersign.serve();
  await page.goto(await link());
  await enter(page, "Ana", "short", "Create administrator");
  await expect(page.getByRole("alert")).toHaveText("A password must have 12 to 256 characters.");
  await inspect(page, "first-administrator");
  await enter(page, "Ana", PASSWORD, "Create administrator");
  await page.getByRole("link", { name: "Account: Ana" }).click();

  await page.getByLabel("Current password").fill(PASSWORD);
  await page.getByLabel("New password").fill(`${PASSWORD} staple`);
  await press(page, "Change password");
  await expect(page.getByText("Your password is set")).toBeVisible();
  await press(page, "Sign out");

  await page.goto(`${url}/account`);
  await enter(page, "ana", PASSWORD);
  await expect(page.getByRole("alert")).toHaveText("The name or the password is wrong.");
  await enter(page, "ana", `${PASSWORD} staple`);
  await expect(page).toHaveURL(`${url}/account`);

  await field(page, "Label").fill("Month-end script");
  await page.getByLabel("Admin").check();
  await press(page, "Create token");
  const token = await page.getByLabel("New token").inputValue();
  await inspect(page, "account-token");
  const headers = { authorization: `Bearer ${token}` };
  const status = async () => (await fetch(`${url}/api/v1/configuration`, { headers })).status;
  expect(await status()).toBe(200);
  await page.goto(`${url}/account`);
  expect(await page.content()).not.toContain(token);
  page.once("dialog", (dialog) => dialog.accept());
  await page.getByRole("row", { name: /^Month-end script .* run, admin/ }).getByRole("button", { name: "Revoke" }).click();
  await expect(page.getByText("The token is revoked.")).toBeVisible();
  expect(await status()).toBe(401);
});

test("a link followed from another site waits for a click", async ({ page, countersign, provider }) => {
  const link = await countersign.run("link", "maria", "--url", countersign.url);
  await page.goto(`${provider}/interaction/any`);
  await page.evaluate((link) => location.assign(link), link);
  await expect(page.getByRole("heading")).toHaveText("Sign in as maria");
  await inspect(page, "link");
  expect(await page.context().cookies(countersign.url)).toEqual([]);

  await press(page, "Sign in and choose a password");
  await page.getByLabel("New password").fill(PASSWORD);
  await press(page, "Set password");
  await expect(page.getByLabel("Current password")).toBeVisible();
});

test("OpenID Connect signs in a configured user, and nobody else", async ({ page, countersign, provider }) => {
  const begin = () => page.getByRole("link", { name: "Sign in with Microsoft" }).click();
  await page.goto(`${countersign.url}/account`);
  await inspect(page, "sign-in");
  await begin();
  await press(page, "Cancel");
  await expect(page.getByRole("alert")).toHaveText(
    "The identity provider answered access_denied (The user cancelled).",
  );

  await begin();
  await chooseAccount(page, "maria");
  await expect(page.getByRole("alert")).toContainText("No user has the identity oid-of-maria.");
  await inspect(page, "sign-in-refused");

  await page.context().clearCookies({ domain: new URL(provider).hostname });
  await begin();
  const callback = page.waitForRequest(/openid\/callback/);
  await chooseAccount(page, "ana");
  await expect(page).toHaveURL(`${countersign.url}/account`);
  await expect(page.getByRole("link", { name: "Account: ana" })).toBeVisible();
  await expect(page.getByText("You have no password.")).toBeVisible();

  await press(page, "Sign out");
  await page.request.get(`${countersign.url}/sign-in/openid`, { maxRedirects: 0 });
  await page.goto((await callback).url());
  await expect(page.getByRole("alert")).toContainText("or in another browser");
});

test("a user connects their own Business Central account", async ({ page, countersign, provider }) => {
  const discover = () => countersign.run("discover", "api-page", "--as", "maria");
  await expect(discover()).rejects.toThrow("not signed in to Business Central");
  await countersign.signIn(page, "maria");
  await page.goto(`${countersign.url}/account`);
  await inspect(page, "account");
  await page.getByRole("link", { name: "Connect", exact: true }).click();
  await page.waitForURL(`${provider}/**`);
  await chooseAccount(page, "maria");
  await expect(page.getByText("Your Business Central account is connected.")).toBeVisible();
  await inspect(page, "account-connected");
  expect(await discover()).toContain("customers");

  await press(page, "Disconnect");
  await expect(page.getByText("Not connected")).toBeVisible();
  await expect(discover()).rejects.toThrow("not signed in to Business Central");
});

test("a member of an Entra group joins by signing in, and loses its role on leaving it", async ({ countersign, provider, browser }) => {
  /** @param {string} account */
  const signIn = async (account) => {
    const page = await (await browser.newContext()).newPage();
    await page.goto(`${countersign.url}/sign-in`);
    await page.getByRole("link", { name: /^Sign in with/ }).click();
    await expect(page).toHaveURL(new RegExp(`^${provider}`));
    await chooseAccount(page, account);
    return page;
  };
  await expect((await signIn("omar+sales")).getByText("oid-of-omar")).toBeVisible();

  const nora = await signIn("nora+audit+sales");
  await nora.getByRole("link", { name: "Audit" }).click();
  await nora.getByRole("link", { name: "Sign-Ins and Keys" }).click();
  await expect(nora.getByRole("row", { name: /Signed in by single sign-on/ })).toContainText("nora@larkspur.example");
  await expect(nora.getByRole("row", { name: /Refused/ })).toContainText("oid-of-omar");
  await inspect(nora, "audit-access");

  const later = await signIn("nora+sales");
  await expect(later.getByRole("link", { name: /^Account/ })).toBeVisible();
  await expect(later.getByRole("link", { name: "Audit" })).toHaveCount(0);
  expect((await nora.reload())?.status()).toBe(403);
});
