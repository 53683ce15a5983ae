/** A square in the corner of the view. By its colour the gate knows when a timed frame has reached the screen. */

/** @import { Mark } from "../protocol.js" */
import { quietly, real } from "../core/hooks.js";
import { roots } from "./dom.js";

/** Of the view's longer side. It is four pixels of the gate's film. */
const MARK_SHARE = 1 / 16;
/** @type {Mark["colour"][]} They take turns, so that no picture of the frame before has the one that is awaited. */
const MARK_COLOURS = [
  [255, 0, 255],
  [0, 255, 0],
];
const { timeOrigin: realOrigin } = performance;

/** @type {{ holder: HTMLElement, square: HTMLElement } | undefined} */
let markParts;
let [marksShown, markTouches] = [0, 0];
let isFilming = false;
/** @type {Promise<number>[]} */
let otherFramesMs = [];

/** The page's selectors do not reach into a closed root, and its holder takes no room. */
function makeMark() {
  const [holder, square] = [1, 2].map(() => document.createElementNS("http://www.w3.org/1999/xhtml", "div"));
  holder.style.cssText = "all: initial !important; display: contents !important";
  square.popover = "manual";
  quietly(() => holder.attachShadow({ mode: "closed" })).append(square);
  return { holder, square };
}

/** Puts it over everything, a little changed, and gives its colour if it can be seen there. */
function showMark() {
  const root = document.documentElement;
  // A view transition is drawn over even the top layer.
  if (!root || !visualViewport || root.matches(":is(:active-view-transition)")) return null;
  markParts ??= makeMark();
  const { holder, square } = markParts;
  if (!holder.isConnected) root.append(holder);
  const { offsetLeft, offsetTop, width, height } = visualViewport;
  const side = Math.max(width, height) * MARK_SHARE;
  const colour = MARK_COLOURS[marksShown % MARK_COLOURS.length];
  square.style.cssText = `inset: ${offsetTop}px auto auto ${offsetLeft}px; width: ${side}px; height: ${side}px;
    margin: 0; border: 0; padding: 0; pointer-events: none; will-change: opacity; background: rgb(${colour});
    opacity: ${markTouches++ % 2 ? 0.98 : 0.99}`;
  // What the page has put in the top layer since would lie over it.
  if (roots().some((each) => each.querySelector(":modal, :popover-open"))) square.togglePopover(false);
  square.togglePopover(true);
  return square.checkVisibility() ? colour : null;
}

/**
 * A handler of the pointer may change the page before a timed frame, and a framework's scheduler after it. The film
 * drops pictures that come so close together. But no real frame begins until the one before it is rasterised.
 */
async function timeOtherFrame() {
  ignoreChanges();
  // After a frame that shows nothing new, the browser would wait for a sixtieth of a second.
  showMark();
  await new Promise(real.frame);
  const began = real.now();
  watchChanges();
  await new Promise(real.frame);
  return real.now() - began;
}

const changeWatcher = new MutationObserver(() => otherFramesMs.push(timeOtherFrame()));

function watchChanges() {
  const all = { subtree: true, childList: true, attributes: true, characterData: true };
  if (isFilming) for (const root of roots()) changeWatcher.observe(root, all);
}

/** For the timed frame itself. */
export const ignoreChanges = () => changeWatcher.disconnect();

/**
 * Marks the real frame that is running, if it is being filmed.
 * @returns {Mark | null}
 */
export function markFrame() {
  if (!isFilming) return null;
  marksShown++;
  const colour = showMark();
  // The next mark must differ from the last that was seen.
  if (!colour) marksShown--;
  watchChanges();
  return colour && { colour, epoch_ms: realOrigin + real.now() };
}

/**
 * Begins or ends the filming of a frame, and gives the time of the other real frames that changed the page so far.
 * @param {boolean} filming
 */
export async function setFilming(filming) {
  const timed = otherFramesMs;
  [isFilming, otherFramesMs] = [filming, []];
  if (filming) watchChanges();
  else ignoreChanges();
  return (await Promise.all(timed)).reduce((sum, ms) => sum + ms, 0);
}
