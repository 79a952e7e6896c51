import { call, expect, gate, inspect, test } from "../harness/index.js";
import { openOffice } from "../harness/office.js";
import { say, thread } from "../harness/page.js";

test("a reload in mid-answer loses nothing", async ({ page, countersign, model }) => {
  await openOffice({ page, countersign, model });
  const pause = gate();
  model.plays(["The **first half**", pause.opened, " and the second."]);
  await say(page, "Tell me slowly");
  await expect(thread(page).locator("strong", { hasText: "first half" })).toBeVisible();
  await page.getByRole("textbox", { name: "Message" }).fill("half typed");
  await page.reload();
  await expect(thread(page)).toContainText("The first half");
  await expect(page.getByRole("textbox", { name: "Message" })).toHaveValue("half typed");
  pause.open();
  await expect(page.getByRole("button", { name: "Stop" })).toBeHidden();
  await expect(page.locator(".prose")).toHaveText(["The first half and the second."]);
});

test("typing interrupts, and so does Stop", async ({ page, countersign, model }) => {
  await openOffice({ page, countersign, model });
  model.plays(["Going the long way", gate().opened], "The short way.", ["Again", gate().opened]);
  await say(page, "Start");
  await expect(thread(page)).toContainText("Going the long way");
  await say(page, "No, be brief");
  await expect(thread(page)).toContainText("The short way.");
  await expect(page.getByRole("article").first()).toContainText("Cancelled");
  await say(page, "Once more");
  await expect(thread(page)).toContainText("Again");
  await page.getByRole("button", { name: "Stop" }).click();
  await expect(page.getByRole("article").last()).toContainText("Cancelled");
});

test("hostile text stays text, streamed or stored", async ({ page, countersign, model }) => {
  await openOffice({ page, countersign, model });
  const markup = `<img src=/planted onerror="document.title='ran'"><script>document.title='ran'</script>`;
  const pause = gate();
  model.plays(call("lookup_data", { tool: "customers", search: markup }), [
    `${markup}\n\n![picture](${countersign.url}/planted) [link](javascript:document.title='ran')`,
    pause.opened,
  ]);
  /** @type {string[]} */
  const fetched = [];
  page.on("request", (it) => it.url().endsWith("/planted") && fetched.push(it.url()));
  const planted = page.locator("main :is(img, script, [href^=javascript])");
  await say(page, markup);
  await expect(page.locator(".draft .prose p")).toHaveText([markup, "picture link"]);
  await expect(planted).toHaveCount(0);
  pause.open();
  await expect(page.getByRole("button", { name: "Stop" })).toBeHidden();
  await expect(page.locator(".prose p")).toHaveText([markup, "picture link"]);
  for (const path of [page.url(), `${countersign.url}/conversations`, `${countersign.url}/work`]) {
    await page.goto(path);
    await expect(page.getByRole("main")).toContainText("<img src=/planted");
    await expect(planted).toHaveCount(0);
  }
  expect(fetched).toEqual([]);
});

test("a dropped file is queried, charted and downloaded", async ({ page, countersign, model }) => {
  await openOffice({ page, countersign, model });
  const dataTransfer = await page.evaluateHandle(() => {
    const data = new DataTransfer();
    data.items.add(new File(["region,sales\nNorth,12500.50\nSouth,8300.25\n"], "sales.csv"));
    return data;
  });
  await page.dispatchEvent("main", "drop", { dataTransfer });
  await expect(page.locator("[name=files]")).toHaveCount(1);
  const sql = "SELECT region, sales FROM sales ORDER BY sales DESC";
  model.plays(call("query_data", { sql, chart: "bar", download: "csv" }), "| Region | Sales |\n|-|-|\n| North | 12,500.50 |");
  await say(page, "Chart this");
  await expect(page.getByRole("cell", { name: "12,500.50" })).toHaveCSS("text-align", "right");
  await expect(page.getByRole("img", { name: /chart/ })).not.toHaveJSProperty("naturalWidth", 0);
  await page.getByText("Query the data").click();
  await expect(page.getByText(sql)).toBeVisible();
  await expect(page.getByText("Rows read: 2 of sales.")).toBeVisible();
  await inspect(page, "chart");
  const href = await page.getByRole("article").getByRole("link", { name: /\.csv/ }).getAttribute("href");
  expect(await (await page.request.get(`${countersign.url}${href}`)).text()).toContain("North,12500.5");
});

