/** What a load in real time tells the gate. Times are milliseconds since the Unix epoch, so that scopes agree. */

/** @import { Milestone } from "../protocol.js" */
import { real } from "../core/hooks.js";

const { timeOrigin } = performance;

/** @type {(ms?: number) => number} */
export const onWall = (ms = real.now()) => timeOrigin + ms;

/** @param {Milestone} milestone */
export function see(milestone) {
  real.tell(JSON.stringify({ kind: "milestone", milestone }));
}

/** @type {(() => void)[]} Each tells what its observer has yet to hand over. */
export const flushes = [];

/**
 * @param {string} type
 * @param {(entry: any) => void} each
 */
export function observe(type, each) {
  const observer = new PerformanceObserver((list) => list.getEntries().forEach(each));
  observer.observe({ type, buffered: true });
  flushes.push(() => observer.takeRecords().forEach(each));
}

/** @param {PerformanceResourceTiming} entry */
export function seeRequest({ name, startTime, responseStart, responseEnd, encodedBodySize }) {
  const [at, answered, ended] = [startTime, responseStart || responseEnd, responseEnd].map((ms) =>
    onWall(ms),
  );
  const url = name.slice(0, 300).toWellFormed();
  if (url.startsWith("http")) see({ kind: "request", url, at, answered, ended, bytes: encodedBodySize });
}
