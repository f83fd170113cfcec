// Groups of texts that no label fits; with no labels, a first list.

import { action, latestOnly } from "./api.js";
import { busy, byId, fill, h, percent } from "./dom.js";
import { changeLabels, labelSet, loadLabels } from "./label_set.js";

const askGroups = latestOnly("groups");

export function groupsView(showView) {
  let shownFor = null; // The version of the labels.
  let cards = [];

  async function load() {
    const [version, isFirst] = [labelSet.version, !labelSet.labels.length];
    byId("groups-title").textContent = isFirst ? "A first list of labels" : "What the labels miss";
    if (shownFor === version) return;
    byId("add-all").hidden = true;
    byId("groups-note").textContent = "";
    fill(byId("groups"), busy("Looking for groups of texts"));
    const found = await askGroups();
    if (!found || found.pending) return;
    const { groups = [], failure } = found;
    shownFor = version;
    cards = groups.map((group) => card(group, isFirst));
    byId("groups-note").textContent = failure ?? note(groups, isFirst);
    byId("add-all").hidden = !isFirst || !groups.length;
    fill(byId("groups"), cards.map((each) => each.node));
  }

  function note(groups, isFirst) {
    if (!groups.length) return "No group of texts stands out. You can add labels under Labels.";
    if (isFirst) return "Rename any, and untick those that you do not want. You can change them later too.";
    if (groups.some((group) => group.confident)) return "These groups of texts fit your labels least well.";
    return "No label is clearly missing. These groups fit least well, but may be parts of labels that you have.";
  }

  function card({ name, keywords, concepts, confident, share, texts }, isFirst) {
    const input = h("input", { value: name, dir: "auto", "aria-label": "The label's name" });
    const tick = h("input", { type: "checkbox", checked: "", "aria-label": `Use ${name}` });
    const label = () => ({ name: input.value.trim().replace(/\s+/g, " "), keywords });
    const add = action(async () => {
      await changeLabels({ type: "add", labels: [label()] });
      await showView("labels", label().name);
    });
    const node = h(
      "article",
      { class: "group" },
      h(
        "div",
        { class: "tools" },
        isFirst && tick,
        input,
        h("span", { class: "soft grow" }, `${percent(share)} of the texts `, confident && !isFirst && h("span", { class: "badge warm" }, "Likely missing")),
        !isFirst && h("button", { class: confident && "primary", onclick: add }, "Make it a label"),
      ),
      h("p", { class: "words" }, keywords.map((word) => h("bdi", {}, word))),
      concepts.length > 0 && h("p", { class: "note" }, `Concepts: ${concepts.join("; ")}`),
      texts.map((text) => h("div", { class: "excerpt" }, h("p", { dir: "auto" }, text))),
    );
    return { node, tick, label };
  }

  byId("add-all").addEventListener("click", action(async () => {
    const labels = cards.filter((each) => each.tick.checked).map((each) => each.label());
    await changeLabels({ type: "add", labels });
    await showView("ask");
  }));

  return {
    open: () => loadLabels().then(load),
    async refresh(status) {
      if (status.label_version !== labelSet.version) await loadLabels();
      await load();
    },
  };
}
