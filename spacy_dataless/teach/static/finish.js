import { ask } from "./api.js";
import { busy, byId, fill, h, interval, percent } from "./dom.js";
import { recheckCaution } from "./standing.js";

const FILES = { pipeline: "Pipeline", labels: "Labels", answers: "Answers", report: "Report" };
const TOO_FEW = "These audit answers do not yet show which predictions are safe to accept unread.";
let shown = null;

function show(outcome) {
  if (JSON.stringify(outcome) === shown) return; // Or a path could not be selected and copied.
  shown = JSON.stringify(outcome);
  const view = byId("finish-view");
  if (outcome.pending) return void fill(view, busy("Training the pipeline, and writing its report"));
  if (outcome.failure) {
    const kept = h("p", { class: "note" }, "Your answers and labels are saved. Mend this, and choose Finish again.");
    return void fill(view, h("h2", {}, "Not finished"), h("p", { class: "banner bad" }, outcome.failure), kept);
  }
  const { files, accuracy, acceptance, rechecking } = outcome;
  const verdict = accuracy
    ? `It agrees with you on ${percent(accuracy[0])} of the texts (${interval(accuracy)}). ${acceptance ?? TOO_FEW}`
    : "There are no audit answers, so its accuracy is unknown.";
  fill(
    view,
    h("h2", {}, "The pipeline is written"),
    h("p", {}, verdict),
    rechecking > 0 && h("p", { class: "banner" }, recheckCaution(rechecking)),
    h("dl", {}, Object.entries(FILES).map(([kind, name]) => [h("dt", {}, name), h("dd", {}, h("code", {}, files[kind]))])),
    h("pre", {}, `nlp = spacy.load(${JSON.stringify(files.pipeline)})\nnlp("A new text.").cats`),
    h("p", { class: "note" }, "The answers and the report hold your texts, so they stand outside the pipeline. You can answer more and finish again, or press Ctrl-C in the terminal. The same command resumes."),
  );
}

export const finishView = {
  async open() {
    show({ pending: true });
    await ask("finish").catch((error) => show({ failure: error.message }));
  },
  async refresh(status) {
    if (status.finished) show(status.finished);
  },
};
