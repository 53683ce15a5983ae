/** Chooses the buffers of a pose, and hands them to the gate as binary. */

/** @import { Held, ListedBuffer, ListedCanvas, Rect, Role } from "../protocol.js" */
/** @import { Content } from "./contents.js" */
/** @import { Canvas, Gpu, Pixels, Surface, Tally, Target } from "./surfaces.js" */
import { real } from "../core/hooks.js";
import { canvasApis, colourSpaceOf, feedsPicture, placement, plainTarget } from "./canvases.js";
import { byRank, isFullSize, isPick, latestFloats, readContent } from "./contents.js";
import { attachmentName, gpus, passTitle, surfaces, totalOf } from "./surfaces.js";

/** @typedef {{ target: Target, elements: Tally, content?: Content }} Layer */
/** @typedef {{ name: string, role: Role, canvas?: number, layers: Layer[] }} Chosen */
/** @typedef {{ canvas: Canvas, id: string, place: Rect | null, tag?: string }} Placed */

/** Passes beyond these many are not read. They only explain. */
const MOST_PASSES = 32;

/** @type {Chosen[]} */
let chosen = [];
/** @type {Pixels[]} */
let heldLayers = [];

/** @type {(content: Content) => Layer} */
const layerOf = (content) => ({ target: content.target, elements: content.elements, content });
/** @type {(target: Target) => Layer} */
const layerNow = (target) => ({ target, elements: target.elements, content: target.content });

/** @type {(source: Target, target: Target) => boolean} Whether one was made from the other, and not also the reverse. */
const onlyFeeds = (source, target) =>
  Boolean(target.content?.behind.has(source)) && !source.content?.behind.has(target);

/**
 * The float buffers that a canvas was drawn from. Layers of one texture make one buffer.
 * @param {Surface} surface
 * @returns {Layer[][]}
 */
function floatsBehind(surface) {
  const { screen } = surface;
  const { floats = [], latest = [] } = screen.content ?? {};
  const sampled = floats.filter((content) => !isPick(content));
  // What the canvas was not seen to read may still reach it, through a buffer or a read-back.
  const unsampled = sampled.some(({ target }) => isFullSize(target, screen))
    ? []
    : (latest.length ? latest : latestFloats(surface)).filter(
        ({ target }) => !sampled.length || isFullSize(target, screen),
      );
  /** @type {Content[][]} */
  const stacks = [];
  for (const content of [...sampled, ...unsampled].sort(byRank(screen))) {
    const { target } = content;
    const fits = (/** @type {Content[]} */ stack) =>
      stack.every((other) => other.target.layers === target.layers && other.target !== target);
    (stacks.find(fits) ?? stacks[stacks.push([]) - 1]).push(content);
  }
  /** @type {(content: Content) => number} */
  const depth = ({ target }) => target.layers.indexOf(target);
  return stacks.map((stack) => stack.sort((a, b) => depth(a) - depth(b)).map(layerOf));
}

/**
 * A pass that the case names, with all its layers: as a canvas was drawn from it, or else as it stands.
 * @param {string} pass
 * @param {Surface[]} shown
 * @param {{ target: Target, names: string[] }[]} passes
 * @returns {Layer[]}
 */
function namedLayers(pass, shown, passes) {
  const matches = passes.filter(({ names }) => names.includes(pass)).map(({ target }) => target);
  const [last] = matches.sort((a, b) => b.lastDraw - a.lastDraw);
  const redrawn = last?.content?.drawn ? last.content.frame : -1;
  const used = shown
    .flatMap(({ screen }) => (screen.frame >= redrawn && screen.content?.named) || [])
    .filter(({ passes }) => passes.includes(pass))
    .sort((a, b) => b.serial - a.serial);
  const layers = (used[0]?.target ?? last)?.layers.filter(({ lastDraw }) => lastDraw > 0) ?? [];
  return layers.flatMap((target) => {
    const content = used.find((each) => each.target === target) ?? target.content;
    return content ? [layerOf(content)] : [];
  });
}

/**
 * @param {Placed} placed
 * @param {string} name
 * @returns {Promise<ListedCanvas>}
 */
async function describeCanvas({ canvas, id, place, tag }, name) {
  const surface = surfaces.get(canvas);
  const api = canvasApis.get(canvas) ?? null;
  const behind = surface?.screen.content?.behind;
  return {
    name,
    id,
    place,
    tag: tag ?? null,
    api,
    adapter: surface?.gpu.adapter ?? null,
    colour_space: colourSpaceOf(canvas),
    visible: placement.isVisible(canvas),
    feeds: feedsPicture(canvas),
    drawn: isDrawn(canvas),
    awaits_visitor: !isDrawn(canvas) && placement.awaitsVisitor(canvas),
    elements: await totalOf(surface ? [surface.screen.elements] : []),
    behind: behind ? await totalOf([...behind.values()].map(({ scene }) => scene)) : null,
  };
}

