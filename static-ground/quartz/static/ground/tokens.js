/** Tokens out: turns the 8x8 sample into the sixteen tokens of the CSS wash, and keeps them for the next page. */

import { FULL, numbersIn } from "./palette.js";
import { SIDE } from "./readback.js";

/** Read by ground-cache.inline.js. */
const CACHE_KEY = "gamecult-wash-sample";
/** How far down the wash's middle stop lies, as in ground.scss. */
const MIDDLE_STOP = 0.44;
const LIGHTS = [0, 1, 2].map((index) => `--gamecult-light-${index}`);
const OUTPUT = /^--gamecult-(ground|light)-/;

const root = document.documentElement.style;

/** A token's text, and the 8-bit levels by which its changes are measured. @typedef {{ text: string, levels: number[] }} Token */

/** @type {(colours: number[][]) => number[]} */
const mean = (colours) =>
  [0, 1, 2].map((channel) => colours.reduce((sum, colour) => sum + colour[channel], 0) / colours.length);

/** @type {(from: number[], to: number[], share: number) => number[]} */
const mix = (from, to, share) => from.map((level, channel) => level + (to[channel] - level) * share);

/** @type {(levels: number[]) => Token} */
const hexToken = (levels) => ({
  text: `#${levels.map((level) => Math.round(level).toString(16).padStart(2, "0")).join("")}`,
  levels,
});

/** Takes the sampled tokens off the root, so that the stylesheet's seeds are in force. */
function removeTokens() {
  for (const name of [...root]) if (OUTPUT.test(name)) root.removeProperty(name);
}

/** @param {(storage: Storage) => void} change */
function changeCache(change) {
  try {
    change(sessionStorage);
  } catch {
    // Storage is blocked or full. The next page starts from its seeds.
  }
}

/** Hands the wash back to the seeds, here and on the next page. */
export function restoreSeeds() {
  removeTokens();
  changeCache((storage) => storage.removeItem(CACHE_KEY));
}

/** The lights as the stylesheet places them. Cached tokens hide the seeds, so those go: call it just before a write. */
function readSeeds() {
  removeTokens();
  const style = getComputedStyle(document.documentElement);
  return LIGHTS.map((name) => {
    const [hue, at, radius] = ["", "-at", "-r"].map((part) => style.getPropertyValue(name + part).trim());
    const [x = 0, y = 0] = numbersIn(at).map((percent) => Math.min(Math.max(percent / 100, 0), 1));
    return { name, hue: numbersIn(hue), at, radius, x, y };
  });
}

/**
 * @param {Uint8Array} texels
 * @param {ReturnType<typeof readSeeds>} seeds
 * @param {number} intensity
 */
function tokensOf(texels, seeds, intensity) {
  const rows = Array.from({ length: SIDE }, (_, fromTop) =>
    Array.from({ length: SIDE }, (_, column) => {
      const start = 4 * ((SIDE - 1 - fromTop) * SIDE + column);
      return [...texels.subarray(start, start + 3)];
    }),
  );
  const stops = [0, 3, 6].map((row) => mean(rows.slice(row, row + 2).flat()));

  /** @type {Record<string, Token>} */
  const tokens = { "--gamecult-ground-mean": hexToken(mean(rows.flat())) };
  for (const [index, stop] of stops.entries()) tokens[`--gamecult-ground-${index}`] = hexToken(stop);
  for (const { name, hue: seedHue, at, radius, x, y } of seeds) {
    const [column, row] = [x, y].map((share) => Math.min(Math.floor(share * SIDE), SIDE - 1));
    const texel = rows[row][column];
    const under =
      y < MIDDLE_STOP
        ? mix(stops[0], stops[1], y / MIDDLE_STOP)
        : mix(stops[1], stops[2], (y - MIDDLE_STOP) / (1 - MIDDLE_STOP));
    // The faintest light that, laid over the stops, gives the texel. Under a level of excess it has no hue to tell.
    const excess = Math.max(0, ...texel.map((level, i) => (level - under[i]) / (FULL - under[i])));
    const lit = excess * FULL > 1;
    const hue = lit ? mix(under, texel, 1 / excess).map((level) => Math.max(Math.round(level), 0)) : seedHue;
    // The stylesheet multiplies by the wash again.
    const alpha = lit ? Math.min(excess / intensity, 1) : 0;
    tokens[name] = { text: hue.join(" "), levels: hue };
    tokens[`${name}-a`] = { text: alpha.toFixed(4), levels: [alpha * FULL] };
    tokens[`${name}-at`] = { text: at, levels: [] };
    tokens[`${name}-r`] = { text: radius, levels: [] };
  }
  return tokens;
}

export class TokenWriter {
  /** @type {ReturnType<typeof readSeeds> | undefined} */
  #seeds;
  /** @type {Record<string, Token>} */
  #written = {};

  /**
   * Sets each token that has moved by more than a level since it was last set.
   * @param {Uint8Array} texels
   * @param {ReturnType<typeof import("./palette.js").readPalette>} palette
   */
  write(texels, palette) {
    this.#seeds ??= readSeeds();
    const moved = Object.entries(tokensOf(texels, this.#seeds, palette.uniforms.intensity)).filter(
      ([name, { levels }]) =>
        this.#written[name]?.levels.some((old, i) => Math.abs(levels[i] - old) > 1) ?? true,
    );
    if (!moved.length) return;
    for (const [name, token] of moved) {
      root.setProperty(name, token.text);
      this.#written[name] = token;
    }
    const tokens = Object.fromEntries(Object.entries(this.#written).map(([name, { text }]) => [name, text]));
    changeCache((storage) => storage.setItem(CACHE_KEY, JSON.stringify({ palette: palette.id, tokens })));
  }
}
