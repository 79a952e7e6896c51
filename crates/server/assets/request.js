// The one way in which scripts reach the server.

/** Asks the server, and throws its words if it refuses.
 * @param {string} url @param {RequestInit} [request] */
export async function ask(url, request) {
  const token = document.querySelector("meta[name=csrf]")?.getAttribute("content") ?? "";
  const response = await fetch(url, { ...request, headers: { "X-CSRF-Token": token } }).catch(() => {
    throw new Error("The server cannot be reached. Check your connection, and try again.");
  });
  if (response.ok || response.type === "opaqueredirect") return response;
  if (response.status === 413) throw new Error("This is too large to send.");
  const isProblem = response.headers.get("content-type")?.includes("json");
  throw new Error(isProblem ? (await response.json()).detail : await response.text());
}

/** A form's fields, as it would send them.
 * @param {HTMLFormElement} form @param {HTMLElement | null} [submitter] */
export function fields(form, submitter) {
  return new URLSearchParams([...new FormData(form, submitter)].map(([name, value]) => [name, String(value)]));
}
