// The labels as the server last listed them, and finding one by typing.

import { ask } from "./api.js";
import { pathOf } from "./dom.js";

const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

export const labelSet = { version: -1, labels: [], several: false };

export function takeLabels(listed) {
  if (listed.version < labelSet.version) return;
  for (const label of listed.labels) {
    label.searched = folded(label.name);
    label.lastStep = pathOf(label.searched).at(-1);
    label.described = folded([label.id ?? "", ...label.keywords].join(" "));
  }
  Object.assign(labelSet, listed);
}

export const loadLabels = async () => takeLabels(await ask("labels"));

export async function changeLabels(change) {
  takeLabels(await ask("change-labels", { change }));
}

/** Those with all the typed words, the closest match first. */
export function findLabels(query) {
  const typed = folded(query).trim();
  const words = typed.split(/\s+/);
  const within = (text) => words.every((word) => text.includes(word));
  const beginning = (text) => {
    const parts = text.split(/[^\p{L}\p{N}]+/u);
    return words.every((word) => parts.some((part) => part.startsWith(word)));
  };
  const distance = ({ searched, lastStep, described, id }) => {
    if ([searched, lastStep, id?.toLowerCase()].includes(typed)) return 0;
    if (!within(`${searched} ${described}`)) return null;
    const matches = [lastStep.startsWith(typed), beginning(lastStep), beginning(searched), within(searched), true];
    return 1 + matches.indexOf(true);
  };
  return labelSet.labels
    .map((label) => [typed ? distance(label) : 0, label])
    .filter(([found]) => found !== null)
    .sort(([one], [other]) => one - other)
    .map(([, label]) => label);
}
