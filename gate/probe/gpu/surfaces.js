/** What WebGL and WebGPU have in common: canvases, the targets drawn for them, and the count of what was drawn. */

/** @import { Format } from "../protocol.js" */
/** @import { Content } from "./contents.js" */
import { counters, onLeave, real } from "../core/hooks.js";

/**
 * Elements drawn. The counts of an indirect draw are in a GPU buffer, so they come `later`.
 * @typedef {{ points: number, lines: number, triangles: number, later?: (() => Promise<Tally>)[] }} Tally
 */
/**
 * RGBA samples. A half-float target may come as `f32`, which the gate narrows without loss.
 * @typedef {{ samples: ArrayBufferView<ArrayBuffer>, wire: Format, bottomUp: boolean }} Pixels
 */
/**
 * A target's pixels as they stood when the copy was made.
 * @typedef {{ read: () => Pixels | Promise<Pixels>, discard?: () => void }} Copy
 */
/**
 * Something that the GPU writes: a canvas, or one layer or face of one level of a texture.
 * @typedef {object} Target
 * @property {string} label The shader's or texture's name, if it has one.
 * @property {string} role What its last shader is for, if that is known.
 * @property {number} width
 * @property {number} height
 * @property {Format} format
 * @property {boolean} readable False for a depth target, and for a multisampled one, which is seen once resolved.
 * @property {Target[]} layers Every layer of its level that has a target, itself among them, by layer.
 * @property {number} attachment
 * @property {number} lastDraw The serial number of its last draw, clear or blit. 0 if it has had none.
 * @property {number} frame The frame that the two tallies count.
 * @property {Tally} elements
 * @property {Tally} scene The elements less those of full-screen filters.
 * @property {Content} [content] What it holds now. Kept only in a load that captures pictures.
 * @property {() => Copy} copy
 */
/**
 * A canvas's WebGL context, or a WebGPU device.
 * @typedef {object} Gpu
 * @property {Set<Target>} targets Those off screen, in the order first drawn.
 * @property {Target | undefined} last
 * @property {string} [adapter]
 * @property {() => void | Promise<unknown>} finish Waits for the GPU.
 * @property {() => void} inspect Tells the gate of any errors.
 */
/** @typedef {HTMLCanvasElement | OffscreenCanvas} Canvas */
/**
 * A canvas that a GPU draws.
 * @typedef {object} Surface
 * @property {Canvas} canvas
 * @property {Gpu} gpu
 * @property {Target} screen
 * @property {() => boolean} wasResized Whether its size changed after its last draw, which empties it.
 * @property {() => void} [keepNow] Copies its picture at once, if a copy is due.
 */

/** @type {Set<Gpu>} */
export const gpus = new Set();
/** @type {Map<Canvas, Surface>} */
export const surfaces = new Map();

export const drawing = {
  serial: 0,
  /** The real time of this frame's first draw. */
  began: /** @type {number | null} */ (null),
  /** In a timed load: the WebGL context whose next draw goes where its last one went. */
  repeats: /** @type {object | null} */ (null),
  /** While passes are timed: the real milliseconds in each. */
  passMs: /** @type {Map<string, number> | null} */ (null),
};

/**
 * Follows a GPU until its document goes. The browser then takes the context away, which is no fault.
 * @param {Gpu} gpu
 * @param {Realm} realm
 */
export function followGpu(gpu, realm) {
  gpus.add(gpu);
  onLeave(realm, () => {
    gpus.delete(gpu);
    for (const [canvas, surface] of surfaces) if (surface.gpu === gpu) surfaces.delete(canvas);
  });
}

/** @returns {Tally} */
export function noElements() {
  return { points: 0, lines: 0, triangles: 0 };
}

/**
 * @param {Pick<Target, "width" | "height" | "format" | "copy"> & Partial<Target>} facts
 * @param {Target[]} [layers] The other layers of its level.
 * @param {number} [layer]
 * @returns {Target}
 */
