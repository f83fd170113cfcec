// Elements are built from strings as text nodes, so that no text or label can become markup.

export const byId = (id) => document.getElementById(id);

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (name === "style") Object.entries(value).forEach((pair) => node.style.setProperty(...pair));
    else if (value !== false && value != null) node.setAttribute(name, value);
  }
  return fill(node, ...children);
}

export function fill(node, ...children) {
  node.replaceChildren();
  for (const child of children.flat(3)) if (child !== false && child != null) node.append(child);
  return node;
}

export const h = (tag, attributes = {}, ...children) =>
  filled(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const number = (value) => value.toLocaleString("en");
export const percent = (share) => `${Math.round(100 * share)}%`;
export const interval = ([, low, high]) => `${Math.floor(100 * low)} to ${Math.ceil(100 * high)}%`;
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

export const SHORT_NAME = 32;
export const pathOf = (name) => name.split(/\s>\s/);

/** Where there is little room, a long path goes by its last step. */
export const shortName = (name) =>
  h("bdi", { title: name }, name.length > SHORT_NAME ? pathOf(name).at(-1) : name);

/** For a row of a list: the last step, and then as much of the parents as fits, nearest first. */
export function rowName(name) {
  const [last, ...parents] = pathOf(name).reverse();
  if (name.length <= SHORT_NAME || !parents.length) return h("bdi", { class: "name" }, name);
  const above = h("bdi", { class: "parents soft" }, `in ${parents.join(" < ")}`);
  return h("span", { class: "name nested", title: name }, h("bdi", {}, last), above);
}

/** An answer in words: null is a skip. */
export function labelNames(labels) {
  if (labels === null) return h("i", {}, "skipped");
  if (!labels.length) return h("i", {}, "none of these");
  return labels.map((name, place) => [place ? ", " : "", shortName(name)]);
}

export const busy = (message) => h("p", { class: "soft working" }, message);

export function confirmed(action, ...message) {
  const dialog = byId("confirmation");
  fill(byId("confirmation-text"), ...message);
  byId("confirm").textContent = action;
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => resolve(dialog.returnValue === "yes"), { once: true });
  });
}
