// An article in which selections make a fact. Offsets count characters, as the server's do, and not UTF-16 units.

import { $, $$, tell } from "./app.js";

const pane = $("#text");
const text = JSON.parse(pane.dataset.text);
const characters = [...text];
const length = (string) => [...string].length;
const isWord = (at) => /[\p{L}\p{M}\p{N}]/u.test(characters[at] ?? "");
const fields = { subject: $("#subject"), object: $("#object") };
const relation = $("#relation");
const options = $$("#relations option");

let chosen = {};
let known = [];
let next = "subject";

export const wordsOf = ({ start, end }) => characters.slice(start, end).join("").replace(/\s+/g, " ");
export const labelOf = (name) => options.find((option) => option.dataset.name === name)?.value ?? name;
export const written = ({ subject, object, relation }) =>
  [subject.start, subject.end, object.start, object.end, relation].join(" ");

const element = (tag, className, textContent) => Object.assign(document.createElement(tag), { className, textContent });

/** Mark a fact's two spans, or else those being chosen, and underline the spans of the known facts. */
export function draw(fact = chosen) {
  const spans = [["subject", fact.subject], ["object", fact.object], ...known.map((span) => ["known", span])];
  const marks = spans.filter(([, span]) => span);
  const cuts = new Set([0, characters.length, ...marks.flatMap(([, { start, end }]) => [start, end])]);
  const ordered = [...cuts].sort((a, b) => a - b);
  pane.replaceChildren(
    ...ordered.slice(1).flatMap((end, at) => {
      const words = characters.slice(ordered[at], end).join("");
      const [className] = marks.find(([, span]) => span.start < end && end <= span.end) ?? [];
      if (className) return element("mark", className, words);
      return words.split(/(\s*\n\s*)/).map((part, odd) => (odd % 2 ? element("span", "break", part) : part));
    }),
  );
  for (const [role, field] of Object.entries(fields)) field.classList.toggle("next", role === next);
}

export function underline(spans) {
  known = spans;
  draw();
}

export function choose({ subject, object, relation: name }) {
  chosen = { subject, object };
  for (const [role, field] of Object.entries(fields)) field.value = chosen[role] ? wordsOf(chosen[role]) : "";
  if (name) relation.value = labelOf(name);
  next = "subject";
  draw();
}

/** What is selected in the article, as whole words. */
function selected() {
  const selection = getSelection();
  if (selection.isCollapsed || !pane.contains(selection.getRangeAt(0).commonAncestorContainer)) return null;
  const range = selection.getRangeAt(0);
  const before = new Range();
  before.setStart(pane, 0);
  before.setEnd(range.startContainer, range.startOffset);
  let start = length(before.toString());
  let end = start + length(range.toString());
  while (start < end && /[\s,;:]/.test(characters[start])) start++;
  while (start < end && /[\s,;:]/.test(characters[end - 1])) end--;
  if (start === end) return null;
  while (isWord(start) && isWord(start - 1)) start--;
  while (isWord(end - 1) && isWord(end)) end++;
  return { start, end };
}

function take() {
  const span = selected();
  if (!span || !relation.checkVisibility()) return;
  const role = next;
  chosen[role] = span;
  fields[role].value = wordsOf(span);
  next = role === "subject" ? "object" : "subject";
  draw();
  if (role === "object") relation.focus({ preventScroll: true });
}

function places(role) {
  const typed = fields[role].value.trim();
  if (chosen[role] && wordsOf(chosen[role]) === typed) return [chosen[role]];
  const words = typed.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&").replace(/\s+/g, "\\s+").replace(/['’]/g, "['’]");
  const found = typed ? text.matchAll(new RegExp(`(?<![\\p{L}\\p{N}])${words}(?![\\p{L}\\p{N}])`, "giu")) : [];
  return [...found].slice(0, 100).map((match) => {
    const start = length(text.slice(0, match.index));
    return { start, end: start + length(match[0]) };
  });
}

/** "founded by" is foundedBy. */
function relationName() {
  const typed = relation.value.trim().replace(/^kb:/, "");
  const same = (name) => name.toLowerCase() === typed.toLowerCase();
  const listed = options.find((option) => same(option.value) || same(option.dataset.name));
  return listed?.dataset.name ?? typed.replace(/[\s-]+(.)/g, (_, first) => first.toUpperCase());
}

/** The fact in the three fields, or null after saying what is wrong. Typed words are taken where they stand closest. */
export function composed() {
  const [subjects, objects, name] = [places("subject"), places("object"), relationName()];
  const refuse = (why) => (tell(why, { bad: true }), null);
  if (!subjects.length) return refuse(`“${fields.subject.value}” is not in the article.`);
  if (!objects.length) return refuse(`“${fields.object.value}” is not in the article.`);
  if (!/^[A-Za-z]\w{0,63}$/.test(name)) return refuse("Name the relation with letters and digits, as in “founded by”.");
  const gap = ({ subject, object }) => Math.max(subject.start - object.end, object.start - subject.end);
  const pairs = subjects.flatMap((subject) => objects.map((object) => ({ subject, object, relation: name })));
  const [closest] = pairs.filter((pair) => gap(pair) >= 0).sort((a, b) => gap(a) - gap(b));
  return closest ?? refuse("The subject and the object overlap: choose two different names.");
}

addEventListener("pointerup", (event) => event.pointerType === "mouse" && setTimeout(take));
$("#take").addEventListener("click", take);
$("#swap").addEventListener("click", () => {
  const [first, second] = [fields.subject.value, fields.object.value];
  choose({ subject: chosen.object, object: chosen.subject });
  [fields.subject.value, fields.object.value] = [second, first];
});
for (const [role, field] of Object.entries(fields)) {
  field.addEventListener("focus", () => {
    next = role;
    field.select();
    draw();
  });
}
// A list of suggestions shows only those that fit what is in the field, so the last choice makes way.
relation.addEventListener("pointerdown", () => {
  if (options.some((option) => option.value === relation.value)) relation.value = "";
});
relation.addEventListener("focus", () => relation.select());
