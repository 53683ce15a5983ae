/** What a visitor can use in the page, one of each kind. */

/** @import { Control } from "../protocol.js" */
/** @import { Sight } from "./sight.js" */
import { findAll, hasVisibleBox } from "../window/dom.js";
import { countListeners, listenerFor } from "./heard.js";
import { selectorOf, steadyClasses } from "./selectors.js";

const CLICKS = ["click", "pointerdown", "mousedown", "pointerup", "mouseup"];
const HOVERS = ["mouseenter", "mouseover", "pointerenter", "pointerover", "mousemove", "pointermove"];
const OTHER_CLICKS = { "double-click": "dblclick", "right-click": "contextmenu" };
const CLICKED = `button, summary, input:is([type=checkbox], [type=radio], [type=button], [type=submit]), label[for],
  [role=button], [role=tab], [role=switch], [role^=menuitem], [aria-haspopup], [aria-expanded], a[href="#"], a[href^="javascript:"]`;
const TYPED_IN = `textarea, [contenteditable=true],
  input:not([type]), input:is([type=text], [type=search], [type=email], [type=url], [type=password])`;
const CHOSEN = ":checked, [aria-selected=true], [aria-current], .active, .selected";
/** A framework's root listens for every event, and is no control. */
const MOST_LISTENERS = 12;
/** Of controls that look alike and say different things, so many are tried. */
const MOST_ALIKE = 4;
const MOST_CONTROLS = 80;

/** A word that a search of this site should find. */
function wordToType() {
  const text = [...document.querySelectorAll("h1, h2, h3, h4, p, li, title")]
    .map((it) => it.textContent)
    .join(" ");
  return /\b\p{L}{4,12}\b/u.exec(text)?.[0].toLowerCase() ?? "a";
}

/**
 * The ways to use an element, each a verb for it and any further moves.
 * @param {Element} element
 * @returns {string[][]}
 */
function usesOf(element) {
  if (element.matches("html, body") || countListeners(element) > MOST_LISTENERS) return [];
  if (element.matches(TYPED_IN))
    return [["focus", "type"], ...(element.closest("form") ? [["focus", "type", "key Enter"]] : [])];
  if (element.matches("select, input[type=number]")) return [["focus", "key ArrowDown"]];
  if (element.matches("input[type=range]")) return [["focus", "key ArrowRight"]];
  const hovers = listenerFor(element, HOVERS) || element.matches("[aria-haspopup]") ? [["hover"]] : [];
  const others = Object.entries(OTHER_CLICKS).flatMap(([verb, type]) =>
    listenerFor(element, [type]) ? [[verb]] : [],
  );
  if (element.matches("canvas")) {
    const turns = listenerFor(element, ["wheel"]) ? [["wheel"]] : [];
    return [...(listenerFor(element, CLICKS) ? [["click"], ["drag"]] : hovers), ...turns, ...others];
  }
  const pointsAt = (/** @type {Element | null} */ it) => it && getComputedStyle(it).cursor === "pointer";
  const isLink = element.matches("a[href]");
  const isRouted =
    isLink && Reflect.get(element, "origin") === location.origin && !element.matches("[download]");
  const isClicked =
    element.matches(CLICKED) ||
    (isLink
      ? isRouted && [element, document, window].some((each) => listenerFor(each, CLICKS))
      : (listenerFor(element, CLICKS) && !element.querySelector(CLICKED)) ||
        (pointsAt(element) && !pointsAt(element.parentElement)));
  return [...hovers, ...(isClicked ? [["click"]] : []), ...others];
}

export class Controls {
  /** @param {Sight} sight */
  constructor(sight) {
    const usable = findAll("*").filter(hasVisibleBox);
    const all = usable.map((element) => ({ element, uses: usesOf(element) }));
    // One that is only transparent, as a code block's copy button is, appears under the pointer.
    const isFaded = (/** @type {Element} */ element) => {
      const obstacle = sight.obstacle(element);
      if (obstacle?.kind !== "hidden" || getComputedStyle(element).pointerEvents === "none") return false;
      return (
        getComputedStyle(obstacle.by).opacity === "0" &&
        element.matches("button") &&
        obstacle.by.childElementCount < 3
      );
    };
    this.all = all.filter(
      ({ element, uses }) => uses.length && (sight.canReach(element) || isFaded(element)),
    );
    this.word = wordToType();
  }

  /**
   * `undefined` if no step can name the element.
   * @param {Element} element
   * @param {string[]} use
   */
  moves(element, [verb, ...more]) {
    const selector = selectorOf(element, hasVisibleBox);
    const typed = more.map((move) => (move === "type" ? `type ${this.word}` : move));
    return selector === undefined ? undefined : [`${verb} ${selector}`, ...typed];
  }

  /** @returns {Control[]} */
  list() {
    /** @type {Map<string, Set<string>>} By how controls look, what those that were taken say or do. */
    const taken = new Map();
    /** @type {Control[]} */
    const controls = [];
    // To choose what is chosen already shows nothing.
    const isChosen = (/** @type {{ element: Element }} */ { element }) =>
      Number(element.matches(CHOSEN) || Reflect.get(element, "control")?.checked === true);
    for (const { element, uses } of this.all.toSorted((a, b) => isChosen(a) - isChosen(b))) {
      const isLink = element.matches("a[href]") && !element.matches(CLICKED);
      for (const use of controls.length < MOST_CONTROLS ? uses : []) {
        const listener = listenerFor(
          element,
          use[0] === "hover" ? HOVERS : [...CLICKS, "input", "change", ...Object.values(OTHER_CLICKS)],
        );
        // Links with no listener of their own all go to one router.
        const look = isLink ? [] : [...steadyClasses(element).slice(0, 2), element.getAttribute("type")];
        const group = `${use.join(" ")} ${element.localName} ${look.join(".")} ${String(listener ?? "").slice(0, 200)}`;
        const says = element.matches("button, input, select, [role=button]")
          ? (element.getAttribute("aria-label") ?? (element.textContent?.trim().slice(0, 40) || element.id))
          : "";
        const alike = taken.get(group) ?? new Set();
        const moves = alike.has(says) || alike.size >= MOST_ALIKE ? undefined : this.moves(element, use);
        if (!moves) continue;
        controls.push({
          kind: `${group} ${alike.size ? says : ""}`.toWellFormed(),
          moves,
          is_repeat: alike.size > 0 || element.matches(":disabled"),
        });
        taken.set(group, alike.add(says));
      }
    }
    return controls;
  }
}
