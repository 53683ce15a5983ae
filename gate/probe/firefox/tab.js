/** Runs beside each page in its process, with Firefox's privileges, and reaches what no script of a page can. */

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

/**
 * No script can list an animation of such a part, so it is taken to its end.
 * @param {any} doc
 */
function finishBuiltInAnimations(doc) {
  for (const element of elementsIn(doc)) {
    if (element.contentDocument) finishBuiltInAnimations(element.contentDocument);
    if (!/^(details|input|meter|progress|select|textarea)$/.test(element.localName)) continue;
    for (const animation of builtInParts(element).flatMap((part) => part.getAnimations?.() ?? [])) {
      if (Number.isFinite(animation.effect.getComputedTiming().endTime)) animation.finish();
    }
  }
}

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
  finishBuiltInAnimations(content.document);
  // The first frame paints what has changed, after its callbacks. A page with an animation may paint in every frame.
  await nextFrame().then(nextFrame);
  const { lastTransactionId } = windowUtils;
  while (windowUtils.isMozAfterPaintPending && lastComposited < lastTransactionId) await nextFrame();
  tab.sendAsyncMessage("ground-gate:painted");
});
