/**
 * Follows what each target holds and what that was made from, so that a buffer can be judged as it stood when a
 * canvas was drawn from it. Before the page overwrites such a buffer, its pixels are copied.
 */

/** @import { Copy, Gpu, Surface, Tally, Target } from "./surfaces.js" */
import { counters } from "../core/hooks.js";
import { addElements, attachmentName, drawing, noElements, tallyThisFrame } from "./surfaces.js";

/**
 * What a target holds from one write until it is read and then written again, or until its next frame.
 * @typedef {object} Content
 * @property {number} id Rises with each new content.
 * @property {Target} target
 * @property {number} frame
 * @property {number} serial Of its last write.
 * @property {boolean} drawn Whether it is more than a clear.
 * @property {boolean} closed Whether the next write begins a new content.
 * @property {Tally} elements
 * @property {string[]} passes The passes of the case's `buffers` that it is.
 * @property {Content[]} together What its last draw wrote, itself included.
 * @property {Set<number>} sources The ids of the contents that it was made from.
 * @property {Content[]} floats The nearest float contents that it was made from.
 * @property {Content[]} named The contents of the case's `buffers` that it was made from.
 * @property {Content[]} latest For a canvas: the last float target drawn before it, read or not.
 * @property {Map<Target, { frame: number, scene: Tally }>} behind What was drawn into it and all that it was made from.
 * @property {Set<Target>} holders Targets whose contents have listed it.
 * @property {Copy} [copy] Made when its target was about to lose it.
 */
/**
 * @typedef {object} Write
 * @property {"draw" | "clear" | "copy"} kind A clear is of the whole target. A copy may also be an upload.
 * @property {Target[]} targets
 * @property {Target[]} [sources] The targets that it reads.
 * @property {Tally} [elements]
 * @property {Surface} [surface] Given when a target is its canvas.
 */

/** Feedback through fresh textures would otherwise list every frame that there has been. */
const MOST_FROM_PAST_FRAMES = 256;
const MOST_FLOATS_FROM_PAST_FRAMES = 16;

let lastContentId = 0;
/** @type {Set<Content>} */
const copiedContents = new Set();

/**
 * Whether it holds light at more than 8 bits.
 * @param {Target} target
 */
export function isFloat(target) {
  return target.readable && target.lastDraw > 0 && target.format !== "u8" && target.format !== "u32";
}

/**
 * Orders float targets: those of the canvas's size first, then by area.
 * @param {Target} screen
 * @returns {(a: Content, b: Content) => number}
 */
export function byRank(screen) {
  /** @param {Content} content */
  const rank = ({ target }) => (isFullSize(target, screen) ? 2 ** 40 : target.width * target.height);
  return (a, b) => rank(b) - rank(a) || b.serial - a.serial || a.target.attachment - b.target.attachment;
}

/** @type {(target: Target, screen: Target) => boolean} */
export const isFullSize = (target, screen) =>
  target.width === screen.width && target.height === screen.height;

/**
 * The last full-size float target drawn, with its other attachments and layers. Where none is full-size, as under a
 * render scale, the largest stands in.
 * @param {Surface} surface
 */
export function latestFloats({ gpu, screen }) {
  const contents = [...gpu.targets].filter(isFloat).flatMap((target) => target.content ?? []);
  const [first] = contents.filter((content) => content.drawn && !isPick(content)).sort(byRank(screen));
  const layers = first?.together.flatMap(({ target }) => target.layers.filter(isFloat)) ?? [];
  return [...new Set(layers)].flatMap((target) => target.content ?? []);
}

/** @param {Content} content */
export function isPick({ passes }) {
  return settings.buffers.some(({ pass, pick }) => pick && passes.includes(pass));
}

/**
 * Call it before the GPU is asked to write.
 * @param {Gpu} gpu
 * @param {Write} write
 */
export function noteWrite(gpu, { kind, targets, sources = [], elements = noElements(), surface }) {
  if (!settings.pictures) return;
  const read = sources.flatMap((source) => (targets.includes(source) ? [] : (source.content ?? [])));
  for (const source of read) source.closed = true;
  const written = targets.map((target) => contentToWrite(target, kind));
  const [first] = targets;
  if (!first) return;

  tallyThisFrame(first);
  const isFilter = read.length > 0 && elements.points + elements.lines === 0 && elements.triangles <= 2;
  if (!isFilter || elements.later) addElements(first.scene, elements);
  const together = written.filter(({ target }) => target.readable);
  for (const content of written) {
    const { target } = content;
    Object.assign(content, { serial: drawing.serial, elements: target.elements, together });
    content.drawn ||= kind !== "clear";
    content.behind.set(first, { frame: counters.frames, scene: first.scene });
    if (settings.buffers.length && target !== surface?.screen) content.passes = passesOf(gpu, target);
    for (const source of read) madeFrom(content, source);
  }
  const shown = surface?.screen.content;
  if (shown && (!shown.latest.length || shown.latest[0].serial < lastFloatWrite)) {
    shown.latest = held(latestFloats(surface), shown);
  }
  if (targets.some(isFloat) && !surface) lastFloatWrite = drawing.serial;
}
let lastFloatWrite = 0;

