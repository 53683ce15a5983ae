/** In a timed load: how long the browser takes to draw what 2D canvases were told to. They only record it. */

/** @import { Canvas } from "./surfaces.js" */
import { after, quietly, real } from "../core/hooks.js";
import { placement } from "./canvases.js";

const PLAIN_DRAWS = "clearRect drawImage fill fillRect fillText putImageData stroke strokeRect strokeText";

/** @type {Set<Canvas>} Those that were drawn on since they were last timed. */
const untimedCanvases = new Set();
/** @type {Record<string, OffscreenCanvasRenderingContext2D | null>} */
const ownPixels = {};
let wasAnyShown = false;

/** @param {Realm} realm */
export function watchPlainDraws(realm) {
  if (!settings.real_spin) return;
  for (const kind of [realm.CanvasRenderingContext2D, realm.OffscreenCanvasRenderingContext2D])
    after(kind?.prototype, PLAIN_DRAWS, ({ canvas }) => untimedCanvases.add(canvas));
}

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

/** Has the visible canvases drawn now, and gives the time that took, or null if none was drawn on. */
export function finishPlainCanvases() {
  const shown = [...untimedCanvases].filter((it) => it.width > 0 && it.height > 0 && placement.isVisible(it));
  untimedCanvases.clear();
  if (!shown.length) return null;
  wasAnyShown = true;
  const began = real.now();
  quietly(() => {
    // To be copied, a canvas sends its record to be drawn. The copy is never read: its source may be tainted.
    for (const canvas of shown) ownPixel("sink")?.drawImage(canvas, 0, 0);
    ownPixel("sink")?.reset();
    awaitQueue();
  });
  return real.now() - began;
}
