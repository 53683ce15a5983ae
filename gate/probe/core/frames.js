/**
 * Steps virtual frames. In the page each runs inside one real animation frame, so layout, observers, events and the clearing
 * of a shown canvas all fall between the same callbacks as they do for a visitor.
 */

/** @import { Timing } from "./work-time.js" */
import { beginPlainCanvases, finishPlainCanvases } from "../gpu/plain-time.js";
import { drawing, gpus } from "../gpu/surfaces.js";
import { resolveTimerQueries } from "../gpu/webgl/time.js";
import { clock, setClock } from "./clock.js";
import { device } from "./device.js";
import { counters, giveUp, real, scope } from "./hooks.js";
import { beginMessageFrame } from "./messages.js";
import { beginFetchFrame, finishPending, idleTask } from "./pending.js";
import { frameRequests, nextDue, takeTimer, timers } from "./timers.js";
import { addWorkTime, awaitGpu } from "./work-time.js";

export const FRAME_MS = 1000 / 60;
/** Room in a real frame for callbacks that its own callbacks add. */
const SPARE_SLOTS = 8;

export const stepping = {
  /** The time of the last frame. The clock can be a little past it. */
  time: 0,
  /** Whether the last frame had nothing to do, so that frames can be skipped until a timer is due. */
  idle: false,
};

/** What a frame involves in this kind of scope. As they stand, these suit a worker. */
export const host = {
  /** @type {(callback: () => void) => unknown} Callbacks given together run in order, with nothing else between. */
  inFrame: (callback) =>
    real.postTask(
      () => {
        try {
          callback();
        } catch (error) {
          reportError(error);
        }
      },
      { priority: "user-blocking" },
    ),
  /** @type {() => unknown} Lets the browser lay out and show what has changed. */
  paint: () => {},
  /** @type {(elapsed: number) => unknown} Awaited before a frame's callbacks. */
  beforeFrame: () => {},
  /** @type {(elapsed: number, now: number) => boolean} Moves what the browser animates, and says if anything moves. */
  animate: () => false,
  isMoving: () => false,
  /** @type {(frameMs: number, resting: boolean) => void} */
  afterFrame: () => {},
};

/** Real milliseconds to wait for a frame that the browser withholds from what is out of sight. */
const PAINT_TIMEOUT = 250;
let framesWithheld = false;

/** Waits for a real frame, unless the last one never came. */
export function paintIfShown() {
  return new Promise((resolve) => {
    let came = false;
    real.frame(() => {
      [came, framesWithheld] = [true, false];
      resolve(null);
    });
    const stop = () => {
      framesWithheld = !came;
      resolve(null);
    };
    real.timeout(() => came || stop(), framesWithheld ? 0 : PAINT_TIMEOUT);
  });
}

/**
 * Runs `slot` as `count` callbacks of one real frame, and then `end`. Microtasks run between them.
 * @param {number} count
 * @param {(left: number) => void} slot
 * @param {() => void} end
 */
function realFrame(count, slot, end) {
  for (let left = count; left > 0; left--) host.inFrame(() => slot(left));
  return new Promise((resolve) => host.inFrame(() => resolve(null))).then(end);
}

/** Waits until nothing is left to do at this instant of the virtual clock. */
export async function settle() {
  stepping.idle = false;
  await finishPending();
  await showResults();
}

/** Lets observers and events see what just finished, and waits for what they start in turn. */
async function showResults() {
  for (let turn = 0; turn < 8; turn++) {
    await host.paint();
    await idleTask();
    if (!(await finishPending())) return;
  }
  giveUp("never-idle");
}

/**
 * A loop of timers that draws would draw many times in each long frame. Its next turn waits for the next frame.
 * @param {() => void} timer
 * @param {number} frameEnd
 */
function drawOncePerFrame(timer, frameEnd) {
  const [serial, earlier] = [drawing.serial, new Set(timers.values())];
  timer();
  if (drawing.serial === serial) return;
  for (const each of timers.values()) {
    if (each.run === timer || !earlier.has(each)) each.due = Math.max(each.due, frameEnd + 1e-3);
  }
}

