/** What scrolls in the page, how much of a screenshot's subject is on the screen, and how to bring the rest there. */

/** @import { Rect, Scrolling, Subject } from "../protocol.js" */
import { boxOf, findAll, findAllVisible, holdStyle, lineage } from "./dom.js";

/** An inner scroller is the page's main one only if it has this share of the screen. */
const MAIN_SHARE = 0.25;
/** A document that scrolls no further than this only has a margin too many. */
const SLACK = 32;

const rootOf = (doc = document) => doc.scrollingElement ?? doc.documentElement;
/** @type {(element: Element) => boolean} */
export const isRoot = (element) => element === rootOf(element.ownerDocument);

/**
 * The element whose `overflow` a document's viewport takes.
 * @param {Document} doc
 */
export function viewportStyled({ documentElement, body }) {
  return body && getComputedStyle(documentElement).overflow === "visible" ? body : documentElement;
}

/**
 * How far a visitor can scroll it, across and down.
 * @param {Element} element
 */
export function reach(element) {
  const room = [element.scrollWidth - element.clientWidth, element.scrollHeight - element.clientHeight];
  const styled = viewportStyled(element.ownerDocument);
  if (room.every((pixels) => pixels <= 0) || (element === styled && !isRoot(element))) return [0, 0];
  const { overflowX, overflowY } = getComputedStyle(isRoot(element) ? styled : element);
  const scrolls = isRoot(element) ? /visible|auto|scroll/ : /auto|scroll/;
  return [overflowX, overflowY].map((overflow, axis) => (scrolls.test(overflow) ? room[axis] : 0));
}

/** @type {(a: Rect, b: Rect) => Rect} */
export function overlap(a, b) {
  const [x, y] = [Math.max(a.x, b.x), Math.max(a.y, b.y)];
  const [right, bottom] = [Math.min(a.x + a.width, b.x + b.width), Math.min(a.y + a.height, b.y + b.height)];
  return { x, y, width: Math.max(right - x, 0), height: Math.max(bottom - y, 0) };
}

/**
 * The viewport, less its scrollbars. A phone's take no room, and its visual viewport may be zoomed in.
 * @returns {Rect}
 */
export function screenBox() {
  const shown = settings.phone ? null : visualViewport;
  return { x: 0, y: 0, width: shown?.width ?? innerWidth, height: shown?.height ?? innerHeight };
}

/** @param {Element} element */
export function isOnScreen(element) {
  const { width, height } = overlap(boxOf(element), screenBox());
  return width * height > 0;
}

/**
 * The box that a scroller shows its content in.
 * @param {Element} scroller
 * @returns {Rect}
 */
function opening(scroller) {
  const frame = isRoot(scroller) ? scroller.ownerDocument.defaultView?.frameElement : scroller;
  if (!frame) return screenBox();
  const { x, y } = boxOf(frame);
  return {
    x: x + frame.clientLeft,
    y: y + frame.clientTop,
    width: frame.clientWidth,
    height: frame.clientHeight,
  };
}

/**
 * The part of a scroller's opening that a visitor can bring to the screen. A closed drawer has none.
 * @param {Element} scroller
 */
function reachablePart(scroller) {
  let part = opening(scroller);
  let isFixed = false;
  for (const each of lineage(scroller)) {
    const { position, overflowX, overflowY } = getComputedStyle(each);
    const isViewport = isRoot(each) || each === viewportStyled(each.ownerDocument);
    const clips = overflowX !== "visible" && overflowY !== "visible" && !isViewport;
    if (each !== scroller && !isFixed && clips && !reach(each).some(Boolean))
      part = overlap(part, boxOf(each));
    isFixed ||= position === "fixed" && !Reflect.get(each, "offsetParent");
  }
  const screen = screenBox();
  return overlap(part, isFixed ? screen : { ...screen, y: part.y });
}

/**
 * Whether it lies across the middle of the screen, as a page's own content does and a sidebar does not.
 * @param {Element} scroller
 */
function isCentral(scroller) {
  const { x, width } = reachablePart(scroller);
  return x <= screenBox().width / 2 + SLACK && x + width >= screenBox().width / 2 - SLACK;
}

/** The inner scrollers that are large enough to hold the page, the likeliest first. */
function largeScrollers() {
  /** @param {Element} element */
  const share = (element) => {
    const { width, height } = reachablePart(element);
    return (width * height) / (innerWidth * innerHeight);
  };
  /** @param {Element} element */
  const isLarge = (element) =>
    element !== rootOf() &&
    reach(element).some((pixels) => pixels > 1) &&
    element.checkVisibility({ visibilityProperty: true, opacityProperty: true }) &&
    share(element) >= MAIN_SHARE;
  return findAll("*")
    .filter(isLarge)
    .sort((a, b) => Number(isCentral(b)) - Number(isCentral(a)) || share(b) - share(a));
}

