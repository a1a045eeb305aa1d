import { $ } from "./app.js";
import { choose, composed, written } from "./text.js";

const form = $("#correction");
const pane = $("#text");

choose(JSON.parse(form.dataset.fact));
pane.scrollTop = $("mark.object", pane).offsetTop - pane.clientHeight / 2;

function toggle(open) {
  form.hidden = !open;
  $("#open").ariaExpanded = open;
  if (open) $("#subject").focus();
}

$("#open").addEventListener("click", () => toggle(form.hidden));
form.addEventListener("keydown", (event) => event.key === "Escape" && toggle(false));
form.addEventListener("submit", (event) => {
  const fact = composed();
  if (fact) form.stated.value = written(fact);
  else event.preventDefault();
});

if (location.hash === "#correct") {
  history.replaceState(null, "", location.pathname + location.search);
  $("#open").click();
}
