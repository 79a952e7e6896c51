// Numbers and dates as the reader's browser has them. The server writes and reads only 1234.50 and 2027-03-14.

const LATIN = { numberingSystem: "latn" };
const PARTS = new Intl.NumberFormat([], LATIN).formatToParts(1234567.8);
const mark = (/** @type {string} */ type) => PARTS.find((it) => it.type === type)?.value ?? "";
const [GROUP, POINT] = [mark("group"), mark("decimal")];

/** Given as text, it is never a float, and so never rounded.
 * @param {string} plain @param {number} [leastPlaces] */
export function showNumber(plain, leastPlaces = 0) {
  const places = Math.max(plain.split(".")[1]?.length ?? 0, leastPlaces);
  const format = new Intl.NumberFormat([], { ...LATIN, minimumFractionDigits: places, maximumFractionDigits: places });
  return format.format(/** @type {any} */ (plain));
}

/** Null unless thousands are marked in their right places, so that a Dane's 1.5 is never 15.
 * @param {string} typed */
export function readNumber(typed) {
  const alike = (/** @type {string} */ text) => text.replace(/\s/g, " ").replace(/’/g, "'").replace("−", "-");
  const [whole, fraction, ...more] = alike(typed.trim()).split(POINT);
  const grouped = whole.replaceAll(alike(GROUP), "_");
  const isWhole = /^[-+]?(\d*|[1-9]\d{0,2}(_\d{2,3})*_\d{3})$/.test(grouped) && !typed.includes("_");
  if (!isWhole || more.length > 0 || !/^\d*$/.test(fraction ?? "") || !/\d/.test(typed)) return null;
  return grouped.replace(/[_+]/g, "").replace(/^-?$/, "$&0") + (fraction ? `.${fraction}` : "");
}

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
  for (const element of root.querySelectorAll("data")) {
    const day = () => new Date(element.value).toLocaleDateString([], { day: "numeric", month: "short", year: "numeric", timeZone: "UTC", calendar: "gregory" });
    element.textContent = element.matches(".day") ? day() : showNumber(element.value);
  }
  for (const input of root.querySelectorAll("input")) {
    if (input.dataset.number !== "plain") continue;
    input.dataset.number = "local";
    input.defaultValue = input.defaultValue.replace(".", POINT);
  }
}
