// What every page does: the reader's own numbers and times, the count of what waits for them,
// `data-confirm` on a form or its button, `data-back` or `data-copy` on a button, and `data-submit`
// on a control that sends its form when it changes.

import { localise } from "./locale.js";
import { ask } from "./request.js";

const COUNT_MILLISECONDS = 15_000;
/** A second click within this time is the same one. */
const DOUBLE_CLICK_MILLISECONDS = 1_000;

localise(document);

export async function countApprovals() {
  const link = document.querySelector("[data-counted]");
  if (!link || document.hidden) return;
  const count = await ask("/approvals/count").then((it) => it.json()).catch(() => null);
  if (count === null) return;
  link.setAttribute("data-counted", count || "");
  link.ariaDescription = count ? `${count} waiting` : null;
}

countApprovals();
setInterval(countApprovals, COUNT_MILLISECONDS);
document.addEventListener("visibilitychange", countApprovals);

// A page that shows a new secret is the answer to a form, which a reload would send again.
const reload = document.querySelector("[data-reload]")?.getAttribute("data-reload");
if (reload) history.replaceState(null, "", reload);

/** When each form was last sent. @type {WeakMap<EventTarget, number>} */
const sent = new WeakMap();

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!(form instanceof HTMLFormElement) || form.dataset.send || form.method !== "post" || event.defaultPrevented) return;
  if (event.timeStamp - (sent.get(form) ?? -Infinity) < DOUBLE_CLICK_MILLISECONDS) event.preventDefault();
  else sent.set(form, event.timeStamp);
});

document.addEventListener(
  "submit",
  (event) => {
    const question = event.target instanceof HTMLFormElement && (event.submitter?.dataset.confirm ?? event.target.dataset.confirm);
    if (question && !confirm(question)) event.preventDefault();
  },
  { capture: true },
);

document.addEventListener("click", ({ target }) => {
  if (target instanceof Element && target.closest("[data-back]")) history.back();
});

document.addEventListener("change", ({ target }) => {
  if (target instanceof Element && target.matches("[data-submit]")) {
    target.closest("form")?.requestSubmit();
  }
});

document.addEventListener("click", async ({ target }) => {
  if (!(target instanceof HTMLElement) || !target.dataset.copy) return;
  const source = document.getElementById(target.dataset.copy);
  if (!(source instanceof HTMLInputElement)) return;
  source.select();
  await navigator.clipboard.writeText(source.value);
  target.textContent = "Copied";
});
