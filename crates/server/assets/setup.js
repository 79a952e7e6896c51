// Setup: fields that apply only sometimes, grids that grow, unsaved changes, and searching a list.

const card = document.querySelector("fieldset.card");
let isEdited = Boolean(card && document.querySelector(".refusal"));

/** What a control of the card holds. A box follows a hidden `false` of the same name.
 * @param {string} name */
function held(name) {
  const control = [...document.getElementsByName(name)].at(-1);
  if (control instanceof HTMLSelectElement) return control.value;
  return control instanceof HTMLInputElement ? String(control.checked) : undefined;
}

function applyConditions() {
  for (const field of document.querySelectorAll("[data-when]")) {
    const values = field.getAttribute("data-is")?.split(" ");
    const value = held(field.getAttribute("data-when") ?? "") ?? "";
    field.toggleAttribute("hidden", !values?.includes(value));
  }
  const writes = held("allow_write_operations");
  for (const setting of writes ? document.querySelectorAll("[data-writes]") : []) {
    setting.toggleAttribute("disabled", writes === "false");
  }
}

/** The empty last line of each grid, as it was drawn. */
const blankLines = new Map(
  [...document.querySelectorAll("[data-lines]")].map((grid) => [
    grid,
    [...grid.querySelectorAll("tr[data-new]")].at(-1)?.cloneNode(true),
  ]),
);

/** Keeps an empty line below the one being filled in.
 * @param {Element} control */
function growGrid(control) {
  const [grid, line] = [control.closest("[data-lines]"), control.closest("tr[data-new]")];
  const blank = grid && blankLines.get(grid)?.cloneNode(true);
  if (!grid || !line || line.nextElementSibling || !(blank instanceof Element)) return;
  const number = Number(line.getAttribute("data-new")) + 1;
  const prefix = (/** @type {unknown} */ at) => `${grid.getAttribute("data-lines")}.${at}`;
  for (const it of blank.querySelectorAll("[name]")) {
    const name = it.getAttribute("name") ?? "";
    it.setAttribute("name", name.replace(prefix(blank.getAttribute("data-new")), prefix(number)));
    it.removeAttribute("id");
  }
  blank.setAttribute("data-new", String(number));
  line.after(blank);
}

/** @param {Element} control */
function growList(control) {
  if (!control.matches(".items > :last-child")) return;
  const next = control.cloneNode(true);
  if (next instanceof HTMLInputElement || next instanceof HTMLSelectElement) next.value = "";
  control.after(next);
}

/** @param {string} text */
function sieve(text) {
  const words = text.toLowerCase().split(/\s+/);
  for (const row of document.querySelectorAll(".list tbody tr")) {
    const said = row.textContent?.toLowerCase() ?? "";
    row.toggleAttribute("hidden", !words.every((word) => said.includes(word)));
  }
}

document.addEventListener("input", ({ target }) => {
  if (target instanceof HTMLInputElement && target.closest(".sieve")) sieve(target.value);
  if (!(target instanceof Element) || !card?.contains(target)) return;
  isEdited = true;
  document.querySelector(".unsaved")?.removeAttribute("hidden");
  applyConditions();
  growGrid(target);
  growList(target);
});

document.addEventListener("keydown", (event) => {
  const isSearch = event.target instanceof Element && event.target.closest(".sieve");
  if (isSearch && event.key === "Enter") event.preventDefault();
});

addEventListener("beforeunload", (event) => {
  if (isEdited) event.preventDefault();
});

function reveal() {
  const target = document.getElementById(decodeURIComponent(location.hash.slice(1)));
  target?.closest("details")?.setAttribute("open", "");
  target?.scrollIntoView({ block: "center" });
}

reveal();
addEventListener("hashchange", reveal);

card?.closest("form")?.addEventListener("submit", () => (isEdited = false));
