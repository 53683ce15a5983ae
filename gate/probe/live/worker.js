/** The entry in a worker, in a load in real time. */

import { around, PROBE, real } from "../core/hooks.js";
import { flushes, see } from "./milestones.js";
import { liveCalls, watchScope } from "./scope.js";

/** Nothing reports a worker's long tasks, so a timer is set to beat, and is late for as long as the worker is busy. */
const BEAT_MS = 8;
let lastBeat = real.now();

function beat() {
  const late = real.now() - lastBeat - BEAT_MS;
  if (late > BEAT_MS) see({ kind: "worker-busy", ms: late });
  lastBeat = real.now();
}

setInterval(beat, BEAT_MS);
flushes.push(beat);
// The page may end a worker as soon as it has its answer.
around(globalThis, "postMessage close", (_, __, proceed) => {
  beat();
  return proceed();
});
Object.defineProperty(globalThis, PROBE, { value: liveCalls });
watchScope();
