/** Makes a page's scrollbar independent of when the browser first laid the page out. */

import { holdStyle } from "./dom.js";

/** A page of more screens cannot come to fit by gaining a scrollbar's width. */
const MOST_SCREENS = 2;

/**
 * Chrome begins its first layout with a scrollbar, and keeps it if the page overflows beside it. So a page that only just
 * fits has one if all of it had arrived by then, and none if it had not. Once it has loaded, it is laid out without.
 * @param {Realm} realm
 */
export function settleScrollbar(realm) {
  const layOutAgain = () => {
    const { documentElement: root, scrollingElement: scroller } = realm.document;
    if (settings.phone || !scroller || scroller.clientWidth >= realm.innerWidth) return;
    if (scroller.scrollHeight > MOST_SCREENS * realm.innerHeight) return;
    const hidden = holdStyle(root, { overflow: "hidden" });
    root.getBoundingClientRect();
    hidden.cancel();
    root.getBoundingClientRect();
  };
  realm.addEventListener("load", layOutAgain, { once: true });
}
