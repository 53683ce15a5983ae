/** The probe's entry in a worker of any kind. It runs before the worker's first line. */

/** @import { ScopeProbe } from "../protocol.js" */
import { clock } from "../core/clock.js";
import { device } from "../core/device.js";
import { host, paintIfShown } from "../core/frames.js";
import { around, counters, PROBE, scope } from "../core/hooks.js";
import { canvasTags, receivedCanvases } from "../core/messages.js";
import { governScope, scopeCalls, serving } from "../core/scope.js";
import { hasTimeouts } from "../core/timers.js";
import { birthOf, governOwnChannel } from "../core/workers.js";
import { isDrawn, listBuffers } from "../gpu/buffers.js";
import { noteReadOut, placement } from "../gpu/canvases.js";
import { surfaces } from "../gpu/surfaces.js";

/** A canvas that was sent on has no size left here. */
const ownCanvases = () => [...receivedCanvases].filter((canvas) => canvas.width > 0);

/** @type {string[] | null} The tags of the canvases that the page shows, once the gate has said. */
let shownTags = null;
placement.isVisible = (canvas) => {
  const tag = canvasTags.get(canvas);
  return tag !== undefined && (shownTags?.includes(tag) ?? true);
};

/** @type {ScopeProbe} */
const workerCalls = {
  ...scopeCalls,
  async list(numbered, shown) {
    shownTags = shown;
    // The first real frame hands the picture to the compositor, and the second begins once that has it.
    for (const _ of [1, 2]) await host.paint();
    const drawn = [...surfaces.values()].filter(({ screen }) => screen.lastDraw).map(({ canvas }) => canvas);
    const canvases = [...new Set([...ownCanvases(), ...drawn])];
    const placed = canvases.map((canvas) => ({ canvas, id: "", place: null, tag: canvasTags.get(canvas) }));
    return {
      ...(await listBuffers(placed, numbered)),
      shown: [],
      ungoverned: [],
      scrolling: null,
      animating: false,
      timers_pending: hasTimeouts(),
      random_calls: counters.randomCalls,
    };
  },
  startUp: () => ({
    drawn: ownCanvases().filter(isDrawn).length,
    waiting: !ownCanvases().every(isDrawn),
    timers_pending: hasTimeouts(),
  }),
  setHidden: (hidden) => void Object.assign(device, { hidden }),
  holdStill() {},
  emptyCanvases() {},
};

/**
 * A request that a service worker has taken must not hold the clock, since its handler may be waiting on a timer.
 * @param {any} self
 */
function watchRequests(self) {
  self.addEventListener("fetch", (/** @type {any} */ event) => {
    if (new URL(event.request.url).pathname.startsWith("/.ground-gate/")) event.stopImmediatePropagation();
  });
  around(self.FetchEvent.prototype, "respondWith", ({ request: { url } }, [response], proceed) => {
    proceed();
    serving.push(url);
    Promise.allSettled([response]).then(() => serving.splice(serving.indexOf(url), 1));
  });
}

function start() {
  /** @type {any} */
  const self = globalThis;
  const birth = birthOf();
  if (birth) {
    Object.defineProperty(self, "name", { value: birth.name, writable: true, configurable: true });
    Object.assign(scope, { order: birth.order, isServed: () => birth.served });
    clock.epoch = birth.origin;
  }
  // A worker runs no microtasks inside a real frame, so callbacks run as tasks, and a real frame shows each result.
  host.paint = () => (ownCanvases().length ? paintIfShown() : undefined);
  host.beforeFrame = host.paint;

  Object.defineProperty(self, PROBE, { value: workerCalls });
  governScope(self);
  around(self.OffscreenCanvas.prototype, "transferToImageBitmap", (canvas, _, proceed) => {
    noteReadOut(canvas);
    return proceed();
  });
  if (scope.kind === "service") watchRequests(self);
  else governOwnChannel(self);
}
start();
