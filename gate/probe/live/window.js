/** The entry in a document, in a load in real time. */

/** @import { PageProbe } from "../protocol.js" */
import { PROBE, real } from "../core/hooks.js";
import { findVisible, locate, watchDom } from "../window/dom.js";
import { follow, followed } from "../window/follow.js";
import { resized, scrollRested } from "../window/input.js";
import { observe, onWall, see, seeRequest } from "./milestones.js";
import { IDLE, liveCalls, watchScope } from "./scope.js";

/** @type {Pick<PageProbe, "advance" | "isVisible" | "locate" | "scrollTo" | "scrollRested" | "resized" | "loseContext" | "followed">} */
const livePageCalls = {
  advance: () => new Promise(real.frame).then(() => ({ frames: 1, idle: IDLE })),
  isVisible: (selector) => findVisible(selector) !== undefined,
  locate,
  scrollTo: (left, top) => void window.scrollTo({ left, top, behavior: "instant" }),
  scrollRested,
  resized,
  // The step is about what follows a loss, and not about speed.
  loseContext: () => true,
  followed,
};

/** @param {Event} event Its response ends with the frame that follows its handlers. */
function timeResponse({ isTrusted, timeStamp }) {
  const end = () => see({ kind: "response", ms: real.now() - timeStamp });
  if (isTrusted) real.frame(() => real.postTask(end, { priority: "user-blocking" }));
}

function watchPage() {
  see({ kind: "document", at: onWall(0) });
  observe("navigation", (entry) => entry.responseEnd && seeRequest(entry));
  observe("paint", ({ name, startTime }) => {
    if (name === "first-contentful-paint") see({ kind: "first-paint", at: onWall(startTime) });
  });
  observe("largest-contentful-paint", ({ startTime }) =>
    see({ kind: "largest-paint", at: onWall(startTime) }),
  );
  observe("longtask", ({ duration }) => see({ kind: "long-task", ms: duration }));
  observe("layout-shift", ({ value, hadRecentInput }) => hadRecentInput || see({ kind: "shift", value }));
}

watchScope();
for (const type of ["pointerdown", "pointerup", "pointermove", "click", "keydown", "keyup", "wheel"])
  addEventListener(type, timeResponse, { capture: true, passive: true });
if (window === top) {
  watchDom(window);
  watchPage();
  Object.defineProperty(window, PROBE, { value: { ...liveCalls, ...livePageCalls, follow } });
}
