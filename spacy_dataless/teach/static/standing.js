// The side panel: accuracy and its chart, the advice, the shares and the confused pairs.

import { latestOnly } from "./api.js";
import { byId, counted, fill, h, interval, number, percent, shortName, svg } from "./dom.js";

const CHART = { width: 300, height: 150, left: 34, right: 8, top: 8, bottom: 32 };
const FEW_AUDIT_ANSWERS = 60;
const FEWEST_WITHOUT_A_LABEL = 3;
const NO_LABEL = "no label";
const askStanding = latestOnly("standing");

export function showCounts({ training, audit }) {
  byId("counts").textContent = `${counted(training, "training answer")} · ${counted(audit, "audit answer")}`;
}

export const recheckCaution = (count) =>
  `The figures may be off until you have checked ${counted(count, "audit answer")} against the changed labels, under Questions.`;

export async function refreshStanding() {
  const standing = await askStanding();
  if (!standing) return;
  const { accuracy, shares = [], confused = [] } = standing;
  showCounts(standing.counts);
  document.querySelector("aside").classList.toggle("stale", standing.pending);
  if (standing.pending) return; // The figures of the earlier labels stay, faded.
  fill(
    byId("accuracy"),
    accuracy && h("b", {}, percent(accuracy[0])),
    h("span", { class: "soft" }, accuracy ? `95% interval: ${interval(accuracy)}` : "It comes with the first audit answer."),
  );
  fill(byId("chart"), chart(standing.curve ?? []));
  showAdvice(standing);
  byId("shares-card").hidden = !shares.length;
  byId("confused-card").hidden = !confused.length;
  const widest = Math.max(...shares.map((share) => share[3]));
  const more = standing.more_shares > 0 && h("p", { class: "note" }, `And ${counted(standing.more_shares, "smaller label")}.`);
  fill(byId("shares"), shares.map((share) => shareRow(share, widest)), more);
  fill(byId("confused"), confused.map(confusedRow));
}

function showAdvice({ trend, rechecking, counts, fit_none: fitNone, answers_to_judge_by: needed }) {
  const hasStopped = Boolean(trend?.has_stopped);
  const parts = [];
  if (!trend) parts.push(`Keep going. After ${needed} training answers, this says whether more will help.`);
  else {
    const verdict = hasStopped ? "More answers have stopped helping." : "More answers still help.";
    parts.push(h("b", {}, verdict), ` The last ${trend.answers} changed ${percent(trend.changed)} of the predictions.`);
  }
  if (hasStopped) {
    const narrow = " Audit questions alone will still narrow the interval.";
    parts.push(counts.audit < FEW_AUDIT_ANSWERS ? narrow : " You can finish.");
  }
  let caution = "";
  if (rechecking) caution = recheckCaution(rechecking);
  else if (fitNone >= FEWEST_WITHOUT_A_LABEL) {
    caution = `The model cannot learn from the ${number(fitNone)} texts that fit no label. See what Discover finds, or add a label named “other”.`;
  }
  byId("caution").textContent = caution;
  fill(byId("advice"), parts).classList.toggle("done", hasStopped);
}

/** Points are [answers, estimate, low, high]. */
function chart(points) {
  const { width, height, left, right, top, bottom } = CHART;
  const most = Math.max(10, ...points.map(([answers]) => answers));
  const lowest = Math.min(0.6, ...(points.length ? points.map((point) => point[2]) : [0]));
  const floor = Math.floor(5 * lowest) / 5;
  const x = (answers) => left + (answers / most) * (width - left - right);
  const y = (share) => top + ((1 - share) / (1 - floor)) * (height - top - bottom);
  const path = (own, column) => own.map((point) => `${x(point[0])},${y(point[column])}`).join(" ");
  const text = (at, below, anchor, words) => svg("text", { x: at, y: below, "text-anchor": anchor }, words);
  const levels = [0, 0.2, 0.4, 0.6, 0.8, 1].filter((level) => level >= floor - 1e-9);
  const step = [5, 10, 25, 50, 100, 250, 500, 1000].find((size) => most / size <= 5) ?? most;
  const ticks = Array.from({ length: Math.floor(most / step) + 1 }, (_, place) => place * step);
  const last = points.at(-1);
  const summary = points.map((point) => `${percent(point[1])} with ${point[0]}`).join(", ");
  return svg(
    "svg",
    { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": `Accuracy by training answers: ${summary}` },
    levels.map((level) => [
      svg("line", { class: "grid", x1: left, x2: width - right, y1: y(level), y2: y(level) }),
      text(left - 6, y(level) + 3.5, "end", percent(level)),
    ]),
    ticks.map((tick) => text(x(tick), height - bottom + 14, "middle", number(tick))),
    text(x(most / 2), height - 3, "middle", "training answers"),
    last && [
      svg("polygon", { points: `${path(points, 3)} ${path([...points].reverse(), 2)}` }),
      svg("polyline", { points: path(points, 1) }),
      svg("line", { class: "range", x1: x(last[0]), x2: x(last[0]), y1: y(last[2]), y2: y(last[3]) }),
      svg("circle", { cx: x(last[0]), cy: y(last[1]), r: 3.5 }),
    ],
  );
}

const labelName = (name) => (name === null ? h("bdi", {}, h("i", {}, NO_LABEL)) : shortName(name));

function shareRow([name, ...estimate], widest) {
  const [share, low, high] = estimate.map((value) => value / widest);
  return h(
    "div",
    { class: "share", title: `${name ?? NO_LABEL}: ${interval(estimate)}` },
    labelName(name),
    h("span", { class: "plot", style: { "--share": share, "--low": low, "--high": high } }),
    h("span", { class: "score" }, percent(estimate[0])),
  );
}

function confusedRow([answered, predicted, times]) {
  const pair = h("span", {}, labelName(answered), h("span", { class: "soft" }, " taken for "), labelName(predicted));
  return h("div", { class: "pair" }, pair, h("span", { class: "score" }, `${times}×`));
}
