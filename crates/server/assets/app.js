// What every page does: times in the reader's zone, `data-confirm` on a form or its button,
// `data-back` or `data-copy` on a button, and `data-submit` on a control that sends its form when
// it changes.

/** @param {ParentNode} root */
export function localise(root) {
  const now = new Date();
  for (const element of root.querySelectorAll("time")) {
    const time = new Date(element.dateTime);
    const clock = time.toLocaleTimeString([], { timeStyle: "short" });
    const year = time.getFullYear() === now.getFullYear() ? undefined : "numeric";
    const day = time.toLocaleDateString([], { day: "numeric", month: "short", year });
    element.textContent = `${time.toDateString() === now.toDateString() ? "Today" : day}, ${clock}`;
    element.title = time.toLocaleString([], { dateStyle: "full", timeStyle: "long" });
  }
}

localise(document);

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
