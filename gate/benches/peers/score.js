/** The gate's main measures of two finite RGBA16F frames, as plain scalar JavaScript. */

import { readFileSync } from "node:fs";

/** @param {number} bits */
function fromHalf(bits) {
  const exponent = (bits >> 10) & 31;
  const fraction = bits & 1023;
  const size = exponent === 0 ? fraction * 2 ** -24 : (1024 + fraction) * 2 ** (exponent - 25);
  return bits & 0x8000 ? -size : size;
}

const HALVES = Float32Array.from({ length: 65536 }, (_, bits) => fromHalf(bits));

/** @param {number} size */
function step(size) {
  return size < 2 ** -14 ? 2 ** -24 : 2 ** (Math.floor(Math.log2(size)) - 10);
}

/**
 * @param {Uint16Array} base
 * @param {Uint16Array} cand
 * @param {number} width
 * @param {number} height
 */
function score(base, cand, width, height) {
  const across = Math.ceil(width / 4);
  const tiles = new Float64Array(across * Math.ceil(height / 4));
  const changes = new Float64Array(tiles.length);
  let drift = 0;
  let flips = 0;
  let farthest = 0;
  let largestFlip = 0;
  let peak = 0;
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) {
      const tile = (y >> 2) * across + (x >> 2);
      let worst = 0;
      for (let channel = 0; channel < 4; channel++) {
        const at = (y * width + x) * 4 + channel;
        const a = HALVES[base[at]];
        const b = HALVES[cand[at]];
        const distance = Math.abs(a - b) / step(Math.max(Math.abs(a), Math.abs(b)));
        worst = Math.max(worst, distance);
        if (channel === 3) continue;
        tiles[tile] += a;
        changes[tile] += b - a;
        peak = Math.max(peak, Math.abs(a));
        if (distance > 2) largestFlip = Math.max(largestFlip, Math.abs(a - b));
      }
      if (worst > 2) flips++;
      else if (worst > 0) drift++;
      farthest = Math.max(farthest, worst);
    }
  }
  const sum = (/** @type {Float64Array} */ values) => values.reduce((total, value) => total + value, 0);
  const p999 = changes.map(Math.abs).sort()[Math.ceil((tiles.length * 999) / 1000) - 1];
  return {
    drift,
    flips,
    max_distance: farthest,
    largest_flip: largestFlip / peak,
    energy_change: sum(changes) / sum(tiles),
    tile_p999: p999 / tiles.reduce((a, b) => Math.max(a, b)),
  };
}

const [base, cand] = process.argv
  .slice(2, 4)
  .map((path) => new Uint16Array(Uint8Array.from(readFileSync(path)).buffer));
const [width, height, rounds] = process.argv.slice(4).map(Number);
const runs = Array.from({ length: rounds }, () => {
  const start = performance.now();
  return { score: score(base, cand, width, height), ms: performance.now() - start };
});
console.log(JSON.stringify(runs.sort((a, b) => a.ms - b.ms)[rounds >> 1]));
