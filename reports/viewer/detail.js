/** The main pane: the overview of the run, or one row in full. */

import { hashOf } from "./address.js";
import { copyButton } from "./copy.js";
import { el, fileUrl, listOf, pictureOf, prose, tableOf } from "./dom.js";
import { plotOf } from "./plot.js";

/** @import { Entry, Outline, Status } from "./types.js" */

const MAX_CARDS = 24;
/** A longer list of rows that changed alike starts folded. */
const MAX_UNFOLDED = 12;

/** @type {Record<Status, string>} */
export const WORDS = {
  fail: "FAIL",
  incomplete: "INCOMPLETE",
  intended: "INTENDED",
  content: "Content",
  within: "Within ULP",
  equivalent: "Same distribution",
  added: "Added",
  removed: "Removed",
  "not-applicable": "n/a",
  pass: "PASS",
};

/** @param {Status} status */
const badge = (status) => el("span", { className: `badge ${status}` }, WORDS[status]);

/**
 * A heading and its content, or nothing if there is no content.
 * @param {string} title
 * @param {Node | false} content
 */
const section = (title, content) => content && el("section", {}, el("h3", {}, title), content);

/** @param {string} text */
const toCopy = (text) =>
  el(
    "div",
    { className: "command" },
    el("pre", {}, text),
    copyButton("Copy", () => text),
  );

/** @param {string} name */
export function noSuchRow(name) {
  const advice = "The link may be from another run, or cut short. Pick a row from the list.";
  return el(
    "p",
    { className: "callout incomplete", role: "alert" },
    `This report has no row “${name}”. ${advice}`,
  );
}

/** @param {Outline} outline */
export function overview(outline) {
  const facts = outline.facts.flatMap(({ name, text, log }) => [
    el("dt", {}, name),
    el("dd", {}, ...prose(`${text} `), log !== null && el("a", { href: fileUrl(log) }, "log")),
  ]);
  const notable = outline.entries.filter(
    ({ status, is_folded }) => !is_folded && status !== "pass" && status !== "not-applicable",
  );
  const shown = notable.length > MAX_CARDS ? `, the first ${MAX_CARDS} of ${notable.length}` : "";
  const cards = el("div", { className: "cards" }, ...notable.slice(0, MAX_CARDS).map(card));
  const sweeps = outline.sweeps.map((sweep) => {
    const sheet = el("a", { href: fileUrl(sweep.sheet) }, pictureOf(sweep.sheet, sweep.title));
    return section(sweep.title, el("div", {}, sheet, tableOf(sweep.legend)));
  });
  return [
    el("h2", {}, "Overview"),
    listOf(outline.gaps, "callout incomplete"),
    section(`To review${shown}`, notable.length > 0 && cards),
    el("dl", {}, ...facts),
    listOf(outline.warnings, "callout incomplete"),
    ...sweeps,
    section("What became of each edit", outline.edits.rows.length > 0 && tableOf(outline.edits)),
    section("What was looked at", galleryOf(outline.entries)),
    section("Blocked requests", listOf(outline.blocked)),
    el("div", { id: "not-verified" }, section("What this run did not verify", listOf(outline.not_verified))),
    section("For a person: not verified by the gate", listOf(outline.manual, "manual")),
  ];
}

/** @param {Entry[]} entries */
function galleryOf(entries) {
  const small = entries.flatMap((entry) => {
    if (!entry.thumbnail) return [];
    const picture = Object.assign(pictureOf(entry.thumbnail, ""), { loading: "lazy" });
    return el("a", { href: hashOf(entry) }, picture, ...prose(entry.name));
  });
  return small.length > 0 && el("div", { className: "gallery" }, ...small);
}

/** @param {Entry} entry */
function causesOf({ causes }) {
  if (!causes?.length)
    return causes !== null && el("p", {}, "The gate looked for the cause, and found none.");
  const items = causes.map(({ line, diff }) =>
    el("li", {}, ...prose(line), diff.length > 0 && el("pre", {}, diff.join("\n"))),
  );
  return el("ol", { className: "causes" }, ...items);
}

