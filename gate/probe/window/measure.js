/** Times one of the page's frames. */

import { FRAME_MS, stepFrame, stepping } from "../core/frames.js";
import { after, real, tell } from "../core/hooks.js";
import { idleState } from "../core/scope.js";
import { sumOfAny, takeWorkTime, timeThisTask } from "../core/work-time.js";
import { finishPlainCanvases } from "../gpu/plain-time.js";
import { drawing } from "../gpu/surfaces.js";
import { documents } from "./dom.js";
import { ignoreChanges, markFrame } from "./mark.js";

/** @param {Realm} realm */
export function watchTimedLoad(realm) {
  if (!settings.real_spin) return;
  const tellTransition = () => tell({ kind: "view-transition" });
  for (const { prototype } of [realm.Document, realm.Element])
    after(prototype, "startViewTransition", tellTransition);
  realm.addEventListener("pagereveal", (event) => event.viewTransition && tellTransition());
  // A page that draws on demand may do it in the pointer's handler, between frames.
  realm.addEventListener("pointermove", (event) => event.isTrusted && timeThisTask(), true);
}

/** How many times the page has painted something larger than all before it. */
export function countLargestPaints() {
  const observer = new PerformanceObserver(() => {});
  observer.observe({ type: "largest-contentful-paint", buffered: true });
  const { length } = observer.takeRecords();
  observer.disconnect();
  return length;
}

/**
 * Steps one frame in real time, and waits for the GPU. What handlers have spent since the last one is part of it.
 * GL errors keep until the load is recorded: to ask for them takes a round trip to the GPU.
 * @param {boolean} byPass
 * @param {() => void} [before]
 */
export async function measureFrame(byPass, before) {
  const between = await takeWorkTime();
  ignoreChanges();
  drawing.passMs = byPass ? new Map() : null;
  let layoutMs = 0;
  let mark = null;
  const finish = () => {
    const began = real.now();
    for (const doc of documents()) doc.documentElement?.getBoundingClientRect();
    layoutMs = real.now() - began;
    const canvasMs = finishPlainCanvases();
    mark = markFrame();
    return canvasMs;
  };
  const { began, scriptMs, gpuMs, canvasMs } = await stepFrame(FRAME_MS, { before, after: finish });
  const timing = {
    frame_ms:
      real.now() - began + Math.max(between.script_ms, between.gpu_ms ?? 0) + (between.canvas_ms ?? 0),
    script_ms: scriptMs + between.script_ms,
    gpu_ms: sumOfAny(gpuMs, between.gpu_ms),
    layout_ms: layoutMs,
    canvas_ms: sumOfAny(canvasMs, between.canvas_ms),
    mark,
    busy: !stepping.idle,
    passes: [...(drawing.passMs ?? [])],
  };
  drawing.passMs = null;
  return [timing, idleState()];
}
