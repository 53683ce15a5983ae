/** The `focus` and `show` steps. */

import { findAll, findVisible, lineage } from "./dom.js";
import { isOnScreen } from "./scrolling.js";

/** @param {string} selector */
export function focus(selector) {
  const element = /** @type {HTMLElement | undefined} */ (findVisible(selector));
  element?.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
  element?.focus(/** @type {FocusOptions} */ ({ preventScroll: true, focusVisible: true }));
  return element !== undefined;
}

/** @param {any} element */
function unhide(element) {
  /** @type {(name: string, value: string) => void} */
  const force = (name, value) => element.style?.setProperty(name, value, "important");
  if (element.matches("dialog:not([open])")) element.showModal();
  if (element.matches("[popover]:not(:popover-open)")) element.showPopover();
  if (element.matches("details")) element.open = true;
  // The browser's own list of choices is in no screenshot.
  if (element.matches("select")) element.size = element.querySelectorAll("option, optgroup").length;
  element.removeAttribute("hidden");
  const style = getComputedStyle(element);
  if (style.display === "none") force("display", "revert");
  if (style.visibility !== "visible") force("visibility", "visible");
  if (style.opacity === "0") force("opacity", "1");
}

/** @param {string} selector */
export function show(selector) {
  const element = /** @type {HTMLElement | undefined} */ (findAll(selector)[0]);
  if (!element) return false;
  lineage(element).reverse().forEach(unhide);
  const scrollTo = () => element.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
  scrollTo();
  const clips = getComputedStyle(element).overflow !== "visible";
  const styles = [
    "transition: none;",
    isOnScreen(element) ? "" : "transform: none; translate: none; scale: none; left: 0; top: 0;",
    clips && element.scrollHeight > element.clientHeight
      ? "height: auto; max-height: none; -webkit-line-clamp: none; field-sizing: content; overflow: visible;"
      : "",
    clips && element.scrollWidth > element.clientWidth ? "min-width: max-content; overflow: visible;" : "",
  ];
  element.style.cssText += styles.join("").replaceAll(";", " !important;");
  scrollTo();
  return true;
}