/** @param {Canvas} canvas */
export function isDrawn(canvas) {
  const surface = surfaces.get(canvas);
  return surface ? surface.screen.lastDraw > 0 && !surface.wasResized() : isPlain(canvas);
}

/** @param {Canvas} canvas */
function isPlain(canvas) {
  return /^(2d|bitmaprenderer)$/.test(canvasApis.get(canvas) ?? "") && canvas.width * canvas.height > 0;
}

/**
 * Lists the canvases, then the buffers: those of each canvas, the named ones, and every pass after those that feed it.
 * @param {Placed[]} placed
 * @param {number} earlier How many canvases other scopes have numbered.
 */
export async function listBuffers(placed, earlier) {
  await Promise.all([...gpus].map((gpu) => gpu.finish()));
  for (const gpu of gpus) gpu.inspect();

  let numbered = earlier;
  const names = placed.map(({ canvas }) =>
    surfaces.has(canvas) || isPlain(canvas) ? `canvas${numbered++ ? numbered : ""}` : "a canvas",
  );
  const shown = placed.flatMap(({ canvas }) => surfaces.get(canvas) ?? []);
  /** @type {(gpu: Gpu) => boolean} */
  const isLive = (gpu) => !("gl" in gpu) || shown.some((surface) => surface.gpu === gpu);
  const passes = [...gpus].filter(isLive).flatMap((gpu) =>
    [...gpu.targets].map((target, at) => ({
      target,
      names: [attachmentName(gpu, target), `pass ${at + 1}`],
      title: passTitle(gpu, target),
    })),
  );

  chosen = [];
  for (const [at, { canvas }] of placed.entries()) {
    const surface = surfaces.get(canvas);
    if (surface ? !surface.screen.lastDraw : !isPlain(canvas)) continue;
    const screen = surface?.screen ?? plainTarget(canvas);
    chosen.push({
      name: names[at],
      role: "canvas",
      canvas: at,
      layers: [{ target: screen, elements: screen.elements }],
    });
    for (const [nth, layers] of (surface ? floatsBehind(surface) : []).entries()) {
      chosen.push({ name: `${names[at]}/float${nth ? `.${nth}` : ""}`, role: "float", canvas: at, layers });
    }
  }
  for (const { name, pass, pick } of settings.buffers) {
    const layers = namedLayers(pass, shown, passes);
    if (layers.length) chosen.push({ name, role: pick ? "pick" : "named", layers });
  }
  /** @type {Chosen[]} */
  const ordered = [];
  for (const [at, { target, title }] of passes.slice(0, MOST_PASSES).entries()) {
    const before = passes.slice(0, at).filter((each) => each.title === title).length;
    const fed = ordered.findIndex(({ layers }) => onlyFeeds(target, layers[0].target));
    const name = before ? `${title} #${before + 1}` : title;
    ordered.splice(fed < 0 ? ordered.length : fed, 0, { name, role: "pass", layers: [layerNow(target)] });
  }
  chosen.push(...ordered);
  return {
    canvases: await Promise.all(placed.map((each, at) => describeCanvas(each, names[at]))),
    buffers: await Promise.all(chosen.map(describeBuffer)),
    passes: passes.length,
    numbered,
  };
}

/**
 * @param {Chosen} buffer
 * @returns {Promise<ListedBuffer>}
 */
async function describeBuffer({ name, role, canvas, layers }) {
  const { width, height, format } = layers[0].target;
  const same = (/** @type {Chosen} */ other) =>
    other.layers.length === layers.length &&
    other.layers.every(
      ({ target, content }, at) => target === layers[at].target && content === layers[at].content,
    );
  return {
    name,
    role,
    canvas: canvas ?? null,
    width,
    height: height * layers.length,
    layers: layers.length,
    format,
    image: chosen.findIndex(same),
    elements: await totalOf(layers.map(({ elements }) => elements)),
  };
}

/**
 * Reads one listed buffer, and holds it until it is sent.
 * @param {number} image
 * @returns {Promise<Held>}
 */
export async function readBuffer(image) {
  const read = (/** @type {Layer} */ { target, content }) =>
    content ? readContent(content) : target.copy().read();
  heldLayers = await Promise.all(chosen[image].layers.map(read));
  const [{ wire, bottomUp }] = heldLayers;
  if (bottomUp) heldLayers.reverse();
  return {
    wire,
    bottom_up: bottomUp,
    bytes: heldLayers.reduce((sum, { samples }) => sum + samples.byteLength, 0),
  };
}

/** With the Network domain on, Chrome posts a Blob many times faster than an ArrayBuffer. */
export function heldBlob() {
  return new Blob(heldLayers.map(({ samples }) => samples));
}

/**
 * Says whether the page's own policy let the post through.
 * @param {string} url
 */
export function sendBuffer(url) {
  const posted = real.fetch(url, { method: "POST", body: heldBlob() });
  return posted.then(
    (response) => response.ok,
    () => false,
  );
}
