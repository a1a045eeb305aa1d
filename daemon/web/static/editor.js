// After each pause in typing: the mistakes, or the first matches, the score, and then further matches.

import { $, ask, tell, warnIfUnsaved } from "./app.js";

const PAUSE = 250;
const ENOUGH = 20;
const [draft, containing, problems, matches, score] = ["draft", "containing", "problems", "matches", "score"].map(
  (id) => $(`#${id}`),
);
const waiting = [$("#preview"), score];
let timer;
let asking;

async function fragment(address, fields, signal) {
  const body = new URLSearchParams({ text: draft.value, ...fields });
  const template = document.createElement("template");
  template.innerHTML = await (await ask(address, { method: "POST", body, signal })).text();
  return template.content;
}

async function search(start, signal) {
  const part = (await fragment("/rules/matches", { start, containing: containing.value }, signal)).firstElementChild;
  problems.hidden = !("problems" in part.dataset);
  if (!problems.hidden) {
    problems.replaceChildren(...part.children);
    return null;
  }
  if (!start) matches.replaceChildren();
  matches.append(...part.children);
  const { length } = matches.children;
  const what = "changed" in part.dataset ? "touched by your changes" : "accepted";
  $("#searched").textContent = `${length} ${what} in the latest ${part.dataset.searched} articles`;
  $("#preview").ariaBusy = false;
  return "more" in part.dataset && length < ENOUGH ? Number(part.dataset.searched) : 0;
}

async function refresh() {
  const { signal } = (asking = new AbortController());
  try {
    let start = await search(0, signal);
    if (start === null) return;
    score.replaceChildren(await fragment("/rules/score", {}, signal));
    score.ariaBusy = false;
    while (start) start = await search(start, signal);
  } catch (error) {
    if (!signal.aborted) tell(error.message, { bad: true });
  }
}

function edited() {
  asking?.abort();
  clearTimeout(timer);
  for (const panel of waiting) panel.ariaBusy = true;
  timer = setTimeout(refresh, PAUSE);
}

function show(start, end) {
  draft.blur(); // a browser scrolls to the caret only as the field gets the focus
  draft.setSelectionRange(start, start);
  draft.focus();
  draft.setSelectionRange(start, end);
}

problems.addEventListener("click", ({ target }) => {
  const { line, column } = target.closest("button")?.dataset ?? {};
  if (!line) return;
  const lines = draft.value.split("\n");
  const before = [...lines.slice(0, line - 1), [...(lines[line - 1] ?? "")].slice(0, column - 1).join("")];
  const start = before.join("\n").length;
  show(start, start + draft.value.slice(start).search(/\s|$/));
});

$("#new").addEventListener("click", ({ target }) => {
  const head = `\n($sub, kb:${target.dataset.relation}, $obj) :- $sub `;
  const start = draft.value.length + head.length;
  draft.value += `${head}"word" $obj ;\n`;
  show(start + 1, start + 5);
  edited();
});

draft.addEventListener("input", edited);
containing.addEventListener("input", edited);
warnIfUnsaved(() => draft.value !== draft.defaultValue);
refresh();
