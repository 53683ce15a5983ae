/** Finds the page's canvases, and what moves on them outside the clock. */

/** @import { Surface, Target } from "./surfaces.js" */
import { findAll, isWithin, maskedElements } from "./dom.js";
import { after, counters, quietly, tell } from "./hooks.js";
import { newTarget, surfaces } from "./surfaces.js";
import { contextOf } from "./webgl_context.js";

/** @typedef {{ screen: Target, surface?: Surface }} Canvas */

/** @type {WeakMap<object, string>} */
const contextKinds = new WeakMap();
/** @type {WeakMap<Element, OffscreenCanvas>} */
const transferred = new WeakMap();
/** @type {Set<HTMLMediaElement>} */
const playedMedia = new Set();

/** @param {Realm} realm */
export function watchCanvases(realm) {
  for (const { prototype } of [realm.HTMLCanvasElement, realm.OffscreenCanvas]) {
    after(prototype, "getContext", (canvas, [kind], context) => {
      if (context) contextKinds.set(canvas, kind);
      if (context && kind.includes("webgl")) contextOf(context);
    });
  }
  after(realm.HTMLCanvasElement.prototype, "transferControlToOffscreen", (canvas, _, offscreen) => {
    transferred.set(canvas, offscreen);
  });
  after(realm.HTMLCanvasElement.prototype, "toDataURL", () => counters.syncReadbacks++);
  after(realm.CanvasRenderingContext2D.prototype, "getImageData", () => counters.syncReadbacks++);
  after(realm.HTMLMediaElement.prototype, "play", (media) => playedMedia.add(media));
}

/**
 * A 2D canvas is copied first: reading it directly would move it off the GPU and change how it draws.
 * @param {HTMLCanvasElement | OffscreenCanvas} canvas
 */
function flatTarget(canvas) {
  const { width, height } = canvas;
  const read = () =>
    quietly(() => {
      const copy = new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true });
      if (!copy) throw new Error("no memory for a copy");
      copy.drawImage(canvas, 0, 0);
      const samples = copy.getImageData(0, 0, width, height).data;
      return { samples, wire: /** @type {const} */ ("u8"), bottomUp: false };
    });
  return newTarget({ width, height, format: "u8", lastDraw: 1, read });
}

/**
 * The canvases to judge: those in the page, in its order, then GPU canvases that drew outside it.
 * @returns {Canvas[]}
 */
export function judgedCanvases() {
  const masked = maskedElements();
  const elements = /** @type {HTMLCanvasElement[]} */ (findAll("canvas"));
  const placed = elements.map((element) => transferred.get(element) ?? element);
  const shown = placed.filter((_, at) => !isWithin(elements[at], masked));
  const outside = [...surfaces.values()].filter(
    ({ canvas, screen }) => screen.lastDraw && !placed.includes(canvas),
  );
  return [...shown, ...outside.map(({ canvas }) => canvas).filter((canvas) => !wasRemoved(canvas))].flatMap(
    (canvas) => {
      const surface = surfaces.get(canvas);
      if (surface) return [{ screen: surface.screen, surface }];
      const flat = /^(2d|bitmaprenderer)$/.test(contextKinds.get(canvas) ?? "");
      return flat && canvas.width && canvas.height ? [{ screen: flatTarget(canvas) }] : [];
    },
  );
}

/** @type {WeakSet<object>} */
const onceShown = new WeakSet();

/** Notes which GPU canvases are in the page now. */
export function noteShownCanvases() {
  for (const canvas of surfaces.keys()) if (Reflect.get(canvas, "isConnected")) onceShown.add(canvas);
}

/**
 * A canvas that left the page is gone. One that was never in it is drawn for another to copy.
 * @param {object} canvas
 */
function wasRemoved(canvas) {
  return onceShown.has(canvas);
}

/** Whether the page has GPU canvases, or canvases that nothing has claimed, and has drawn none of them. */
export function canvasState() {
  const drawn = [...surfaces.values()].some(({ screen }) => screen.lastDraw > 0);
  const elements = findAll("canvas");
  const claimed = elements.some(
    (element) => contextKinds.has(element) && !surfaces.has(/** @type {any} */ (element)),
  );
  const waiting = [...surfaces.keys()].some((canvas) => Reflect.get(canvas, "isConnected"));
  const unclaimed = elements.length > 0 && !claimed && !elements.some((element) => transferred.has(element));
  return { drawn, undrawn: !drawn && (waiting || unclaimed), started: drawn || claimed };
}

/** Tells the gate of what moves in real time, unless it is masked. */
export function tellUngoverned() {
  const masked = maskedElements();
  const unmasked = (/** @type {Element} */ element) => !isWithin(element, masked);
  for (const canvas of findAll("canvas").filter(unmasked)) {
    // Sent to a worker, an OffscreenCanvas has no size left here.
    if (transferred.get(canvas)?.width === 0) {
      tell(
        "unseen",
        "a worker draws an OffscreenCanvas, outside the virtual clock: mask the canvas to judge the rest",
      );
    }
  }
  const videos = /** @type {HTMLVideoElement[]} */ ([...findAll("video"), ...playedMedia]);
  const plays = (/** @type {HTMLVideoElement} */ video) =>
    video.autoplay || !video.paused || video.played.length > 0;
  if (videos.some((video) => video.localName === "video" && plays(video) && unmasked(video))) {
    tell("unseen", "a video plays outside the virtual clock: mask it to judge the rest");
  }
}
