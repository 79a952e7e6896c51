// What a person does on a page.

/** @typedef {import("@playwright/test").Page} Page */

/** @param {Page} page @param {string} name */
export const press = (page, name) => page.getByRole("button", { name, exact: true }).click();

/** @param {Page} page @param {string} name */
export const follow = (page, name) => page.getByRole("link", { name, exact: true }).first().click();

/** A control by its label, with or without the star of a required one.
 * @param {Page} page @param {string} label */
export const field = (page, label) => page.getByLabel(label, { exact: true }).first();

/** The cells of the page's lists. @param {Page} page */
export const rows = (page) =>
  page
    .locator(".list tbody tr")
    .evaluateAll((all) => all.map((row) => [...row.children].map((it) => it.textContent?.trim())));

/** @param {Page} page */
export const thread = (page) => page.getByRole("log");

/** @param {Page} page @param {string} message */
export async function say(page, message) {
  await page.getByRole("textbox", { name: "Message" }).fill(message);
  await page.keyboard.press("Enter");
}

/** Saves a card of Setup. @param {Page} page */
export async function save(page) {
  await Promise.all([page.waitForEvent("load"), press(page, "Save")]);
  await page.getByText("Saved as").waitFor();
}

/** Follows a link to a file, and gives the path of the copy. @param {Page} page @param {string} name */
export async function download(page, name) {
  const [file] = await Promise.all([page.waitForEvent("download"), follow(page, name)]);
  return file.path();
}
