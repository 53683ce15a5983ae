/** A `<meta>` refresh, which the browser times by the real clock. Its own is called off, and a timer takes its place. */

import { afterDelay } from "../core/timers.js";
import { documents } from "./dom.js";

/** Whole seconds, then perhaps a URL, as HTML's "shared declarative refresh steps" read them. */
const REFRESH = /^\s*(?=[\d.])(\d*)[\d.]*(?:[;,\s]\s*[;,]?\s*(?:url\s*=\s*)?(?:'([^']*)|"([^"]*)|(.*)))?/is;

/** @type {WeakSet<Element>} */
const timedRefreshes = new WeakSet();
/** @type {WeakMap<Document, Set<string>>} */
const refreshTargets = new WeakMap();

/** Sets a timer for each refresh that has none yet. One with no delay is the browser's to make. */
export function timeRefreshes() {
  for (const doc of documents().filter(({ readyState }) => readyState === "complete")) {
    for (const meta of doc.querySelectorAll("meta[http-equiv=refresh i]")) {
      const [, seconds, ...urls] = REFRESH.exec(meta.getAttribute("content") ?? "") ?? [];
      const target = URL.parse(urls.join("") || doc.URL, doc.baseURI)?.href;
      if (timedRefreshes.has(meta) || !Number(seconds) || !target) continue;
      timedRefreshes.add(meta);
      refreshTargets.set(doc, (refreshTargets.get(doc) ?? new Set()).add(target));
      afterDelay(Number(seconds) * 1000, () => {
        if (!doc.defaultView) return;
        if (target === doc.URL) doc.location.reload();
        else doc.location[Number(seconds) > 1 ? "assign" : "replace"](target);
      });
    }
  }
}

/** @param {Realm} realm */
export function governRefresh(realm) {
  /** @param {any} event */
  const callOff = (event) => {
    // A script that navigates is on the stack, below this function.
    const byScript = (new Error().stack ?? "").split("\n").length > 2;
    if (byScript || event.userInitiated || event.navigationType === "traverse") return;
    timeRefreshes();
    if (!refreshTargets.get(realm.document)?.has(event.destination.url)) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  Reflect.get(realm, "navigation")?.addEventListener("navigate", callOff);
}
