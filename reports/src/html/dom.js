/** Builds elements. Text only ever becomes text nodes, so nothing in a report can be markup. */

/** @import { Table } from "./types.js" */

const UNSEEN = /[^\P{Cc}\n\t]|\p{Bidi_Control}/gu;

/** @typedef {Node | string | null | false} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} [properties]
 * @param {...Child} children
 */
export function el(tag, properties = {}, ...children) {
  return fill(Object.assign(document.createElement(tag), properties), ...children);
}

/**
 * Replaces an element's children, spelling out control and bidirectional characters.
 * @template {Element} Parent
 * @param {Parent} parent
 * @param {...Child} children
 */
export function fill(parent, ...children) {
  const spelt = (/** @type {string} */ c) => `\\u{${c.charCodeAt(0).toString(16)}}`;
  const kept = children.filter((child) => child !== null && child !== false);
  parent.replaceChildren(
    ...kept.map((child) => (typeof child === "string" ? child.replace(UNSEEN, spelt) : child)),
  );
  return parent;
}

/**
 * An element that page.html is known to have.
 * @template {HTMLElement} [Found=HTMLElement]
 * @param {string} selector
 * @param {ParentNode} [root]
 */
export function find(selector, root = document) {
  return /** @type {Found} */ (root.querySelector(selector));
}

/**
 * A file of the report, as a URL that can only be relative.
 * @param {string} path
 */
export function fileUrl(path) {
  return `./${path.split("/").map(encodeURIComponent).join("/")}`;
}

/** @param {Table} table */
export function tableOf({ head, rows }) {
  const row = (/** @type {"th" | "td"} */ tag, /** @type {string[]} */ cells) =>
    el("tr", {}, ...cells.map((cell) => el(tag, {}, cell)));
  const body = el("tbody", {}, ...rows.map((cells) => row("td", cells)));
  return el("div", { className: "scroll" }, el("table", {}, el("thead", {}, row("th", head)), body));
}

/**
 * @param {string[]} items
 * @param {string} [className]
 */
export function listOf(items, className = "") {
  return items.length > 0 && el("ul", { className }, ...items.map((item) => el("li", {}, item)));
}
