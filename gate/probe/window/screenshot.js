/** Readies the page for a screenshot, and says what the screenshot is to cover. */

/** @import { Framing, Showing, Subject } from "../protocol.js" */
import { adoptEverywhere, boxOf, findAll, holdStyle, maskedElements } from "./dom.js";
import { stillInlineSvgs } from "./inline-svg.js";
import { unpin } from "./pinned.js";
import { resolveSubject, screenBox, shownPart } from "./scrolling.js";

/** @type {Animation[]} */
let emptiedCanvases = [];

/**
 * Takes each canvas's picture away, or puts it back. The tint keeps white text that lay over a dark canvas from
 * vanishing into a white page, and lets what lay under the canvas show through.
 * @param {boolean} empty
 */
export function emptyCanvases(empty) {
  for (const animation of emptiedCanvases) animation.cancel();
  const style = {
    objectPosition: "100000px 100000px",
    boxShadow: "inset 0 0 0 100000px rgb(201 47 173 / 0.4)",
  };
  emptiedCanvases = empty ? findAll("canvas").map((canvas) => holdStyle(canvas, style)) : [];
}

/** What the browser animates in real time, whatever the page's timelines say. */
const STILL_STYLE = `@layer {
  *, ::before, ::after { caret-color: transparent !important; image-animation: stopped !important }
  progress:indeterminate { appearance: none !important }
}`;

/** Hides carets, and stops images and indeterminate progress bars. */
export function holdStill() {
  // The search finds the shadow roots that the markup declares.
  findAll(":root");
  stillInlineSvgs();
  adoptEverywhere(STILL_STYLE);
}

/** Takes the case's `remove` out of the layout. A page may drop the sheet, so this is done before each frame. */
export function removeElements() {
  for (const selector of settings.remove)
    adoptEverywhere(`@layer { ${selector} { display: none !important } }`);
}

/**
 * Takes away what an element paints, and nothing over or under it. The mask is for an `!important` opacity.
 * @param {Element} element
 * @returns {Animation[]}
 */
function unpaint(element) {
  if (getComputedStyle(element).display === "contents") return [...element.children].flatMap(unpaint);
  return [holdStyle(element, { opacity: 0, maskImage: "linear-gradient(transparent, transparent)" })];
}

/** @type {Animation[]} */
let heldForScreenshot = [];

/**
 * Masks and hides, and says where the subject is. `null` if the page has no such thing.
 * @param {Subject} subject
 * @param {Showing} showing
 * @returns {Framing | null}
 */
export function prepareScreenshot(subject, showing) {
  holdStill();
  removeElements();
  const found = resolveSubject(subject);
  if (!found) return null;
  const masks = settings.masks.flatMap((selector) => findAll(selector));
  const frames = masks.filter((element) => element.checkVisibility({ visibilityProperty: true })).map(boxOf);
  const pinned = showing === "all" ? [] : unpin(found.element, typeof subject === "object");
  const unpainted = [...maskedElements(), ...(showing === "surroundings" ? [found.element] : [])];
  heldForScreenshot = [...pinned, ...unpainted.flatMap(unpaint)];

  // A phone zooms in on a part of a page that is too wide for it, and no script can move that part. The picture takes
  // in the rest at the same zoom: at another, it would depend on which layers had been painted again.
  const { scale = 1, width = innerWidth, offsetLeft = 0, offsetTop = 0 } = visualViewport ?? {};
  const widens = settings.phone && subject !== "viewport" && innerWidth - width > 1;
  const extent = found.extent();
  return {
    extent,
    shown: shownPart(extent, found.scrollers),
    scroll: [scrollX, scrollY],
    origin: widens ? [0, 0] : [offsetLeft, offsetTop],
    zoom: scale,
    clip: widens ? { x: scrollX, y: scrollY, width: innerWidth, height: innerHeight } : null,
    scrollbars: [innerWidth - screenBox().width, innerHeight - screenBox().height],
    frames,
    unpinned: pinned.length > 0,
    restyled: heldForScreenshot.length > 0,
  };
}

export function finishScreenshot() {
  for (const animation of heldForScreenshot.splice(0)) animation.cancel();
}
