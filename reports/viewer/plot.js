/** The plot of a perf metric: each round's samples, against the band of its floor around the base's median. */

import { el, fill } from "./dom.js";

/** @import { Arm, Plot } from "./types.js" */

const AREA = { left: 44, right: 352, top: 24, bottom: 164 };
/** @type {Arm[]} */
const ARMS = ["base", "control", "candidate"];

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {...(Node | string | null)} children
 */
function shape(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, String(value));
  return fill(node, ...children);
}

/** @param {Plot} plot */
export function plotOf({ name, samples, centre, candidate, floor }) {
  const { left, right, top, bottom } = AREA;
  const band = [centre * (1 - (floor ?? 0)), centre * (1 + (floor ?? 0))];
  const values = [...ARMS.flatMap((arm) => samples[arm]), ...band];
  const margin = (Math.max(...values) - Math.min(...values)) * 0.1 || centre * 0.01 || 1;
  const [low, high] = [Math.max(0, Math.min(...values) - margin), Math.max(...values) + margin];
  const rounds = Math.max(...ARMS.map((arm) => samples[arm].length));
  const x = (/** @type {number} */ round) => left + ((round + 0.5) / rounds) * (right - left);
  const y = (/** @type {number} */ value) => bottom - ((value - low) / (high - low)) * (bottom - top);
  const rule = (/** @type {number} */ value) => ({ x1: left, x2: right, y1: y(value), y2: y(value) });
  const short = (/** @type {number} */ value) => String(Number(value.toPrecision(3)));

  const axis = [low, (low + high) / 2, high].flatMap((value) => [
    shape("line", rule(value)),
    shape(
      "text",
      { x: left - 6, y: y(value) + 3, "text-anchor": "end" },
      String(Number(value.toPrecision(4))),
    ),
  ]);
  const dots = ARMS.flatMap((arm) =>
    samples[arm].map((value, round) => {
      const title = shape("title", {}, `${arm}, round ${round + 1}: ${short(value)} ms`);
      return shape("circle", { class: arm, cx: x(round), cy: y(value), r: 2.6 }, title);
    }),
  );
  const legend = ARMS.flatMap((arm, at) => [
    shape("rect", { class: arm, x: left + at * 58, y: 6, width: 7, height: 7, rx: 4 }),
    shape("text", { x: left + at * 58 + 11, y: 13 }, arm),
  ]);
  const [ceiling, height] = [y(band[1]), y(Math.max(low, band[0])) - y(band[1])];
  const picture = shape(
    "svg",
    { viewBox: "0 0 360 184", role: "img", "aria-label": `Samples of ${name}, by round` },
    ...axis,
    floor === null
      ? null
      : shape("rect", { class: "floor", x: left, y: ceiling, width: right - left, height }),
    candidate === null ? null : shape("line", { class: "median", ...rule(candidate) }),
    ...dots,
    ...legend,
    shape("text", { x: left, y: bottom + 15 }, "round 1"),
    shape("text", { x: right, y: bottom + 15, "text-anchor": "end" }, String(rounds)),
  );
  const note = floor === null ? " (not judged)" : ` (floor ±${short(floor * 100)}%)`;
  return el("figure", {}, el("figcaption", {}, name, el("span", { className: "quiet" }, note)), picture);
}