/** @param {Entry} entry */
function card(entry) {
  const sheet =
    entry.close_ups[0] ?? entry.buffers.find(({ pictures }) => pictures?.sheet)?.pictures?.sheet ?? null;
  return el(
    "a",
    { href: hashOf(entry), className: `card ${entry.status}` },
    badge(entry.status),
    entry.headline || entry.name,
    el("p", { className: "quiet" }, ...prose(entry.place || entry.gist.split("\n")[0].slice(0, 240))),
    sheet !== null && pictureOf(sheet, "The base and the candidate"),
  );
}

/**
 * @param {Entry} entry
 * @param {import("./viewer.js").Viewer} viewer
 * @param {import("./accept.js").Acceptance} acceptance
 */
export function rowInFull(entry, viewer, acceptance) {
  const plots = entry.plots.length > 0 && el("div", { className: "plots" }, ...entry.plots.map(plotOf));
  const findings = entry.reasons.length > 0 || entry.opening !== null ? entry.reasons : [entry.gist];
  // A perf view's notes say how it was measured, such as that time ran out, and its figures depend on that.
  const [leading, trailing] = ["perf", "load"].includes(entry.suite) ? [entry.notes, []] : [[], entry.notes];
  const pictured = entry.buffers.filter(({ pictures }) => pictures);
  const unpictured = entry.buffers.filter(({ pictures }) => !pictures).map(({ name }) => name);
  return [
    el("h2", {}, badge(entry.status), entry.name),
    entry.headline !== "" && el("p", { className: "opening" }, entry.headline),
    entry.sources.length > 0 && el("p", { className: "sources" }, `Source: ${entry.sources.join(", ")}`),
    ...entry.close_ups.map((path) =>
      Object.assign(pictureOf(path, entry.headline), { className: "close-up" }),
    ),
    entry.opening !== null && !entry.opening.startsWith(entry.headline || "\n") && el("p", {}, entry.opening),
    causesOf(entry),
    listOf([...findings, ...leading], `callout ${entry.status}`),
    actionsOf(entry, findings, acceptance),
    alikeOf(entry),
    pictured.length > 0 && viewer.show(entry, pictured),
    unpictured.length > 0 &&
      el("p", { className: "quiet" }, `No pictures were kept of: ${unpictured.join(", ")}.`),
    section("Samples in ms: the band is the floor, and the dashes are the candidate's median", plots),
    ...entry.tables.map(tableOf),
    listOf(trailing),
    section("Run it alone", entry.rerun !== "" && toCopy(entry.rerun)),
    section(
      "The gate added this view. To keep it, add this to the config",
      !!entry.keep && toCopy(entry.keep),
    ),
  ];
}

/**
 * @param {Entry} entry
 * @param {string[]} findings
 * @param {import("./accept.js").Acceptance} acceptance
 */
function actionsOf(entry, findings, acceptance) {
  const box = acceptance.box(entry);
  const causes = (entry.causes ?? []).map(({ line, diff }) => [line, ...diff]);
  const others = entry.alike.length > 0 ? ` and the ${entry.alike.length} alike` : "";
  return el(
    "div",
    { className: "actions" },
    box && el("label", { title: "Key: x" }, box, `Accept this view${others}`),
    copyButton("Copy link", () => location.href),
    copyButton("Copy findings", () =>
      [`${WORDS[entry.status]} ${entry.name}`, entry.opening ?? [], ...causes, ...findings, ...entry.notes]
        .flat()
        .join("\n"),
    ),
  );
}

/** @param {Entry} entry */
function alikeOf(entry) {
  const links = entry.alike.map((name) => el("li", {}, el("a", { href: hashOf({ ...entry, name }) }, name)));
  const title = el("summary", {}, `${links.length} more changed in the same way`);
  const properties = { className: "alike", open: links.length <= MAX_UNFOLDED };
  return links.length > 0 && el("details", properties, title, el("ul", {}, ...links));
}
