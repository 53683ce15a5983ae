/** The table of one pixel: its raw values in both builds, and how they differ. */

import { tableOf } from "./dom.js";
import { channelsAt, distance, isFloat } from "./samples.js";

/** @import { Format, Samples } from "./types.js" */

/** @typedef {{kind: string, title: string, cells: string[]}} Difference */

/**
 * A row for each channel, so that whole numbers fit on a phone.
 * @param {(Samples | null)[]} samples The base's and the candidate's.
 * @param {{x: number, y: number}} pixel
 * @param {"light" | "ids" | "means"} holds
 */
export function inspector(samples, pixel, holds) {
  const [base, candidate] = samples.map((buffer) => channelsAt(buffer, pixel));
  const format = samples[0]?.format;
  const comparable = base && candidate && format && format === samples[1]?.format;
  const difference = comparable
    ? { light: apart, ids: sameOrNot, means: byChance }[holds](format, base, candidate)
    : null;
  const names = holds === "ids" ? [1, 2, 3, 4].map((part) => `Id part ${part}`) : ["R", "G", "B", "A"];
  const rows = names.map((name, at) => [
    name,
    ...[base, candidate].map((values) => (values ? shortest(values[at]) : "none")),
    difference?.cells[at] ?? "",
  ]);
  const head = [`Pixel (${pixel.x}, ${pixel.y})`, "Base", "Candidate", difference?.title ?? ""];
  const table = tableOf({ head, rows });
  table.className += ` ${difference?.kind ?? ""}`;
  return table;
}

/** @type {(format: Format, base: number[], candidate: number[]) => Difference} */
function apart(format, base, candidate) {
  const distances = base.map((value, channel) => distance(format, value, candidate[channel]));
  const [unit, drift] = isFloat(format) ? ["ULP16", 2] : ["Levels", 1];
  const worst = Math.max(...distances);
  const kind = worst === 0 ? "equal" : worst <= drift ? "drift" : "flip";
  return { kind, title: `${unit}: ${kind}`, cells: distances.map((it) => String(Number(it.toPrecision(6)))) };
}

/**
 * One pixel of a random scene says nothing by itself.
 * @type {(format: Format, base: number[], candidate: number[]) => Difference}
 */
function byChance(_, base, candidate) {
  const cells = base.map((value, at) => String(Number((candidate[at] - value).toPrecision(3))));
  return { kind: "equal", title: "Apart, on average", cells };
}

/**
 * Identifiers are names: one is no nearer to its neighbour than to any other.
 * @type {(format: Format, base: number[], candidate: number[]) => Difference}
 */
function sameOrNot(format, base, candidate) {
  const cells = base.map((value, at) => (distance(format, value, candidate[at]) === 0 ? "same" : "changed"));
  return cells.includes("changed")
    ? { kind: "flip", title: "Another identifier", cells }
    : { kind: "equal", title: "Same identifier", cells };
}

/**
 * The fewest digits that still name this 32-bit float.
 * @param {number} value
 */
function shortest(value) {
  if (Object.is(value, -0)) return "-0";
  for (let digits = 1; digits <= 9 && !Number.isInteger(value); digits++) {
    const rounded = Number(value.toPrecision(digits));
    if (Math.fround(rounded) === value) return String(rounded);
  }
  return String(value);
}