/**
 * Steps one frame: timers in their order, then the frame's callbacks.
 * @param {number} frameMs
 * @param {{ before?: () => void, after: () => number | null }} [measured] Given when the frame is timed, and so waits
 * for the GPU. `after` gives the time of its 2D canvases.
 * @param {boolean} [resting]
 * @returns {Promise<Timing & { began: number }>}
 */
export async function stepFrame(frameMs, measured, resting = false) {
  // Rounding must not push a timer that is due exactly on a frame into the next.
  const time = stepping.time + frameMs;
  const due = time + 1e-6;
  /** @type {Timing & { began: number }} */
  const timing = { began: 0, scriptMs: 0, gpuMs: null, canvasMs: null };
  /** @type {number[] | null} */
  let batch = null;
  let busy = false;
  let slotsBegan = 0;
  /** @type {Promise<unknown> | undefined} */
  let finished;
  let before = measured?.before;
  counters.frames++;
  drawing.began = null;
  beginMessageFrame();
  beginFetchFrame();
  await host.beforeFrame(frameMs);
  if (measured) beginPlainCanvases();

  /** @param {number} left */
  const slot = (left) => {
    if (!clock.inFrame) slotsBegan = real.now();
    clock.inFrame = true;
    const timer = batch ? null : (before ?? takeTimer(due));
    before = undefined;
    if (!timer && !batch) {
      // One frame's callbacks are never split between two real frames.
      if (frameRequests.size > left) return;
      setClock(time);
      busy = host.animate(frameMs, time) || busy;
      batch = device.hidden || due < device.gpuFreeAt ? [] : [...frameRequests.keys()];
    }
    const id = batch?.shift() ?? 0;
    const callback = timer ?? frameRequests.get(id)?.run;
    frameRequests.delete(id);
    busy ||= callback !== undefined;
    setClock(clock.now);
    if (timer && resting) drawOncePerFrame(timer, due);
    else callback?.(time);
  };
  const end = () => {
    clock.inFrame = false;
    timing.began ||= slotsBegan;
    timing.scriptMs += real.now() - slotsBegan;
    if (!batch || !measured) return;
    finished = Promise.resolve(awaitGpu()).then((gpuMs) => {
      timing.gpuMs = gpuMs;
      timing.canvasMs = measured.after();
    });
  };
  do {
    const dueTimers = [...timers.values()].filter((timer) => timer.due <= due).length;
    await realFrame(dueTimers + frameRequests.size + SPARE_SLOTS, slot, end);
  } while (!batch);

  stepping.time = time;
  if (drawing.began !== null) {
    counters.drawingFrames++;
    device.gpuFreeAt = time + device.gpuFrameMs;
  }
  resolveTimerQueries();
  host.afterFrame(frameMs, resting);
  await finished;
  if (await finishPending()) {
    busy = true;
    if (!measured) await showResults();
  }
  stepping.idle = !busy;
  return timing;
}

/**
 * Steps one frame, or skips as many as have nothing to do, and says how many went by.
 * @param {number} most
 * @param {number | null} slowMs The time between frames, if it is not the usual.
 * @param {boolean} resting Whether the frames are the gate's own, which bring the page to rest.
 */
export async function advance(most, slowMs, resting) {
  const frameMs = slowMs ?? FRAME_MS;
  const next = nextDue();
  const idle = stepping.idle && !host.isMoving() && (device.hidden || frameRequests.size === 0);
  const skipped = idle ? Math.min(most, Math.ceil((next - stepping.time - 1e-6) / frameMs) - 1) : 0;
  if (skipped <= 0) {
    // The gate times the page's own frames one by one, and asks the other scopes what they spent.
    const timed = settings.real_spin && scope.order !== "";
    const timing = await stepFrame(frameMs, timed ? { after: finishPlainCanvases } : undefined, resting);
    if (timed) addWorkTime(timing);
    for (const gpu of gpus) gpu.inspect();
    return 1;
  }
  stepping.time += skipped * frameMs;
  counters.frames += skipped;
  setClock(stepping.time);
  return skipped;
}
