// What only trying the setup shows stays in sight until it is mended.

import { Gateway } from "../../harness/gateway.js";
import { call, expect, test } from "../../harness/index.js";
import { openOffice } from "../../harness/office.js";
import { field, press, save } from "../../harness/page.js";

test("a filter that was saved during an outage, and a failed test, stay on Setup's first page", async ({ page, countersign, model }) => {
  const gateway = new Gateway();
  gateway.isDown = true;
  await openOffice({ page, countersign, model, gateway });
  const expectFaults = async (/** @type {RegExp[]} */ faults) => {
    await expect(async () => {
      await page.goto(`${countersign.url}/setup`);
      await expect(page.locator(".notice li")).toHaveText(faults, { timeout: 1000 });
    }).toPass({ timeout: 60_000 });
  };
  /** @param {string} filter */
  const saveFilter = async (filter) => {
    await page.goto(`${countersign.url}/setup/tool-configurations/card?name=sales&tool=items`);
    await field(page, "Row Filter").fill(filter);
    await save(page);
  };
  /** @param {import("../../harness/model.js").Turn} reply @param {string} verdict */
  const testProvider = async (reply, verdict) => {
    model.plays(reply);
    await page.goto(`${countersign.url}/setup/providers/card?name=main`);
    await field(page, "Model to test").fill("test-model");
    await press(page, "Save and Test");
    await expect(page.getByRole("row", { name: new RegExp(verdict) }).last()).toBeVisible();
  };
  await saveFilter("nuber eq '1'");
  gateway.isDown = false;
  await expectFaults([/nuber/]);
  await saveFilter("");
  await testProvider("I make no calls.", "Failed");
  await expectFaults([/main/]);
  await testProvider(call("echo", { word: "ready" }), "made the call");
  await expectFaults([]);
});
