/** Timers and animation-frame requests, queued on the virtual clock. */

import { clock, setClock } from "./clock.js";
import { around, onLeave } from "./hooks.js";

/** @typedef {{ due: number, run: () => void, every: number | null, depth: number, realm?: Realm }} Timer */

/** @type {Map<number, Timer>} */
export const timers = new Map();
/** @type {Map<number, { run: FrameRequestCallback, realm: Realm }>} */
export const frameRequests = new Map();

let lastTimerId = 0;
let timerDepth = 0;

/**
 * Browsers hold deeply nested timers to 4 ms. That is also what lets a frame end.
 * @param {number} delay
 * @param {number} depth
 */
function dueAfter(delay, depth) {
  return clock.now + Math.max(delay, depth > 5 ? 4 : 0);
}

/** When the earliest timer is due. */
export function nextDue() {
  return [...timers.values()].reduce((first, { due }) => Math.min(first, due), Number.POSITIVE_INFINITY);
}

/** @type {(run: FrameRequestCallback, realm: Realm) => number} */
export const requestFrame = (run, realm) => {
  frameRequests.set(++lastTimerId, { run, realm });
  return lastTimerId;
};

/**
 * Sets a timer of the probe's own.
 * @param {number} ms
 * @param {() => void} run
 */
export function afterDelay(ms, run) {
  timers.set(++lastTimerId, { due: clock.now + ms, run, every: null, depth: 0 });
}

/**
 * Puts work off until the next frame, in a hidden tab too.
 * @param {() => void} run
 */
export const nextFrame = (run) => afterDelay(16, run);

/** Whether a timer of the page's that does not repeat has yet to fire. */
export function hasTimeouts() {
  return [...timers.values()].some((timer) => timer.every === null && timer.realm);
}

/**
 * Takes the earliest timer due by `limit`, and moves the clock to it.
 * @param {number} limit
 * @returns {(() => void) | null}
 */
export function takeTimer(limit) {
  /** @type {[number, Timer] | null} */
  let first = null;
  for (const entry of timers) {
    if (entry[1].due <= limit && (!first || entry[1].due < first[1].due)) first = entry;
  }
  timerDepth = first?.[1].depth ?? 0;
  if (!first) return null;
  const [id, timer] = first;
  setClock(timer.due);
  if (timer.every === null) timers.delete(id);
  else timer.due = dueAfter(timer.every, ++timer.depth);
  return timer.run;
}

/** @param {Realm} realm */
export function governTimers(realm) {
  /** @type {(run: () => void, delay: unknown, repeats?: boolean) => number} */
  const addTimer = (run, delay, repeats) => {
    const ms = Math.max(0, Number(delay) | 0);
    const depth = timerDepth + 1;
    timers.set(++lastTimerId, { due: dueAfter(ms, depth), run, every: repeats ? ms : null, depth, realm });
    return lastTimerId;
  };
  onLeave(realm, () => {
    for (const queue of [timers, frameRequests]) {
      for (const [id, entry] of queue) if (entry.realm === realm) queue.delete(id);
    }
  });

  for (const name of ["setTimeout", "setInterval"]) {
    around(realm, name, (_, [handler, delay, ...rest]) => {
      const run = typeof handler === "function" ? handler : realm.Function(String(handler));
      return addTimer(() => run.apply(realm, rest), delay, name === "setInterval");
    });
  }
  around(realm, "requestIdleCallback", (_, [callback]) => {
    const idle = () => {
      let left = 50;
      callback({ didTimeout: false, timeRemaining: () => Math.max(0, left--) });
    };
    return addTimer(idle, 8);
  });
  around(realm, "clearTimeout clearInterval cancelIdleCallback", (_, [id]) => void timers.delete(Number(id)));

  around(realm.Scheduler.prototype, "postTask", (_, args, proceed) => {
    const delay = args[1]?.delay;
    if (!delay) return proceed();
    args[1] = { ...args[1], delay: 0 };
    return new realm.Promise((resolve) => addTimer(() => resolve(proceed()), delay));
  });
  around(realm.AbortSignal, "timeout", (_, [delay]) => {
    const control = new realm.AbortController();
    addTimer(() => control.abort(new realm.DOMException("signal timed out", "TimeoutError")), delay);
    return control.signal;
  });

  around(realm, "requestAnimationFrame webkitRequestAnimationFrame", (_, [callback]) =>
    requestFrame(callback, realm),
  );
  around(
    realm,
    "cancelAnimationFrame webkitCancelAnimationFrame",
    (_, [id]) => void frameRequests.delete(id),
  );
}
