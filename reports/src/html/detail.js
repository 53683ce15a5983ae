/** The main pane: the overview of the run, or one row in full. */

import { el, fileUrl, listOf, tableOf } from "./dom.js";
import { plotOf } from "./plot.js";

/** @import { Entry, Outline, Status } from "./types.js" */

const MAX_CARDS = 24;

/** @type {Record<Status, string>} */
export const WORDS = {
  fail: "FAIL",
  incomplete: "INCOMPLETE",
  intended: "INTENDED",
  within: "Within ULP",
  "not-applicable": "n/a",
  pass: "PASS",
};

/**
 * The address of a row, which can be passed on.
 * @param {Entry} entry
 */
export const hashOf = (entry) => `#${entry.suite}/${encodeURIComponent(entry.name).replaceAll("'", "%27")}`;

/** @param {Status} status */
const badge = (status) => el("span", { className: `badge ${status}` }, WORDS[status]);

/**
 * A heading and its content, or nothing if there is no content.
 * @param {string} title
 * @param {Node | false} content
 */
const section = (title, content) => content && el("section", {}, el("h3", {}, title), content);

/** @param {Outline} outline */
export function overview(outline) {
  const facts = outline.facts.flatMap(({ name, text, log }) => [
    el("dt", {}, name),
    el("dd", {}, `${text} `, log !== null && el("a", { href: fileUrl(log) }, "log")),
  ]);
  const notable = outline.entries.filter(({ status }) => status !== "pass" && status !== "not-applicable");
  const shown = notable.length > MAX_CARDS ? `, the first ${MAX_CARDS} of ${notable.length}` : "";
  const cards = el("div", { className: "cards" }, ...notable.slice(0, MAX_CARDS).map(card));
  const sweeps = outline.sweeps.map((sweep) => {
    const sheet = el(
      "a",
      { href: fileUrl(sweep.sheet) },
      el("img", { src: fileUrl(sweep.sheet), alt: "Sweep" }),
    );
    return section(`Sweep of ${sweep.case}`, el("div", {}, sheet, tableOf(sweep.legend)));
  });
  return [
    el("h2", {}, "Overview"),
    el("dl", {}, ...facts),
    listOf([...outline.gaps, ...outline.warnings], "callout incomplete"),
    section(`To review${shown}`, notable.length > 0 && cards),
    ...sweeps,
    section("Blocked requests", listOf(outline.blocked)),
    section("What this run did not verify", listOf(outline.not_verified)),
    section("For a person: not verified by the gate", listOf(outline.manual, "manual")),
  ];
}

/** @param {Entry} entry */
function card(entry) {
  const sheet = entry.buffers[0]?.pictures.sheet ?? null;
  return el(
    "a",
    { href: hashOf(entry), className: `card ${entry.status}` },
    badge(entry.status),
    entry.name,
    el("p", { className: "quiet" }, entry.gist.split("\n")[0].slice(0, 240)),
    sheet !== null && el("img", { src: fileUrl(sheet), alt: "Base, candidate and heatmap" }),
  );
}

/**
 * @param {Entry} entry
 * @param {import("./viewer.js").Viewer} viewer
 */
export function rowInFull(entry, viewer) {
  const plots = entry.plots.length > 0 && el("div", { className: "plots" }, ...entry.plots.map(plotOf));
  return [
    el("h2", {}, badge(entry.status), entry.name),
    listOf(entry.reasons.length > 0 ? entry.reasons : [entry.gist], `callout ${entry.status}`),
    entry.buffers.length > 0 && viewer.show(entry.buffers),
    section("Samples in ms: the band is the floor, and the dashes are the candidate's median", plots),
    ...entry.tables.map(tableOf),
    listOf(entry.notes),
    section("Run it alone", entry.rerun !== "" && el("pre", {}, entry.rerun)),
  ];
}
