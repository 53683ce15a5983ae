/** The probe's entry: installs it in a document, and holds what the gate can ask of it. */

import { canvasState, watchCanvases } from "./canvases.js";
import { heldBlob, hideCarets, listBuffers, readBuffer, screenshotArea, sendBuffer } from "./capture.js";
import { governClock } from "./clock.js";
import { device, emulateDevice, setHidden } from "./device.js";
import { findAll, findVisible, locate, watchDom } from "./dom.js";
import { advance, FRAME_MS, resized, scrollRested, settle, stepFrame } from "./frames.js";
import { after, counters, real, tell } from "./hooks.js";
import { knobs } from "./knobs.js";
import { governPending } from "./pending.js";
import { governRandom } from "./random.js";
import { valueFor, watchRecords } from "./records.js";
import { drawing, gpus, surfaces } from "./surfaces.js";
import { governTimers, timers } from "./timers.js";
import { watchWebgl } from "./webgl.js";
import { GlContext } from "./webgl_context.js";
import { watchWebgpu } from "./webgpu.js";

const PROBE = Symbol.for("ground-gate");

/** @type {{ value: unknown } | { error: string } | null} */
let outcome = null;

const probe = {
  /** @param {Realm} realm */
  install(realm) {
    const parts = [watchDom, governClock, governRandom, governTimers, governPending, emulateDevice];
    for (const part of [...parts, watchRecords, watchCanvases, watchWebgl, watchWebgpu]) part(realm);
  },
  valueFor,
  scrollRested,
  resized,
  settle,
  advance,
  locate,
  listBuffers,
  readBuffer,
  sendBuffer,
  heldBlob,
  screenshotArea,
  hideCarets,
  setHidden,
  canvasState,
  counters: () => counters,
  knobs: () => [...knobs.values()],
  /** Whether the page has drawn no canvas yet and may still be waiting to. */
  isStarting() {
    const { started, undrawn } = canvasState();
    return !started && (undrawn || [...timers.values()].some((timer) => timer.every === null));
  },
  hasStarted: () => canvasState().started,
  /** @param {string} selector */
  isVisible: (selector) => findVisible(selector) !== undefined,
  /** @type {(left: number, top: number) => void} */
  scrollTo: (left, top) => void window.scrollTo({ left, top, behavior: "instant" }),
  /** @param {number} ms */
  setGpuFrameMs: (ms) => void Object.assign(device, { gpuFrameMs: ms }),
  /**
   * Says whether there was such a context.
   * @param {string} selector
   */
  loseContext(selector) {
    const context = surfaces.get(/** @type {HTMLCanvasElement} */ (findAll(selector)[0]))?.gpu;
    if (!(context instanceof GlContext)) return false;
    context.mayBeLost = true;
    context.gl.getExtension("WEBGL_lose_context")?.loseContext();
    return new Promise((resolve) =>
      context.gl.canvas.addEventListener("webglcontextlost", () => resolve(true)),
    );
  },
  /**
   * Follows a step's promise, which may need frames to be stepped before it settles.
   * @param {unknown} value
   */
  follow(value) {
    outcome = null;
    Promise.resolve(value).then(
      (value) => {
        outcome = { value };
      },
      (error) => {
        outcome = { error: String(error) };
      },
    );
    Object.assign(probe, { following: true });
  },
  following: false,
  /** Null while it is pending. A new document has nothing to follow, and so is done. */
  followed: () =>
    probe.following ? outcome && { error: "error" in outcome ? outcome.error : null } : { error: null },
  /**
   * Steps one frame in real time, and waits for the GPU.
   * @param {boolean} byPass
   * @param {() => void} [before]
   */
  async measureFrame(byPass, before) {
    drawing.passMs = byPass ? new Map() : null;
    const { began, scriptMs, gpuMs } = await stepFrame(FRAME_MS, { before });
    const timing = {
      frame_ms: real.now() - began,
      script_ms: scriptMs,
      gpu_ms: gpuMs,
      passes: [...(drawing.passMs ?? [])],
    };
    drawing.passMs = null;
    for (const gpu of gpus) gpu.inspect();
    return timing;
  },
};

/** Frames share the page's probe, so that one clock governs them all. */
function start() {
  if (window === top) {
    Object.defineProperty(window, PROBE, { value: probe });
    return probe.install(window);
  }
  try {
    Reflect.get(/** @type {Window} */ (top), PROBE).install(window);
  } catch {
    // The page cannot reach a frame of another origin, so nothing would step its clock.
    after(HTMLCanvasElement.prototype, "getContext", () =>
      tell(
        "foreign-canvas",
        "a frame of another origin draws a canvas, outside the virtual clock: mask the frame",
      ),
    );
  }
}
start();
