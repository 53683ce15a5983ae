/** Waits for the browser to act on input that it handles in real time. */

import { real } from "../core/hooks.js";

/** A wheel scrolls on the compositor, and the page hears of it some real frames later. */
export async function scrollRested() {
  let quietSince = real.now();
  const heard = () => {
    quietSince = real.now();
  };
  addEventListener("scroll", heard, true);
  for (let frames = 0; frames < 4 || real.now() - quietSince < 150; frames++) await new Promise(real.frame);
  removeEventListener("scroll", heard, true);
}

/**
 * @param {number} width
 * @param {number} height
 */
export async function resized(width, height) {
  // A phone may lay the page out wider than its screen, and zoom out.
  /** @type {(shown: number | undefined, wanted: number) => boolean} */
  const differs = (shown, wanted) => Math.abs((shown ?? 0) * (visualViewport?.scale ?? 1) - wanted) > 1;
  const isInner = () => Math.abs(innerWidth - width) <= 1 && Math.abs(innerHeight - height) <= 1;
  while (!isInner() && (differs(visualViewport?.width, width) || differs(visualViewport?.height, height)))
    await new Promise(real.frame);
}
