/** Sees a page that scrolls itself by script, moving a tall wrapper a part of the way in each frame. */

import { FRAME_MS } from "../core/frames.js";
import { frameRequests } from "../core/timers.js";
import { lineage } from "./dom.js";

/** CSS pixels in a frame below which it stands still. */
const LEAST_STEP = 0.02;
/** It has arrived once it has stood for so many frames. One that rounds its place makes its last moves far apart. */
const STILL_FRAMES = 20;
/** A move that has not slowed down in so many frames is an animation, and has no end to wait for. */
const STEADY_FRAMES = 40;

/** @type {WeakMap<Element, { at: number, slowest: number, still: number, steady: number }>} */
const wrappers = new WeakMap();
let easing = false;

/**
 * Call it after each frame.
 * @param {number} frameMs
 */
export function noteEasing(frameMs) {
  easing = false;
  if (frameRequests.size === 0) return;
  const central = document.elementFromPoint(innerWidth / 2, innerHeight / 2);
  const styled = document.querySelectorAll("[style*=transform], [style*=translate]");
  for (const element of new Set([...(central ? lineage(central) : []), ...styled])) {
    const { x, y, width, height } = element.getBoundingClientRect();
    if (height <= innerHeight && width <= innerWidth) continue;
    const own = wrappers.get(element) ?? { at: x + y, slowest: 0, still: STILL_FRAMES, steady: 0 };
    const step = Math.abs(x + y - own.at);
    const isLong = frameMs > FRAME_MS;
    const hasSlowed = step > LEAST_STEP && (isLong || step < 0.9 * own.slowest);
    // A long frame with no move shows that an earlier one was a scroll's own jump.
    own.still = step > LEAST_STEP ? 0 : isLong ? STILL_FRAMES : own.still + 1;
    Object.assign(own, { at: x + y }, hasSlowed ? { slowest: step, steady: 0 } : { steady: own.steady + 1 });
    wrappers.set(element, own);
    easing ||= own.still < STILL_FRAMES && own.steady < STEADY_FRAMES;
  }
}

export const isEasing = () => easing;
