/** Builds elements. Text only ever becomes text nodes, so nothing in a report can be markup. */

/** @import { Table } from "./types.js" */

const UNSEEN = /[^\P{Cc}\n\t]|\p{Bidi_Control}/gu;
/** A browser would end a line at the minus of an exponent. */
const EXPONENTIAL = /(\b\d[\d.]{0,20}e-\d{1,3}\b)/;
/** A cell of more characters than this is a sentence, and is not squeezed to a word a line. */
const LONG_CELL = 32;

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
 * Spells out control and bidirectional characters.
 * @param {string} text
 */
export const spelt = (text) => text.replace(UNSEEN, (c) => `\\u{${c.charCodeAt(0).toString(16)}}`);

/**
 * Text whose numbers each stay on one line.
 * @param {string} text
 */
export function prose(text) {
  return text
    .split(EXPONENTIAL)
    .map((part, at) => (at % 2 ? el("span", { className: "whole" }, part) : part));
}

/**
 * The text under a node, with `between` wherever one piece of text ends and the next begins.
 * @param {Node} node
 * @param {string} between
 * @returns {string}
 */
export function textOf(node, between) {
  return node.nodeValue ?? [...node.childNodes].map((child) => textOf(child, between)).join(between);
}

/**
 * Replaces an element's children, with their text spelt out.
 * @template {Element} Parent
 * @param {Parent} parent
 * @param {...Child} children
 */
export function fill(parent, ...children) {
  const kept = children.filter((child) => child !== null && child !== false);
  parent.replaceChildren(...kept.map((child) => (typeof child === "string" ? spelt(child) : child)));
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

/**
 * Says that files of the report did not load.
 * @param {string[]} paths
 */
export function missingFiles(paths) {
  const advice = "Keep the images folder beside report.html: download or unpack the whole report.";
  return el(
    "p",
    { className: "callout incomplete missing" },
    `Missing or damaged: ${paths.join(", ")}. ${advice}`,
  );
}

/**
 * A picture of the report, which gives way to a message if it does not load.
 * @param {string} path
 * @param {string} alt
 */
export function pictureOf(path, alt) {
  const picture = el("img", { src: fileUrl(path), alt });
  picture.onerror = () => picture.replaceWith(missingFiles([path]));
  return picture;
}

/** Shows a table's cue for as long as it is wider than its box. */
const overflows = new ResizeObserver((changes) => {
  for (const { target } of changes) {
    if (!target.isConnected) overflows.unobserve(target);
    target.parentElement?.classList.toggle("wide", target.scrollWidth > target.clientWidth);
  }
});

/** @param {Table} table */
export function tableOf({ head, rows }) {
  const row = (/** @type {"th" | "td"} */ tag, /** @type {string[]} */ cells) =>
    el(
      "tr",
      {},
      ...cells.map((cell) => el(tag, { className: cell.length > LONG_CELL ? "long" : "" }, ...prose(cell))),
    );
  const body = el("tbody", {}, ...rows.map((cells) => row("td", cells)));
  const box = el("div", { className: "scroll" }, el("table", {}, el("thead", {}, row("th", head)), body));
  overflows.observe(box);
  const cue = el("p", { className: "cue" }, `Scroll sideways for all ${head.length} columns →`);
  return el("div", { className: "table" }, cue, box);
}

/**
 * @param {string[]} items
 * @param {string} [className]
 */
export function listOf(items, className = "") {
  return items.length > 0 && el("ul", { className }, ...items.map((item) => el("li", {}, ...prose(item))));
}
