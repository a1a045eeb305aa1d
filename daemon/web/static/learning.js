import { $, $$, ask, tell } from "./app.js";

const algorithm = $("#algorithm");

function showParameters() {
  for (const set of $$("[data-algorithm]")) set.hidden = set.disabled = set.dataset.algorithm !== algorithm.value;
}

async function follow() {
  try {
    $("#progress").outerHTML = await (await ask("/learning/progress")).text();
    if (!$("[data-running]")) return location.reload(); // the versions and the buttons have changed too
  } catch (error) {
    tell(error.message, { bad: true });
  }
  setTimeout(follow, 700);
}

algorithm.addEventListener("change", showParameters);
showParameters();
if ($("[data-running]")) setTimeout(follow, 700);
