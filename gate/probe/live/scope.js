/** What every scope has in a load in real time. This probe governs nothing: it answers the gate's calls, and watches. */

/** @import { Idle, ScopeProbe } from "../protocol.js" */
import { device, emulateDevice } from "../core/device.js";
import { real } from "../core/hooks.js";
import { firstFrame, isOnPage, watchFirstFrame } from "./drawn.js";
import { flushes, observe, seeRequest } from "./milestones.js";

/** Keeps the gate, which asks again until the network is quiet, from taking the processor. */
const PAUSE_MS = 20;

/** @type {Idle} */
export const IDLE = {
  order: "",
  traffic: 0,
  owed: 0,
  held: false,
  serving: [],
  moving: false,
  next_timer_ms: null,
};

/** @type {Pick<ScopeProbe, "settle" | "idle" | "catchUp" | "startUp" | "setHidden" | "setGpuFrameMs">} */
export const liveCalls = {
  async settle() {
    await new Promise((resolve) => real.timeout(resolve, PAUSE_MS));
    for (const flush of flushes) flush();
    return IDLE;
  },
  idle: () => IDLE,
  catchUp: () => IDLE,
  startUp: () => ({
    drawn: Number(firstFrame.drawn),
    waiting: !firstFrame.drawn && firstFrame.canvases.some((it) => isOnPage(it) && "isConnected" in it),
    timers_pending: false,
  }),
  setHidden: (hidden) => void Object.assign(device, { hidden }),
  setGpuFrameMs() {},
};

export function watchScope() {
  emulateDevice(/** @type {Realm} */ (globalThis));
  observe("resource", seeRequest);
  watchFirstFrame();
}
