/** The list of rows and its filters. The whole list is one stop for Tab, and the arrows move within it. */

import { hashOf, namesOf } from "./address.js";
import { WORDS } from "./detail.js";
import { el, fill, find, prose, spelt } from "./dom.js";

/** @import { Entry } from "./types.js" */

/**
 * What the list says of a row, after its verdict.
 * @param {Entry} entry
 */
function summaryOf({ suite, gist, headline, alike }) {
  return `${suite} · ${alike.length > 0 ? `and ${alike.length} alike · ` : ""}${headline || gist}`;
}

export class RowList {
  /** @type {HTMLInputElement} */
  search = find("#search");
  #root = find("#rows");
  /** The statuses and suites to show. With none of a kind chosen, all of that kind show. */
  #chosen = { status: new Set(), suite: new Set() };
  /** @type {Entry | undefined} */
  #opened;
  /** Each entry, with the text that the filter looks in. */
  #rows;
  #acceptance;

  /**
   * @param {Entry[]} entries
   * @param {import("./accept.js").Acceptance} acceptance
   */
  constructor(entries, acceptance) {
    this.#acceptance = acceptance;
    this.#rows = entries
      .filter((entry) => !entry.is_folded)
      .map((entry) => {
        const texts = [
          ...namesOf(entry),
          WORDS[entry.status],
          summaryOf(entry),
          entry.gist,
          ...(entry.causes ?? []).map(({ line }) => line),
          ...entry.reasons,
          ...entry.notes,
        ];
        return { entry, text: spelt(texts.join(" ")).toLowerCase() };
      });
    fill(find("#filters"), ...this.#filters(entries, "status"), ...this.#filters(entries, "suite"));
    this.search.oninput = () => this.#draw();
    this.#root.onkeydown = (event) => this.#move(event);
    find("#tick-all").onclick = () => acceptance.set(this.listed(), true);
    this.#draw();
  }

  listed() {
    const words = this.search.value.toLowerCase().split(/\s+/);
    const { status, suite } = this.#chosen;
    return this.#rows
      .filter(({ text }) => words.every((word) => text.includes(word)))
      .map(({ entry }) => entry)
      .filter((entry) => status.size === 0 || status.has(entry.status))
      .filter((entry) => suite.size === 0 || suite.has(entry.suite));
  }

  /**
   * @param {"status" | "suite"} kind
   * @param {string} value
   */
  toggle(kind, value) {
    const button = document.querySelector(`#filters [value="${value}"]`);
    if (!button) return;
    if (!this.#chosen[kind].delete(value)) this.#chosen[kind].add(value);
    button.ariaPressed = String(this.#chosen[kind].has(value));
    this.#draw();
  }

  /** @param {Entry | undefined} opened The overview when undefined. */
  mark(opened) {
    this.#opened = opened;
    const links = [...this.#root.querySelectorAll("a")];
    const current = links.find((link) => link.hash === (opened ? hashOf(opened) : ""));
    for (const link of links) {
      link.ariaCurrent = String(link === current);
      link.tabIndex = link === (current ?? links[0]) ? 0 : -1;
    }
    if (!current) return;
    current.scrollIntoView({ block: "nearest" });
  }

  /**
   * @param {Entry[]} entries
   * @param {"status" | "suite"} kind
   */
  #filters(entries, kind) {
    return [...Map.groupBy(entries, (entry) => entry[kind])].map(([value, members]) => {
      const title = kind === "status" ? WORDS[members[0].status] : value;
      const onclick = () => this.toggle(kind, value);
      return el(
        "button",
        { value, className: value, ariaPressed: "false", onclick },
        `${title} ${members.length}`,
      );
    });
  }

  #draw() {
    const listed = this.listed();
    const rows = listed.map((entry) => {
      const summary = el(
        "small",
        { className: "quiet" },
        el("b", {}, WORDS[entry.status]),
        ` ${summaryOf(entry)}`,
      );
      const link = el("a", { href: hashOf(entry) }, el("span", {}, ...prose(entry.name)), summary);
      const box = this.#acceptance.box(entry);
      if (box) box.tabIndex = -1;
      return el("div", { className: entry.status }, link, box && el("label", { title: "Accept" }, box));
    });
    const none = rows.length === 0 && el("p", { className: "quiet" }, "No row matches.");
    fill(this.#root, el("div", {}, el("a", { href: "#" }, "Overview")), ...rows, none);
    find("#tick-all").hidden = this.#root.querySelectorAll("input").length < 2;
    this.mark(this.#opened);
  }

  /** @param {KeyboardEvent} event */
  #move(event) {
    const links = [...this.#root.querySelectorAll("a")];
    const at = links.indexOf(/** @type {HTMLAnchorElement} */ (event.target));
    const next = { ArrowUp: at - 1, ArrowDown: at + 1, Home: 0, End: links.length - 1 }[event.key];
    if (next === undefined || at < 0 || event.altKey || event.metaKey) return;
    event.preventDefault();
    if (!links[next]) return;
    [links[at].tabIndex, links[next].tabIndex] = [-1, 0];
    links[next].focus();
  }
}
