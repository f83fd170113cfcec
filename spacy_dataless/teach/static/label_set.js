// The labels as the server last listed them, and finding one by typing.

import { ask } from "./api.js";

const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

export const labelSet = { version: -1, labels: [], several: false };

export function takeLabels(listed) {
  if (listed.version < labelSet.version) return;
  for (const label of listed.labels) {
    label.searched = folded(label.name);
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
  const distance = ({ searched, described, id }) => {
    if (searched === typed || id?.toLowerCase() === typed) return 0;
    if (searched.startsWith(typed)) return 1;
    if (words.every((word) => searched.includes(word))) {
      const parts = searched.split(/[^\p{L}\p{N}]+/u);
      return words.every((word) => parts.some((part) => part.startsWith(word))) ? 2 : 3;
    }
    return words.every((word) => `${searched} ${described}`.includes(word)) ? 4 : null;
  };
  return labelSet.labels
    .map((label) => [typed ? distance(label) : 0, label])
    .filter(([found]) => found !== null)
    .sort(([one], [other]) => one - other)
    .map(([, label]) => label);
}
