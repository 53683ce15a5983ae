/** Finds a place where the page scrolls over one of its own bars, which few of the stitched screens would show. */

/** @import { Subject } from "../protocol.js" */
import { findAll, lineage } from "./dom.js";
import { hugsAnEdge, isPinned } from "./pinned.js";
import { resolveSubject, scrollSubject } from "./scrolling.js";

/** The most elements that are tried against each bar. */
const MOST_TRIED = 500;
/** A bar has less than this share of the screen. */
const BAR_SHARE = 0.5;
const REPLACED = "img, video, canvas, svg, iframe, input, button, select, textarea";

/** @param {Element} element */
function paints(element) {
  if (!element.checkVisibility({ visibilityProperty: true, opacityProperty: true })) return false;
  const { backgroundColor, backgroundImage } = getComputedStyle(element);
  const hasText = [...element.childNodes].some((node) => node.nodeType === 3 && node.nodeValue?.trim());
  return (
    hasText || element.matches(REPLACED) || backgroundImage !== "none" || !/[,/] 0\)$/.test(backgroundColor)
  );
}

/**
 * Only what is positioned, or is a stacking context, can be painted over what is pinned.
 * @param {Element} element
 */
function isLayered(element) {
  const style = getComputedStyle(element);
  const effects = [style.transform, style.translate, style.filter, style.maskImage, style.clipPath];
  const stacks = style.opacity !== "1" || style.zIndex !== "auto" || style.isolation !== "auto";
  return style.position !== "static" || stacks || effects.some((effect) => effect !== "none");
}

/**
 * Scrolls to the first such place, and says whether there is one.
 * @param {Subject} subject
 */
export function scrollToCoveredBar(subject) {
  const found = resolveSubject(subject);
  if (!found) return false;
  const all = findAll("*").filter((element) => element.ownerDocument === document);
  const pinned = all.filter(isPinned);
  /** @type {(element: Element, among: Element[]) => boolean} */
  const isIn = (element, among) => lineage(element).some((each) => among.includes(each));
  const painted = all.filter(paints);
  const bars = pinned.filter((bar) => {
    const { width, height } = bar.getBoundingClientRect();
    const isSmall = width * height < BAR_SHARE * innerWidth * innerHeight;
    return isSmall && hugsAnEdge(bar) && painted.some((element) => bar.contains(element));
  });
  if (!bars.length) return false;
  const layered = new Set(all.filter(isLayered));
  const tried = painted.filter(
    (element) => lineage(element).some((each) => layered.has(each)) && !isIn(element, pinned),
  );

  /** @type {(element: Element, bar: Element) => number[]} Where it covers the bar, if it does. */
  const covering = (element, bar) => {
    const [own, under] = [element, bar].map((each) => each.getBoundingClientRect());
    const [left, right] = [Math.max(own.left, under.left), Math.min(own.right, under.right)];
    if (right - left < 1 || own.height < 1) return [];
    const height = Math.min(own.height, under.height);
    const y = own.top - found.extent().y - under.top;
    scrollSubject(subject, null, y);
    const point = bar.getBoundingClientRect().top + height / 2;
    const root = /** @type {Document} */ (element.getRootNode());
    const stack = root.elementsFromPoint((left + right) / 2, point);
    const [above, below] = [
      stack.indexOf(element),
      stack.findIndex((each) => isIn(bar, [each]) && isPinned(each)),
    ];
    return above >= 0 && above < below ? [y] : [];
  };
  const places = bars.flatMap((bar) =>
    tried.slice(0, MOST_TRIED).flatMap((element) => covering(element, bar)),
  );
  if (places.length) scrollSubject(subject, null, Math.min(...places));
  return places.length > 0;
}
