// Uploads the files that are dropped, pasted or chosen, and lists them in the form's tray.

import { complain } from "./live.js";
import { ask } from "./request.js";

/** @returns {HTMLInputElement | null} */
const chooser = () => document.querySelector(".chooser input");

/** @param {string} name @param {object} properties */
const make = (name, properties) => Object.assign(document.createElement(name), properties);

/** @typedef {{ meaning: string, options: Record<string, string> }} Reading */
/** @typedef {{ written: string, columns: string[], readings: Reading[], chosen: number | null, usual?: number }} Choice */

/** @param {Choice} choice @param {(options: Record<string, string>) => void} choose */
function question({ written, columns, readings, chosen, usual }, choose) {
  const group = make("span", { className: "choice", role: "group", ariaLabel: `How to read ${columns[0]}` });
  group.append(`${written} in ${columns[0]} is`);
  for (const [at, { meaning, options }] of readings.entries()) {
    const button = make("button", { type: "button", textContent: meaning, ariaPressed: String(at === (chosen ?? usual)) });
    button.addEventListener("click", () => choose(options));
    group.append(button);
  }
  return group;
}

/**
 * Says whether the file is ready to be sent. A choice uploads it again, in place of its `earlier` chip.
 * @param {File} file @param {HTMLFormElement} form @param {Record<string, string>} options @param {Element} [earlier]
 */
async function upload(file, form, options, earlier) {
  const chip = make("span", { className: "chip", ariaBusy: "true" });
  const remove = make("button", { type: "button", textContent: "×", ariaLabel: `Remove ${file.name}` });
  remove.addEventListener("click", () => chip.remove());
  chip.append(make("span", { textContent: file.name }), remove);
  if (earlier) earlier.replaceWith(chip);
  else form.querySelector("[data-tray]")?.append(chip);
  try {
    const mostBytes = Number(chooser()?.dataset.mostBytes);
    if (file.size > mostBytes) throw new Error(`${file.name} is over the limit of ${mostBytes >> 20} MiB.`);
    const query = new URLSearchParams({ name: file.name, ...options });
    const response = await ask(`/files?${query}`, { method: "POST", body: file });
    /** @type {{ id: string, attachments: string[], notes: string[], choices: Choice[] }} */
    const { id, attachments, notes, choices } = await response.json();
    chip.append(make("input", { type: "hidden", name: "files", value: id }));
    if (attachments.length > 0) chip.append(make("small", { className: "muted", textContent: `With ${attachments.join(", ")}` }));
    chip.append(...notes.map((note) => make("small", { textContent: note.replaceAll("`", "") })));
    /** @param {Record<string, string>} more */
    const choose = async (more) => settle(form, [await upload(file, form, { ...options, ...more }, chip)]);
    chip.append(...choices.map((it) => question(it, choose)));
    if (earlier) /** @type {HTMLElement | null} */ (chip.querySelector("[aria-pressed=true]"))?.focus();
    chip.ariaBusy = null;
    return choices.every((it) => it.chosen !== null || it.usual !== undefined);
  } catch (error) {
    chip.remove();
    complain(form, error);
    return false;
  }
}

/**
 * After a refusal or a question the rest wait, so that it stays in sight.
 * @param {HTMLFormElement} form @param {boolean[]} ready
 */
function settle(form, ready) {
  const isAsked = form.querySelector(".choice:not(:has([aria-pressed=true]))");
  if (ready.every(Boolean) && !isAsked && form.querySelector("[data-at-once]")) form.requestSubmit();
}

/** @param {FileList | null | undefined} list */
async function take(list) {
  const [input, files] = [chooser(), [...(list ?? [])]];
  const form = input?.form;
  if (!input || !form || files.length === 0) return;
  input.value = "";
  complain(form);
  settle(form, await Promise.all(files.map((it) => upload(it, form, {}))));
}

/** @param {DragEvent} event */
function drag(event) {
  if (!chooser() || !event.dataTransfer?.types.includes("Files")) return;
  event.preventDefault();
  document.body.classList.toggle("dropping", event.type === "dragover");
  if (event.type === "drop") take(event.dataTransfer.files);
}

document.addEventListener("dragover", drag);
document.addEventListener("dragleave", drag);
document.addEventListener("drop", drag);

// Cells copied from a spreadsheet come as text and as a picture, and the text is what is meant.
document.addEventListener("paste", ({ clipboardData }) => {
  if (!clipboardData?.types.includes("text/plain")) take(clipboardData?.files);
});

document.addEventListener("change", ({ target }) => {
  if (target === chooser()) take(chooser()?.files);
});

document.addEventListener("sent", ({ target }) => {
  if (target instanceof Element) target.querySelector("[data-tray]")?.replaceChildren();
});
