/** A seeded spiral galaxy: splats for its clouds, lines for its chart, points for its stars. */

/**
 * @typedef {object} SceneNode
 * @property {number} id What the pick buffer holds for it. Zero is kept for "nothing".
 * @property {string} name
 * @property {"points" | "lines" | "splats"} kind
 * @property {Float32Array<ArrayBuffer>} vertices Each element, once for each corner of its two triangles.
 * @property {number} vertexCount
 *
 * @typedef {object} Element
 * @property {number[]} at
 * @property {number} size
 * @property {number[]} [reach] To a line's other end, or along a splat's long axis.
 * @property {number[]} colour Linear RGB, and opacity.
 */

/** A vertex is three vec4s: position and size, reach, colour. */
export const ATTRIBUTES = 3;
export const KINDS = /** @type {const} */ (["points", "lines", "splats"]);

const STARS_PER_ARM = 1500;
const CLOUDS_PER_ARM = 90;
const TURN = 2 * Math.PI;

let seed = 20260101;

/** Park and Miller's generator, in (0, 1). */
function random() {
  seed = (seed * 48271) % 2147483647;
  return seed / 2147483647;
}

/** Nearly normal, with a deviation of 1. */
const spread = () => 2 * (random() + random() + random()) - 3;

/** @type {(count: number, make: (share: number) => Element) => Element[]} */
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index / count));

/** @type {(from: number[], to: number[], share: number) => number[]} */
const mix = (from, to, share) => from.map((value, index) => value + (to[index] - value) * share);

/** @type {(radius: number, angle: number) => number[]} */
const polar = (radius, angle) => [radius * Math.cos(angle), 0, radius * Math.sin(angle)];

/** @type {(at: number[], width: number) => number[]} */
const scatter = (at, width) => at.map((value, axis) => value + spread() * width * (axis === 1 ? 0.35 : 1));

/** @type {(arm: number, along: number) => number[]} */
const spiral = (arm, along) => polar(0.12 + 1.05 * along, arm * Math.PI + 6.4 * along ** 0.75);

/** @type {(from: number[], to: number[]) => number[]} */
const between = (from, to) => to.map((value, axis) => value - from[axis]);

/** @param {number} arm */
const clouds = (arm) =>
  times(CLOUDS_PER_ARM, (along) => ({
    at: scatter(spiral(arm, along), 0.03),
    size: 0.018 + 0.035 * random(),
    reach: between(spiral(arm, along), spiral(arm, along + 0.012)),
    colour: [
      ...mix([0.9, 0.2, 0.42], [0.06, 0.3, 1], Math.min(1, along + 0.5 * random())),
      0.17 - 0.1 * along,
    ],
  }));

const core = () =>
  times(14, (inward) => ({
    at: scatter([0, 0, 0], 0.04 * (1 - inward)),
    size: 0.1 - 0.085 * inward,
    reach: scatter([0, 0, 0], 0.06 * (1 - inward)),
    colour: [...mix([1.1, 0.45, 0.16], [3, 2.2, 1.3], inward), 0.08 + 0.25 * inward],
  }));

/** @param {number} radius */
const ring = (radius) =>
  times(96, (round) => ({
    at: polar(radius, TURN * round),
    size: 1,
    reach: between(polar(radius, TURN * round), polar(radius, TURN * (round + 1 / 96))),
    colour: [0.15, 0.45, 0.6, 0.35],
  }));

const ticks = () =>
  times(120, (round) => ({
    at: polar(1.3, TURN * round),
    size: 1.2,
    reach: polar(Math.round(120 * round) % 10 ? 0.025 : 0.07, TURN * round),
    colour: [1, 0.62, 0.25, 0.6],
  }));

/** @param {number} arm */
const stars = (arm) =>
  times(STARS_PER_ARM, (share) => ({
    at: scatter(spiral(arm, share ** 1.3), 0.03 + 0.09 * random() ** 2),
    size: 0.35 + 1.5 * random() ** 9,
    colour: [...mix([3, 1.9, 1], [1.1, 1.7, 3], Math.min(1, share + 0.4 * random())), 0.3 + 0.7 * random()],
  }));

const halo = () =>
  times(400, () => ({
    at: [0, 0, 0].map(() => 2 * random() - 1),
    size: 0.3 + 0.6 * random() ** 4,
    colour: [1, 1.1, 1.4, 0.6 * random()],
  }));

/** @returns {SceneNode[]} */
export function seededNodes() {
  /** @type {[string, SceneNode["kind"], Element[]][]} */
  const parts = [
    ["clouds", "splats", [0, 1].flatMap(clouds)],
    ["core", "splats", core()],
    ["rings", "lines", [0.45, 0.88, 1.3].flatMap(ring)],
    ["ticks", "lines", ticks()],
    ["stars", "points", [0, 1].flatMap(stars)],
    ["halo", "points", halo()],
  ];
  return parts.map(([name, kind, elements], index) => {
    const corners = elements.flatMap(({ at, size, reach = [0, 0, 0], colour }) =>
      Array(6).fill([...at, size, ...reach, 0, ...colour]),
    );
    const vertices = new Float32Array(corners.flat());
    return { id: index + 1, name, kind, vertices, vertexCount: corners.length };
  });
}
