import { $, $$, warnIfUnsaved } from "./app.js";
import { choose, composed, draw, labelOf, underline, wordsOf, written } from "./text.js";

const form = $("#labelling");
const list = $("#labels");
const facts = new Map();
let changed = false;

function add(fact) {
  const row = $("#label").content.firstElementChild.cloneNode(true);
  const box = $("input", row);
  box.value = written(fact);
  box.defaultChecked = fact.ticked;
  [$$("b", row)[0].textContent, $$("b", row)[1].textContent] = [wordsOf(fact.subject), wordsOf(fact.object)];
  $(".relation", row).textContent = labelOf(fact.relation);
  $(".sure", row).textContent = fact.confidence ? `${Math.min(99, Math.round(100 * fact.confidence))}%` : "";
  row.addEventListener("pointerenter", (event) => event.buttons || draw(fact));
  row.addEventListener("pointerleave", (event) => event.buttons || draw());
  row.addEventListener("focusin", () => {
    box.focus();
    draw(fact);
    $("#text mark.object")?.scrollIntoView({ block: "nearest" });
  });
  $("p", list)?.remove();
  facts.get(box.value)?.row.remove();
  facts.set(box.value, { ...fact, row, box });
  return row;
}

function count() {
  const ticked = [...facts.values()].filter(({ box }) => box.checked);
  $("#tally").textContent = facts.size ? `${ticked.length} of ${facts.size} ticked` : "";
  underline(ticked.flatMap(({ subject, object }) => [subject, object]));
}

list.append(...JSON.parse(form.dataset.facts).map(add));
count();
warnIfUnsaved(() => changed);

form.addEventListener("change", () => {
  changed = true;
  count();
});

function addComposed() {
  const fact = composed();
  if (!fact) return false;
  list.prepend(add({ ...fact, ticked: true }));
  list.scrollTop = 0;
  if (![...form.complete.options].some((option) => option.value === fact.relation)) {
    form.complete.add(new Option(`I checked only “${fact.relation}”`, fact.relation), 1);
  }
  changed = true;
  choose({});
  count();
  $("#subject").focus({ preventScroll: true });
  return true;
}

$("#adding").addEventListener("submit", (event) => {
  event.preventDefault();
  addComposed();
});

// A fact that is written out but not yet added is surely meant to be saved.
form.addEventListener("submit", (event) => {
  if ($("#subject").value && $("#object").value && !addComposed()) event.preventDefault();
});
