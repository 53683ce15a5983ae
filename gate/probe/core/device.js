/** The emulated device: what it lacks, what it has stored, whether its tab is hidden, and how fast its GPU is. */

import { around, getter } from "./hooks.js";

export const device = {
  hidden: settings.hidden,
  gpuFrameMs: settings.gpu_frame_ms ?? 1,
  /** When, on the virtual clock, the emulated GPU is done with the last frame. */
  gpuFreeAt: 0,
};

/** @param {string} feature */
export function lacks(feature) {
  return settings.without.includes(feature);
}

/** @param {string} extension */
export function lacksExtension(extension) {
  return (
    (lacks("half-float") && /color_buffer_(half_)?float|OES_texture_(half_)?float$/i.test(extension)) ||
    (lacks("timer-query") && /disjoint_timer_query/i.test(extension))
  );
}

/** @param {Realm} realm */
export function emulateDevice(realm) {
  getter(realm.Document?.prototype, "hidden", () => device.hidden);
  getter(realm.Document?.prototype, "visibilityState", () => (device.hidden ? "hidden" : "visible"));
  // The real window has nothing to do with the viewport.
  if ("outerWidth" in realm) {
    getter(realm, "outerWidth", () => screen.width);
    getter(realm, "outerHeight", () => screen.height);
  }
  if (lacks("webgpu")) Reflect.deleteProperty(Object.getPrototypeOf(realm.navigator), "gpu");
  if (lacks("webgl2")) {
    for (const canvas of [realm.HTMLCanvasElement, realm.OffscreenCanvas]) {
      around(canvas?.prototype, "getContext", (_, [kind], proceed) => (kind === "webgl2" ? null : proceed()));
    }
  }
  if (realm !== globalThis.top) return;
  for (const [key, value] of Object.entries(settings.local_storage)) localStorage.setItem(key, value);
  for (const [key, value] of Object.entries(settings.session_storage)) sessionStorage.setItem(key, value);
}