/**
 * The passes of the case's `buffers` that a target goes by. Any layer goes by the names of all.
 * @param {Gpu} gpu
 * @param {Target} target
 */
function passesOf(gpu, target) {
  const order = [...gpu.targets];
  const drawn = target.layers.filter((layer) => gpu.targets.has(layer));
  const names = drawn.flatMap((layer) => [attachmentName(gpu, layer), `pass ${order.indexOf(layer) + 1}`]);
  return settings.buffers.map(({ pass }) => pass).filter((pass) => names.includes(pass));
}

/**
 * @param {Target} target
 * @param {Write["kind"]} kind
 */
function contentToWrite(target, kind) {
  const old = target.content;
  const sameFrame = old?.frame === counters.frames;
  if (old && sameFrame && !old.closed && kind !== "clear") return old;
  if (old && isHeld(old)) copyContent(old);
  /** @type {Content} */
  const content = {
    id: ++lastContentId,
    target,
    frame: counters.frames,
    serial: 0,
    drawn: false,
    closed: false,
    elements: target.elements,
    passes: [],
    together: [],
    sources: new Set(),
    floats: [],
    named: [],
    latest: [],
    behind: new Map(),
    holders: new Set(),
  };
  if (old && sameFrame && kind !== "clear") {
    Object.assign(content, { floats: old.floats, named: old.named, behind: new Map(old.behind) });
  }
  target.content = content;
  return content;
}

/**
 * @param {Content} content
 * @param {Content} source
 */
export function madeFrom(content, source) {
  if (content.sources.has(source.id)) return;
  content.sources.add(source.id);
  for (const [target, drawn] of source.behind) {
    const room = drawn.frame === counters.frames || content.behind.size < MOST_FROM_PAST_FRAMES;
    if (room && (content.behind.get(target)?.frame ?? -1) < drawn.frame) content.behind.set(target, drawn);
  }
  const named = [...content.named, ...source.named, ...(source.passes.length ? [source] : [])];
  content.named = held(newest(named), content);
  // A float target is judged in place of those that it was made from.
  if (isFloat(content.target)) return;
  const nearest = isFloat(source.target)
    ? source.together.filter((each) => isFloat(each.target) && each.target.content === each)
    : source.floats;
  const floats = newest([...content.floats, ...nearest]);
  const past = floats.filter((each) => each.copy && each.frame < counters.frames).sort((a, b) => b.id - a.id);
  const forgotten = past.slice(MOST_FLOATS_FROM_PAST_FRAMES);
  content.floats = held(
    floats.filter((each) => !forgotten.includes(each)),
    content,
  );
}

/**
 * Each content once, less those whose target is also here with a later frame.
 * @param {Content[]} contents
 */
function newest(contents) {
  const outdated = (/** @type {Content} */ { target, frame }) =>
    contents.some((other) => other.target === target && other.frame > frame);
  return [...new Set(contents)].filter((content) => !outdated(content));
}

/**
 * @param {Content[]} contents
 * @param {Content} holder
 */
function held(contents, holder) {
  for (const content of contents) content.holders.add(holder.target);
  return contents;
}

/**
 * Whether it has reached a canvas, or may yet.
 * @param {Content} content
 */
function isHeld(content) {
  return [...content.holders].some(
    ({ content: holder }) =>
      holder && [holder.floats, holder.named, holder.latest].some((list) => list.includes(content)),
  );
}

/** @param {Content} content */
function copyContent(content) {
  for (const old of copiedContents) {
    if (old.target.content === old || isHeld(old)) continue;
    old.copy?.discard?.();
    // An old content must not keep a chain of earlier frames' pixels alive.
    Object.assign(old, { floats: [], named: [], latest: [], copy: { read: overwritten } });
    copiedContents.delete(old);
  }
  content.copy ??= content.target.copy();
  copiedContents.add(content);
}

/** @returns {never} */
function overwritten() {
  throw new Error("the page overwrote it before it was read");
}

/**
 * Call it before a target is invalidated or discarded. It is still judged by what it held.
 * @param {Target} target
 */
export function noteDiscard(target) {
  const { content } = target;
  if (!content?.drawn) return;
  if (isFloat(target) || content.passes.length) copyContent(content);
  content.closed = true;
}

/**
 * Call it before a target is deleted, or given new storage.
 * @param {Gpu} gpu
 * @param {Target} target
 */
export function retire(gpu, target) {
  if (target.content && isHeld(target.content)) copyContent(target.content);
  target.content = undefined;
  gpu.targets.delete(target);
  if (gpu.last === target) gpu.last = undefined;
}

/** @param {Content} content */
export function readContent(content) {
  if (content.copy) return content.copy.read();
  return content.target.content === content ? content.target.copy().read() : overwritten();
}
