/** Says which of the places that edits would show on are on the screen, and what could be tried for the others. */

/** @import { Control, Scene, Sighting, Spot, Wanted } from "../protocol.js" */
import { quietly } from "../core/hooks.js";
import { allRules } from "../window/rules.js";
import { Controls } from "./controls.js";
import { withoutGlyphs } from "./glyphs.js";
import { askedQueries, used } from "./heard.js";
import { isMatch, queryAll, unshared } from "./selectors.js";
import { Sight } from "./sight.js";
import { describeHider, stateless, Ways } from "./ways.js";

/** Ways are looked for to so many of a spot's elements. */
const MOST_TRIED = 3;
const MOST_STATES = 8;
const MOST_LINKS = 500;

/** @param {Spot} spot @param {string} selector */
function elementsOf({ loosely, within }, selector) {
  let found = queryAll(selector);
  if (loosely) {
    const [loose, text] = loosely;
    const says = (/** @type {Element} */ each) => each.textContent?.replace(/\s/g, "").startsWith(text);
    const alike = found.some(says) ? [] : queryAll(loose).filter(says);
    found = alike.length ? alike : found;
  }
  return within === null ? found : found.filter((each) => isMatch(each, `:is(${within}), :is(${within}) *`));
}

/**
 * Those with text come first, as most rules for a state change its colour.
 * @param {Element[]} elements
 */
function oneOfEachKind(elements) {
  const nameOf = (/** @type {Element | null} */ each) => `${each?.localName}.${each?.getAttribute("class")}`;
  const kinds = Map.groupBy(elements, (each) => `${nameOf(each.parentElement)} ${nameOf(each)}`);
  const isBare = (/** @type {Element} */ each) => Number(!each.textContent?.trim());
  return Array.from(kinds.values(), ([first]) => first).sort((a, b) => isBare(a) - isBare(b));
}

/**
 * @param {Spot} spot
 * @param {Sight} sight
 * @param {Ways} ways
 * @returns {Sighting | null}
 */
function sightingOf(spot, sight, ways) {
  if (!spot.supports.every((condition) => CSS.supports(condition))) return null;
  /** @param {Element} element */
  const obstacle = (element) => {
    const placed = spot.loosely ? sight.findObstacle(element, true) : sight.obstacle(element);
    const own = placed ?? (spot.needs === "text" ? sight.cutOff(element) : undefined);
    const { parentElement } = element;
    return spot.hides && own?.kind === "hidden" && parentElement ? sight.obstacle(parentElement) : own;
  };
  /** @param {Element} element */
  const isReady = (element) =>
    spot.needs === "use" ? used.has(element) : spot.needs !== "selection" || getSelection()?.type === "Range";
  const now = elementsOf(spot, spot.selector);
  const found = stateless(spot.selector) === spot.selector ? now : elementsOf(spot, stateless(spot.selector));
  /** @type {Omit<Sighting, "sight">} */
  const plain = { matches: found.length, ways: [], hider: null, halves: [false, false] };
  if (now.some((each) => !obstacle(each) && isReady(each))) return { ...plain, sight: "shown" };
  if (!found.length) {
    const [head, tail] = (spot.halves ?? []).map((half) => queryAll(stateless(half)).length > 0);
    return head || tail ? { ...plain, sight: "absent", halves: [head, tail] } : null;
  }

  const open = found.filter((each) => obstacle(each)?.kind !== "masked");
  const reachable = open.filter((each) => sight.canReach(each));
  const tried = oneOfEachKind(reachable.length ? reachable : open).slice(0, MOST_TRIED);
  /** @param {Element} element */
  const waysTo = (element) => {
    const blocked = obstacle(element);
    const toState = now.includes(element) ? [] : ways.toState(element, spot.selector);
    if (toState.length) return toState;
    if (blocked && (blocked.kind === "hidden" || isReady(element))) return ways.past(element, blocked);
    if (isReady(element)) return [];
    const use = ways.controls.all.find((control) => control.element === element)?.uses[0] ?? ["click"];
    const moves = spot.needs === "use" ? ways.controls.moves(element, use) : ["select all"];
    return moves ? [{ media: null, moves }] : [];
  };
  const first = tried.length ? obstacle(tried[0]) : undefined;
  const hider = first?.kind === "hidden" ? describeHider(first.by) : null;
  return { ...plain, sight: open.length ? "hidden" : "masked", ways: tried.flatMap(waysTo), hider };
}

/**
 * A script may have made these rules, so a change to it may show in a state that they name.
 * @param {{ selector: string }[]} rules
 * @param {Sight} sight
 * @param {Ways} ways
 * @returns {Control[]}
 */
function statesOf(rules, sight, ways) {
  const selectors = new Set(rules.map(({ selector }) => selector).filter((each) => stateless(each) !== each));
  /** @param {string} selector */
  const controlOf = (selector) => {
    const element = queryAll(stateless(selector)).find((each) => sight.canReach(each));
    const [way] = element ? ways.toState(element, selector) : [];
    return way ? [{ kind: selector.toWellFormed(), moves: way.moves, is_repeat: true }] : [];
  };
  return [...selectors.values().flatMap(controlOf).take(MOST_STATES)];
}

function ownLinks() {
  const links = /** @type {HTMLAnchorElement[]} */ (queryAll("a[href]"));
  const own = links.filter((link) => link.origin === location.origin);
  const targets = own.map(({ pathname, hash }) => pathname + (/^#!?\//.test(hash) ? hash : ""));
  return [...new Set(targets)].slice(0, MOST_LINKS);
}

/** @type {(wanted: Wanted) => [Scene, (Sighting | null)[]]} */
export const survey = (wanted) =>
  quietly(() => {
    const asked = [...askedQueries];
    for (const name of wanted.unshared) unshared.add(name);
    const sight = new Sight(wanted);
    const controls = new Controls(sight);
    const ways = new Ways(sight, controls);
    const unfiled = allRules().filter(({ rule }) => !rule.parentStyleSheet?.href);
    /** @type {Scene} */
    const scene = {
      size: [settings.phone ? document.documentElement.clientWidth : innerWidth, innerHeight],
      screens: Math.ceil((document.documentElement?.scrollHeight ?? 0) / innerHeight),
      controls: [...controls.list(), ...statesOf(unfiled, sight, ways)],
      links: ownLinks(),
      queries: [...new Set([...asked, ...unfiled.flatMap(({ queries }) => queries)])],
      without_glyphs: withoutGlyphs(wanted.characters),
      path: location.pathname,
    };
    return [scene, wanted.spots.map((spot) => sightingOf(spot, sight, ways))];
  });
