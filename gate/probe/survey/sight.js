/** Whether an element is in what a case captures, and if not, what is in the way. */

/** @import { Rect, Wanted } from "../protocol.js" */
import { boxOf, findAllVisible, lineage, maskedElements } from "../window/dom.js";
import { isRoot, overlap, reach, resolveSubject, screenBox, viewportStyled } from "../window/scrolling.js";

/**
 * `beyond` the screen, which a whole page has; in a `scroller` that is not captured; or `hidden` by an element.
 * @typedef {{ kind: "masked" | "beyond" | "scroller" } | { kind: "hidden", by: Element }} Obstacle
 */

/** An edited element in a scroller is seen if this much of it is, as far as it fits. */
const ENOUGH = 0.9;
/** Pixels by which a line of text may be taller or wider than its box, with no word lost. */
const SPILL = 4;

/** @type {(element: Element) => boolean} */
function isPainted(element) {
  if (element.checkVisibility({ opacityProperty: true, visibilityProperty: true })) return true;
  const { display, visibility } = getComputedStyle(element);
  const isBoxless =
    display === "contents" || element.matches("source, option:checked, defs, defs *, symbol, symbol *");
  const [, parent] = lineage(element);
  return isBoxless && visibility === "visible" && parent !== undefined && isPainted(parent);
}

/**
 * An element with no box of its own is where its parent is, and one with no area is a point.
 * @param {Element} element
 * @returns {Rect}
 */
function extentOf(element) {
  if (!element.getClientRects().length && element.parentElement) return extentOf(element.parentElement);
  const { x, y, width, height } = boxOf(element);
  return { x: x - 0.5, y: y - 0.5, width: width + 1, height: height + 1 };
}

/** @param {Rect} box */
const isEmpty = ({ width, height }) => width <= 0.5 || height <= 0.5;

/** What one survey knows of the page. */
export class Sight {
  /** @param {Wanted} wanted */
  constructor({ full_page, element }) {
    this.masked = maskedElements();
    this.subjects = element === null ? undefined : findAllVisible(element);
    this.isWhole = full_page || element !== null;
    this.mainScroller = full_page ? resolveSubject("scroller")?.element : undefined;
    /** @type {Map<Element, Obstacle | undefined>} */
    this.known = new Map();
  }

  /** @param {Element} element */
  obstacle(element) {
    if (!this.known.has(element)) this.known.set(element, this.findObstacle(element, false));
    return this.known.get(element);
  }

  /**
   * Whether a visitor can scroll to it.
   * @param {Element} element
   */
  canReach(element) {
    const kind = this.obstacle(element)?.kind;
    return kind !== "masked" && kind !== "hidden";
  }

  /**
   * What has no room for all of its text, as a block of code with a long line has not.
   * @param {Element} element
   * @returns {Obstacle | undefined}
   */
  cutOff(element) {
    const { width, height } = boxOf(element);
    /** @param {Element} each */
    const cuts = (each) => {
      const [across, down] = each === element ? [each.scrollWidth, each.scrollHeight] : [width, height];
      const isPage =
        isRoot(each) || each === viewportStyled(each.ownerDocument) || each === this.mainScroller;
      const isTooSmall = across > each.clientWidth + SPILL || down > each.clientHeight + SPILL;
      return !isPage && each.clientWidth > 1 && isTooSmall && getComputedStyle(each).overflow !== "visible";
    };
    const by = lineage(element).find(cuts);
    return by && { kind: "hidden", by };
  }

  /**
   * @param {Element} element
   * @param {boolean} needsAll
   * @returns {Obstacle | undefined}
   */
  findObstacle(element, needsAll) {
    const line = lineage(element);
    const isOutside = this.subjects?.every((each) => !line.includes(each) && !element.contains(each));
    if (isOutside || line.some((each) => this.masked.includes(each))) return { kind: "masked" };
    if (!isPainted(element))
      return { kind: "hidden", by: line.findLast((each) => !isPainted(each)) ?? element };

    let [box, position, floating] = [extentOf(element), "static", element];
    /** @type {Obstacle | undefined} */
    let found;
    for (const each of line) {
      const style = getComputedStyle(each);
      const holdsFixed =
        style.transform !== "none" || style.contain.includes("paint") || each.localName === "iframe";
      const isEscaped =
        !holdsFixed && (position === "fixed" || (position === "absolute" && style.position === "static"));
      if (isEscaped) continue;
      [position, floating] = [style.position, each];
      if (/^0(px)?( |$)/.test(style.scale) || style.transform.startsWith("matrix(0, 0, 0, 0"))
        return { kind: "hidden", by: each };
      const isViewport = isRoot(each) || each === viewportStyled(each.ownerDocument);
      if (
        isViewport ||
        each === element ||
        style.overflow === "visible" ||
        /^(inline|contents)$/.test(style.display)
      )
        continue;
      const opening = boxOf(each);
      const shown = overlap(box, opening);
      const isCut = (/** @type {"width" | "height"} */ side) =>
        shown[side] < ENOUGH * Math.min(box[side], opening[side]);
      const scrolls = !isEmpty(opening) && reach(each).some(Boolean);
      if (!isEmpty(shown) && !(scrolls && needsAll && (isCut("width") || isCut("height")))) box = shown;
      else if (!scrolls) return { kind: "hidden", by: each };
      else [box, found] = [opening, each === this.mainScroller ? found : { kind: "scroller" }];
    }
    if (!isEmpty(overlap(box, screenBox()))) return found;
    const { scrollWidth, scrollHeight } = document.documentElement;
    const page = { x: -scrollX, y: -scrollY, width: scrollWidth, height: scrollHeight };
    if (position === "fixed" || isEmpty(overlap(box, page)))
      return { kind: "hidden", by: position === "fixed" ? floating : element };
    return found ?? (this.isWhole ? undefined : { kind: "beyond" });
  }
}
