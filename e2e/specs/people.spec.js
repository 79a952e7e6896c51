// A company's people: on holiday, leaving, administering at once, and approving from a mail.

import { once } from "node:events";
import { readFile, readdir } from "node:fs/promises";
import { createServer } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { call, expect, inspect, test } from "../harness/index.js";
import { openOffice, quote } from "../harness/office.js";
import { field, follow, press, save, say } from "../harness/page.js";

/** @typedef {import("@playwright/test").Page} Page */
/** @typedef {import("../harness/server.js").Countersign} Countersign */

const QUOTES = "salesQuotes?$filter=externalDocumentNumber eq 'PO-4471'";
const MAIL = process.env.COUNTERSIGN_TEST_MAIL ?? "";

/** @param {string} yaml */
const withColleagues = (yaml) =>
  yaml.replace(
    "  maria: {permission_sets: [desk]}",
    `  maria: {name: Maria Holm, email: maria@larkspur.example, permission_sets: [desk]}
  omar: {name: Omar Reed, permission_sets: [desk], roles: [admin]}
  nora: {name: Nora Vance, permission_sets: [desk]}`,
  );

/** @param {import("@playwright/test").Browser} browser @param {Countersign} countersign @param {string} user */
async function pageOf(browser, countersign, user) {
  const page = await (await browser.newContext()).newPage();
  await countersign.signIn(page, user);
  return page;
}

/** @param {Page} page @param {import("../harness/model.js").Model} model */
async function askForLargeQuote(page, model) {
  model.plays(call("create_record", quote("PO-4471", 30)), "The quote is made.");
  await say(page, "Quote Alder Creek Dental 30 desks at 420");
  await expect(page.getByText("This waits for Maria Holm")).toBeVisible();
}

/** @param {number} days from today */
const day = (days) => new Date(Date.now() + days * 86_400_000).toISOString().slice(0, 10);

test("during a holiday the substitute gets the request, and passes it on", async ({ page, countersign, model, browser }) => {
  const company = await openOffice({ page, countersign, model, change: withColleagues });
  const maria = await pageOf(browser, countersign, "maria");
  await maria.getByRole("link", { name: /^Account/ }).click();
  await maria.getByLabel("First day").fill(day(-1));
  await maria.getByLabel("Last day").fill(day(14));
  await maria.getByLabel("Substitute").selectOption("Omar Reed");
  await press(maria, "Add absence");
  await expect(maria.getByRole("row", { name: /Omar Reed/ })).toBeVisible();
  await inspect(maria, "absences");

  const omar = await pageOf(browser, countersign, "omar");
  await omar.getByRole("link", { name: "Approvals" }).click();
  await expect(omar.getByText("Nothing waits for you")).toBeVisible();
  await askForLargeQuote(page, model);
  await say(page, "Thanks, I will wait");
  await expect(page.getByText("a new message would withdraw it")).toBeVisible();
  await expect(omar.getByText("For Maria Holm")).toBeVisible();
  await expect(omar.locator("[data-counted]")).toHaveAttribute("data-counted", "1");

  await omar.getByRole("link", { name: /Create sales quotes/ }).click();
  await follow(omar, "Forward");
  await expect(field(omar, "To").locator("option")).toHaveText(["Maria Holm", "Nora Vance"]);
  await field(omar, "To").selectOption("Nora Vance");
  await field(omar, "Comment").fill("You agreed the price with them.");
  await inspect(omar, "forward");
  await press(omar, "Forward");
  await expect(omar.getByText("forwarded it to Nora Vance")).toBeVisible();

  const nora = await pageOf(browser, countersign, "nora");
  await nora.goto(omar.url());
  await expect(nora.getByText("You agreed the price with them.")).toBeVisible();
  await inspect(nora, "approval-forwarded");
  await press(nora, "Approve for Maria Holm");
  await expect(page.getByRole("log")).toContainText("The quote is made.");
  expect(await company(QUOTES)).toHaveLength(1);
  await page.goto(`${countersign.url}/audit?user=Ana&agent=sales+desk`);
  await page.locator(".list tbody tr a").first().click();
  await expect(page.getByRole("main")).toContainText("nora for maria");
});

