// Searching and correcting earlier answers.

import { action, ask, latestOnly } from "./api.js";
import { byId, counted, fill, h, labelNames, number } from "./dom.js";
import { loadLabels } from "./label_set.js";
import { Picker, scrolling } from "./picker.js";

const askAnswers = latestOnly("answers");
const dialog = byId("correction");
let correcting = null; // The question's id.
let shown = { version: -1, pending: false };

const picker = new Picker(byId("correction-picker"), action(async (labels) => {
  dialog.close();
  await ask("answer", { id: correcting, labels, correcting: true });
  await load();
}));

async function load() {
  const found = await askAnswers({ text: byId("answer-search").value });
  if (!found) return;
  shown = found;
  const { answers, total, pending } = found;
  const doubted = answers.filter((answer) => answer.guess).length;
  const parts = [`${counted(total, "answer")}${total > answers.length ? `, of which ${answers.length} are shown` : ""}.`];
  if (pending) parts.push("Checking which of them the model doubts…");
  else if (doubted) parts.push(`The model doubts the first ${doubted > 1 ? number(doubted) : "one"}.`);
  if (total) parts.push("Choose one to correct it.");
  byId("answers-note").textContent = parts.join(" ");
  const focused = document.activeElement.dataset.id;
  const rows = answers.map(row);
  fill(byId("answers"), rows);
  rows.find((each) => each.dataset.id === focused)?.focus();
}

function row({ id, audit, text, labels, reopened, guess }) {
  return h(
    "button",
    { class: "answer", "data-id": id, onclick: action(() => correct(id)) },
    h("span", { class: "answer-text", dir: "auto" }, text),
    h(
      "span",
      { class: "answer-labels" },
      h("b", {}, labelNames(labels)),
      guess && h("span", { class: "doubt" }, "The model says ", labelNames(guess)),
      audit && h("span", { class: "badge audit" }, "Audit"),
      reopened && h("span", { class: "note" }, "to be asked again"),
    ),
  );
}

async function correct(id) {
  const [question] = await Promise.all([ask("question", { id }), loadLabels()]);
  correcting = id;
  byId("correction-text").textContent = question.text;
  dialog.showModal();
  picker.show(question);
}

byId("answer-search").addEventListener("input", action(load));
byId("close-correction").addEventListener("click", () => dialog.close());
dialog.addEventListener("keydown", (event) => picker.onKey(event, scrolling(byId("correction-text"))));

export const answersView = {
  open() {
    byId("answer-search").focus();
    return load();
  },
  async refresh(status) {
    if (!dialog.open && (shown.pending || status.version !== shown.version)) await load();
  },
};
