// Uploads the files that are dropped, pasted or chosen, and lists them in the form's tray.

import { complain } from "./live.js";
import { ask } from "./request.js";

/** @returns {HTMLInputElement | null} */
const chooser = () => document.querySelector(".chooser input");

/** @param {string} name @param {object} properties */
const make = (name, properties) => Object.assign(document.createElement(name), properties);

/** @param {File} file @param {HTMLFormElement} form @param {number} mostBytes */
async function upload(file, form, mostBytes) {
  const chip = make("span", { className: "chip", ariaBusy: "true" });
  const remove = make("button", { type: "button", textContent: "×", ariaLabel: `Remove ${file.name}` });
  remove.addEventListener("click", () => chip.remove());
  chip.append(make("span", { textContent: file.name }), remove);
  form.querySelector("[data-tray]")?.append(chip);
  try {
    if (file.size > mostBytes) throw new Error(`${file.name} is over the limit of ${mostBytes >> 20} MiB.`);
    const response = await ask(`/files?name=${encodeURIComponent(file.name)}`, { method: "POST", body: file });
    /** @type {{ id: string, notes: string[] }} */
    const { id, notes } = await response.json();
    chip.append(make("input", { type: "hidden", name: "files", value: id }));
    remove.before(...notes.map((textContent) => make("small", { textContent })));
    chip.ariaBusy = null;
    return true;
  } catch (error) {
    chip.remove();
    complain(form, error);
    return false;
  }
}

/** @param {FileList | null | undefined} list */
async function take(list) {
  const [input, files] = [chooser(), [...(list ?? [])]];
  const form = input?.form;
  if (!input || !form || files.length === 0) return;
  input.value = "";
  complain(form);
  const taken = await Promise.all(files.map((it) => upload(it, form, Number(input.dataset.mostBytes))));
  // After a refusal the rest wait for the next file, so that the reason stays in sight.
  if (taken.every(Boolean) && form.querySelector("[data-at-once]")) form.requestSubmit();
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
