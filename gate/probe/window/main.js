/** The probe's entry: installs it in a document, and answers the gate's calls. */

/** @import { PageProbe, ScopeProbe } from "../protocol.js" */
import { clock } from "../core/clock.js";
import { valueFor } from "../core/console.js";
import { device } from "../core/device.js";
import { advance, host, paintIfShown } from "../core/frames.js";
import { counters, PROBE, real, scope, tell } from "../core/hooks.js";
import { governScope, idleState, scopeCalls } from "../core/scope.js";
import { hasTimeouts } from "../core/timers.js";
import { listBuffers } from "../gpu/buffers.js";
import { surfaces } from "../gpu/surfaces.js";
import { GlContext } from "../gpu/webgl/context.js";
import { listEffects } from "../survey/effects.js";
import { watchListeners } from "../survey/heard.js";
import { survey } from "../survey/main.js";
import {
  adoptAnimation,
  advanceAnimations,
  countNewAnimations,
  hasUnfinishedAnimation,
  isAnimating,
  placeSvgAnimations,
} from "./animations.js";
import { governAudio } from "./audio.js";
import { watchAwaiting } from "./awaiting.js";
import { expireCookies, governCookies } from "./cookies.js";
import { scrollToCoveredBar } from "./covering.js";
import { documents, findAll, findAllVisible, findVisible, locate, noteShadow, watchDom } from "./dom.js";
import { isEasing, noteEasing } from "./easing.js";
import { settleFirstStyles } from "./first-styles.js";
import { follow, followed } from "./follow.js";
import { resized, scrollRested } from "./input.js";
import { label, requestIcons } from "./label.js";
import { silence, watchLeaving } from "./leaving.js";
import { setFilming } from "./mark.js";
import { countLargestPaints, measureFrame, watchTimedLoad } from "./measure.js";
import {
  frameIndex,
  framing,
  noteShownCanvases,
  placedCanvases,
  scrollToUndrawn,
  shownElsewhere,
  startUp,
  ungoverned,
  watchPlacement,
} from "./placement.js";
import { watchRecords } from "./records.js";
import { governRefresh, timeRefreshes } from "./refresh.js";
import { focus, show } from "./reveal.js";
import {
  emptyCanvases,
  finishScreenshot,
  holdStill,
  prepareScreenshot,
  removeElements,
} from "./screenshot.js";
import { settleScrollbar } from "./scrollbar.js";
import { scrollBack, scrolling, scrollSubject } from "./scrolling.js";
import { advanceVideos, governVideos, hasPlayingVideo } from "./videos.js";

/** @type {ScopeProbe & PageProbe} */
const calls = {
  ...scopeCalls,
  advance: async (...args) => ({ frames: await advance(...args), idle: idleState() }),
  scrollRested,
  resized,
  locate,
  focus,
  show,
  survey,
  listEffects,
  prepareScreenshot,
  finishScreenshot,
  scrollSubject,
  scrollBack,
  scrollToCoveredBar,
  scrollToUndrawn,
  isEasing,
  requestIcons,
  label,
  countNewAnimations,
  countLargestPaints,
  countVisible: (selector) => findAllVisible(selector).length,
  silence,
  isAnimating: hasUnfinishedAnimation,
  holdStill,
  emptyCanvases,
  async list(numbered, shown) {
    framing.isShown = window === top || shown.includes(scope.order.split(".")[0]);
    return {
      ...(await listBuffers(placedCanvases(), numbered)),
      shown: shownElsewhere().filter(
        (tag) => window === top || !tag.startsWith("frame ") || tag.includes("#"),
      ),
      ungoverned: ungoverned(),
      animating: hasUnfinishedAnimation(),
      scrolling: window === top ? scrolling() : null,
      timers_pending: hasTimeouts(),
      random_calls: counters.randomCalls,
    };
  },
  startUp: () => ({ ...startUp(), timers_pending: hasTimeouts() }),
  isVisible: (selector) => findVisible(selector) !== undefined,
  scrollTo: (left, top) => void window.scrollTo({ left, top, behavior: "instant" }),
  setHidden(hidden) {
    device.hidden = hidden;
    for (const doc of documents()) doc.dispatchEvent(new Event("visibilitychange", { bubbles: true }));
  },
  loseContext(selector) {
    const context = surfaces.get(/** @type {HTMLCanvasElement} */ (findAll(selector)[0]))?.gpu;
    if (!(context instanceof GlContext)) return false;
    context.mayBeLost = true;
    context.gl.getExtension("WEBGL_lose_context")?.loseContext();
    return new Promise((resolve) =>
      context.gl.canvas.addEventListener("webglcontextlost", () => resolve(true)),
    );
  },
  followed,
  setFilming,
};

/** With the calls that take or give more than JSON. */
const probe = {
  ...calls,
  valueFor,
  /** @param {Realm} realm */
  install(realm) {
    for (const part of [
      watchDom,
      governScope,
      governCookies,
      governVideos,
      governAudio,
      settleScrollbar,
      settleFirstStyles,
      governRefresh,
      watchAwaiting,
      watchPlacement,
      watchRecords,
      watchLeaving,
      watchTimedLoad,
      watchListeners,
    ])
      part(realm);
    removeElements();
  },
  follow,
  measureFrame,
  adoptAnimation,
  noteShadow,
};

/**
 * The probe of the outermost ancestor that this frame can reach.
 * @param {Window} frame
 * @returns {typeof probe | undefined}
 */
function probeAbove(frame) {
  if (frame === top) return undefined;
  const { parent } = frame;
  return (
    probeAbove(parent) ?? (Object.getPrototypeOf(parent) === null ? undefined : Reflect.get(parent, PROBE))
  );
}

/** @type {(frame: Window) => number[]} */
const framePath = (frame) => (frame === top ? [] : [...framePath(frame.parent), frameIndex(frame)]);

/** Frames of one origin share a probe. One of another origin is a scope of its own, which the gate steps. */
function start() {
  // The gate's script runs in a frame that is sandboxed without scripts, but none of its callbacks would.
  if (matchMedia("(scripting: none)").matches) return;
  const shared = probeAbove(window);
  if (shared) return shared.install(window);
  const isPage = window === top;
  Object.assign(host, {
    // The browser gives no real frames to a frame of another origin that is out of sight.
    inFrame: isPage ? real.frame : host.inFrame,
    paint() {
      removeElements();
      timeRefreshes();
      placeSvgAnimations(clock.now);
      return isPage ? new Promise(real.frame) : paintIfShown();
    },
    beforeFrame: advanceVideos,
    animate: advanceAnimations,
    isMoving: () => isAnimating() || hasPlayingVideo(),
    afterFrame(/** @type {number} */ frameMs, /** @type {boolean} */ resting) {
      removeElements();
      noteShownCanvases();
      expireCookies();
      timeRefreshes();
      if (resting) noteEasing(frameMs);
    },
  });
  if (!isPage) {
    scope.order = `frame ${framePath(window).join(".")}`;
    tell({ kind: "foreign-frame" });
  }
  Object.defineProperty(window, PROBE, { value: probe });
  probe.install(window);
}
start();