test("a leaver is locked out with one switch, and their requests find someone else", async ({ page, countersign, model, browser }) => {
  const company = await openOffice({ page, countersign, model, change: withColleagues });
  const maria = await pageOf(browser, countersign, "maria");
  await askForLargeQuote(page, model);

  const omar = await pageOf(browser, countersign, "omar");
  await omar.goto(`${countersign.url}/setup/users/card?name=maria`);
  await field(omar, "Active").uncheck();
  await save(omar);
  await inspect(omar, "setup-user");
  await maria.reload();
  await expect(maria).toHaveURL(/\/sign-in/);

  await omar.getByRole("link", { name: "Approvals" }).click();
  await expect(omar.getByRole("heading", { name: "Nobody can approve these" })).toBeVisible();
  await inspect(omar, "inbox-stuck");
  await omar.getByRole("link", { name: /Maria Holm is not an active user/ }).click();
  await inspect(omar, "approval-stuck");
  const request = omar.url();
  await omar.goto(`${countersign.url}/setup/users/card?name=maria`);
  await field(omar, "Substitute").selectOption("nora");
  await save(omar);
  await omar.goto(`${countersign.url}/setup/users`);
  await inspect(omar, "setup-users");

  const nora = await pageOf(browser, countersign, "nora");
  await nora.goto(request);
  await press(nora, "Approve for Maria Holm");
  await expect(page.getByRole("log")).toContainText("The quote is made.");
  expect(await company(QUOTES)).toHaveLength(1);
});

test("two administrators at once lose nothing of each other's work", async ({ page, countersign, model, browser }) => {
  await openOffice({ page, countersign, model, change: withColleagues });
  const omar = await pageOf(browser, countersign, "omar");
  for (const it of [page, omar]) it.on("dialog", (dialog) => dialog.accept());
  const nora = `${countersign.url}/setup/users/card?name=nora`;
  await page.goto(nora);
  await field(page, "Auditor").check();
  await save(page);

  await page.goto(`${countersign.url}/setup/versions/1`);
  await omar.goto(nora);
  await field(omar, "Email").fill("nora@larkspur.example");
  await save(omar);
  await press(page, "Restore This Version");
  await expect(page.getByRole("alert")).toContainText("Nothing was restored.");
  await inspect(page, "restore-stale");

  await page.goto(`${countersign.url}/setup/versions/2`);
  await inspect(page, "version-undo");
  await press(page, "Undo This Change");
  await expect(page.getByRole("heading", { name: "Version 4" })).toBeVisible();
  await omar.goto(nora);
  await expect(field(omar, "Auditor")).not.toBeChecked();
  await expect(field(omar, "Email")).toHaveValue("nora@larkspur.example");

  for (const it of [page, omar]) {
    await it.goto(`${countersign.url}/setup/providers/card?name=main`);
    await field(it, "API Key").fill(it === page ? "key-of-ana" : "key-of-omar");
  }
  await page.getByRole("button", { name: "Save", exact: true }).dblclick();
  await expect(page.getByText("Saved as")).toContainText("version 5");
  await press(omar, "Save");
  await expect(omar.getByRole("alert")).toContainText("Nothing was saved");
  await omar.goto(`${countersign.url}/audit/access`);
  await expect(omar.getByRole("row", { name: /Stored the key/ })).toHaveText([/ana/]);
});