/** @returns {Scrolling} */
export function scrolling() {
  const [sideways, down] = document.documentElement ? reach(rootOf()) : [0, 0];
  const inner = down > SLACK ? undefined : largeScrollers().find(isCentral);
  return { sideways, down: Math.max(down, inner ? reach(inner)[1] : 0) };
}

/**
 * All that a scroller holds. Text that runs leftwards, and a reversed column, begin at the far end.
 * @param {Element} scroller
 * @returns {Rect}
 */
function content(scroller) {
  const box = opening(scroller);
  const { scrollLeft, scrollTop, scrollWidth, scrollHeight, ownerDocument } = scroller;
  const style = getComputedStyle(isRoot(scroller) ? (ownerDocument.body ?? scroller) : scroller);
  const [width, height] = [Math.max(scrollWidth, box.width), Math.max(scrollHeight, box.height)];
  const leftwards = style.direction === "rtl" || style.writingMode === "vertical-rl";
  const upwards =
    !isRoot(scroller) && style.display.includes("flex") && style.flexDirection === "column-reverse";
  const y = box.y - scrollTop - (upwards ? height - box.height : 0);
  if (!reach(scroller)[0]) return { ...box, y, height };
  return { x: box.x - scrollLeft - (leftwards ? width - box.width : 0), y, width, height };
}

/**
 * An element's box, out to whole pixels of the document.
 * @param {Element} element
 * @returns {Rect}
 */
function wholePixels(element) {
  const box = boxOf(element);
  const [x, y] = [Math.floor(box.x + scrollX), Math.floor(box.y + scrollY)];
  const [right, bottom] = [Math.ceil(box.x + scrollX + box.width), Math.ceil(box.y + scrollY + box.height)];
  return { x: x - scrollX, y: y - scrollY, width: right - x, height: bottom - y };
}

/**
 * Innermost first.
 * @param {Element} element
 */
function scrollersAround(element) {
  const outer = lineage(element).filter((each) => each !== element && !isRoot(each));
  return [...outer.filter((each) => reach(each).some(Boolean)), rootOf(element.ownerDocument), rootOf()];
}

/** @type {Map<Element, [number, number]>} Where each scroller stood before the gate moved it. */
const moved = new Map();
/** @type {Element | undefined} It stays the same one while the gate scrolls it. */
let chosenScroller;

/**
 * @param {Subject} subject
 * @returns {{ element: Element, scrollers: Element[], extent: () => Rect } | undefined} Innermost scroller first.
 */
export function resolveSubject(subject) {
  if (subject === "viewport")
    return {
      element: rootOf(),
      scrollers: [],
      extent: () => new DOMRect(0, 0, innerWidth, innerHeight).toJSON(),
    };
  if (subject === "scroller" && !(chosenScroller && moved.has(chosenScroller)))
    chosenScroller = largeScrollers().at(0);
  const scrolled = subject === "document" ? rootOf() : chosenScroller;
  const isElement = typeof subject === "object";
  const element = isElement ? findAllVisible(subject.element.selector)[subject.element.nth] : scrolled;
  if (!element) return undefined;
  const scrollers = [...new Set([...(isElement ? [] : [element]), ...scrollersAround(element)])];
  return { element, scrollers, extent: () => (isElement ? wholePixels(element) : content(element)) };
}

/**
 * The part of `extent` that the screen and these scrollers let through.
 * @param {Rect} extent
 * @param {Element[]} scrollers
 */
export function shownPart(extent, scrollers) {
  return scrollers.map(opening).reduce(overlap, extent);
}

/** @type {Animation[]} Snapping would skip over what lies between two stops. */
let unsnapped = [];

/** @param {Element} scroller */
function takeOver(scroller) {
  if (moved.has(scroller)) return;
  moved.set(scroller, [scroller.scrollLeft, scroller.scrollTop]);
  unsnapped.push(holdStyle(scroller, { scrollSnapType: "none" }));
}

/** @param {Element} element */
export function scrollToElement(element) {
  scrollersAround(element).forEach(takeOver);
  element.scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" });
}

/**
 * Scrolls until this point of the subject is at the top left of what is shown, or as near as it goes.
 * @param {Subject} subject
 * @param {number | null} x
 * @param {number | null} y
 */
export function scrollSubject(subject, x, y) {
  const found = resolveSubject(subject);
  if (!found) return;
  for (const scroller of found.scrollers) {
    takeOver(scroller);
    const [extent, box] = [found.extent(), opening(scroller)];
    const left = x === null ? 0 : Math.floor(extent.x + x - box.x);
    scroller.scrollBy({ left, top: y === null ? 0 : Math.floor(extent.y + y - box.y), behavior: "instant" });
  }
}

export function scrollBack() {
  for (const [scroller, [left, top]] of moved) scroller.scrollTo({ left, top, behavior: "instant" });
  for (const animation of unsnapped) animation.cancel();
  unsnapped = [];
  moved.clear();
}
