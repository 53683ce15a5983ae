/** What the page listens for and asks about, noted as it happens. */

import { after, around, quietly } from "../core/hooks.js";
import { watchEffects } from "./effects.js";

/** @type {WeakMap<object, Map<string, unknown>>} By the type of event, the last listener that was added. */
const listeners = new WeakMap();
/** @type {WeakSet<EventTarget>} Elements that have had a visitor's input. */
export const used = new WeakSet();
/** @type {Set<string>} */
export const askedQueries = new Set();

/** @param {Realm} realm */
export function watchListeners(realm) {
  if (!settings.pictures) return;
  /** @param {Event} event */
  const note = (event) => {
    if (event.isTrusted) for (const target of event.composedPath()) used.add(target);
  };
  quietly(() => {
    for (const type of ["pointerdown", "pointerover", "focusin"]) realm.addEventListener(type, note, true);
    if (settings.explores) for (const part of [stayInTab, watchEffects]) part(realm);
  });
  after(realm.EventTarget.prototype, "addEventListener", (self, [type, listener]) => {
    const target = self ?? realm;
    listeners.set(target, (listeners.get(target) ?? new Map()).set(String(type), listener));
  });
  after(realm, "matchMedia", (_, __, list) => askedQueries.add(list.media));
}

/**
 * A view that the gate added opens no window, and follows no link to another host.
 * @param {Realm} realm
 */
function stayInTab(realm) {
  around(realm, "open", () => null);
  realm.addEventListener("click", (event) => isToNewWindow(event) && event.preventDefault(), true);
  Reflect.get(realm, "navigation")?.addEventListener("navigate", (/** @type {any} */ event) => {
    if (realm === top && URL.parse(event.destination.url)?.origin !== location.origin) event.preventDefault();
  });
}

/** @param {Event} event */
const isToNewWindow = (event) =>
  event
    .composedPath()
    .some((each) => Reflect.get(each, "localName") === "a" && Reflect.get(each, "target") === "_blank");

/**
 * Its listener for any of these events, be that added or a handler such as `onclick`.
 * @param {any} target
 * @param {string[]} types
 */
export function listenerFor(target, types) {
  // Reading a handler would compile it, and throw what is wrong with it.
  /** @param {string} type */
  const find = (type) =>
    listeners.get(target)?.get(type) ?? target.getAttribute?.(`on${type}`) ?? target[`on${type}`];
  return types.map(find).find(Boolean);
}

/** @param {Element} element */
export const countListeners = (element) => listeners.get(element)?.size ?? 0;
