// Editing a request's card. The server works out its totals and offers its codes as values are typed.

import { localise, readNumber, showNumber } from "./locale.js";
import { ask, fields } from "./request.js";

const PAUSE_MILLISECONDS = 400;
const PREFIX = "value.";

/** The wait or the request under way for each element. @type {WeakMap<Element, AbortController>} */
const pending = new WeakMap();

/** Posts the form after a pause, unless `place` asks again meanwhile.
 * @param {Element} place @param {HTMLFormElement} form @param {string} url @param {(html: string) => void} show */
function refresh(place, form, url, show) {
  const latest = new AbortController();
  pending.get(place)?.abort();
  pending.set(place, latest);
  const post = async () => show(await (await ask(url, { method: "POST", body: fields(form), signal: latest.signal })).text());
  setTimeout(() => post().catch(() => {}), PAUSE_MILLISECONDS);
}

/** Totals are struck out from an edit until the server has answered for it. A value that it refuses
 * leaves them so, and Approve says why.
 * @param {HTMLFormElement} form */
function recount(form) {
  const totals = form.querySelector("[data-totals]");
  if (!totals) return;
  form.querySelector(".problem")?.replaceChildren();
  totals.classList.add("stale");
  if (form.querySelector("[data-number]:invalid")) return pending.get(totals)?.abort();
  refresh(totals, form, totals.getAttribute("data-totals") ?? "", (html) => {
    totals.innerHTML = html;
    localise(totals);
    totals.classList.remove("stale");
  });
}

/** @param {HTMLInputElement} input */
function suggest(input) {
  const list = input.form?.querySelector("datalist[data-lookup]");
  if (!input.form || !list || !input.matches("[data-code]")) return;
  const query = new URLSearchParams({ path: input.name.slice(PREFIX.length), text: input.value });
  if (input.list !== list || list.getAttribute("data-for") !== input.name) list.replaceChildren();
  list.setAttribute("data-for", input.name);
  input.setAttribute("list", list.id);
  refresh(list, input.form, `${list.getAttribute("data-lookup")}?${query}`, (html) => (list.innerHTML = html));
}

/** Shows a number that is typed with marks back as it will be sent. @param {HTMLInputElement} input */
function echo(input) {
  const number = readNumber(input.value);
  const isWrong = number === null && input.value.trim() !== "";
  input.setCustomValidity(isWrong ? `Write a number like ${showNumber("1234.50")}.` : "");
  const shown = input.nextElementSibling?.matches("output") ? input.nextElementSibling : document.createElement("output");
  const back = number === null || /^\d*$/.test(input.value) ? "" : `= ${showNumber(number, 2)}`;
  shown.textContent = input.validationMessage || back;
  shown.className = isWrong ? "error" : "muted";
  input.after(shown);
}

/** @param {string} path @param {string} value */
const hidden = (path, value) => Object.assign(document.createElement("input"), { type: "hidden", name: PREFIX + path, value, className: "added" });

/** Adds a row after `row`, with its values or without.
 * @param {HTMLTableRowElement} row @param {boolean} isCopy */
function addLine(row, isCopy) {
  const path = row.querySelector("[data-line]")?.getAttribute("data-line") ?? "";
  const list = path.replace(/\d+$/, "");
  const paths = [...(row.closest("table")?.querySelectorAll("[data-line]") ?? [])].map((it) => it.getAttribute("data-line") ?? "");
  const number = Math.max(...paths.filter((it) => it.startsWith(list)).map((it) => Number(it.slice(list.length)) || 0)) + 1;
  const added = /** @type {HTMLTableRowElement} */ (row.cloneNode(true));
  // What is split again is still a copy of the line that the server knows.
  const made = /** @type {HTMLInputElement | null} */ (added.querySelector("input.added"));
  const edit = isCopy ? (made?.value ?? `copy ${path.slice(list.length)}`) : "new";
  added.querySelectorAll("input.added, output").forEach((it) => it.remove());
  for (const input of /** @type {NodeListOf<HTMLInputElement>} */ (added.querySelectorAll("[name]"))) {
    input.name = input.name.replace(path, list + number);
    if (!isCopy && input.type !== "date" && !input.name.endsWith("Type")) input.value = "";
  }
  for (const it of added.querySelectorAll("[aria-label]")) it.ariaLabel = it.ariaLabel?.replace(/\d+(?=\D*$)/, String(number)) ?? null;
  added.querySelector("[data-line]")?.setAttribute("data-line", list + number);
  added.querySelector(".place")?.replaceChildren("New");
  added.querySelectorAll("input[type=checkbox]").forEach((it) => (/** @type {HTMLInputElement} */ (it).checked = true));
  added.cells[0].append(hidden(list + number, edit));
  added.classList.add("added");
  row.after(added);
  /** @type {HTMLElement | null} */ (added.querySelector("input.edit"))?.focus();
}

document.addEventListener("click", ({ target }) => {
  const form = target instanceof Element && target.closest("form");
  if (!form) return;
  if (target.closest("[data-edit]")) {
    form.classList.add("editing");
    form.querySelector(".as-sent")?.setAttribute("open", "");
    /** @type {HTMLElement | null} */ (form.querySelector("input.edit, textarea.edit"))?.focus();
  }
  const last = target.closest("[data-add]")?.closest(".lines")?.querySelector("tbody tr:last-child");
  const row = last ?? target.closest("[data-split]")?.closest("tr");
  if (!(row instanceof HTMLTableRowElement)) return;
  addLine(row, !last);
  recount(form);
});

document.addEventListener("focusin", ({ target }) => target instanceof HTMLInputElement && suggest(target));

document.addEventListener("input", ({ target }) => {
  const form = target instanceof Element && target.closest("form");
  if (target instanceof HTMLInputElement && target.dataset.number) echo(target);
  if (target instanceof HTMLInputElement) suggest(target);
  if (form) recount(form);
});

// What is posted differs from what is on the screen: numbers are plain, and an unticked line is removed.
document.addEventListener("formdata", ({ target, formData }) => {
  if (!(target instanceof HTMLFormElement)) return;
  for (const input of target.querySelectorAll("input")) {
    if (input.dataset.number === "local") formData.set(input.name, readNumber(input.value) ?? input.value);
  }
  for (const box of target.querySelectorAll("[data-line] input:not(:checked)[type=checkbox]")) {
    const name = PREFIX + box.closest("[data-line]")?.getAttribute("data-line");
    for (const own of [...formData.keys()].filter((it) => it === name || it.startsWith(`${name}.`))) formData.delete(own);
    if (!box.closest("tr.added")) formData.set(name, "remove");
  }
});

document.addEventListener("reset", ({ target }) => {
  if (!(target instanceof HTMLFormElement)) return;
  target.classList.remove("editing");
  target.querySelectorAll("tr.added, output").forEach((it) => it.remove());
  target.querySelectorAll("input").forEach((it) => it.setCustomValidity(""));
  recount(target);
});
