// A configuration that uses every key, for the tests of Setup.

import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { test as base } from "./index.js";

/** @typedef {import("@playwright/test").Page} Page */
/** @typedef {import("./server.js").Countersign} Countersign */
/** @typedef {(path: string) => Promise<any>} Api */

/** A server with `every-key.yaml` in force and Ana signed in. `api` reads its HTTP API. */
export const test = base.extend(
  /** @type {import("@playwright/test").Fixtures<{ api: Api }, {}, { page: Page, countersign: Countersign, model: import("./model.js").Model }>} */ ({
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
