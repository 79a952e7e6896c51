// Posts the file of a `data-upload` form as the body, and shows the server's own markup in answer.

import { ask } from "./request.js";

/** @param {HTMLFormElement} form */
async function upload(form) {
  const [status, button] = [form.querySelector("[role=status]"), form.querySelector("button")];
  if (!status || !button) return;
  status.textContent = "Working…";
  button.disabled = true;
  try {
    const response = await ask(form.action, { method: "POST", body: form.querySelector("input")?.files?.[0] });
    status.innerHTML = await response.text();
  } catch (error) {
    status.textContent = error instanceof Error ? error.message : "";
  }
  button.disabled = false;
}

document.addEventListener("submit", (event) => {
  if (!(event.target instanceof HTMLFormElement) || !event.target.matches("[data-upload]")) return;
  event.preventDefault();
  void upload(event.target);
});