test("a pasted file is attached, but cells pasted from a spreadsheet are not", async ({ page, countersign, model }) => {
  await openOffice({ page, countersign, model });
  /** @param {string} name @param {string} [text] */
  const paste = (name, text) =>
    page.getByRole("textbox", { name: "Message" }).evaluate(
      (box, { name, text }) => {
        const clipboardData = new DataTransfer();
        clipboardData.items.add(new File(["Net 30 days"], name));
        if (text) clipboardData.setData("text/plain", text);
        box.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
      },
      { name, text },
    );
  await paste("cells.txt", "North\t12500.50");
  await paste("terms.txt");
  await expect(page.locator("[name=files]")).toHaveCount(1);
  await expect(page.locator(".composer .chip span")).toHaveText(["terms.txt"]);
  model.plays(call("read_file", { path: "terms.txt" }), "A month.");
  await say(page, "What are the terms?");
  await page.getByText("Read file terms.txt").click();
  await expect(page.locator(".told")).toContainText("Net 30 days");
});

test("a slash command, a question, a memory and a handoff", async ({ page, countersign, model }) => {
  await openOffice({ page, countersign, model });
  model.plays(
    call("ask_user", { question: "In which currency?", choices: ["Dollars", "Euros"] }),
    call("ask_user", { question: "As of when?" }),
    call("remember", { text: "Ana wants balances in euros." }),
    "It owes a little.",
    "Dear customer, please pay.",
  );
  await page.getByRole("textbox", { name: "Message" }).fill("/");
  await inspect(page, "commands");
  await page.keyboard.type("ba\nC10000\n");
  await expect(thread(page)).toContainText("What does C10000 owe?");
  await expect(page.getByRole("button", { name: "Euros" })).toBeVisible();
  await inspect(page, "question");
  await page.getByRole("button", { name: "Euros" }).click();
  await expect(page.getByRole("heading", { name: "As of when?" })).toBeVisible();
  await say(page, "Today");
  await expect(page.locator(".reply .message")).toHaveText(["ana: Euros", "ana: Today"]);
  await page.getByRole("button", { name: "Draft a reminder" }).click();
  await expect(thread(page)).toContainText("Dear customer, please pay.");

  await page.goto(`${countersign.url}/memory`);
  await expect(page.getByRole("cell", { name: "Ana wants balances in euros." })).toBeVisible();
  await inspect(page, "memory");
  await page.getByRole("button", { name: "Erase", exact: true }).click();
  await expect(page.getByText("Nothing is remembered")).toBeVisible();
});

test("conversations are their owner's to find, rename and delete", async ({ page, countersign, model, browser }) => {
  await openOffice({ page, countersign, model });
  for (const topic of ["Desks", "Lamps"]) {
    model.plays(`${topic} sell well.`);
    await page.goto(countersign.url);
    await say(page, `How are ${topic} selling?`);
    await expect(thread(page)).toContainText("sell well");
  }
  const maria = await browser.newPage();
  await countersign.signIn(maria, "maria");
  const csrf = (await maria.locator("meta[name=csrf]").getAttribute("content")) ?? "";
  const form = { csrf, message: "Hello", conversation: page.url().split("/").at(-1) ?? "" };
  expect((await maria.request.post(`${countersign.url}/chat`, { form })).status()).toBe(404);
  expect((await maria.goto(page.url()))?.status()).toBe(404);
  await inspect(maria, "error");
  await maria.close();

  await page.getByRole("link", { name: "Resume" }).click();
  const titles = page.locator("tbody a");
  await expect(titles).toHaveText(["How are Lamps selling?", "How are Desks selling?"]);
  await expect(page.locator("tbody tr").first()).toContainText(/Sales Desk.*test-model.*Today.*Today/);
  await inspect(page, "conversations");
  await page.getByRole("searchbox").fill("desks");
  await page.keyboard.press("Enter");
  await expect(titles).toHaveText(["How are Desks selling?"]);
  await page.getByRole("button", { name: "Rename" }).click();
  await page.getByRole("textbox", { name: "Title" }).fill("Desks in January");
  await page.keyboard.press("Enter");
  await expect(titles).toHaveText(["Desks in January"]);
  page.once("dialog", (it) => it.accept());
  await page.getByRole("button", { name: "Delete" }).click();
  await expect(titles).toHaveText(["How are Lamps selling?"]);
});
