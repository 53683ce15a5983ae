/** Takes what is fixed or sticky out of the way, so that it covers nothing in a picture joined from many screens. */

import { findAll, holdStyle, isWithin, lineage } from "./dom.js";

/** What has this share of the screen both ways is a backdrop, or the page itself. */
const BACKDROP_SHARE = 0.9;
/** What is fixed and so many screens tall is the page itself, moved by a script. */
const WRAPPER_SCREENS = 1.5;

/** @param {Element} element */
export const isPinned = (element) => /fixed|sticky/.test(getComputedStyle(element).position);

/**
 * Text may be readable only against what lies behind it, so that stays.
 * @param {Element} element
 */
function isInFront(element) {
  const { x, y, width, height } = element.getBoundingClientRect();
  if (width >= BACKDROP_SHARE * innerWidth && height >= BACKDROP_SHARE * innerHeight) return false;
  if (height > WRAPPER_SCREENS * innerHeight) return false;
  if (lineage(element).some((each) => Number(getComputedStyle(each).zIndex) < 0)) return false;
  const root = /** @type {Document} */ (element.getRootNode());
  const stack = root.elementsFromPoint(x + width / 2, y + height / 2);
  const above = stack.slice(0, Math.max(stack.indexOf(element), 0));
  // Only what scrolls can pass over it.
  return above.every((each) => lineage(each).some(isPinned));
}

/** @param {Element} element */
export function hugsAnEdge(element) {
  const { top, bottom } = element.getBoundingClientRect();
  return top <= 0.1 * innerHeight || bottom >= 0.9 * innerHeight;
}

/**
 * Sticky elements go back to their place in the flow, and fixed ones vanish. Gives the animations that hold them so.
 * @param {Element} subject What holds it stays.
 * @param {boolean} onlyBars For one element, what is in it stays too, and so does a tooltip or a menu over it.
 */
export function unpin(subject, onlyBars) {
  const holders = lineage(subject);
  return findAll("*").flatMap((element) => {
    const { position } = getComputedStyle(element);
    if ((position !== "fixed" && position !== "sticky") || holders.includes(element)) return [];
    if (holders.every((holder) => holder.ownerDocument !== element.ownerDocument)) return [];
    if (position === "sticky")
      return holdStyle(element, { top: "auto", bottom: "auto", left: "auto", right: "auto" });
    // Under a transform, `fixed` scrolls with the rest.
    if (Reflect.get(element, "offsetParent") || !element.checkVisibility() || !isInFront(element)) return [];
    const stays = onlyBars && (isWithin(element, [subject]) || !hugsAnEdge(element));
    return stays ? [] : holdStyle(element, { opacity: 0 });
  });
}
