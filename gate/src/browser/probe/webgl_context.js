/** What the probe knows of one WebGL context: its framebuffers, what they draw into, and its errors. */

/** @import { Elements, Gpu, Surface, Target } from "./surfaces.js" */
/** @import { Storage } from "./webgl_read.js" */
import { quietly, real, tell } from "./hooks.js";
import { addPassTime, drawing, gpus, newTarget, noteDraw, passName, retire, surfaces } from "./surfaces.js";
import { readGl, storageOf } from "./webgl_read.js";

/** @typedef {{ object: object, level: number, layer: number, attach: (point: number) => void }} Attachment */
/** @typedef {{ attachments: Attachment[], drawn: number[], read: number }} Framebuffer */
/** @typedef {Storage & { width: number, height: number, samples: number, images: Map<string, Target> }} Allocation */

const GL_ERRORS = new Map([
  [0x500, "INVALID_ENUM"],
  [0x501, "INVALID_VALUE"],
  [0x502, "INVALID_OPERATION"],
  [0x505, "OUT_OF_MEMORY"],
  [0x506, "INVALID_FRAMEBUFFER_OPERATION"],
]);

/** @implements {Gpu} */
export class GlContext {
  /** @type {Set<Target>} */
  targets = new Set();
  /** @type {Target | undefined} */
  last;
  /** @type {Framebuffer | null} */
  drawsTo = null;
  /** @type {Framebuffer | null} */
  readsFrom = null;
  /** The `SHADER_NAME` of the program in use. */
  label = "";
  /** Set when losing the context would be no fault. */
  mayBeLost = false;
  /** @type {Set<number>} Errors that the probe took from GL and the page has yet to ask for. */
  errors = new Set();
  /** @type {WeakMap<object, Allocation>} */
  allocations = new WeakMap();
  /** @type {WeakMap<Target, () => void>} */
  #peeks = new WeakMap();
  #keepQueued = false;
  /** @type {number | null} When the pass being timed began. */
  #passBegan = null;

  /** @param {WebGL2RenderingContext} gl */
  constructor(gl) {
    this.gl = gl;
    const screen = newTarget({ width: 0, height: 0, format: "u8", read: () => this.#readCanvas() });
    /** @type {Surface} */
    this.surface = { canvas: gl.canvas, gpu: this, screen, behind: [] };
    gpus.push(this);
    surfaces.set(gl.canvas, this.surface);
    this.#describeCanvas();
    gl.canvas.addEventListener("webglcontextlost", () => this.inspect());
  }

  /**
   * Notes new storage for a texture or renderbuffer, or with none, its deletion.
   * @param {object | null} object
   * @param {Omit<Allocation, "images">} [facts]
   */
  allocate(object, facts) {
    if (!object) return;
    for (const target of this.allocations.get(object)?.images.values() ?? []) retire(this, target);
    if (facts) this.allocations.set(object, { ...facts, images: new Map() });
    else this.allocations.delete(object);
  }

  /**
   * @param {Framebuffer} framebuffer
   * @param {number} index
   * @returns {Target | undefined}
   */
  targetAt({ attachments }, index) {
    const attachment = attachments[index];
    const allocation = attachment && this.allocations.get(attachment.object);
    if (!allocation) return undefined;
    const key = `${attachment.level} ${attachment.layer}`;
    let target = allocation.images.get(key);
    if (!target) {
      const [width, height] = [allocation.width, allocation.height].map(
        (side) => side >> attachment.level || 1,
      );
      const read = () => this.#checked(() => readGl(this.gl, attachment.attach, allocation, width, height));
      target = newTarget({ width, height, format: allocation.format, readable: !allocation.samples, read });
      if (target.readable)
        this.#peeks.set(target, () => readGl(this.gl, attachment.attach, allocation, 1, 1));
      allocation.images.set(key, target);
    }
    target.attachment = index;
    return target;
  }

  /**
   * Runs a draw, clear or blit of the page's.
   * @param {() => void} proceed
   * @param {Elements} elements
   * @param {string} [label]
   */
  draw(proceed, elements, label) {
    const { drawsTo, surface } = this;
    const targets = drawsTo
      ? drawsTo.drawn.flatMap((at) => this.targetAt(drawsTo, at) ?? [])
      : [surface.screen];
    if (drawing.passMs && (this.#passBegan === null || targets[0] !== this.last)) {
      this.finish();
      this.#passBegan = real.now();
    }
    noteDraw(this, targets, elements, drawsTo ? undefined : surface);
    proceed();
    if (label !== undefined) for (const target of targets) target.label = label;
    if (!drawsTo && settings.pictures && !this.#keepQueued) {
      // Once the browser has shown the canvas, it reads as black.
      this.#keepQueued = true;
      queueMicrotask(() => this.#keepCanvas());
    }
  }

  /** `gl.finish()` does not wait, but reading a pixel does. */
  finish() {
    if (this.gl.isContextLost()) return;
    const peek = this.last && this.#peeks.get(this.last);
    if (peek) peek();
    else readGl(this.gl, null, this.#canvasStorage(), 1, 1);
    if (this.#passBegan !== null) {
      addPassTime(this.last ? passName(this, this.last) : "depth", real.now() - this.#passBegan);
      this.#passBegan = null;
    }
  }

  inspect() {
    if (this.gl.isContextLost()) {
      if (!this.mayBeLost) tell("error", "the WebGL context was lost");
      return;
    }
    for (let code = this.#takeError(); GL_ERRORS.has(code); code = this.#takeError()) {
      this.errors.add(code);
      tell("gl-error", `GL error ${GL_ERRORS.get(code)}`);
    }
  }

  #takeError() {
    return quietly(() => this.gl.getError());
  }

  /**
   * A failed read leaves zeros, which two builds would agree on.
   * @template T
   * @param {() => T} read
   */
  #checked(read) {
    this.inspect();
    const pixels = read();
    const code = this.#takeError();
    if (GL_ERRORS.has(code)) tell("unseen", `a WebGL target could not be read (${GL_ERRORS.get(code)})`);
    return pixels;
  }

  #canvasStorage() {
    return storageOf(Reflect.get(this.gl, "drawingBufferFormat"));
  }

  #describeCanvas() {
    const { drawingBufferWidth: width, drawingBufferHeight: height } = this.gl;
    Object.assign(this.surface.screen, { width, height, format: this.#canvasStorage().format });
  }

  #readCanvas() {
    const { width, height } = this.surface.screen;
    return this.#checked(() => readGl(this.gl, null, this.#canvasStorage(), width, height));
  }

  #keepCanvas() {
    this.#keepQueued = false;
    if (this.gl.isContextLost()) return;
    this.#describeCanvas();
    const pixels = this.#readCanvas();
    this.surface.screen.read = () => pixels;
  }
}

/** @type {WeakMap<object, GlContext>} */
const glContexts = new WeakMap();

/** @param {WebGL2RenderingContext} gl */
export function contextOf(gl) {
  const context = glContexts.get(gl) ?? new GlContext(gl);
  glContexts.set(gl, context);
  return context;
}
