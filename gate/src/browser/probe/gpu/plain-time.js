/** In a timed load: how long the browser takes to draw what 2D canvases were told to. They only record it. */

import { quietly, real } from "../core/hooks.js";
import { placement, plainCanvases } from "./canvases.js";

/** @type {Record<string, OffscreenCanvasRenderingContext2D | null>} */
const ownPixels = {};
let wasAnyShown = false;

/**
 * A canvas of one pixel that stays on the GPU however often it is read.
 * @param {"sink" | "fence"} use
 */
function ownPixel(use) {
  ownPixels[use] ??= new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: false });
  return ownPixels[use];
}

/** All 2D canvases share one queue on the GPU, with the compositor. A pixel that is read waits for all that is in it. */
function awaitQueue() {
  ownPixel("fence")?.fillRect(0, 0, 1, 1);
  ownPixel("fence")?.getImageData(0, 0, 1, 1);
}

/** Waits for what other loads have left in the queue, so that it is not taken for this one's. */
export function beginPlainCanvases() {
  if (wasAnyShown) quietly(awaitQueue);
}

/** Has the visible canvases drawn now, and gives the time that took, or null if there are none. */
export function finishPlainCanvases() {
  const shown = [...plainCanvases].filter((it) => it.width > 0 && it.height > 0 && placement.isVisible(it));
  wasAnyShown = shown.length > 0;
  if (!wasAnyShown) return null;
  const began = real.now();
  quietly(() => {
    // To be copied, a canvas sends its record to be drawn. The copy is never read: its source may be tainted.
    for (const canvas of shown) ownPixel("sink")?.drawImage(canvas, 0, 0);
    ownPixel("sink")?.reset();
    awaitQueue();
  });
  return real.now() - began;
}
