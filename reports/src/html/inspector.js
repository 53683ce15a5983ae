/** The table of one pixel: its raw values in both builds, and the distance between them. */

import { tableOf } from "./dom.js";
import { channelsAt, distance, isFloat } from "./samples.js";

/** @import { Samples } from "./types.js" */

/**
 * @param {(Samples | null)[]} samples The base's and the candidate's.
 * @param {{x: number, y: number}} pixel
 * @param {boolean} identifiers
 */
export function inspector(samples, pixel, identifiers) {
  const [base, candidate] = samples.map((buffer) => channelsAt(buffer, pixel));
  const cells = (/** @type {number[] | null} */ values) => values?.map(shortest) ?? Array(4).fill("none");
  const rows = [
    ["Base", ...cells(base)],
    ["Candidate", ...cells(candidate)],
  ];
  const format = samples[0]?.format;
  let kind = "";
  if (base && candidate && format && format === samples[1]?.format) {
    const apart = base.map((value, channel) => distance(format, value, candidate[channel]));
    const [unit, drift] = identifiers ? ["Apart", 0] : isFloat(format) ? ["ULP16", 2] : ["Levels", 1];
    const worst = Math.max(...apart);
    kind = worst === 0 ? "equal" : worst <= drift ? "drift" : "flip";
    rows.push([`${unit}: ${kind}`, ...apart.map((value) => String(Number(value.toPrecision(6))))]);
  }
  const table = tableOf({ head: [`Pixel (${pixel.x}, ${pixel.y})`, "R", "G", "B", "A"], rows });
  table.className += ` ${kind}`;
  return table;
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
