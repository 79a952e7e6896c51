import { join } from "node:path";
import { expect, inspect, test } from "../../harness/index.js";
import { follow, rows } from "../../harness/page.js";

test("versions say what changed, a page at a time", async ({ page, countersign }) => {
  const { url } = await countersign.serve();
  /** @param {object} more */
  const apply = (more) =>
    countersign.apply({ "all.yaml": JSON.stringify({ users: { ana: { roles: ["admin"] } }, ...more }) });
  const first = { "a.b: c": { permissions: { items: "R" } }, gone: {} };
  await apply({ system_instructions: "One\nTwo\nThree", permission_sets: first });
  const kept = { permissions: { items: "RM" } };
  const added = { include: ["a.b: c"] };
  await apply({ system_instructions: "One\n2\nThree", permission_sets: { "a.b: c": kept, added } });
  await apply({ system_instructions: "One\n2\nThree", permission_sets: { added, "a.b: c": kept } });
  for (let days = 1; days <= 18; days++) await apply({ retention_days: days });
  await countersign.signIn(page, "ana");
  const listed = async () => (await rows(page)).map((cells) => [cells[0], cells[3]]);

  await page.goto(`${url}/setup/versions`);
  expect(await listed()).toHaveLength(20);
  expect((await listed())[0][0]).toBe("Version 21 In force");
  expect((await listed()).slice(-2)).toEqual([
    ["Version 3", "The order of entries changed."],
    ["Version 2", "System Instructions, Permission Set a.b: c, Permission Set gone and 1 more"],
  ]);
  await inspect(page, "setup-versions-paged");
  await follow(page, "Older");
  await expect(page.getByRole("link", { name: "Older" })).toHaveCount(0);
  expect((await listed()).map(([version]) => version)).toEqual(["Version 1"]);

  await page.goto(`${url}/setup/versions/2`);
  expect((await rows(page)).slice(0, 5)).toEqual([
    ["System Instructions", "Two", "2"],
    ["Permission Sets › a.b: c › Permissions › items", "Read", "Read, Modify"],
    ["Permission Sets › gone", "Removed", ""],
    ["Permission Sets › added", "", "Added"],
    ["Permission Sets › added › Included Sets", "", "a.b: c"],
  ]);
  await inspect(page, "setup-version-changes");
  await page.goto(`${url}/setup/versions/3`);
  await expect(page.getByText("The order of entries changed.")).toBeVisible();
});

test("a restored backup is listed as one", async ({ page, countersign }) => {
  await countersign.apply({ "all.yaml": "users: {ana: {roles: [admin]}}" });
  const backup = join(countersign.folder, "backup");
  await countersign.run("backup", backup);
  countersign.env.COUNTERSIGN_DATA = join(countersign.folder, "restored");
  await countersign.run("backup", "--restore", backup, "--without-secrets");
  const { url } = await countersign.serve();
  await countersign.signIn(page, "ana");
  await page.goto(`${url}/setup/versions`);
  expect((await rows(page)).map((cells) => cells[3])).toEqual([
    expect.stringMatching(/^Restored from the backup of /),
    "User ana",
  ]);
});
