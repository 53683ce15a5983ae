/** WebGL's timer queries and fences, answered from the virtual clock and the emulated GPU. */

import { clock, setClock } from "../../core/clock.js";
import { device, lacks } from "../../core/device.js";
import { after, around, counters, quietly, real } from "../../core/hooks.js";
import { awaited } from "../../core/pending.js";

const TIME_ELAPSED = 0x88bf;
const TIMESTAMP = 0x8e28;
const GPU_DISJOINT = 0x8fbb;
const RESULT_AVAILABLE = 0x8867;
/** How far a poll from a short task moves the clock. Without it such a poll would never end. */
const POLL_MS = 0.25;

/** @typedef {{ draws: number, ns: number | null }} Timing */

/** @type {WeakMap<object, Timing>} */
const timings = new WeakMap();
/** @type {WeakMap<object, object>} The running timer query of each context. */
const runningQueries = new WeakMap();
/** @type {Timing[]} */
const endedTimings = [];
/** @type {WeakMap<WebGLSync, number>} */
const signalsAt = new WeakMap();

/** Ends a frame: its queries add up to the emulated GPU time, and share it by their draw calls. */
export function resolveTimerQueries() {
  const draws = endedTimings.reduce((sum, timing) => sum + timing.draws, 0);
  for (const timing of endedTimings.splice(0)) {
    timing.ns = Math.round((1e6 * device.gpuFrameMs * timing.draws) / (draws || 1));
  }
}

/**
 * Hooks the query methods of a WebGL 2 context, or of WebGL 1's extension.
 * @param {object} owner
 * @param {"" | "EXT"} suffix
 */
export function governQueries(owner, suffix) {
  around(owner, `beginQuery${suffix}`, (self, [kind, query], proceed) => {
    if (kind !== TIME_ELAPSED) return proceed();
    runningQueries.set(self, query);
    timings.set(query, { draws: counters.drawCalls, ns: null });
  });
  around(owner, `endQuery${suffix}`, (self, [kind], proceed) => {
    if (kind !== TIME_ELAPSED) return endRealQuery(self, kind, proceed);
    const timing = timings.get(runningQueries.get(self) ?? {});
    runningQueries.delete(self);
    if (!timing) return;
    timing.draws = counters.drawCalls - timing.draws;
    endedTimings.push(timing);
  });
  around(owner, `getQuery${suffix}`, (self, [kind, name], proceed) => {
    if (kind !== TIME_ELAPSED && kind !== TIMESTAMP) return proceed();
    return name === WebGL2RenderingContext.CURRENT_QUERY ? (runningQueries.get(self) ?? null) : 64;
  });
  around(owner, "getQueryParameter getQueryObjectEXT", (_, [query, name], proceed) => {
    const timing = timings.get(query);
    if (!timing) return proceed();
    return name === RESULT_AVAILABLE ? timing.ns !== null : (timing.ns ?? 0);
  });
  around(
    owner,
    "queryCounterEXT",
    (_, [query]) => void timings.set(query, { draws: 0, ns: Math.round(clock.now * 1e6) }),
  );
}

/**
 * An occlusion query's answer is real, so the clock waits for it.
 * @param {WebGL2RenderingContext} gl
 * @param {number} kind
 * @param {() => void} proceed
 */
function endRealQuery(gl, kind, proceed) {
  const query = /** @type {WebGLQuery} */ (gl.getQuery(kind, gl.CURRENT_QUERY));
  proceed();
  const waiting = () =>
    quietly(() => gl.isQuery(query) && gl.getQueryParameter(query, RESULT_AVAILABLE) === false);
  const poll = async () => {
    gl.flush();
    do await new Promise((resolve) => real.timeout(resolve, 1));
    while (waiting());
  };
  if (query) awaited(poll());
}

/** Stands in where a case chooses a GPU time and the machine has no timer queries of its own. */
export function emulatedTimerExtension() {
  const names = { QUERY_COUNTER_BITS_EXT: 0x8864, TIME_ELAPSED_EXT: TIME_ELAPSED, TIMESTAMP_EXT: TIMESTAMP };
  return { ...names, GPU_DISJOINT_EXT: GPU_DISJOINT, queryCounterEXT() {} };
}

/**
 * A fence may say "signalled" before the real one is: reading its buffer then waits, and gets the same bytes.
 * @param {WebGLRenderingContext | WebGL2RenderingContext} prototype
 */
export function governGlTime(prototype) {
  governQueries(prototype, "");
  around(prototype, "getParameter", (_, [name], proceed) =>
    name === GPU_DISJOINT ? false : name === TIMESTAMP ? Math.round(clock.now * 1e6) : proceed(),
  );

  /** @param {WebGLSync} fence */
  const signalled = (fence) => {
    const due = signalsAt.get(fence) ?? 0;
    if (clock.now < due && !clock.inFrame) setClock(Math.min(due, clock.now + POLL_MS));
    return clock.now >= due;
  };
  if (lacks("fence")) around(prototype, "fenceSync", () => null);
  after(
    prototype,
    "fenceSync",
    (_, __, fence) => fence && signalsAt.set(fence, clock.now + device.gpuFrameMs),
  );
  around(prototype, "getSyncParameter", (gl, [fence, name], proceed) => {
    if (name !== gl.SYNC_STATUS || gl.isContextLost()) return proceed();
    return signalled(fence) ? gl.SIGNALED : gl.UNSIGNALED;
  });
  around(prototype, "clientWaitSync", (gl, [fence], proceed) => {
    if (gl.isContextLost()) return proceed();
    return signalled(fence) ? gl.ALREADY_SIGNALED : gl.TIMEOUT_EXPIRED;
  });
}
