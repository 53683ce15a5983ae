/** Chooses the buffers of a pose, and hands them to the gate as binary. */

/** @import { Gpu, Pixels, Surface, Target } from "./surfaces.js" */
import { canvasState, judgedCanvases, tellUngoverned } from "./canvases.js";
import { boxOf, findAll, findVisible, isWithin, maskedElements, roots } from "./dom.js";
import { counters, real } from "./hooks.js";
import { gpus, isFloat, passName } from "./surfaces.js";
import { timers } from "./timers.js";

/** Passes beyond these many are not read. They only explain. */
const MOST_PASSES = 32;

/** @type {Target[]} */
let listed = [];
/** @type {Pixels | undefined} */
let held;

/**
 * The last full-size float target drawn before a canvas, with its fellow attachments. Where none is full-size,
 * as under a render scale, the largest stands in.
 * @param {Surface} surface
 * @param {Target[]} named
 */
function floatsBehind({ gpu, screen, behind }, named) {
  const floats = behind.length
    ? behind
    : [...gpu.targets].filter(isFloat).map((target) => ({ target, lastDraw: target.lastDraw }));
  /** @param {Target} target */
  const rank = ({ width, height }) =>
    width === screen.width && height === screen.height ? 2 ** 40 : width * height;
  const ranked = floats
    .filter(({ target }) => !named.includes(target))
    .sort((a, b) => rank(b.target) - rank(a.target) || b.lastDraw - a.lastDraw);
  const together = ranked.filter(({ lastDraw }) => lastDraw === ranked[0].lastDraw);
  return together.map(({ target }) => target).sort((a, b) => a.attachment - b.attachment);
}

/**
 * @param {Gpu} gpu
 * @param {Target} target
 */
function attachmentName(gpu, target) {
  const name = passName(gpu, target);
  return target.label && target.attachment > 0 && "gl" in gpu ? `${name}.${target.attachment}` : name;
}

/** Lists the buffers of this pose: the judged ones, then every other pass in the order first drawn. */
export async function listBuffers() {
  await Promise.all(gpus.map((gpu) => gpu.finish()));
  for (const gpu of gpus) gpu.inspect();
  tellUngoverned();

  const canvases = judgedCanvases();
  const live = gpus.filter((gpu) => !("gl" in gpu) || canvases.some(({ surface }) => surface?.gpu === gpu));
  const passes = live.flatMap((gpu) =>
    [...gpu.targets].map((target, at) => ({
      target,
      name: attachmentName(gpu, target),
      number: `pass ${at + 1}`,
    })),
  );
  const named = settings.buffers.flatMap(({ name, pass, pick_node }) => {
    const matches = passes.filter((each) => each.name === pass || each.number === pass);
    const [last] = matches.sort((a, b) => b.target.lastDraw - a.target.lastDraw);
    return last ? [{ name, role: pick_node ? "pick" : "named", target: last.target }] : [];
  });
  const picks = named.filter(({ role }) => role === "pick").map(({ target }) => target);
  const drawn = canvases.flatMap(({ screen, surface }, at) => {
    const name = `canvas${at ? at + 1 : ""}`;
    if (!screen.lastDraw) return [];
    const floats = (surface ? floatsBehind(surface, picks) : []).map((target, nth) => ({
      name: `${name}/float${nth ? `.${nth}` : ""}`,
      role: "float",
      target,
    }));
    return [{ name, role: "canvas", target: screen }, ...floats];
  });
  const explaining = passes.slice(0, MOST_PASSES).map(({ name, target }, at) => {
    const earlier = passes.slice(0, at).filter((each) => each.name === name).length;
    return { name: earlier ? `${name} #${earlier + 1}` : name, role: "pass", target };
  });

  const buffers = [...drawn, ...named, ...explaining];
  listed = buffers.map(({ target }) => target);
  return {
    buffers: buffers.map(({ name, role, target }) => {
      const { width, height, format, elements } = target;
      return { name, role, width, height, format, elements, target: listed.indexOf(target) };
    }),
    passes: passes.length,
    foreign_frames: findAll("iframe").some(
      (frame) => !Reflect.get(frame, "contentDocument") && !isWithin(frame, maskedElements()),
    ),
    undrawn: canvasState().undrawn,
    timers_pending: [...timers.values()].some((timer) => timer.every === null),
    random_calls: counters.randomCalls,
  };
}

/**
 * Reads one listed buffer, and holds it until it is sent.
 * @param {number} target
 */
export async function readBuffer(target) {
  held = await listed[target].read();
  return { wire: held.wire, bottom_up: held.bottomUp, bytes: held.samples.byteLength };
}

/** With the Network domain on, Chrome posts a Blob many times faster than an ArrayBuffer. */
export function heldBlob() {
  return new Blob(held ? [held.samples] : []);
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

/**
 * What a screenshot covers and what is masked in it, in CSS pixels from the document's top left.
 * @param {boolean} fullPage
 * @param {string | null} selector
 */
export function screenshotArea(fullPage, selector) {
  /** @param {Element} element */
  const inDocument = (element) => {
    const box = boxOf(element);
    return { ...box, x: box.x + scrollX, y: box.y + scrollY };
  };
  const viewport = { x: scrollX, y: scrollY, width: innerWidth, height: innerHeight };
  const { scrollWidth, scrollHeight } = document.scrollingElement ?? document.documentElement;
  const whole = {
    x: 0,
    y: 0,
    width: Math.max(scrollWidth, innerWidth),
    height: Math.max(scrollHeight, innerHeight),
  };
  const element = selector && findVisible(selector);
  const area = element ? inDocument(element) : fullPage ? whole : viewport;
  return { area, viewport, masks: maskedElements().map(inDocument) };
}

/** A caret blinks in real time, so it is left out of screenshots. */
export function hideCarets() {
  for (const root of roots()) {
    const focused = /** @type {HTMLElement | null} */ (root.activeElement);
    if (!focused?.matches(":read-write")) continue;
    // An animation changes no attribute that the page could see, and holding it paused keeps it off the clock.
    focused.animate({ caretColor: ["transparent", "transparent"] }, { duration: 1, fill: "both" }).pause();
  }
}
