/** Prints how many pixels of two PNG files differ at all, by pixelmatch. */

import { readFileSync } from "node:fs";
import pixelmatch from "pixelmatch";
import { PNG } from "pngjs";

const [base, cand] = process.argv.slice(2).map((path) => PNG.sync.read(readFileSync(path)));
console.log(
  pixelmatch(base.data, cand.data, null, base.width, base.height, { threshold: 0, includeAA: true }),
);
