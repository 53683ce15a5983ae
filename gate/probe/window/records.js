/** What only a document leaves for the gate: properties set on the root's style, and scripts that failed. */

import { clock } from "../core/clock.js";
import { gate } from "../core/console.js";
import { around, tell } from "../core/hooks.js";

/**
 * A module whose import does not load throws nothing, and leaves a page that two builds would agree on.
 * @param {Event} event
 */
function tellUnrun({ target }) {
  const { localName, src } = /** @type {HTMLScriptElement} */ (target);
  if (localName !== "script" || (src && !src.startsWith(`${location.origin}/`))) return;
  tell({
    kind: "gap",
    gap: { kind: "script-never-ran", script: src ? src.slice(location.origin.length) : null },
  });
}

/** @param {Realm} realm */
export function watchRecords(realm) {
  realm.addEventListener("error", tellUnrun, true);
  around(realm.CSSStyleDeclaration.prototype, "setProperty", (style, [name], proceed) => {
    if (style !== document.documentElement?.style) return proceed();
    const before = style.getPropertyValue(name);
    proceed();
    const value = style.getPropertyValue(name);
    gate.styleWrites.push({ ms: clock.now, name, value, changed: value !== before });
  });
}
