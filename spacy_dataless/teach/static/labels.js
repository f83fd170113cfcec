// Editing the labels, and seeing what that does to their texts.

import { action, latestOnly } from "./api.js";
import { busy, byId, confirmed, counted, fill, h, labelNames, number, rowName } from "./dom.js";
import { changeLabels, findLabels, labelSet, loadLabels } from "./label_set.js";

const MOST_LISTED = 200;
const askTexts = latestOnly("label-texts");
let selected = null; // A name, or null for a new label.

const selectedLabel = () => labelSet.labels.find((label) => label.name === selected);

function showList() {
  const found = findLabels(byId("label-search").value);
  const focused = document.activeElement.dataset.label;
  const rows = found.slice(0, MOST_LISTED).map(({ name, texts, change }) =>
    h(
      "button",
      { class: "label-row", "data-label": name, "aria-current": String(name === selected), onclick: action(() => select(name)) },
      rowName(name),
      change !== 0 && h("span", { class: "change", title: "Since the labels last changed" }, `${change > 0 ? "+" : "−"}${number(Math.abs(change))}`),
      h("span", { class: "score", title: "Texts" }, texts === null ? "…" : number(texts)),
    ),
  );
  const left = found.length - rows.length;
  fill(byId("label-list"), rows, left > 0 && h("p", { class: "note" }, `Type to find ${number(left)} more.`));
  rows.find((row) => row.dataset.label === focused)?.focus();
}

async function select(name) {
  selected = name;
  const label = selectedLabel();
  if (!label) selected = null;
  byId("label-name").value = label?.name ?? "";
  byId("label-keywords").value = label?.keywords.join(", ") ?? "";
  byId("save-label").textContent = label ? "Save" : "Add the label";
  byId("merge-into").hidden = byId("remove-label").hidden = !label;
  const others = labelSet.labels.filter((other) => other !== label);
  fill(
    byId("merge-into"),
    h("option", { value: "" }, "Merge into…"),
    others.map((other) => h("option", { value: other.name }, other.name)),
  );
  showList();
  await showTexts();
}

async function showTexts() {
  const name = selected;
  const found = name === null ? {} : await askTexts({ text: name });
  if (!found || name !== selected) return;
  if (found.pending) return void fill(byId("label-texts"), busy("Training with these labels"));
  const list = (title, texts = [], word = null) =>
    texts.length > 0 && [
      h("h3", {}, title),
      texts.map(({ text, labels }) =>
        h("div", { class: "excerpt" }, h("p", { dir: "auto" }, text), word && h("span", { class: "note" }, word, labelNames(labels))),
      ),
    ];
  const isEmpty = name !== null && !found.typical.length && !found.came.length;
  fill(
    byId("label-texts"),
    isEmpty && h("p", { class: "note" }, "Next to no text gets this label. Try keywords that your texts use."),
    list("Came with the last change", found.came, "was "),
    list("Left with the last change", found.left, "now "),
    list("Its surest texts", found.typical),
  );
}

async function save() {
  const label = selectedLabel();
  const typedName = byId("label-name").value;
  const name = typedName === label?.name ? typedName : typedName.trim().replace(/\s+/g, " ");
  const typed = byId("label-keywords").value;
  // A description that has commas stays whole unless it is edited.
  const keywords = typed === label?.keywords.join(", ") ? label.keywords : typed.split(/[,،，、\n]/);
  await changeLabels(label ? { type: "edit", label: label.name, name, keywords } : { type: "add", labels: [{ name, keywords }] });
  await select(name);
}

async function merge() {
  const { name, answers } = selectedLabel();
  const into = byId("merge-into").value;
  byId("merge-into").value = "";
  const bold = (text) => h("b", {}, h("bdi", {}, text));
  const moved = ` Its keywords and ${counted(answers, "answer")} move there, and cannot be told apart again.`;
  if (!(await confirmed("Merge", "Merge ", bold(name), " into ", bold(into), "?", moved))) return;
  await changeLabels({ type: "merge", label: name, into });
  await select(into);
}

async function remove() {
  const { name, answers } = selectedLabel();
  const kept = ` Adding it again brings back its ${counted(answers, "answer")}, unless you have answered those texts anew.`;
  if (!(await confirmed("Remove", "Remove ", h("b", {}, h("bdi", {}, name)), "?", answers > 0 && kept))) return;
  await changeLabels({ type: "remove", label: name });
  await select(labelSet.labels[0].name);
}

byId("label-search").addEventListener("input", showList);
byId("new-label").addEventListener("click", action(() => select(null).then(() => byId("label-name").focus())));
byId("merge-into").addEventListener("change", action(merge));
byId("remove-label").addEventListener("click", action(remove));
byId("label-keywords").addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.isComposing) return;
  event.preventDefault();
  byId("label-form").requestSubmit();
});
byId("label-form").addEventListener("submit", (event) => {
  event.preventDefault();
  action(save)();
});

export const labelsView = {
  async open(name = selected) {
    await loadLabels();
    await select(name ?? labelSet.labels[0]?.name ?? null);
  },
  async refresh(status, hasChanged) {
    if (!hasChanged) return;
    await loadLabels();
    if (selected !== null && !selectedLabel()) return select(null); // Changed in another tab.
    showList();
    await showTexts();
  },
};
