// One text at a time. It changes only when the server has the answer on disk.

import { Refusal, action, ask } from "./api.js";
import { byId, fill, h, labelNames, number, shortName } from "./dom.js";
import { labelSet, loadLabels } from "./label_set.js";
import { Picker, scrolling } from "./picker.js";
import { showCounts } from "./standing.js";

const HINTS = {
  training: "The model learns from this answer.",
  audit: "Drawn at random to measure the model, so no guess is shown.",
  recheck: "Asked again, since there is a new label.",
  unfit: "Asked again, since its label is gone.",
};
const LONG_TEXT = 500;
const opened = Date.now();
let state = { version: -1, question: null, last: null, ready: false };
let isSaving = false;
let marksWords = false;

const picker = new Picker(byId("picker"), (labels) => send("answer", { id: state.question.id, labels }));
const undo = () => state.last && send("undo", { id: state.last.id });
const wanted = () => ({ audit_only: byId("audit-only").checked });

async function send(route, body) {
  if (isSaving) return; // The key was meant for a text that is not shown yet.
  isSaving = true;
  await action(async () => {
    try {
      await take(await ask(route, { ...body, ...wanted() }));
    } catch (error) {
      if (error instanceof Refusal && error.status === 409) await load();
      throw error;
    }
  })().finally(() => (isSaving = false));
}

const load = async () => take(await ask("next", wanted()));

async function take(next) {
  if (next.label_version !== labelSet.version) await loadLabels();
  if (next.version < state.version) return;
  // The options never move under the person's fingers.
  const isSame = next.question?.id === state.question?.id && next.label_version === state.label_version;
  state = next;
  const { question, last } = state;
  byId("waiting").hidden = state.ready;
  byId("exhausted").hidden = !state.ready || question !== null;
  byId("question").hidden = question === null;
  byId("undo").disabled = last === null;
  const saved = last && ["Saved as ", h("b", {}, labelNames(last.labels)), " · ", h("bdi", {}, last.text)];
  fill(byId("last"), saved);
  showCounts(state.counts);
  if (question && !isSame) showQuestion(question);
}

function showQuestion(question) {
  const { audit, earlier } = question;
  byId("question").dataset.id = question.id;
  byId("question").classList.toggle("audit", audit);
  byId("kind").textContent = audit ? "Audit" : "Training";
  const again = earlier && (earlier.unfit ? "unfit" : "recheck");
  byId("hint").textContent = HINTS[again || (audit ? "audit" : "training")];
  byId("place").textContent = byId("place").title = question.place;
  byId("mark").disabled = audit;
  showText(question);
  byId("text").scrollTop = 0;
  if (!byId("ask-view").hidden) scrollTo(0, 0);
  picker.show(question);
  byId("text").style.setProperty("--picker-height", `${byId("picker").offsetHeight}px`);
}

function showText(question) {
  const { text, length, cut } = question;
  byId("text").textContent = text;
  byId("text").classList.toggle("long", length > LONG_TEXT);
  byId("legend").textContent = cut ? `The start of ${number(length)} characters.` : "";
  if (marksWords && !question.audit) markWords(question).catch(() => {}); // The next poll says why.
}

async function markWords(question) {
  const { runs, label, against } = await ask("words", { id: question.id });
  if (!marksWords || question.id !== state.question?.id) return;
  const mark = (words, strength) =>
    h("mark", { class: strength > 0 ? "for" : "against", style: { "--strength": Math.abs(strength) } }, words);
  fill(byId("text"), runs.map(([words, strength]) => (strength ? mark(words, strength) : words)));
  const side = (name, strength) => mark(name ? shortName(name) : "no label", strength);
  const hasMarks = runs.some(([, strength]) => strength);
  fill(byId("legend"), hasMarks ? [side(label, 0.6), " or ", side(against, -0.6)] : "No word decides.");
}

function toggleWords() {
  if (state.question.audit) return;
  marksWords = !marksWords;
  byId("mark").setAttribute("aria-pressed", marksWords);
  showText(state.question);
  picker.focus();
}

byId("mark").addEventListener("click", toggleWords);
byId("undo").addEventListener("click", undo);
byId("audit-only").addEventListener("change", action(load));

export const questionsView = {
  async open() {
    await load();
    if (state.question) picker.focus();
  },
  async refresh(status) {
    byId("elapsed").textContent = `${Math.round((Date.now() - opened) / 1000)} s so far.`;
    if (!isSaving && (status.version !== state.version || !state.question)) await load();
  },
  onKey(event) {
    const isUndo = (event.ctrlKey || event.metaKey) && event.key === "z" && !picker.search.value;
    if (isUndo || (!state.question && event.key === "ArrowLeft")) {
      event.preventDefault();
      if (!event.repeat) undo();
    } else if (state.question) {
      picker.onKey(event, { ArrowLeft: undo, "?": toggleWords, ...scrolling(byId("text")) });
    }
  },
};
