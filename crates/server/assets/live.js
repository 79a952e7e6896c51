// Keeps a page up with the server: sends forms, follows runs, and swaps the parts that change.

import { countApprovals } from "./app.js";
import { localise } from "./locale.js";
import { ask, fields } from "./request.js";

const PART = "[data-version]";
/** The pause between looks grows for as long as nothing changes. */
const POLL_MILLISECONDS = { least: 1000, most: 8000 };

/** @type {Map<HTMLElement, EventSource>} */
const streams = new Map();
let fetches = 0;
let shown = 0;
let poll = 0;
let pause = POLL_MILLISECONDS.least;

/** Says in a form what went wrong, or with no error takes that away.
 * @param {HTMLFormElement} form @param {unknown} [error] */
export function complain(form, error) {
  const place = form.querySelector(".problem");
  if (!place) return;
  place.textContent = error instanceof Error ? error.message.replace(/`([^`]*)`/g, "“$1”") : "";
  if (error) place.scrollIntoView({ block: "nearest" });
}

/** Makes a change, and stays at the end of a conversation if the reader was there.
 * @param {() => void} change @param {number} grown by how much the page has just grown */
function following(change, grown = 0) {
  const page = document.documentElement;
  const wasAtEnd = page.scrollHeight - page.scrollTop - page.clientHeight < 60 + grown;
  change();
  if (wasAtEnd && document.querySelector("[data-follow]")) scrollTo(0, page.scrollHeight);
}

/** @param {Element} fresh */
function swap(fresh) {
  /** @param {Element} part */
  const unchanged = (part) => {
    const old = document.getElementById(part.id);
    return old?.dataset.version === part.getAttribute("data-version") ? old : null;
  };
  const old = document.getElementById(fresh.id);
  if (!old || unchanged(fresh)) return;
  pause = POLL_MILLISECONDS.least;
  localise(fresh);
  for (const { id } of old.querySelectorAll("details[id][open]")) {
    fresh.querySelector(`#${id}`)?.setAttribute("open", "");
  }
  for (const part of fresh.querySelectorAll(PART)) {
    const kept = fresh.contains(part) && unchanged(part);
    if (kept) part.replaceWith(kept);
  }
  old.replaceWith(fresh);
  // On a phone, the button that was pressed is a screen below what came of it.
  if (fresh.id === "request" && !fresh.querySelector(".request.open")) scrollTo(0, 0);
  if (["inbox", "request", "attention"].includes(fresh.id)) countApprovals();
}

async function refresh() {
  const number = ++fetches;
  const html = await (await ask(location.href)).text();
  // An answer that a later one has overtaken is out of date.
  if (number < shown) return;
  shown = number;
  const page = new DOMParser().parseFromString(html, "text/html");
  const outermost = [...page.querySelectorAll(PART)].filter((it) => !it.parentElement?.closest(PART));
  const focused = document.activeElement;
  following(() => outermost.forEach((part) => swap(document.adoptNode(part))));
  if (focused instanceof HTMLElement) focused.focus({ preventScroll: true });
  watch();
}

/** A server that is restarting is simply asked again. */
const catchUp = () => refresh().catch(watch);

/** @param {HTMLElement} draft */
function follow(draft) {
  const source = new EventSource(draft.dataset.stream ?? "");
  let drafts = 0;
  source.addEventListener("draft", ({ data }) => {
    drafts++;
    // The server has rendered it, and escaped all that the model wrote.
    following(() => (draft.innerHTML = data));
  });
  source.addEventListener("change", async () => {
    const before = drafts;
    await catchUp();
    if (drafts === before) draft.replaceChildren();
  });
  return source;
}

/** A tab that is out of sight holds no connection, since a browser has only six for a server. */
function watch() {
  for (const [draft, source] of streams) {
    if (draft.isConnected && !document.hidden) continue;
    source.close();
    streams.delete(draft);
  }
  clearTimeout(poll);
  if (document.hidden) return;
  for (const draft of document.querySelectorAll("[data-stream]")) {
    if (draft instanceof HTMLElement && !streams.has(draft)) streams.set(draft, follow(draft));
  }
  if (document.querySelector("[data-poll]")) poll = window.setTimeout(catchUp, pause);
  pause = Math.min(pause * 1.5, POLL_MILLISECONDS.most);
}

/** @param {HTMLFormElement} form @param {HTMLElement | null} submitter */
async function send(form, submitter) {
  const body = fields(form, submitter);
  const stays = form.dataset.send === "stay";
  form.ariaBusy = "true";
  complain(form);
  try {
    const response = await ask(form.action, { method: "POST", body, redirect: stays ? "manual" : "follow" });
    form.dispatchEvent(new Event("sent", { bubbles: true }));
    /** @type {HTMLElement | null} */ (form.closest(":popover-open"))?.hidePopover();
    if (stays) await catchUp();
    else location.assign(response.url);
  } catch (error) {
    complain(form, error);
  } finally {
    form.ariaBusy = null;
  }
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!(form instanceof HTMLFormElement) || !form.dataset.send || event.defaultPrevented) return;
  event.preventDefault();
  if (form.querySelector("[data-tray] [aria-busy]")) {
    complain(form, new Error("A file is still on its way. Try again in a moment."));
  } else if (!form.ariaBusy) {
    send(form, event.submitter);
  }
});

document.addEventListener("change", ({ target }) => {
  if (!(target instanceof HTMLInputElement) || !target.matches("[data-tick-all]")) return;
  for (const box of target.form?.querySelectorAll("input") ?? []) {
    if (box.type === "checkbox") box.checked = target.checked;
  }
});

document.addEventListener(
  "toggle",
  ({ target }) => {
    if (target instanceof Element && target.matches(":popover-open")) {
      /** @type {HTMLElement | null} */ (target.querySelector(".field input"))?.focus();
    }
  },
  { capture: true },
);

document.addEventListener(
  "load",
  ({ target }) => target instanceof HTMLImageElement && following(() => {}, target.height),
  { capture: true },
);

/** A figure's link leads to the step that gave it, whose rows may be folded away. */
function unfoldTarget() {
  document.querySelector(":target > details.step")?.setAttribute("open", "");
}

addEventListener("hashchange", unfoldTarget);
addEventListener("load", unfoldTarget);
document.addEventListener("visibilitychange", () => (document.hidden ? watch() : catchUp()));
watch();
