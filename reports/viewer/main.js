/** Starts report.html: opens the row that the address names, and listens to the keyboard. */

import { Acceptance } from "./accept.js";
import { addressed, hashOf } from "./address.js";
import { noSuchRow, overview, rowInFull } from "./detail.js";
import { fill, find } from "./dom.js";
import { RowList } from "./list.js";
import { termsIn } from "./terms.js";
import { Viewer } from "./viewer.js";

/** @import { Entry, Outline } from "./types.js" */

/** @type {Outline} */
const outline = JSON.parse(find("#outline").textContent ?? "");
const detail = find("#detail");
const viewer = new Viewer();
const acceptance = new Acceptance(outline);
const list = new RowList(outline.entries, acceptance);
/** @type {Entry | undefined} The overview when undefined. */
let opened;

function openAddress() {
  const { entry, name } = addressed(outline.entries, location.hash);
  opened = entry;
  const isUnverified = location.hash === "#not-verified";
  const parts = entry
    ? rowInFull(entry, viewer, acceptance)
    : [name !== "" && !isUnverified && noSuchRow(name), ...overview(outline)];
  fill(detail, ...parts).scrollTop = 0;
  detail.append(termsIn(detail));
  list.mark(opened);
}

/**
 * On a narrow screen the list takes the place of the pane.
 * @param {boolean} shown
 */
function showRows(shown) {
  document.body.classList.toggle("listing", shown);
  const count = outline.entries.filter((entry) => !entry.is_folded).length;
  fill(find("#show-rows"), shown ? "Close the list" : `All ${count} rows`).ariaExpanded = String(shown);
  if (shown)
    (
      document.querySelector("#rows [aria-current=true][href^='#'][href*='/']") ?? document.body
    ).scrollIntoView({ block: "nearest" });
}

function enterDetail() {
  showRows(false);
  detail.focus({ preventScroll: true });
  (
    detail.querySelector(location.hash === "#not-verified" ? "#not-verified" : ":scope > *") ?? detail
  ).scrollIntoView();
}

/** @param {Entry | undefined} entry */
function go(entry) {
  history.pushState(null, "", entry ? hashOf(entry) : "#");
  openAddress();
  enterDetail();
}

/** @param {number} by */
function step(by) {
  const stops = [undefined, ...list.listed()];
  const next = Math.max(0, stops.indexOf(opened)) + by;
  if (next in stops) go(stops[next]);
}

/** @type {Record<string, () => void>} */
const KEYS = {
  j: () => step(1),
  k: () => step(-1),
  x: () => opened && acceptance.toggle(opened),
  f: () => list.toggle("status", "fail"),
  "/": () => list.search.select(),
  "?": () => find("#keys").togglePopover(),
};

/**
 * Whether a key is the browser's, as Alt+Left is. Many layouts need Alt or AltGr to type a bracket.
 * @param {KeyboardEvent} event
 */
function isShortcut({ key, altKey, ctrlKey, metaKey }) {
  return metaKey || (altKey ? key !== "[" && key !== "]" : ctrlKey);
}

addEventListener("keydown", (event) => {
  if (event.defaultPrevented || isShortcut(event)) return;
  if (event.target === list.search) {
    if (event.key === "Enter" && list.listed().length > 0) go(list.listed()[0]);
    if (event.key === "Escape") list.search.blur();
    return;
  }
  const slides = event.target instanceof Element && event.target.matches("[type=range], .scroll");
  const action = KEYS[event.key] ?? (viewer.root.isConnected && viewer.keys[event.key]);
  if (!action || (event.key.startsWith("Arrow") && (slides || !viewer.isPinned))) return;
  event.preventDefault();
  action();
});
addEventListener("hashchange", () => {
  openAddress();
  enterDetail();
});
find("#skip").onclick = enterDetail;
find("#show-rows").onclick = () => showRows(!document.body.classList.contains("listing"));
find("#previous").onclick = KEYS.k;
find("#next").onclick = KEYS.j;
find("#to-unverified").onclick = enterDetail;
// The link of the open row changes no address.
find("#rows").onclick = ({ target }) => {
  if (target instanceof Element && target.closest("[aria-current=true]")) enterDetail();
};

document.title = `${outline.verdict} · ground-gate ${outline.label}`;
fill(find("#verdict"), outline.verdict).classList.add(outline.verdict.toLowerCase());
fill(find("#label"), outline.label);
fill(find("#tally"), outline.tally);
showRows(false);
openAddress();
if (location.hash !== "") enterDetail();
