// Choosing labels. Letters always search, so every other action has a key that is no letter.

import { SHORT_NAME, counted, fill, h, percent, rowName } from "./dom.js";
import { findLabels, labelSet } from "./label_set.js";

const ROWS = 9; // One for each digit.
const MOST_SHOWN = 48;
const ONE_COLUMN = 6; // More rows than this go in two columns, if the names are short.

export class Picker {
  /** `submit` gets a list of names, or null for a skip. */
  constructor(root, submit) {
    this.submit = submit;
    this.search = h("input", {
      type: "text",
      dir: "auto",
      autocomplete: "off",
      spellcheck: "false",
      role: "combobox",
      "aria-expanded": "true",
      "aria-controls": `${root.id}-options`,
      "aria-label": "Find a label",
      oninput: () => this.list(),
    });
    this.options = h("div", { id: `${root.id}-options`, class: "options", role: "listbox" });
    const button = (key, text, onclick) => h("button", { onclick }, h("kbd", {}, key), ` ${text}`);
    this.confirm = button("Enter", "Confirm", () => this.submit([...this.chosen]));
    this.confirm.className = "primary";
    const none = button("0", "None of these", () => this.submit([]));
    const skip = button("→", "Skip", () => this.submit(null));
    fill(root, this.options, h("div", { class: "tools" }, this.search, this.confirm, none, skip));
  }

  show({ guesses, earlier }) {
    const names = new Set(labelSet.labels.map((label) => label.name));
    this.scores = new Map(guesses.filter(([name]) => names.has(name)));
    this.earlier = (earlier?.labels ?? []).filter((name) => names.has(name));
    this.chosen = new Set(labelSet.several ? this.earlier : []);
    this.search.value = "";
    this.search.placeholder = `Type to search ${counted(names.size, "label")}`;
    this.confirm.hidden = !labelSet.several;
    const isCompact = names.size > ONE_COLUMN && [...names].every((name) => name.length <= SHORT_NAME);
    this.options.classList.toggle("compact", isCompact);
    this.options.setAttribute("aria-multiselectable", labelSet.several);
    this.list();
    this.focus();
  }

  focus() {
    // On a touch screen, the keyboard would cover the text.
    if (!matchMedia("(pointer: coarse)").matches) this.search.focus({ preventScroll: true });
  }

  list() {
    const typed = Boolean(this.search.value.trim());
    const found = findLabels(this.search.value).map((label) => label.name);
    const isLong = found.length > MOST_SHOWN;
    const first = typed ? [] : [...this.scores.keys(), ...(isLong ? [...this.earlier, ...this.chosen] : [])];
    const names = [...new Set([...first, ...found])];
    this.names = names.slice(0, typed || isLong ? Math.max(ROWS, new Set(first).size) : MOST_SHOWN);
    this.left = names.length - this.names.length;
    // Nothing is offered to Enter on an audit question, unless it is the person's own answer.
    const kept = this.names.indexOf(this.earlier[0]);
    this.active = typed ? 0 : kept >= 0 || !this.scores.size ? kept : 0;
    this.draw();
  }

  draw() {
    const typed = Boolean(this.search.value);
    const rows = this.names.map((name, place) => {
      const score = place < ROWS ? this.scores.get(name) : undefined;
      const attributes = {
        id: `${this.options.id}-${place}`,
        class: `option${place < ROWS ? "" : " small"}${place === this.active ? " active" : ""}`,
        role: "option",
        "aria-selected": String(labelSet.several ? this.chosen.has(name) : place === this.active),
        style: { "--score": score ?? 0 },
        onclick: () => this.pick(name),
      };
      const key = typed ? (place === this.active ? "↵" : "") : place + 1;
      return h(
        "div",
        attributes,
        place < ROWS && h("kbd", {}, key),
        labelSet.several && h("span", { class: "box" }),
        rowName(name),
        this.earlier.includes(name) && h("span", { class: "soft" }, "your answer"),
        score !== undefined && [h("span", { class: "meter" }), h("span", { class: "score" }, percent(score))],
      );
    });
    const more = this.left ? `Type to find one of ${counted(this.left, "more label")}.` : "";
    const note = rows.length ? more : "No label has these words.";
    const numbered = h("div", { class: "numbered" }, rows.slice(0, ROWS));
    fill(this.options, numbered, rows.slice(ROWS), Boolean(note) && h("p", { class: "note" }, note));
    this.search.setAttribute("aria-activedescendant", rows[this.active]?.id ?? "");
    this.confirm.disabled = !this.chosen.size;
  }

  pick(name) {
    if (name === undefined) return;
    if (!labelSet.several) return void this.submit([name]);
    if (!this.chosen.delete(name)) this.chosen.add(name);
    if (this.search.value) {
      this.search.value = "";
      this.list();
    } else this.draw();
    this.focus();
  }

  /** Takes the keys that are its own, and those of `more`. */
  onKey(event, more = {}) {
    const { key, target } = event;
    const isOnControl = target !== this.search && target.matches("button, input, select");
    if (event.isComposing || event.ctrlKey || event.metaKey || event.altKey) return;
    if (isOnControl && (key === "Enter" || key === " ")) return;
    const isEmpty = !this.search.value;
    const current = this.names[this.active];
    const move = (step) => {
      this.active = Math.max(0, Math.min(this.names.length - 1, this.active + step));
      this.draw();
      this.options.querySelector(".active")?.scrollIntoView({ block: "nearest" });
    };
    const enter = () => {
      if (!labelSet.several || !isEmpty) this.pick(current);
      else if (this.chosen.size) this.submit([...this.chosen]);
      else if (current !== undefined) this.submit([current]);
    };
    const keys = { ArrowDown: () => move(1), ArrowUp: () => move(-1), Enter: enter };
    if (isEmpty) {
      for (let place = 0; place < ROWS; place++) keys[place + 1] = () => this.pick(this.names[place]);
      Object.assign(keys, more, { 0: () => this.submit([]), ArrowRight: () => this.submit(null) });
      if (labelSet.several) keys[" "] = () => this.pick(current);
      // After a space, digits are part of the search, as for a label that is a code.
      keys["/"] = () => {
        this.search.value = " ";
        this.search.focus();
      };
    } else {
      keys.Escape = () => {
        this.search.value = "";
        this.list();
      };
    }
    if (Object.hasOwn(keys, key)) {
      event.preventDefault();
      // A key that is held down must not answer texts that nobody has read.
      if (!event.repeat || ["ArrowDown", "ArrowUp", "PageDown", "PageUp"].includes(key)) keys[key]();
    } else if (key.length === 1) this.search.focus();
  }
}

/** Keys that scroll a long text while the search has the focus. */
export const scrolling = (text) => ({
  PageDown: () => text.scrollBy(0, 0.8 * text.clientHeight),
  PageUp: () => text.scrollBy(0, -0.8 * text.clientHeight),
});
