/** Which API each canvas is drawn with, and which canvases are copied into others. */

/** @import { Api } from "../protocol.js" */
/** @import { Canvas, Pixels } from "./surfaces.js" */
import { after, around, counters, quietly } from "../core/hooks.js";
import { newTarget, surfaces } from "./surfaces.js";

/** @type {WeakMap<object, Api>} */
export const canvasApis = new WeakMap();
/** @type {WeakMap<object, any>} */
const contexts = new WeakMap();
/** @type {WeakMap<object, Set<Canvas>>} For a canvas, those that its picture was copied into. */
const copiedInto = new WeakMap();
/** @type {WeakMap<object, Canvas>} For a bitmap, a pattern or a video frame, the canvas that it was made from. */
const origins = new WeakMap();
/** @type {WeakSet<Canvas>} Canvases whose pixels went where the probe cannot follow, such as into an array. */
const readOut = new WeakSet();

/** What only the layer that knows the DOM can say of a canvas. */
export const placement = {
  isVisible: (/** @type {Canvas} */ _) => true,
  awaitsVisitor: (/** @type {Canvas} */ _) => false,
};

/**
 * @param {any} source Anything that can be drawn or uploaded.
 * @param {Canvas} into
 */
export function noteCanvasCopy(source, into) {
  const canvas = origins.get(source) ?? source;
  if (canvasApis.has(canvas)) copiedInto.set(canvas, (copiedInto.get(canvas) ?? new Set()).add(into));
}

/** @param {Canvas} canvas */
export function noteReadOut(canvas) {
  readOut.add(canvas);
}

/**
 * Whether a canvas is visible, or is copied into one that feeds the picture. A test of features also reads its
 * canvas out, so that counts only with a float target behind it, which a screenshot could not stand in for.
 * @param {Canvas} canvas
 * @param {Set<Canvas>} [tried]
 * @returns {boolean}
 */
export function feedsPicture(canvas, tried = new Set()) {
  if (tried.has(canvas)) return false;
  tried.add(canvas);
  if (placement.isVisible(canvas)) return true;
  if (readOut.has(canvas) && surfaces.get(canvas)?.screen.content?.floats.length) return true;
  return [...(copiedInto.get(canvas) ?? [])].some((into) => feedsPicture(into, tried));
}

/**
 * How its numbers are shown, unless that is as plain sRGB.
 * @param {Canvas} canvas
 */
export function colourSpaceOf(canvas) {
  const context = contexts.get(canvas);
  const { colorSpace, toneMapping } =
    context?.getConfiguration?.() ?? context?.getContextAttributes?.() ?? {};
  const space = `${context?.drawingBufferColorSpace ?? colorSpace ?? "srgb"}`;
  return toneMapping?.mode === "extended" ? `${space} with HDR` : space === "srgb" ? null : space;
}

/** @param {Realm} realm */
export function watchCanvases(realm) {
  for (const { prototype } of [realm.HTMLCanvasElement, realm.OffscreenCanvas].filter(Boolean)) {
    after(prototype, "getContext", (canvas, [kind], context) => {
      if (context) contexts.set(canvas, context);
      if (context) canvasApis.set(canvas, /** @type {Api} */ (String(kind).replace("experimental-", "")));
    });
    after(prototype, "toDataURL toBlob convertToBlob captureStream", noteReadOut);
  }
  /** @type {(made: object, source: any) => void} */
  const madeOf = (made, source) => void (made && origins.set(made, origins.get(source) ?? source));
  around(realm.OffscreenCanvas.prototype, "transferToImageBitmap", (canvas, _, proceed) => {
    surfaces.get(canvas)?.keepNow?.();
    const bitmap = proceed();
    madeOf(bitmap, canvas);
    return bitmap;
  });
  around(realm, "createImageBitmap", (_, [source], proceed) =>
    proceed().then((/** @type {ImageBitmap} */ bitmap) => {
      madeOf(bitmap, source);
      return bitmap;
    }),
  );
  for (const { prototype } of [
    realm.CanvasRenderingContext2D,
    realm.OffscreenCanvasRenderingContext2D,
  ].filter(Boolean)) {
    after(prototype, "drawImage createPattern", ({ canvas }, [source]) => noteCanvasCopy(source, canvas));
  }
  after(realm.ImageBitmapRenderingContext.prototype, "transferFromImageBitmap", ({ canvas }, [bitmap]) =>
    noteCanvasCopy(bitmap, canvas),
  );
  after(realm.HTMLCanvasElement?.prototype, "toDataURL", () => counters.syncReadbacks++);
  after(realm.CanvasRenderingContext2D?.prototype, "getImageData", () => counters.syncReadbacks++);
}

/**
 * A 2D or bitmap canvas. It is copied first: reading it directly would move it off the GPU and change how it draws.
 * @param {Canvas} canvas
 */
export function plainTarget(canvas) {
  const { width, height } = canvas;
  /** @type {any} */
  const own = canvasApis.get(canvas) === "2d" && quietly(() => canvas.getContext("2d"));
  const { colorSpace, colorType } = own?.getContextAttributes?.() ?? {};
  const format = colorType === "float16" ? "f16" : "u8";
  /** @returns {Pixels} */
  const read = () =>
    quietly(() => {
      const options = { willReadFrequently: true, colorSpace, colorType };
      const copy = new OffscreenCanvas(width, height).getContext("2d", options);
      if (!copy) throw new Error("there was no memory for a copy");
      copy.drawImage(canvas, 0, 0);
      const pixelFormat = format === "f16" ? "rgba-float16" : "rgba-unorm8";
      return {
        samples: copy.getImageData(0, 0, width, height, { pixelFormat }).data,
        wire: format,
        bottomUp: false,
      };
    });
  return newTarget({ width, height, format, lastDraw: 1, copy: () => ({ read }) });
}
