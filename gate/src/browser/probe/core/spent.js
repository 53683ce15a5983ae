/** In a timed load: the real time that script and the GPU take outside the page's own frames. */

/** @import { Spent } from "../protocol.js" */
import { beginPlainCanvases, finishPlainCanvases } from "../gpu/plain-time.js";
import { drawing, gpus } from "../gpu/surfaces.js";
import { real } from "./hooks.js";

/** @typedef {{ scriptMs: number, gpuMs: number | null, canvasMs: number | null }} Timing */

/** @type {Spent} */
const NOTHING_SPENT = { script_ms: 0, gpu_ms: null, canvas_ms: null };
let spent = NOTHING_SPENT;
/** @type {Promise<void> | undefined} */
let timedTask;

/** @type {(one: number | null, other: number | null) => number | null} */
export const sumOfAny = (one, other) => (one === null ? other : one + (other ?? 0));

/** @param {Timing} timing */
export function spend({ scriptMs, gpuMs, canvasMs }) {
  spent = {
    script_ms: spent.script_ms + scriptMs,
    gpu_ms: sumOfAny(spent.gpu_ms, gpuMs),
    canvas_ms: sumOfAny(spent.canvas_ms, canvasMs),
  };
}

/**
 * Waits for the GPU, and gives the time since the first draw, or null if there was none.
 * @returns {number | Promise<number> | null}
 */
export function awaitGpu() {
  const firstDraw = drawing.began;
  if (firstDraw === null) return null;
  const waits = [...gpus].flatMap((gpu) => gpu.finish() ?? []);
  return waits.length ? Promise.all(waits).then(() => real.now() - firstDraw) : real.now() - firstDraw;
}

/** Times the rest of the running task, such as a handler of a message or of the pointer, and what that draws. */
export function timeThisTask() {
  if (!settings.real_spin || timedTask) return timedTask;
  beginPlainCanvases();
  const began = real.now();
  drawing.began = null;
  const end = async () => {
    spend({ scriptMs: real.now() - began, gpuMs: await awaitGpu(), canvasMs: finishPlainCanvases() });
    timedTask = undefined;
  };
  timedTask = real.postTask(end, { priority: "user-blocking" });
  return timedTask;
}

/** What was spent since the last call. */
export async function takeSpent() {
  await timedTask;
  const taken = spent;
  spent = NOTHING_SPENT;
  return taken;
}
