/** In a timed load: the real time that script and the GPU take outside the page's own frames. */

/** @import { WorkTime } from "../protocol.js" */
import { beginPlainCanvases, finishPlainCanvases } from "../gpu/plain-time.js";
import { drawing, gpus } from "../gpu/surfaces.js";
import { real } from "./hooks.js";

/** @typedef {{ scriptMs: number, gpuMs: number | null, canvasMs: number | null }} Timing */

/** @type {WorkTime} */
const NO_WORK = { script_ms: 0, gpu_ms: null, canvas_ms: null };
let workTime = NO_WORK;
/** @type {Promise<void> | undefined} */
let timedTask;

/** @type {(one: number | null, other: number | null) => number | null} */
export const sumOfAny = (one, other) => (one === null ? other : one + (other ?? 0));

/** @param {Timing} timing */
export function addWorkTime({ scriptMs, gpuMs, canvasMs }) {
  workTime = {
    script_ms: workTime.script_ms + scriptMs,
    gpu_ms: sumOfAny(workTime.gpu_ms, gpuMs),
    canvas_ms: sumOfAny(workTime.canvas_ms, canvasMs),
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
    addWorkTime({ scriptMs: real.now() - began, gpuMs: await awaitGpu(), canvasMs: finishPlainCanvases() });
    timedTask = undefined;
  };
  timedTask = real.postTask(end, { priority: "user-blocking" });
  return timedTask;
}

/** What was spent since the last call. */
export async function takeWorkTime() {
  await timedTask;
  const taken = workTime;
  workTime = NO_WORK;
  return taken;
}