for (const [tls, port] of [["starttls", "port"], ["implicit", "tls-port"]]) {
  test(`an approval on a phone starts from the link in a mail sent by ${tls}`, async ({ page, countersign, model, browser }) => {
    test.skip(!MAIL, "It needs a mail server: run it under .ci/mail.");
    Object.assign(countersign.env, { MAIL_PASSWORD: "letterbox", SSL_CERT_FILE: join(MAIL, "authority.pem") });
    const server = `host: localhost, port: ${(await readFile(join(MAIL, port), "utf8")).trim()}, tls: ${tls}`;
    const mail = `notifications: {mail: {${server}, from: countersign@larkspur.example, password_env: MAIL_PASSWORD}}`;
    const company = await openOffice({ page, countersign, model, change: (it) => withColleagues(it) + mail });
    const desk = await pageOf(browser, countersign, "maria");
    await desk.getByRole("link", { name: /^Account/ }).click();
    await desk.getByLabel("New password").fill("correct horse battery");
    await desk.getByRole("button", { name: /password/i }).click();
    await askForLargeQuote(page, model);

    const link = async () => {
      const inbox = join(MAIL, "inbox/new");
      const mails = await Promise.all((await readdir(inbox)).map((it) => readFile(join(inbox, it), "utf8")));
      return new RegExp(`${countersign.url}/approvals/[\\w-]+`).exec(mails.join("\n").replace(/=\r?\n/g, ""))?.[0] ?? "";
    };
    await expect.poll(link).not.toBe("");
    const phone = await (await browser.newContext({ viewport: { width: 390, height: 844 }, isMobile: true, hasTouch: true })).newPage();
    await phone.goto(await link());
    await phone.getByLabel("Name").fill("maria");
    await phone.getByLabel("Password").fill("correct horse battery");
    await phone.getByRole("button", { name: "Sign in", exact: true }).tap();
    await expect(phone.locator(".totals dd")).toHaveText("12,600.00");
    await phone.getByRole("button", { name: "Approve" }).tap();
    await expect(phone.getByText(/^Created sales quotes/)).toBeInViewport();
    expect(await company(QUOTES)).toHaveLength(1);

    await page.goto(`${countersign.url}/setup/notifications/card`);
    await inspect(page, "setup-notifications");
  });
}

test("a second provider and a second connection leave the first ones in use", async ({ page, countersign, model }) => {
  const sandbox = await countersign.sandbox();
  const configuration = {
    providers: { main: { kind: "openai-compatible", endpoint: model.url } },
    connections: { erp: { url: sandbox, company: "Larkspur Office Supply" } },
    tool_configurations: { sales: { tools: { customers: {} } } },
    users: { ana: { roles: ["admin"] } },
    agents: { desk: { model: "test-model", general: true, users: ["*"], tool_configurations: ["sales"] } },
  };
  await countersign.apply({ "countersign.yaml": JSON.stringify(configuration) });
  await countersign.serve();
  await countersign.signIn(page, "ana");
  await page.goto(`${countersign.url}/setup/providers`);
  await follow(page, "New Provider");
  await page.getByLabel(/^Name/).first().fill("second");
  await page.getByLabel(/^Kind/).selectOption("Ollama");
  await save(page);
  await page.goto(`${countersign.url}/setup/connections`);
  await follow(page, "New Connection");
  await page.getByLabel(/^Name/).first().fill("second");
  await page.getByLabel(/^Address/).first().fill(sandbox);
  await page.getByLabel(/^Company/).first().fill("Larkspur Office Supply");
  await save(page);
  model.plays("The first one answers.");
  await page.goto(countersign.url);
  await say(page, "Hello");
  await expect(page.getByRole("log")).toContainText("The first one answers.");
});

test("a webhook is added and tested in Setup, and one that fails is shown until it is mended", async ({ page, countersign, model }) => {
  let status = 200;
  /** @type {string[]} */
  const posts = [];
  const slack = createServer(async (request, response) => {
    posts.push(await text(request));
    response.writeHead(status).end();
  });
  await once(slack.listen(0, "127.0.0.1"), "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (slack.address());
  await openOffice({ page, countersign, model, change: withColleagues });
  await page.goto(`${countersign.url}/setup/notifications/card`);
  await field(page, "Name, new line of Webhooks").fill("finance");
  await field(page, "Kind, new line of Webhooks").selectOption("Slack");
  await field(page, "Address, new line of Webhooks").fill(`http://127.0.0.1:${port}/private`);
  await press(page, "Save and Test");
  await expect(page.getByText("It was accepted.")).toBeVisible();
  expect(posts).toEqual([expect.stringContaining("ana is testing")]);
  expect(await page.content()).not.toContain("/private");

  status = 404;
  await page.goto(countersign.url);
  await askForLargeQuote(page, model);
  const isShown = async () => (await (await page.goto(`${countersign.url}/setup`))?.text())?.includes("404 Not Found");
  await expect.poll(isShown).toBe(true);
  await inspect(page, "setup-faults");
  status = 200;
  await expect.poll(isShown, { timeout: 60_000 }).toBe(false);
  expect(posts.at(-1)).toContain("Waiting for Maria Holm");
  slack.close().closeAllConnections();
});
