import { call, expect, test } from "../harness/index.js";
import { openOffice, quote, say } from "../harness/office.js";

test("each route of the workplace refuses the signed-out, the forged and the stranger", async ({ page, countersign, model, browser }) => {
  await openOffice({ page, countersign, model });
  model.plays(call("create_record", quote("PO-4471", 3)));
  await page.getByLabel("Attach").setInputFiles({ name: "a.txt", mimeType: "text/plain", buffer: Buffer.from("a") });
  await expect(page.locator("[name=files]")).toHaveCount(1);
  await say(page, "Quote three desks");
  await expect(page.getByRole("button", { name: "Approve" })).toBeVisible();
  const chat = new URL(page.url()).pathname;
  const html = await page.content();
  const [run, approval, file] = ["runs", "approvals", "files"].map((it) => html.match(`/${it}/[0-9a-f-]{36}`)?.[0]);
  await page.goto(`${countersign.url}/workloads/new`);
  await page.getByRole("button", { name: "Create" }).click();
  await page.waitForURL(/[0-9a-f-]{36}$/);
  const workload = new URL(page.url()).pathname;

  const anasOwn = [
    ...[chat, run, `${run}/stream`, approval, file, workload].map((it) => `GET ${it}`),
    `POST /chat message=Hello&conversation=${chat.split("/")[2]}`,
    `POST ${chat}/rename title=Mine`,
    `POST ${chat}/delete`,
    `POST ${run}/stop`,
    `POST ${run}/handoff label=writer`,
    `POST ${approval}/approve`,
    `POST ${approval}/reject`,
    `POST ${workload}/files`,
    `POST ${workload}/process trial=false`,
    `POST ${workload}/stop`,
  ];
  const lists = ["/", "/conversations", "/approvals", "/workloads", "/workloads/new", "/work", "/memory"];
  const posts = ["/examples/0", "/files?name=a.txt", "/workloads", "/memory", `/writes/${crypto.randomUUID()}`];
  const all = [...anasOwn, ...lists.map((it) => `GET ${it}`), ...posts.map((it) => `POST ${it}`)];

  /** The routes that give another status than these.
   * @param {import("@playwright/test").Page} from @param {string[]} routes @param {number[]} statuses */
  const exceptions = async (from, routes, statuses, token = "") => {
    const found = [];
    for (const route of routes) {
      const [method, path, data] = route.split(" ");
      const headers = { "content-type": "application/x-www-form-urlencoded", "x-csrf-token": token };
      const response = await from.request.fetch(countersign.url + path, { method, headers, data, maxRedirects: 0 });
      const isLetIn = response.status() === 303 && !response.headers().location.startsWith("/sign-in");
      if (isLetIn || !statuses.includes(response.status())) found.push(`${route}: ${response.status()}`);
    }
    return found;
  };

  const stranger = await browser.newPage();
  expect(await exceptions(stranger, all, [303])).toEqual([]);
  expect(await exceptions(page, all.filter((it) => it.startsWith("POST")), [403])).toEqual([]);
  await countersign.signIn(stranger, "visitor");
  const token = await stranger.locator("meta[name=csrf]").getAttribute("content");
  expect(await exceptions(stranger, lists.map((it) => `GET ${it}`), [200])).toEqual([]);
  expect(await exceptions(stranger, anasOwn, [403, 404], token ?? "")).toEqual([]);
  await stranger.close();
});
