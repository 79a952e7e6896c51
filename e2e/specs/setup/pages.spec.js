import { test } from "../../harness/every-key.js";
import { expect, inspect } from "../../harness/index.js";
import { field } from "../../harness/page.js";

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
