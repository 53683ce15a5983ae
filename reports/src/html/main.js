/** Starts report.html: the list of rows, its filters, the address of the open row, and the keyboard. */

import { hashOf, overview, rowInFull, WORDS } from "./detail.js";
import { el, fill, find } from "./dom.js";
import { Viewer } from "./viewer.js";

/** @import { Entry, Outline } from "./types.js" */

/** @type {Outline} */
const outline = JSON.parse(find("#outline").textContent ?? "");
/** @type {HTMLInputElement} */
const search = find("#search");
const viewer = new Viewer();
/** The statuses and suites to show. With none of a kind chosen, all of that kind show. */
const chosen = { status: new Set(), suite: new Set() };
/** @type {Entry | undefined} The overview when undefined. */
let opened;

function listed() {
  const words = search.value.toLowerCase().split(/\s+/);
  return outline.entries.filter(
    (entry) =>
      (chosen.status.size === 0 || chosen.status.has(entry.status)) &&
      (chosen.suite.size === 0 || chosen.suite.has(entry.suite)) &&
      words.every((word) => `${entry.name} ${entry.reasons}`.toLowerCase().includes(word)),
  );
}

/**
 * @param {"status" | "suite"} kind
 * @param {string} value
 */
function toggle(kind, value) {
  if (!chosen[kind].delete(value)) chosen[kind].add(value);
  find(`#filters [value="${value}"]`).ariaPressed = String(chosen[kind].has(value));
  drawRows();
}

/** @param {"status" | "suite"} kind */
function filters(kind) {
  return [...Map.groupBy(outline.entries, (entry) => entry[kind])].map(([value, entries]) => {
    const title = kind === "status" ? WORDS[entries[0].status] : value;
    const properties = { value, className: value, ariaPressed: "false", onclick: () => toggle(kind, value) };
    return el("button", properties, `${title} ${entries.length}`);
  });
}

function drawRows() {
  const rows = listed().map((entry) =>
    el(
      "a",
      { href: hashOf(entry), className: entry.status },
      el("span", {}, entry.name),
      el(
        "small",
        { className: "quiet" },
        el("b", {}, WORDS[entry.status]),
        ` ${entry.suite} · ${entry.gist}`,
      ),
    ),
  );
  const none = rows.length === 0 && el("p", { className: "quiet" }, "No row matches.");
  fill(find("#rows"), el("a", { href: "#" }, "Overview"), ...rows, none);
  markOpened();
}

function markOpened() {
  for (const link of find("#rows").querySelectorAll("a")) {
    link.ariaCurrent = String(link.hash === (opened ? hashOf(opened) : ""));
  }
  document.querySelector("#rows [aria-current=true]")?.scrollIntoView({ block: "nearest" });
}

function openAddress() {
  opened = outline.entries.find((entry) => hashOf(entry) === location.hash);
  fill(find("#detail"), ...(opened ? rowInFull(opened, viewer) : overview(outline))).scrollTop = 0;
  markOpened();
}

/** @param {Entry | undefined} entry */
function go(entry) {
  history.pushState(null, "", entry ? hashOf(entry) : "#");
  openAddress();
}

/** @param {number} by */
function step(by) {
  const stops = [undefined, ...listed()];
  const next = Math.max(0, stops.indexOf(opened)) + by;
  if (next in stops) go(stops[next]);
}

/** @type {Record<string, () => void>} */
const KEYS = {
  j: () => step(1),
  k: () => step(-1),
  f: () => outline.entries.some((entry) => entry.status === "fail") && toggle("status", "fail"),
  "/": () => search.select(),
  "?": () => find("#keys").togglePopover(),
};

addEventListener("keydown", (event) => {
  if (event.target === search) {
    if (event.key === "Enter") go(listed()[0]);
    if (event.key === "Enter" || event.key === "Escape") search.blur();
    return;
  }
  const slides = event.target instanceof HTMLInputElement && event.key.startsWith("Arrow");
  const action = KEYS[event.key] ?? (viewer.root.isConnected && viewer.keys[event.key]);
  if (!action || slides || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  action();
});
addEventListener("hashchange", openAddress);
search.oninput = drawRows;

document.title = `${outline.verdict} · ground-gate ${outline.label}`;
fill(find("#verdict"), outline.verdict).classList.add(outline.verdict.toLowerCase());
fill(find("#label"), outline.label);
fill(find("#tally"), outline.tally);
fill(find("#filters"), ...filters("status"), ...filters("suite"));
drawRows();
openAddress();
