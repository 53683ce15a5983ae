/** Tells a canvas that waits for its visitor from one that could not be drawn. */

import { after } from "../core/hooks.js";
import { frameRequests } from "../core/timers.js";
import { canvasApis } from "../gpu/canvases.js";
import { findAll } from "./dom.js";

const INPUTS = [
  "click",
  "dblclick",
  "pointerdown",
  "pointerup",
  "pointermove",
  "pointerenter",
  "mousedown",
  "mouseup",
  "mousemove",
  "mouseenter",
  "mouseover",
  "touchstart",
  "keydown",
  "keyup",
  "input",
  "change",
  "submit",
  "drop",
  "scroll",
  "wheel",
];
const pageHas = { listened: false, beenDenied: false };

/** @param {Realm} realm */
export function watchAwaiting(realm) {
  if (!settings.pictures) return;
  after(realm.EventTarget.prototype, "addEventListener", (_, [type]) => {
    pageHas.listened ||= INPUTS.includes(type);
  });
  after(realm.IntersectionObserver.prototype, "observe", () => {
    pageHas.listened = true;
  });
  after(realm.HTMLCanvasElement.prototype, "getContext", (canvas) => {
    pageHas.beenDenied ||= !canvasApis.has(canvas);
  });
  after(realm.GPU?.prototype, "requestAdapter", async (_, __, asked) => {
    if (!(await asked.catch(() => null))) pageHas.beenDenied = true;
  });
}

/**
 * For a canvas with nothing in it: the page answers input, was refused no GPU, and has no loop that should be drawing.
 * @param {object} canvas
 */
export function awaitsVisitor(canvas) {
  if (pageHas.beenDenied || (canvasApis.has(canvas) && frameRequests.size > 0)) return false;
  /** @param {object} target */
  const hasHandler = (target) => INPUTS.some((type) => Reflect.get(target, `on${type}`));
  return pageHas.listened || [window, document, ...findAll("*")].some(hasHandler);
}
