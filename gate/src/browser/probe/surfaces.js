/** What WebGL and WebGPU have in common: surfaces, the targets drawn for them, and the count of what was drawn. */

import { counters, real } from "./hooks.js";

/** @typedef {"u8" | "f16" | "f32" | "u32"} Format */
/** @typedef {{ points: number, lines: number, triangles: number }} Elements */
/**
 * RGBA samples. A half-float target may come as `f32`, which the gate narrows without loss.
 * @typedef {{ samples: ArrayBufferView<ArrayBuffer>, wire: Format, bottomUp: boolean }} Pixels
 */
/**
 * Something drawn into: a canvas, or one image of a texture.
 * @typedef {object} Target
 * @property {string} label The shader's or texture's name, if it has one.
 * @property {number} width
 * @property {number} height
 * @property {Format} format
 * @property {boolean} readable False for a multisampled target, which is seen once it is resolved.
 * @property {number} attachment
 * @property {number} lastDraw
 * @property {number} frame The frame that `elements` counts.
 * @property {Elements} elements
 * @property {() => Pixels | Promise<Pixels>} read
 */
/**
 * A canvas with a GPU context, or a WebGPU device.
 * @typedef {object} Gpu
 * @property {Set<Target>} targets Those off screen, in the order first drawn.
 * @property {Target | undefined} last
 * @property {() => void | Promise<unknown>} finish Waits for the GPU.
 * @property {() => void} inspect Tells the gate of any errors.
 */
/**
 * @typedef {object} Surface
 * @property {HTMLCanvasElement | OffscreenCanvas} canvas
 * @property {Gpu} gpu
 * @property {Target} screen
 * @property {{ target: Target, lastDraw: number }[]} behind The float targets as they stood at its last draw.
 */

/** @type {Gpu[]} */
export const gpus = [];
/** @type {Map<HTMLCanvasElement | OffscreenCanvas, Surface>} */
export const surfaces = new Map();

export const drawing = {
  serial: 0,
  /** The real time of this frame's first draw. */
  began: /** @type {number | null} */ (null),
  /** While passes are timed: the real milliseconds in each. */
  passMs: /** @type {Map<string, number> | null} */ (null),
};

/** @returns {Elements} */
export function noElements() {
  return { points: 0, lines: 0, triangles: 0 };
}

/**
 * @param {Pick<Target, "width" | "height" | "format" | "read"> & Partial<Target>} facts
 * @returns {Target}
 */
export function newTarget(facts) {
  return {
    label: "",
    readable: true,
    attachment: 0,
    lastDraw: 0,
    frame: -1,
    elements: noElements(),
    ...facts,
  };
}

/**
 * Counts one draw call.
 * @param {string} topology As WebGPU names it, or `line-loop`. A fan counts as a strip.
 * @param {number} vertices
 * @param {number} instances
 * @param {Elements} into
 */
export function countDraw(topology, vertices, instances, into) {
  counters.drawCalls++;
  counters.vertices += vertices * instances;
  const [shape, joined] = topology.split("-");
  const corners = shape === "point" ? 1 : shape === "line" ? 2 : 3;
  const each = joined === "list" ? vertices / corners : joined === "loop" ? vertices : vertices - corners + 1;
  into[/** @type {keyof Elements} */ (`${shape}s`)] += Math.max(0, Math.floor(each)) * instances;
  return into;
}

/**
 * @param {Elements} into
 * @param {Elements} more
 */
export function addElements(into, more) {
  into.points += more.points;
  into.lines += more.lines;
  into.triangles += more.triangles;
}

/** @param {Target} target */
export function isFloat(target) {
  return target.readable && target.format.startsWith("f");
}

/**
 * Notes a draw, clear or copy into some targets.
 * @param {Gpu} gpu
 * @param {Target[]} targets
 * @param {Elements} elements
 * @param {Surface} [surface] Given when the target is its canvas.
 */
export function noteDraw(gpu, targets, elements, surface) {
  drawing.began ??= real.now();
  drawing.serial++;
  if (surface && (gpu.last !== surface.screen || surface.screen.frame !== counters.frames)) {
    counters.renders++;
    surface.behind = [...gpu.targets]
      .filter(isFloat)
      .map((target) => ({ target, lastDraw: target.lastDraw }));
  }
  for (const target of targets) {
    if (target.frame !== counters.frames) target.elements = noElements();
    target.frame = counters.frames;
    target.lastDraw = drawing.serial;
    addElements(target.elements, elements);
    if (target !== surface?.screen && target.readable) gpu.targets.add(target);
  }
  gpu.last = targets[0];
}

/**
 * Forgets a target that is about to be deleted, keeping its pixels if a canvas was drawn from it.
 * @param {Gpu} gpu
 * @param {Target} target
 */
export function retire(gpu, target) {
  const shown = [...surfaces.values()].some(({ behind }) => behind.some((float) => float.target === target));
  if (gpu.targets.delete(target) && shown && settings.pictures) {
    const pixels = target.read();
    target.read = () => pixels;
  }
  if (gpu.last === target) gpu.last = undefined;
}

/**
 * @param {Gpu} gpu
 * @param {Target} target
 */
export function passName(gpu, target) {
  const place = [...gpu.targets].indexOf(target);
  return target.label || (place >= 0 ? `pass ${place + 1}` : target.readable ? "canvas" : "multisampled");
}

/**
 * @param {string} pass
 * @param {number} ms
 */
export function addPassTime(pass, ms) {
  drawing.passMs?.set(pass, (drawing.passMs.get(pass) ?? 0) + ms);
}
