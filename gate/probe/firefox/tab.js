/** Runs beside each page in its process, with Firefox's privileges, and reaches what no script of a page can. */

/** @type {any} */
const {
  ChromeUtils,
  Components: { interfaces: Ci },
  InspectorUtils,
} = globalThis;

/** @type {(realm: any) => any} The probe that steps a frame. */
function probeOf(realm) {
  const own = realm.wrappedJSObject[Symbol.for("ground-gate")];
  return own ?? (realm.parent === realm ? undefined : probeOf(realm.parent));
}

/**
 * The elements of a document, with those of the shadow roots that its markup and scripts have made.
 * @param {any} root
 * @returns {any[]}
 */
function elementsIn(root) {
  return [...root.querySelectorAll("*")].flatMap((element) => {
    const inner = element.openOrClosedShadowRoot;
    return inner && !inner.isUAWidget() ? [element, ...elementsIn(inner)] : [element];
  });
}

/** @param {Event} event */
function handOverClosedRoots({ target }) {
  for (const { openOrClosedShadowRoot: root, ownerDocument } of elementsIn(target)) {
    if (root && !root.isUAWidget()) probeOf(ownerDocument.defaultView)?.noteShadow(root);
  }
}
tab.addEventListener("DOMContentLoaded", handOverClosedRoots, true);

/** @type {(node: any) => any[]} The parts that the browser gives an element, such as a progress bar's. */
const builtInParts = (node) =>
  InspectorUtils.getChildrenForNode(node, true, false)
    .filter(
      (/** @type {any} */ part) =>
        part.isNativeAnonymous || part.containingShadowRoot?.isUAWidget() || part.isUAWidget?.(),
    )
    .flatMap((/** @type {any} */ part) => [part, ...builtInParts(part)]);

/** @type {Map<Animation, number>} Those that are held for a screenshot, each with its rate. */
const held = new Map();

/**
 * A frozen animation still creeps, so it is stopped at a round time. One that no script can list, of a built-in part or a
 * frame that runs no script, is taken to its end.
 * @param {any} doc
 */
function holdAnimations(doc) {
  const roots = [doc];
  const parts = [];
  for (const element of elementsIn(doc)) {
    if (element.contentDocument) holdAnimations(element.contentDocument);
    if (element.openOrClosedShadowRoot) roots.push(element.openOrClosedShadowRoot);
    const hasParts = /^(details|input|meter|progress|select|textarea)$/.test(element.localName);
    if (hasParts) parts.push(...builtInParts(element));
  }
  if (doc.defaultView.matchMedia("(scripting: none)").matches) parts.push(...roots);
  for (const animation of parts.flatMap((part) => part.getAnimations?.() ?? [])) {
    if (Number.isFinite(animation.effect.getComputedTiming().endTime)) animation.finish();
  }
  for (const animation of roots.flatMap((root) => root.getAnimations())) {
    const { playState, playbackRate, currentTime, timeline } = animation;
    if (playState !== "running" || timeline !== doc.timeline || held.has(animation)) continue;
    held.set(animation, playbackRate);
    Object.assign(animation, { playbackRate: 0, currentTime: Math.round(currentTime * 10) / 10 });
  }
}

tab.addMessageListener("ground-gate:release", () => {
  for (const [animation, rate] of held) animation.playbackRate = rate;
  held.clear();
});

/** The probe makes a delayed refresh by its own clock. The tab keeps this, since the browser holds it only weakly. */
tab.refreshListener = {
  QueryInterface: ChromeUtils.generateQI([
    "nsIWebProgressListener",
    "nsIWebProgressListener2",
    "nsISupportsWeakReference",
  ]),
  /** @type {(progress: unknown, url: unknown, delayMs: number) => boolean} */
  onRefreshAttempted: (_, __, delayMs) => delayMs === 0,
};
const progress = /** @type {any} */ (tab).docShell
  .QueryInterface(Ci.nsIInterfaceRequestor)
  .getInterface(Ci.nsIWebProgress);
progress.addProgressListener(tab.refreshListener, progress.NOTIFY_REFRESH);

let lastComposited = 0;
/** @param {any} event */
function noteComposited({ transactionId }) {
  lastComposited = transactionId;
}
tab.addEventListener("MozAfterPaint", noteComposited, true);

tab.addMessageListener("ground-gate:paint", async () => {
  const { content } = tab;
  const { windowUtils } = content;
  const nextFrame = () => new Promise((resolve) => content.requestAnimationFrame(resolve));
  while (windowUtils.paintingSuppressed) await nextFrame();
  holdAnimations(content.document);
  // The first frame paints what has changed, after its callbacks. A page with an animation may paint in every frame.
  await nextFrame().then(nextFrame);
  const { lastTransactionId } = windowUtils;
  while (windowUtils.isMozAfterPaintPending && lastComposited < lastTransactionId) await nextFrame();
  tab.sendAsyncMessage("ground-gate:painted");
});
