/** What a frame costs, by the best means that the device has: timer queries, a fence, or the frame rate. */

import { FRAME_MS } from "./scheduler.js";

/** GPU milliseconds that a frame may take. */
const BUDGET_MS = 4;

/** @typedef {(name: string, draw: () => void) => void} Timed */
/** @typedef {(ms: number, passes?: Record<string, number>) => void} Report */
/**
 * @typedef {object} Meter
 * @property {string} kind
 * @property {number} budget The most that its readings may be.
 * @property {(now: number, draw: (timed: Timed) => void) => void} measure Draws a frame. Its cost is reported later.
 */

/** @type {Timed} */
const untimed = (_name, draw) => draw();

/**
 * @param {WebGL2RenderingContext} gl
 * @param {Report} report
 * @returns {Meter}
 */
export function createMeter(gl, report) {
  const timer = gl.getExtension("EXT_disjoint_timer_query_webgl2");
  if (timer) return timerMeter(gl, timer, report);
  const fence = gl.fenceSync(gl.SYNC_GPU_COMMANDS_COMPLETE, 0);
  if (!fence) return cadenceMeter(report);
  gl.deleteSync(fence);
  return fenceMeter(gl, report);
}

/**
 * @param {WebGL2RenderingContext} gl
 * @param {{ TIME_ELAPSED_EXT: number, GPU_DISJOINT_EXT: number }} timer
 * @param {Report} report
 * @returns {Meter}
 */
function timerMeter(gl, timer, report) {
  /** Frames whose results are yet to come, oldest first. @type {{ name: string, query: WebGLQuery }[][]} */
  const pending = [];

  function collect() {
    // Every result in flight is void once the GPU's clock was disturbed.
    const disjoint = gl.getParameter(timer.GPU_DISJOINT_EXT);
    const ready = () =>
      pending[0].every(({ query }) => gl.getQueryParameter(query, gl.QUERY_RESULT_AVAILABLE));
    while (pending.length && (disjoint || ready())) {
      /** @type {Record<string, number>} */
      const passes = {};
      let total = 0;
      for (const { name, query } of pending.shift() ?? []) {
        passes[name] = gl.getQueryParameter(query, gl.QUERY_RESULT) / 1e6;
        total += passes[name];
        gl.deleteQuery(query);
      }
      if (!disjoint) report(total, passes);
    }
  }

  return {
    kind: "timer",
    budget: BUDGET_MS,
    measure(_now, drawFrame) {
      collect();
      /** @type {(typeof pending)[number]} */
      const queries = [];
      drawFrame((name, draw) => {
        const query = gl.createQuery();
        gl.beginQuery(timer.TIME_ELAPSED_EXT, query);
        draw();
        gl.endQuery(timer.TIME_ELAPSED_EXT);
        queries.push({ name, query });
      });
      pending.push(queries);
    },
  };
}

/**
 * A fence polled once a frame would always read a whole frame, so this polls from short tasks.
 * @param {WebGL2RenderingContext} gl
 * @param {Report} report
 * @returns {Meter}
 */
function fenceMeter(gl, report) {
  const { port1, port2 } = new MessageChannel();
  /** @type {{ fence: WebGLSync, since: number } | undefined} */
  let waiting;

  port1.onmessage = () => {
    if (!waiting) return;
    const done = gl.getSyncParameter(waiting.fence, gl.SYNC_STATUS) === gl.SIGNALED;
    const ms = performance.now() - waiting.since;
    // Past twice the budget, more polling would only cost battery.
    if (!done && ms < 2 * BUDGET_MS) return port2.postMessage(null);
    gl.deleteSync(waiting.fence);
    waiting = undefined;
    report(ms);
  };

  return {
    kind: "fence",
    budget: BUDGET_MS,
    measure(_now, drawFrame) {
      drawFrame(untimed);
      const fence = !waiting && gl.fenceSync(gl.SYNC_GPU_COMMANDS_COMPLETE, 0);
      if (!fence) return;
      gl.flush();
      waiting = { fence, since: performance.now() };
      port2.postMessage(null);
    },
  };
}

/**
 * The frame rate cannot show 4 ms. Here, over budget is missing the cadence by more than a display's own rounding.
 * @param {Report} report
 * @returns {Meter}
 */
function cadenceMeter(report) {
  /** @type {number | undefined} */
  let last;
  return {
    kind: "cadence",
    budget: 1.35 * FRAME_MS,
    measure(now, drawFrame) {
      drawFrame(untimed);
      if (last !== undefined) report(now - last);
      last = now;
    },
  };
}
