/**
 * A transition starts only from a style that the browser has worked out, and while a page loads it does that whenever it
 * has time for a frame. So the probe has it done between the page's scripts, as if a frame had always come.
 */

import { around, counters, getter, quietly } from "../core/hooks.js";

/** Nothing says when a script begins, but it goes through one of these to reach an element. */
const FINDERS =
  "getElementById getElementsByClassName getElementsByName getElementsByTagName querySelector querySelectorAll";
const HOLDERS = ["documentElement", "head", "body", "currentScript", "images", "forms", "links"];
const afterScript = queueMicrotask.bind(globalThis);

/** @param {Document} doc */
function awaitsSheets(doc) {
  if (doc.readyState === "complete") return false;
  /** @type {NodeListOf<HTMLLinkElement>} */
  const links = doc.querySelectorAll("head > link[rel=stylesheet i][href]:not([disabled])");
  return quietly(() => [...links].some(({ sheet, media }) => !sheet && matchMedia(media || "all").matches));
}

/**
 * The end of the markup and an image's arrival race the style sheets. The page hears of them once those have come.
 * @param {Realm} realm
 * @param {() => void} beforeHandlers
 */
function holdEarlyEvents(realm, beforeHandlers) {
  /** @type {[EventTarget, Event][]} */
  const held = [];
  /** @param {Event} event */
  const hear = (event) => {
    const { type, target, bubbles, isTrusted } = event;
    if (!target || !isTrusted) return;
    beforeHandlers();
    if (!awaitsSheets(realm.document)) {
      for (const [own, copy] of held.splice(0)) own.dispatchEvent(copy);
    } else if (type === "DOMContentLoaded" || target instanceof realm.HTMLImageElement) {
      event.stopImmediatePropagation();
      held.push([target, new realm.Event(type, { bubbles })]);
    }
  };
  for (const type of ["DOMContentLoaded", "readystatechange"]) realm.addEventListener(type, hear, true);
  for (const type of ["load", "error"]) realm.document.addEventListener(type, hear, true);
}

/** @param {Realm} realm */
export function settleFirstStyles(realm) {
  // The hooks would be timed.
  if (settings.real_spin) return;
  const firstFrame = counters.frames;
  let isInScript = false;
  /** To list the animations, the browser brings every style up to date. No frame comes before the body and its sheets. */
  const restyle = ({ document: doc } = realm) => doc.body && !awaitsSheets(doc) && doc.getAnimations();
  const aroundScript = () => {
    if (isInScript || counters.frames !== firstFrame) return;
    isInScript = true;
    restyle();
    afterScript(() => {
      restyle();
      isInScript = false;
    });
  };
  /** @param {() => unknown} proceed */
  const reach = (proceed) => {
    aroundScript();
    return proceed();
  };
  around(realm.Document.prototype, FINDERS, (_, __, proceed) => reach(proceed));
  for (const name of HOLDERS) getter(realm.Document.prototype, name, (_, native) => reach(native));
  holdEarlyEvents(realm, aroundScript);

  // A callback may change an element that it already has.
  const changes = new realm.MutationObserver(() =>
    counters.frames === firstFrame ? aroundScript() : changes.disconnect(),
  );
  const watch = () => changes.observe(realm.document, { subtree: true, childList: true, attributes: true });
  realm.addEventListener("readystatechange", watch, { capture: true, once: true });
}
