/** What a visitor's input did to the page's elements, apart from how that looks. */

const MOST_EFFECTS = 2000;

/** @type {Set<string>} */
const effects = new Set();

/** @param {MutationRecord} change */
function note({ type, target, attributeName, addedNodes, removedNodes }) {
  const name = attributeName ?? "";
  // A style attribute holds places, which move with the layout.
  const value = name && name !== "style" ? /** @type {Element} */ (target).getAttribute(name) : "";
  const nodes = [addedNodes, removedNodes].map((all) => Array.from(all, (node) => node.nodeName).join());
  if (effects.size < MOST_EFFECTS)
    effects.add([type, target.nodeName, name, value?.slice(0, 200), ...nodes].join(" "));
}

/** @param {Realm} realm */
export function watchEffects(realm) {
  const observer = new realm.MutationObserver((changes) => changes.forEach(note));
  const begin = () =>
    observer.observe(realm.document, {
      subtree: true,
      attributes: true,
      childList: true,
      characterData: true,
    });
  for (const type of ["pointerover", "pointerdown", "focusin", "keydown"])
    realm.addEventListener(type, begin, true);
}

export const listEffects = () => [...effects].sort().join("\n").toWellFormed();
