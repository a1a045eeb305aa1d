// What every page does: forms that change something, notices, the theme and the keys.

export const $ = (selector, within = document) => within.querySelector(selector);
export const $$ = (selector, within = document) => [...within.querySelectorAll(selector)];

const notice = $("#notice");
let fading;

export function tell(text, { undo, bad = false } = {}) {
  const form = $("form", notice);
  notice.hidden = false;
  notice.classList.toggle("bad", bad);
  $("span", notice).textContent = text;
  form.hidden = !undo;
  form.action = undo ?? "";
  clearTimeout(fading);
  fading = setTimeout(() => (notice.hidden = true), bad || undo ? 20000 : 5000);
}

/** The response, or an Error whose message is fit to show. */
export async function ask(address, options) {
  const response = await fetch(address, options).catch((error) => {
    throw error.name === "AbortError" ? error : new Error("factwire does not answer. Is it still running?");
  });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

let unsaved = () => false;
let sending = false;

export function warnIfUnsaved(test) {
  unsaved = test;
}

addEventListener("beforeunload", (event) => unsaved() && event.preventDefault());

// A form is sent from here so that, if it is refused, what was typed is still on the page.
addEventListener("submit", async (event) => {
  const form = event.target;
  if (form.method !== "post" || event.defaultPrevented) return;
  event.preventDefault();
  if (sending) return; // a second key press must not judge what the person has not seen
  sending = true;
  document.body.classList.add("busy");
  try {
    const body = new URLSearchParams(new FormData(form, event.submitter));
    const done = await (await ask(form.getAttribute("action"), { method: "POST", body })).json();
    sessionStorage.setItem("done", JSON.stringify(done));
    unsaved = () => false;
    if (done.to && done.to !== location.pathname + location.search) location.assign(done.to);
    else location.reload();
  } catch (error) {
    tell(error.message, { bad: true });
    idle();
  }
});

function idle() {
  sending = false;
  document.body.classList.remove("busy");
}

addEventListener("pageshow", idle);

const done = JSON.parse(sessionStorage.getItem("done"));
sessionStorage.removeItem("done");
if (done) tell(done.notice, done);

for (const form of $$("form[data-live]")) {
  // A date is left to Enter, since it changes with each digit that is typed.
  form.addEventListener("change", ({ target }) => target.matches("select, [type=checkbox]") && form.requestSubmit());
}

$("#theme").addEventListener("click", () => {
  const root = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const other = (root.dataset.theme || system) === "dark" ? "light" : "dark";
  root.dataset.theme = other === system ? "" : other;
  localStorage.setItem("theme", root.dataset.theme);
});

const fresh = $("#fresh");
if (fresh) {
  setInterval(async () => {
    const status = document.hidden ? null : await ask("/api/status").then((it) => it.json(), () => null);
    if (status) fresh.hidden = status.counts.facts <= Number(fresh.dataset.facts);
  }, 30000);
}

const visible = (element) => element.checkVisibility();

function step(by) {
  const rows = $$("[data-row]").filter(visible);
  const at = rows.indexOf(document.activeElement.closest("[data-row]"));
  rows[Math.max(0, Math.min(rows.length - 1, at + by))]?.focus();
}

let going = false;

addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (key === "Enter" && (event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    return $$("button.primary").find(visible)?.click();
  }
  if (target.matches("textarea, select, input:not([type=checkbox])")) return key === "Escape" && target.blur();
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const wasGoing = going;
  going = key === "g" && !wasGoing;
  if (wasGoing) return $$("[data-go]").find((link) => link.dataset.go === key)?.click();
  if (key === "j" || key === "k") return step(key === "j" ? 1 : -1);
  if (key === "Enter" && target.dataset.row) return location.assign(target.dataset.row);
  const bound = $$("[data-key]").find((element) => element.dataset.key === key && visible(element));
  if (!bound || event.repeat) return;
  event.preventDefault();
  if (bound.matches("input, textarea")) bound.focus();
  else bound.click();
});
