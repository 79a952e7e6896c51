// What a spec imports. Each test gets its own `countersign` and `model`, and fails if its page
// throws or breaks the content security policy.

import { join } from "node:path";
import { AxeBuilder } from "@axe-core/playwright";
import { test as base, expect } from "@playwright/test";
import { Model } from "./model.js";
import { Countersign } from "./server.js";

export { call, gate } from "./model.js";
export { expect };

/** @type {ReturnType<typeof base.extend<{ countersign: Countersign, model: Model }>>} */
export const test = base.extend({
  countersign: async ({}, use) => {
    const countersign = await Countersign.create();
    await use(countersign);
    await countersign.stop();
  },
  model: async ({}, use) => {
    const model = new Model();
    await model.start();
    await use(model);
    model.stop();
  },
  page: async ({ page }, use) => {
    /** @type {string[]} */
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (it) => /Content.Security.Policy/i.test(it.text()) && faults.push(it.text()));
    await use(page);
    expect(faults).toEqual([]);
  },
});

const VIEWS = /** @type {const} */ ([
  ["phone", "light", { width: 390, height: 844 }],
  ["dark", "dark", { width: 1360, height: 860 }],
  ["desktop", "light", { width: 1360, height: 860 }],
]);

/**
 * On a phone, in the dark and on a desktop, the page has no serious fault of accessibility and
 * does not scroll sideways. Screenshots go to the folder that SCREENSHOTS names, if it is set.
 * @param {import("@playwright/test").Page} page @param {string} name
 */
export async function inspect(page, name) {
  for (const [view, colorScheme, size] of VIEWS) {
    await page.setViewportSize(size);
    await page.emulateMedia({ colorScheme });
    const folder = process.env.SCREENSHOTS;
    await page.evaluate(() => scrollTo(0, 0));
    if (folder) await page.screenshot({ path: join(folder, `${name}-${view}.png`), fullPage: true });
    const { violations } = await new AxeBuilder({ page }).setLegacyMode().analyze();
    const serious = violations
      .filter(({ impact }) => impact === "serious" || impact === "critical")
      .flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
    expect.soft(serious, `${name}, ${view}`).toEqual([]);
    const width = await page.evaluate(() => document.documentElement.scrollWidth);
    expect.soft(width, `the width of ${name}, ${view}`).toBeLessThanOrEqual(size.width);
  }
}
