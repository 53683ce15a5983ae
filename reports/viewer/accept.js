/** The views that a reviewer ticks, and the commit command that declares them INTENDED. */

import { namesOf } from "./address.js";
import { copyButton } from "./copy.js";
import { fill, find } from "./dom.js";

/** @import { Entry, Outline } from "./types.js" */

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

/** A command with more names than this cannot be read, and one with thousands cannot be run. */
const MOST_IN_A_COMMAND = 30;
const MESSAGE_FILE = "accept.txt";

/** @param {string[]} names */
const viewCount = ({ length }) => `${length} ${length === 1 ? "view" : "views"}`;

/** @param {string} text */
const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;

export class Acceptance {
  #root = find("#accept");
  /** @type {Set<string>} The names of the rows. */
  #ticked = new Set();
  /** @type {WeakMap<Element, string[]>} */
  #boxes = new WeakMap();
  #rows;
  #excusable;
  #isWholeRun;
  #storageKey;

  /** @param {Outline} outline */
  constructor({ entries, id, is_whole_run }) {
    this.#rows = entries.filter(({ suite }) => suite === "exact");
    this.#excusable = new Set(this.#rows.filter((row) => row.is_excusable).map(({ name }) => name));
    this.#isWholeRun = is_whole_run;
    this.#storageKey = `ground-gate ticks ${id}`;
    const clear = find("#untick");
    clear.onclick = () => this.set(entries, false);
    clear.before(copyButton("Copy command", () => find("pre", this.#root).textContent));
    try {
      this.#tick(JSON.parse(localStorage.getItem(this.#storageKey) ?? "[]"), true);
    } catch {
      // A browser may give a file no storage.
    }
  }

  /**
   * A checkbox for a row and those like it, if a declaration would excuse it.
   * @param {Entry} entry
   */
  box(entry) {
    if (!entry.is_excusable) return null;
    const box = Object.assign(document.createElement("input"), { type: "checkbox" });
    box.ariaLabel = `Accept ${entry.name}`;
    box.onchange = () => this.toggle(entry);
    this.#boxes.set(box, namesOf(entry));
    this.#mark(box);
    return box;
  }

  /** @param {Entry} entry */
  toggle(entry) {
    this.set([entry], !namesOf(entry).every((name) => this.#ticked.has(name)));
  }

  /**
   * @param {Entry[]} entries
   * @param {boolean} ticked
   */
  set(entries, ticked) {
    this.#tick(entries.filter((entry) => entry.is_excusable).flatMap(namesOf), ticked);
    try {
      localStorage.setItem(this.#storageKey, JSON.stringify([...this.#ticked]));
    } catch {
      // The ticks then last until the page is loaded again.
    }
  }

  /**
   * @param {string[]} names
   * @param {boolean} ticked
   */
  #tick(names, ticked) {
    for (const name of names) if (this.#excusable.has(name)) this.#ticked[ticked ? "add" : "delete"](name);
    for (const box of document.querySelectorAll("input")) this.#mark(box);
    this.#showCommand();
  }

  /** @param {HTMLInputElement} box */
  #mark(box) {
    const states = this.#boxes.get(box)?.map((name) => this.#ticked.has(name));
    if (!states) return;
    box.checked = !states.includes(false);
    box.indeterminate = !box.checked && states.includes(true);
  }

  /** The cases that have too many ticked rows to name, and none that differs and is not ticked. */
  #wholeCases() {
    const cases = this.#isWholeRun ? [...Map.groupBy(this.#rows, ({ group }) => group)] : [];
    const isTicked = (/** @type {Entry} */ { name }) => this.#ticked.has(name);
    return cases
      .filter(([, rows]) => rows.filter(isTicked).length > MOST_IN_A_COMMAND)
      .filter(([, rows]) =>
        rows.every((row) => isTicked(row) || !["fail", "incomplete"].includes(row.status)),
      )
      .map(([name]) => name);
  }

  #showCommand() {
    const ticked = this.#rows.filter(({ name }) => this.#ticked.has(name));
    const cases = this.#wholeCases();
    const names = [...cases, ...ticked.filter(({ group }) => !cases.includes(group)).map(({ name }) => name)];
    const count = viewCount(ticked.map(({ name }) => name));
    const subject = `Accept the change in ${count}`;
    const trailers = names.map((name) => `Gate-Intended: ${trailerItem(name)}`).join("\n");
    const isLong = names.length > MOST_IN_A_COMMAND;
    const message = isLong ? `--file ${MESSAGE_FILE}` : `-m ${quoted(subject)} -m ${quoted(trailers)}`;
    // `--only` keeps whatever is staged out of the commit.
    fill(find("pre", this.#root), `git commit --allow-empty --only ${message}`);
    const href = `data:text/plain;charset=utf-8,${encodeURIComponent(`${subject}\n\n${trailers}\n`.toWellFormed())}`;
    Object.assign(find("a", this.#root), {
      hidden: !isLong,
      download: MESSAGE_FILE,
      href: isLong ? href : "",
    });

    this.#root.hidden = ticked.length === 0;
    fill(find("b", this.#root), `${count} to accept`);
    const whole = cases.length > 0 ? `, and every other view of ${cases.join(" and ")},` : "";
    fill(
      find(".reach", this.#root),
      `It lets these views${whole} look as this commit draws them. A later change fails again.`,
    );
    const inexact = names.filter((name) => name.search(UNWRITABLE) >= 0);
    const unticked = this.#rows.map(({ name }) => name).filter((name) => !this.#ticked.has(name));
    const also = unticked.filter((other) => inexact.some((name) => alsoDeclares(name, other)));
    const warning = `A trailer cannot hold a comma, so a ? stands for it. That also declares: ${also.join("; ")}`;
    fill(find(".callout", this.#root), warning).hidden = also.length === 0;
  }
}
