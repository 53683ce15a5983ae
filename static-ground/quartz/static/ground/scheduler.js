/** The one animation-frame loop, held to 30 frames a second on a display of any rate. */

export const FRAME_MS = 1000 / 30;
/** Browsers round their timestamps, so a frame this early counts as on time. */
const SLACK_MS = 2;

/**
 * Calls `frame` on the cadence until it answers false, and never in a hidden tab.
 * @param {(now: number) => boolean} frame
 * @returns {() => void} Starts the loop, or starts it again.
 */
export function createScheduler(frame) {
  let requested = false;
  let due = -Infinity;

  /** @param {number} now */
  function tick(now) {
    requested = false;
    if (document.hidden) return;
    if (now >= due - SLACK_MS) {
      // A frame that is a little late keeps the beat. A very late one starts a new beat.
      due = (now - due < FRAME_MS / 2 ? due : now) + FRAME_MS;
      if (!frame(now)) return;
    }
    wake();
  }

  function wake() {
    if (requested) return;
    requested = true;
    requestAnimationFrame(tick);
  }

  document.addEventListener("visibilitychange", wake);
  return wake;
}
