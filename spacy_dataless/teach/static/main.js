// The views, and the poll that keeps them in step with the model and with other tabs.

import { Refusal, action, ask, showProblem } from "./api.js";
import { answersView } from "./answers.js";
import { byId, counted, fill, h } from "./dom.js";
import { finishView } from "./finish.js";
import { groupsView } from "./groups.js";
import { labelSet, loadLabels } from "./label_set.js";
import { labelsView } from "./labels.js";
import { questionsView } from "./questions.js";
import { refreshStanding } from "./standing.js";

const POLL_MILLISECONDS = 500;
const views = {
  ask: questionsView,
  labels: labelsView,
  groups: groupsView(showView),
  answers: answersView,
  finish: finishView,
};
let current = null;
let openings = 0; // Rises as a view starts to open and again when it has.
let seen = "";
let pollFailed = false;

async function showView(name, ...given) {
  current = name === "ask" && !labelSet.labels.length ? "groups" : name;
  for (const own of Object.keys(views)) byId(`${own}-view`).hidden = own !== current;
  for (const tab of document.querySelectorAll("[data-view]")) {
    tab.setAttribute("aria-current", tab.dataset.view === current);
  }
  openings++;
  await views[current].open(...given).finally(() => openings++);
}

function showStatus({ corpus, documents, activity, notices }) {
  document.title = `Teach · ${corpus}`;
  byId("corpus").textContent = corpus;
  byId("documents").textContent = counted(documents, "text");
  byId("activity").textContent = activity ?? "";
  byId("activity").classList.toggle("working", activity !== null);
  if (byId("notices").textContent !== notices.join("")) {
    fill(byId("notices"), notices.map((notice) => h("p", { class: "banner" }, notice)));
  }
}

async function poll() {
  try {
    const before = openings;
    const status = await ask("status");
    if (pollFailed) showProblem("");
    pollFailed = false;
    showStatus(status);
    const state = `${status.version} ${status.revision}`;
    if (current === null) await loadLabels().then(() => showView("ask"));
    // What was true before a view opened, such as an earlier finish, must not be shown in it.
    else if (before === openings) await views[current].refresh(status, state !== seen);
    else return;
    if (state !== seen) await refreshStanding();
    seen = state;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    pollFailed = true;
    showProblem(error.message);
  } finally {
    setTimeout(poll, POLL_MILLISECONDS);
  }
}

for (const tab of document.querySelectorAll("[data-view]")) {
  tab.addEventListener("click", action(() => showView(tab.dataset.view)));
}
byId("finish").addEventListener("click", action(() => showView("finish")));
document.addEventListener("keydown", (event) => views[current]?.onKey?.(event));
// Each run has its own token, which on the same port is all that changes in the address.
addEventListener("hashchange", () => location.reload());
poll();
