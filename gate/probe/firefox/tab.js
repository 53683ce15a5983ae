/** Runs beside each page in its process, with Firefox's privileges, and reaches what no script of a page can. */

/** @type {(realm: any) => any} The probe that steps a frame. */
function probeOf(realm) {
  const own = realm.wrappedJSObject[Symbol.for("ground-gate")];
  return own ?? (realm.parent === realm ? undefined : probeOf(realm.parent));
}

/** @param {any} root */
function handOverClosedRoots(root) {
  for (const { openOrClosedShadowRoot: inner, ownerDocument } of root.querySelectorAll("*")) {
    if (!inner || inner.isUAWidget()) continue;
    if (inner.mode === "closed") probeOf(ownerDocument.defaultView)?.noteShadow(inner);
    handOverClosedRoots(inner);
  }
}

/**
 * No script can list an animation in a part of the browser's own, such as a progress bar's. It is taken to its end.
 * @param {any} event
 */
function finishBuiltIn({ originalTarget: target }) {
  if (!target.isNativeAnonymous && !target.containingShadowRoot?.isUAWidget()) return;
  for (const animation of target.getAnimations()) {
    if (Number.isFinite(animation.effect.getComputedTiming().endTime)) animation.finish();
  }
}

tab.addEventListener("DOMContentLoaded", (/** @type {Event} */ { target }) => handOverClosedRoots(target), true);
for (const type of ["animationstart", "transitionrun"]) tab.addEventListener(type, finishBuiltIn, true);

let lastComposited = 0;
/** @param {{ transactionId: number }} event */
function noteComposited({ transactionId }) {
  lastComposited = transactionId;
}
tab.addEventListener("MozAfterPaint", noteComposited, true);

tab.addMessageListener("ground-gate:paint", async () => {
  const { content } = tab;
  const { windowUtils } = content;
  const nextFrame = () => new Promise((resolve) => content.requestAnimationFrame(resolve));
  while (windowUtils.paintingSuppressed) await nextFrame();
  // The first frame paints what has changed, after its callbacks. A page with an animation may paint in every frame.
  await nextFrame().then(nextFrame);
  const { lastTransactionId } = windowUtils;
  while (windowUtils.isMozAfterPaintPending && lastComposited < lastTransactionId) await nextFrame();
  tab.sendAsyncMessage("ground-gate:painted");
});
