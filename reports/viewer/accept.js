/** The views that a reviewer ticks, and the commit command that declares them INTENDED. */

import { namesOf } from "./address.js";
import { copyButton } from "./copy.js";
import { fill, find } from "./dom.js";

/** @import { Entry } from "./types.js" */

/** What a trailer cannot hold, since it is split at commas and trimmed, and what a terminal must not be given. */
const UNWRITABLE = /[,\p{Cc}\p{Bidi_Control}]|^\s|\s$/gu;

/**
 * A name as a glob that matches it. A glob's `?` stands for one byte.
 * @param {string} name
 */
function trailerItem(name) {
  const literal = name.replace(/[*?[{}\\]/g, "[$&]");
  return literal.replace(UNWRITABLE, (found) => "?".repeat(new TextEncoder().encode(found).length));
}

/**
 * Whether the `?` in the trailer of `name` lets it match `other` too.
 * @param {string} name
 * @param {string} other
 */
function alsoDeclares(name, other) {
  const open = name.replace(UNWRITABLE, "\0");
  return other.length === open.length && open.split("").every((it, at) => it === "\0" || it === other[at]);
}

/**
 * `--only` keeps whatever is staged out of the commit.
 * @param {string[]} names
 */
function commitCommand(names) {
  const quoted = (/** @type {string} */ text) => `'${text.replaceAll("'", "'\\''")}'`;
  const trailers = names.map((name) => `Gate-Intended: ${trailerItem(name)}`).join("\n");
  const subject = `Accept the change in ${viewCount(names)}`;
  return `git commit --allow-empty --only -m ${quoted(subject)} -m ${quoted(trailers)}`;
}

/** @param {string[]} names */
const viewCount = ({ length }) => `${length} ${length === 1 ? "view" : "views"}`;

/** @param {Entry} entry */
const canAccept = ({ suite, status }) => suite === "exact" && status === "fail";

export class Acceptance {
  #root = find("#accept");
  /** @type {Set<Entry>} */
  #ticked = new Set();
  /** @type {WeakMap<Element, Entry>} */
  #boxes = new WeakMap();
  #entries;

  /** @param {Entry[]} entries */
  constructor(entries) {
    this.#entries = entries.filter(({ suite }) => suite === "exact");
    const clear = find("#untick");
    clear.onclick = () => this.set(entries, false);
    clear.before(copyButton("Copy command", () => find("pre", this.#root).textContent));
  }

  /**
   * A checkbox for a row, if a declaration could change its verdict.
   * @param {Entry} entry
   */
  box(entry) {
    if (!canAccept(entry)) return null;
    const box = Object.assign(document.createElement("input"), { type: "checkbox" });
    box.ariaLabel = `Accept ${entry.name}`;
    box.checked = this.#ticked.has(entry);
    box.onchange = () => this.toggle(entry);
    this.#boxes.set(box, entry);
    return box;
  }

  /** @param {Entry} entry */
  toggle(entry) {
    this.set([entry], !this.#ticked.has(entry));
  }

  /**
   * @param {Entry[]} entries
   * @param {boolean} ticked
   */
  set(entries, ticked) {
    for (const entry of entries.filter(canAccept)) this.#ticked[ticked ? "add" : "delete"](entry);
    for (const box of document.querySelectorAll("input")) {
      const entry = this.#boxes.get(box);
      if (entry) box.checked = this.#ticked.has(entry);
    }
    const names = this.#entries.filter((entry) => this.#ticked.has(entry)).flatMap(namesOf);
    const inexact = names.filter((name) => name.search(UNWRITABLE) >= 0);
    const unticked = this.#entries.filter((entry) => !this.#ticked.has(entry)).flatMap(namesOf);
    const also = unticked.filter((other) => inexact.some((name) => alsoDeclares(name, other)));
    this.#root.hidden = names.length === 0;
    fill(find("b", this.#root), `${viewCount(names)} to accept`);
    fill(find("pre", this.#root), commitCommand(names));
    const warning = `A trailer cannot hold a comma, so a ? stands for it. That also declares: ${also.join("; ")}`;
    fill(find(".callout", this.#root), warning).hidden = also.length === 0;
  }
}
