// The message box: its keys, its slash commands, and a half-typed message that outlasts a reload.

/** @param {HTMLTextAreaElement} box @param {HTMLFormElement} form @param {HTMLElement} menu */
function attend(box, form, menu) {
  const draft = `draft ${location.pathname}`;
  const commands = [...menu.children].filter((it) => it instanceof HTMLElement);
  const offered = () => commands.filter((it) => !it.hidden);
  const toEnd = () => document.querySelector("[data-follow]") && scrollTo(0, document.body.scrollHeight);
  let sending = "";

  /** @param {string} text */
  function write(text) {
    if (box.value !== text) box.value = text;
    sessionStorage.setItem(draft, text);
    for (const it of commands) it.hidden = !text || !`/${it.dataset.command}`.startsWith(text);
    menu.hidden = offered().length === 0;
  }

  box.addEventListener("input", () => write(box.value));

  box.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    if (!menu.hidden) offered()[0].click();
    else if (box.value.trim()) form.requestSubmit();
  });

  form.addEventListener("keydown", (event) => {
    if (menu.hidden) return;
    if (event.key === "Escape") {
      menu.hidden = true;
      box.focus();
    } else if (event.key === "ArrowDown" || event.key === "ArrowUp") {
      event.preventDefault();
      const stops = [box, ...offered()];
      const at = stops.findIndex((it) => it === document.activeElement);
      stops.at((at + (event.key === "ArrowDown" ? 1 : -1)) % stops.length)?.focus();
    }
  });

  for (const command of commands) {
    command.addEventListener("click", () => {
      write(command instanceof HTMLAnchorElement ? "" : `/${command.dataset.command} `);
      box.focus();
    });
  }

  form.addEventListener("submit", () => (sending = box.value));
  form.addEventListener("sent", () => {
    // What was typed while it was on its way is the next message.
    write(box.value.replace(sending, ""));
    toEnd();
  });

  form.querySelector("select")?.addEventListener("change", ({ target }) => {
    // Files that wait in the tray would not outlast the other agent's greeting.
    if (target instanceof HTMLSelectElement && !form.querySelector(".chip")) {
      location.replace(`/?agent=${encodeURIComponent(target.value)}`);
    }
  });

  document.addEventListener("keydown", (event) => {
    const isTyping = event.target instanceof Element && event.target.matches("input, textarea, select");
    if (event.key !== "/" || isTyping || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    box.focus();
  });

  write(box.value || (sessionStorage.getItem(draft) ?? ""));
  toEnd();
  // On a phone the keyboard would cover the page.
  if (matchMedia("(hover: hover)").matches) box.focus({ preventScroll: true });
}

const box = document.getElementById("message");
const menu = document.querySelector(".commands");
if (box instanceof HTMLTextAreaElement && box.form && menu instanceof HTMLElement) {
  attend(box, box.form, menu);
}
