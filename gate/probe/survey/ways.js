/** What a visitor could do to see an element, or to put it in the state that a selector names. */

/** @import { Hider, Way } from "../protocol.js" */
/** @import { Controls } from "./controls.js" */
/** @import { Sight } from "./sight.js" */
import { hasVisibleBox, lineage } from "../window/dom.js";
import { allRules } from "../window/rules.js";
import { reach } from "../window/scrolling.js";
import { isMatch, pathOf, queryAll, selectorOf, unshared } from "./selectors.js";

/** @type {Record<string, string[]>} What brings each state about. */
const USES = {
  ":hover": ["hover"],
  ":active": ["press"],
  ":focus": ["focus"],
  ":focus-visible": ["focus"],
  ":focus-within": ["focus"],
  ":checked": ["click"],
  ":open": ["click"],
  ":target": ["open"],
  ":not(:placeholder-shown)": ["focus", "type"],
  ":invalid": ["focus", "type"],
  ":valid": ["focus", "type"],
  ":user-invalid": ["focus", "type", "key Tab"],
  ":user-valid": ["focus", "type", "key Tab"],
};
const STATE =
  /(?<!\\|:not\():(hover|active|focus(-visible|-within)?|checked|open|target|(user-)?(in)?valid|not\(:placeholder-shown\))(?![\w-])/g;
const FOCUSED = "a[href], button, input, select, textarea, summary, [tabindex], [contenteditable=true]";
const HIDING = [
  "display",
  "visibility",
  "opacity",
  "transform",
  "translate",
  "scale",
  "max-height",
  "height",
  "left",
];
/** Controls further from a hidden element than so many ancestors are not taken to open it. */
const NEAR = 3;
const MOST_NEAR = 4;

/** @type {(moves: string[] | undefined) => Way[]} */
const byMoves = (moves) => (moves ? [{ media: null, moves }] : []);

/**
 * The selector as it matches in any state.
 * @param {string} selector
 */
export const stateless = (selector) => selector.replace(STATE, ":is(*)");

export class Ways {
  /** @param {Sight} sight @param {Controls} controls */
  constructor(sight, controls) {
    this.sight = sight;
    this.controls = controls;
    /** @type {Map<Element, Way[]>} */
    this.known = new Map();
    /** @type {ReturnType<typeof allRules> | undefined} */
    this.hidingRules = undefined;
  }

  /**
   * @param {Element} element One that the selector matches in some state.
   * @param {string} selector
   * @returns {Way[]}
   */
  toState(element, selector) {
    const around = lineage(element).flatMap((each) => {
      const before = each.previousElementSibling;
      return [each, before, before?.previousElementSibling, before && each.parentElement?.firstElementChild];
    });
    const inside = selector.includes(":has(") ? [...element.querySelectorAll(FOCUSED)].slice(0, 8) : [];
    const candidates = [...around, ...inside].flatMap((each) => each ?? []);
    return [...new Set(selector.match(STATE))].flatMap((state) => {
      /** @param {Element} each */
      const fits = (each) => {
        const own = (/** @type {string} */ found) => (found === state ? `:is(${pathOf(each)})` : ":is(*)");
        return isMatch(element, selector.replace(STATE, own));
      };
      const holder = candidates.find(fits);
      return holder ? this.putInState(holder, state) : [];
    });
  }

  /** @param {Element} holder @param {string} state */
  putInState(holder, state) {
    const use = USES[state];
    if (state === ":target")
      return byMoves(holder.id ? [`open ${location.pathname}#${holder.id}`] : undefined);
    const others = [
      ...(state === ":focus-within" ? holder.querySelectorAll(FOCUSED) : []),
      ...(state === ":checked" ? (Reflect.get(holder, "labels") ?? []) : []),
    ];
    /** @param {Element} each */
    const takesIt = (each) =>
      hasVisibleBox(each) && (use[0] === "focus" ? each.matches(FOCUSED) : this.sight.canReach(each));
    const target = [(state === ":open" && holder.querySelector("summary")) || holder, ...others].find(
      takesIt,
    );
    return target ? byMoves(this.controls.moves(target, use)) : [];
  }

  /**
   * @param {Element} element
   * @param {import("./sight.js").Obstacle} obstacle
   * @returns {Way[]}
   */
  past(element, obstacle) {
    if (obstacle.kind === "beyond") return byMoves(["whole page"]);
    if (obstacle.kind === "scroller") return byMoves(this.controls.moves(element, ["scroll to"]));
    if (obstacle.kind !== "hidden" || element.matches("select *")) return [];
    if (!this.known.has(obstacle.by)) {
      const { by } = obstacle;
      this.known.set(by, [...this.byName(by), ...this.byRules(by), ...this.byNeighbours(by)]);
    }
    return this.known.get(obstacle.by) ?? [];
  }

  /**
   * Controls that say that they open it.
   * @param {Element} hider
   */
  byName(hider) {
    const summary = hider.closest("details:not([open])")?.querySelector("summary");
    const id = CSS.escape(hider.id);
    const naming = [
      "aria-controls~",
      "popovertarget",
      "commandfor",
      "data-target*",
      "data-bs-target*",
      "onclick*",
      "href$",
    ];
    const named = id ? queryAll(naming.map((name) => `[${name}=${id}]`).join()).slice(0, 2) : [];
    const reachable = [summary, ...named].flatMap((each) => (each && this.sight.canReach(each) ? each : []));
    return reachable.flatMap((each) => byMoves(this.controls.moves(each, ["click"])));
  }

  /**
   * States and media in which other rules say whether it shows.
   * @param {Element} hider
   * @returns {Way[]}
   */
  byRules(hider) {
    this.hidingRules ??= allRules().filter(({ rule }) =>
      HIDING.some((name) => rule.style.getPropertyValue(name)),
    );
    return this.hidingRules.flatMap(({ selector, queries }) => {
      if (!selector || !isMatch(hider, stateless(selector))) return [];
      const unmet = queries.find((query) => !matchMedia(query).matches);
      const query = unmet ?? queries.at(-1);
      if (!isMatch(hider, selector) && !unmet) return this.toState(hider, selector);
      return query ? [{ media: /** @type {[string, boolean]} */ ([query, Boolean(unmet)]), moves: [] }] : [];
    });
  }

  /**
   * The controls of the nearest ancestor that has any, those before it first.
   * @param {Element} hider
   */
  byNeighbours(hider) {
    const isOpener = (/** @type {{ element: Element, uses: string[][] }} */ { element, uses }) =>
      !element.matches("a[href]:not([href^='#'])") || uses[0][0] === "hover";
    const groups = lineage(hider)
      .slice(1, 1 + NEAR)
      .map((outer) => this.controls.all.filter((it) => outer.contains(it.element) && isOpener(it)));
    const near = groups.find((group) => group.length) ?? [];
    const isBefore = (/** @type {{ element: Element }} */ { element }) =>
      Boolean(element.compareDocumentPosition(hider) & Node.DOCUMENT_POSITION_FOLLOWING);
    const [before, after] = [near.filter(isBefore), near.filter((it) => !isBefore(it))];
    // The second of three panels most likely belongs to the second of three tabs.
    const panels = [...(hider.parentElement?.children ?? [])].filter(
      (each) => each.localName === hider.localName,
    );
    const tab = panels.length > 1 ? before.slice(-panels.length)[panels.indexOf(hider)] : undefined;
    const likeliest = [...new Set([tab ?? [], before.reverse(), after].flat())].slice(0, MOST_NEAR);
    return likeliest.flatMap(({ element, uses }) => byMoves(this.controls.moves(element, uses[0])));
  }
}

/**
 * @param {Element} element
 * @returns {Hider | null}
 */
export function describeHider(element) {
  const selector = selectorOf(element.closest("select") ?? element, () => true);
  const opens = element.matches("dialog, [popover], details > *, select *") || reach(element).some(Boolean);
  const names = [element.id, ...element.classList].filter(Boolean);
  if (selector === undefined) return null;
  // The base may have no such element.
  return { selector, names: names.some((name) => unshared.has(name)) ? [] : opens ? null : names };
}
