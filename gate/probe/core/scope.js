/** What every scope has: the page with its own frames, each frame of another origin, and each worker. */

/** @import { Idle, ScopeProbe } from "../protocol.js" */
import { heldBlob, readBuffer, sendBuffer } from "../gpu/buffers.js";
import { watchCanvases } from "../gpu/canvases.js";
import { watchMemory } from "../gpu/memory.js";
import { watchPlainDraws } from "../gpu/plain-time.js";
import { shaderValues } from "../gpu/shader-values.js";
import { watchWebgl } from "../gpu/webgl/watch.js";
import { watchWebgpu } from "../gpu/webgpu/watch.js";
import { governClock } from "./clock.js";
import { watchConsole } from "./console.js";
import { device, emulateDevice } from "./device.js";
import { advance, host, settle, stepping } from "./frames.js";
import { counters, scope } from "./hooks.js";
import { governMessages, release, traffic } from "./messages.js";
import { governPending, inbox } from "./pending.js";
import { governRandom } from "./random.js";
import { frameRequests, governTimers, nextDue } from "./timers.js";
import { governTimings } from "./timings.js";
import { takeWorkTime } from "./work-time.js";
import { governServiceWorkers, governWorkers } from "./workers.js";

/** @type {string[]} In a service worker: the URLs of the requests that it has taken and not yet answered. */
export const serving = [];

/** @type {((realm: Realm) => void)[]} What only some loads add to each realm. */
export const laterParts = [];

/** @param {Realm} realm */
export function governScope(realm) {
  const core = [
    governClock,
    governTimings,
    governRandom,
    governTimers,
    governPending,
    governMessages,
    governWorkers,
    governServiceWorkers,
    emulateDevice,
    watchConsole,
  ];
  for (const part of [
    ...core,
    watchCanvases,
    watchPlainDraws,
    watchWebgl,
    watchWebgpu,
    watchMemory,
    ...laterParts,
  ])
    part(realm);
}

/** @returns {Idle} */
export function idleState() {
  const due = nextDue() - stepping.time;
  return {
    order: scope.order,
    traffic: traffic.count,
    owed: traffic.owed,
    held: inbox.size() > 0,
    serving,
    moving: (!device.hidden && frameRequests.size > 0) || host.isMoving(),
    next_timer_ms: Number.isFinite(due) ? due : null,
  };
}

/** @type {Omit<ScopeProbe, "list" | "startUp" | "setHidden" | "holdStill" | "emptyCanvases"> & { heldBlob(): Blob }} */
export const scopeCalls = {
  settle: () => settle().then(idleState),
  idle: idleState,
  release: () => release().then(idleState),
  async catchUp(frames, frameMs, resting) {
    for (let left = frames; left > 0; ) left -= await advance(left, frameMs, resting);
    return idleState();
  },
  setGpuFrameMs: (ms) => void Object.assign(device, { gpuFrameMs: ms }),
  readBuffer,
  sendBuffer,
  heldBlob,
  counters: () => counters,
  takeWorkTime,
  shaderValues: () => [...shaderValues.values()],
};
