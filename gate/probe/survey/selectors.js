/** Finds elements by any selector, and names them so that a step finds the same one in both builds. */

import { roots } from "../window/dom.js";

/** Names that only one build has. */
export const unshared = new Set();

const PLAIN = /^[a-zA-Z_][\w-]{0,39}$/;
/** Ids that a framework counts out, and classes that say what state an element is in. */
const FICKLE = /\d{2}|^(radix|headlessui|mui|react)|active|selected|open|current|hover|focus/i;
const TELLING = ["name", "aria-label", "for", "href", "type", "role", "title"];

/**
 * In the page, its frames and its shadow roots. One that this browser does not know matches nothing.
 * @param {string} selector
 * @returns {Element[]}
 */
export function queryAll(selector) {
  try {
    return roots().flatMap((root) => [...root.querySelectorAll(selector)]);
  } catch {
    return [];
  }
}

/** @type {(element: Element, selector: string) => boolean} */
export function isMatch(element, selector) {
  try {
    return element.matches(selector);
  } catch {
    return false;
  }
}

/** @param {string} name */
const isSteady = (name) => PLAIN.test(name) && !FICKLE.test(name) && !unshared.has(name);

/** @param {Element} element */
export const steadyClasses = (element) => [...element.classList].filter(isSteady);

/**
 * Selectors of the element alone, each narrower than the last.
 * @param {Element} element
 */
function compounds(element) {
  const tag = CSS.escape(element.localName);
  if (isSteady(element.id)) return [`${tag}#${element.id}`];
  const plain = [tag, ...steadyClasses(element).slice(0, 2)].join(".");
  const name = TELLING.find((each) => /^[\w ./#-]{1,50}$/.test(element.getAttribute(each) ?? ""));
  const told = name ? `${plain}[${name}="${element.getAttribute(name)}"]` : plain;
  const alike = [...(element.parentNode?.children ?? [])].filter(
    (each) => each.localName === element.localName,
  );
  const counted = alike.length > 1 ? `${told}:nth-of-type(${alike.indexOf(element) + 1})` : told;
  // A bare tag would find another element in a build that has one more.
  return [...new Set([...(plain === tag ? [] : [plain]), told, counted])];
}

/**
 * The shortest selector whose first match, among those that `counts`, is the element.
 * @param {Element} element
 * @param {(each: Element) => boolean} counts
 * @returns {string | undefined}
 */
export function selectorOf(element, counts) {
  let inner = "";
  for (let /** @type {Element | null} */ at = element; at; at = at.parentElement) {
    const tries = compounds(at).map((compound) => compound + inner);
    const found = tries.find((selector) => queryAll(selector).find(counts) === element);
    if (found) return found;
    inner = ` > ${tries.at(-1)}`;
  }
  return undefined;
}

/**
 * A selector of this element and no other, in this page as it stands.
 * @param {Element} element
 * @returns {string}
 */
export function pathOf(element) {
  const own = `:nth-child(${[...(element.parentNode?.children ?? [])].indexOf(element) + 1})`;
  return element.parentElement ? `${pathOf(element.parentElement)} > ${own}` : `${own}:not(* *)`;
}
