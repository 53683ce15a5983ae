/**
 * A transition starts only from a style that the browser has worked out, and while a page loads it does that whenever it
 * has time for a frame. So the probe has it done before and after each script that reaches into the document.
 */

import { around, counters, getter } from "../core/hooks.js";

const FINDERS =
  "getElementById getElementsByClassName getElementsByName getElementsByTagName querySelector querySelectorAll";
const afterScript = queueMicrotask.bind(globalThis);

/**
 * No frame comes before the body and its style sheets have. A style from then would start transitions that nobody sees.
 * @param {Document} doc
 */
function couldBeShown(doc) {
  /** @type {NodeListOf<HTMLLinkElement>} */
  const links = doc.querySelectorAll("head > link[rel=stylesheet i][href]:not([disabled])");
  const blocks = (/** @type {HTMLLinkElement} */ link) =>
    !link.sheet && matchMedia(link.media || "all").matches;
  return doc.body !== null && ![...links].some(blocks);
}

/** @param {Realm} realm */
export function settleFirstStyles(realm) {
  // The hooks would be timed.
  if (settings.real_spin) return;
  const firstFrame = counters.frames;
  let isInScript = false;
  // To list the animations, the browser brings every style up to date.
  const restyle = () => couldBeShown(realm.document) && realm.document.getAnimations();
  /** @param {() => unknown} proceed */
  const reach = (proceed) => {
    if (!isInScript && counters.frames === firstFrame) {
      isInScript = true;
      restyle();
      afterScript(() => {
        restyle();
        isInScript = false;
      });
    }
    return proceed();
  };
  around(realm.Document.prototype, FINDERS, (_, __, proceed) => reach(proceed));
  for (const name of ["documentElement", "body"])
    getter(realm.Document.prototype, name, (_, native) => reach(native));
}