export function newTarget(facts, layers = [], layer = 0) {
  const tallies = { frame: -1, elements: noElements(), scene: noElements() };
  layers[layer] = {
    label: "",
    role: "",
    readable: true,
    layers,
    attachment: 0,
    lastDraw: 0,
    ...tallies,
    ...facts,
  };
  return layers[layer];
}

/**
 * Adds the elements that some vertices make.
 * @param {string} topology As WebGPU names it, or `line-loop`. A fan counts as a strip.
 * @param {number} vertices
 * @param {number} instances
 * @param {Tally} into
 */
export function addShapes(topology, vertices, instances, into) {
  const [shape, joined] = topology.split("-");
  const corners = shape === "point" ? 1 : shape === "line" ? 2 : 3;
  const each = joined === "list" ? vertices / corners : joined === "loop" ? vertices : vertices - corners + 1;
  const kind = /** @type {"points" | "lines" | "triangles"} */ (`${shape}s`);
  into[kind] += Math.max(0, Math.floor(each)) * instances;
}

/** @type {typeof addShapes} Counts one draw call. */
export const countDraw = (topology, vertices, instances, into) => {
  counters.drawCalls++;
  counters.vertices += vertices * instances;
  addShapes(topology, vertices, instances, into);
};

/**
 * @param {Tally} into
 * @param {Tally} more
 */
export function addElements(into, more) {
  into.points += more.points;
  into.lines += more.lines;
  into.triangles += more.triangles;
  if (more.later) into.later = [...(into.later ?? []), ...more.later];
}

/** @param {Iterable<Tally>} tallies */
export async function totalOf(tallies) {
  const total = noElements();
  for (const tally of tallies) addElements(total, tally);
  for (const count of total.later ?? []) addElements(total, await count());
  return { points: total.points, lines: total.lines, triangles: total.triangles };
}

/**
 * Starts a target's tallies again if they are of an earlier frame.
 * @param {Target} target
 */
export function tallyThisFrame(target) {
  if (target.frame === counters.frames) return;
  Object.assign(target, { frame: counters.frames, elements: noElements(), scene: noElements() });
}

/**
 * Counts a draw, clear or blit into some colour targets.
 * @param {Gpu} gpu
 * @param {Target[]} targets
 * @param {Tally} elements
 * @param {Surface} [surface] Given when a target is its canvas.
 */
export function noteDraw(gpu, targets, elements, surface) {
  drawing.began ??= real.now();
  drawing.serial++;
  if (surface && (gpu.last !== surface.screen || surface.screen.frame !== counters.frames))
    counters.renders++;
  for (const [at, target] of targets.entries()) {
    tallyThisFrame(target);
    target.lastDraw = drawing.serial;
    addElements(target.elements, elements);
    // Layers that are written at once, as by multiview, are one pass.
    const further =
      target.layers === targets[at - 1]?.layers && target.attachment === targets[at - 1].attachment;
    if (target !== surface?.screen && target.readable && !further) gpu.targets.add(target);
  }
  gpu.last = targets[0];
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
 * A pass's name, with the attachment where a WebGL shader's name would stand for several.
 * @param {Gpu} gpu
 * @param {Target} target
 */
export function attachmentName(gpu, target) {
  const name = passName(gpu, target);
  return target.label && target.attachment > 0 && "gl" in gpu ? `${name}.${target.attachment}` : name;
}

/**
 * A pass's name in a report. It always holds the name that a case's `buffers` know it by.
 * @param {Gpu} gpu
 * @param {Target} target
 */
export function passTitle(gpu, target) {
  if (!gpu.targets.has(target) && target.readable && !target.layers.some((layer) => gpu.targets.has(layer)))
    return "canvas";
  const name = attachmentName(gpu, target);
  return target.role && !target.label ? `${target.role} (${name})` : name;
}

/**
 * @param {string} pass
 * @param {number} ms
 */
export function addPassTime(pass, ms) {
  drawing.passMs?.set(pass, (drawing.passMs.get(pass) ?? 0) + ms);
}
