/** Where the page's canvases are, whether a visitor can see them, and what moves on the page outside the clock. */

/** @import { Gap } from "../protocol.js" */
/** @import { Placed } from "../gpu/buffers.js" */
/** @import { Canvas } from "../gpu/surfaces.js" */
import { after, scope } from "../core/hooks.js";
import { canvasTags } from "../core/messages.js";
import { isDrawn } from "../gpu/buffers.js";
import { canvasApis, feedsPicture, placement } from "../gpu/canvases.js";
import { surfaces } from "../gpu/surfaces.js";
import { awaitsVisitor } from "./awaiting.js";
import { boxOf, findAll, isWithin, lineage, maskedElements } from "./dom.js";
import { isOnScreen, scrollToElement } from "./scrolling.js";
import { liveVideos } from "./videos.js";

/** A box of no more CSS pixels than this is a way of hiding its element. */
const LARGEST_HIDDEN_AREA = 4;

/** @type {WeakMap<Element, OffscreenCanvas>} */
const transferred = new WeakMap();
/** @type {WeakMap<Canvas, HTMLCanvasElement>} */
const placeholders = new WeakMap();
/** @type {WeakSet<Canvas>} */
const onceShown = new WeakSet();
let lastCanvasTag = 0;

/** Whether the frame that this scope runs in can be seen. Only the page knows. */
export const framing = { isShown: true };

/** @param {Realm} realm */
export function watchPlacement(realm) {
  after(realm.HTMLCanvasElement.prototype, "transferControlToOffscreen", (element, _, offscreen) => {
    transferred.set(element, offscreen);
    placeholders.set(offscreen, element);
    canvasTags.set(offscreen, `${scope.order}#${++lastCanvasTag}`);
  });
}

/**
 * An element's box as it would be with nothing scrolled.
 * @param {Element} element
 */
function placeOf(element) {
  const box = boxOf(element);
  for (const { scrollLeft, scrollTop } of lineage(element).slice(1)) {
    box.x += scrollLeft;
    box.y += scrollTop;
  }
  return box;
}

/**
 * Whether a visitor could see it, by scrolling if need be, or is about to, as it fades in.
 * @param {Element} element
 */
function isVisible(element) {
  if (!framing.isShown || !element.isConnected || !element.ownerDocument.defaultView) return false;
  const { x, y, width, height } = placeOf(element);
  const scrollsLeft = getComputedStyle(element).direction === "rtl";
  if (width * height <= LARGEST_HIDDEN_AREA || y + height <= 0 || (x + width <= 0 && !scrollsLeft))
    return false;
  return lineage(element).every((each) => {
    const style = getComputedStyle(each);
    const isWindow = each === element || each.localName === "iframe";
    if (isWindow && !each.checkVisibility({ visibilityProperty: true })) return false;
    if (style.opacity === "0" && !each.getAnimations().length) return false;
    const clips = style.overflow !== "visible" && each !== each.ownerDocument.body && each.parentElement;
    const box = each.getBoundingClientRect();
    const escapes = each !== element && !isWindow && getComputedStyle(element).position === "fixed";
    return !clips || escapes || style.display === "contents" || box.width * box.height > LARGEST_HIDDEN_AREA;
  });
}

placement.isVisible = (canvas) => {
  const element = placeholders.get(canvas) ?? canvas;
  return "isConnected" in element && isVisible(element);
};

placement.awaitsVisitor = awaitsVisitor;

/** @type {WeakSet<Element>} */
const scrolledTo = new WeakSet();

/** Scrolls to a canvas that is off the screen and may be waiting to be on it. Says whether there was one. */
export function scrollToUndrawn() {
  const masked = maskedElements();
  const canvas = /** @type {HTMLCanvasElement[]} */ (findAll("canvas")).find((element) => {
    if (scrolledTo.has(element) || transferred.has(element) || isDrawn(element)) return false;
    return isVisible(element) && !isWithin(element, masked) && !isOnScreen(element);
  });
  if (!canvas) return false;
  scrolledTo.add(canvas);
  scrollToElement(canvas);
  return true;
}

/** Notes which GPU canvases are in the page now. One that then leaves it is gone. */
export function noteShownCanvases() {
  for (const canvas of surfaces.keys()) if (Reflect.get(canvas, "isConnected")) onceShown.add(canvas);
}

/**
 * The canvases in the page that are not masked, in its order, then the GPU canvases that were drawn outside it.
 * @returns {Placed[]}
 */
export function placedCanvases() {
  const masked = maskedElements();
  const elements = /** @type {HTMLCanvasElement[]} */ (findAll("canvas"));
  const inside = elements.map((element) => ({
    canvas: transferred.get(element) ?? element,
    id: element.id,
    place: placeOf(element),
    // Sent to a worker, an OffscreenCanvas has no size left here.
    tag:
      transferred.get(element)?.width === 0 ? canvasTags.get(transferred.get(element) ?? element) : undefined,
  }));
  const isOutside = (/** @type {Canvas} */ canvas) =>
    !onceShown.has(canvas) && inside.every((each) => each.canvas !== canvas);
  const outside = [...surfaces.values()].filter(({ canvas, screen }) => screen.lastDraw && isOutside(canvas));
  return [
    ...inside.filter((_, at) => !isWithin(elements[at], masked)),
    ...outside.map(({ canvas }) => ({ canvas, id: "", place: null })),
  ];
}

/** How many canvases that feed the picture have been drawn, and whether a visible one is still to be. */
export function startUp() {
  const elements = /** @type {HTMLCanvasElement[]} */ (findAll("canvas"));
  const visible = elements.filter(isVisible).map((element) => transferred.get(element) ?? element);
  const all = [...new Set([...visible, ...surfaces.keys()])];
  const drawn = all.filter((canvas) => isDrawn(canvas) && feedsPicture(canvas)).length;
  const awaitsDraw = (/** @type {Canvas} */ canvas) =>
    surfaces.has(canvas) ? !isDrawn(canvas) : !drawn && !canvasApis.has(canvas) && canvas.width > 0;
  return { drawn, waiting: visible.some(awaitsDraw) };
}

/**
 * What moves in real time, unless it is masked.
 * @returns {Gap[]}
 */
export function ungoverned() {
  const masked = maskedElements();
  return liveVideos().some((video) => !isWithin(video, masked)) ? [{ kind: "video" }] : [];
}

/**
 * A frame's place among its parent's frames, or -1 in a shadow root.
 * @param {Window | null} frame
 */
export function frameIndex(frame) {
  return frame ? Array.from({ length: frame.parent.length }, (_, at) => frame.parent[at]).indexOf(frame) : -1;
}

/** The tags of the canvases and frames that other scopes draw, and that a visitor can see here. */
export function shownElsewhere() {
  const masked = maskedElements();
  const shown = findAll("canvas, iframe").filter(
    (element) => !isWithin(element, masked) && isVisible(element),
  );
  return shown.flatMap((element) => {
    if (element.localName === "canvas") return canvasTags.get(transferred.get(element) ?? element) ?? [];
    const outermost = lineage(element).findLast(({ localName }) => localName === "iframe");
    return `frame ${frameIndex(/** @type {HTMLIFrameElement} */ (outermost).contentWindow)}`;
  });
}
