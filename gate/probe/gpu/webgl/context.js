/** What the probe knows of one WebGL context: its framebuffers, what they draw into, and its errors. */

/** @import { Write } from "../contents.js" */
/** @import { Copy, Gpu, Surface, Tally, Target } from "../surfaces.js" */
/** @import { Storage } from "./read.js" */
import { noteGpuCall, quietly, real, report } from "../../core/hooks.js";
import { feedsPicture } from "../canvases.js";
import { noteWrite, retire } from "../contents.js";
import { addPassTime, drawing, gpus, newTarget, noteDraw, passName, surfaces } from "../surfaces.js";
import { GL, readGl, storageOf } from "./read.js";

/** @typedef {{ object: object, level: number, layers: number[] }} Attachment More than one layer is multiview. */
/** @typedef {{ attachments: Attachment[], depth?: Attachment, drawn: number[], read: number }} Framebuffer */
/**
 * The storage of a texture or renderbuffer. `point` is where it binds, and `levels` has its targets by level and layer.
 * @typedef {Storage & { point: number, width: number, height: number, samples: number, levels: Target[][] }} Allocation
 */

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
  /** @type {WebGLProgram | null} */
  program = null;
  /** The `SHADER_NAME` of that program. */
  label = "";
  /** What that program is for, if it is one of three.js. */
  role = "";
  /** The active texture unit. */
  unit = 0;
  /** @type {Map<number, WebGLTexture | null>} By binding point and unit. */
  textures = new Map();
  /** Set when a step loses the context on purpose. */
  mayBeLost = false;
  /** @type {Set<number>} Errors that the probe took from GL and the page has yet to ask for. */
  errors = new Set();
  /** @type {WeakMap<object, Allocation>} */
  allocations = new WeakMap();
  /** @type {WeakMap<Target, () => void>} Reads one pixel of a target. */
  #peeks = new WeakMap();
  /** @type {Set<number>} */
  #unreported = new Set();
  /** @type {Set<number>} Errors that the page asked for itself. */
  #tested = new Set();
  #keepQueued = false;
  /** @type {number | null} When the pass being timed began. */
  #passBegan = null;

  /** @param {WebGL2RenderingContext} gl */
  constructor(gl) {
    this.gl = gl;
    const screen = newTarget({ width: 0, height: 0, format: "u8", copy: () => this.#copyCanvas() });
    const wasResized = () =>
      !gl.isContextLost() &&
      (screen.width !== gl.drawingBufferWidth || screen.height !== gl.drawingBufferHeight);
    /** @type {Surface} */
    this.surface = { canvas: gl.canvas, gpu: this, screen, wasResized, keepNow: () => this.#keepCanvas() };
    surfaces.set(gl.canvas, this.surface);
    this.#describeCanvas();
    gl.canvas.addEventListener("webglcontextlost", () => this.inspect());
  }

  /**
   * Notes new storage for a texture or renderbuffer, or with none, its deletion.
   * @param {object | null} object
   * @param {Omit<Allocation, "levels">} [facts]
   */
  allocate(object, facts) {
    if (!object) return;
    for (const target of this.allocations.get(object)?.levels.flat() ?? []) retire(this, target);
    if (facts) this.allocations.set(object, { ...facts, levels: [] });
    else this.allocations.delete(object);
  }

  /**
   * @param {Attachment | undefined} attachment
   * @returns {Target[]}
   */
  targetsOf(attachment) {
    const allocation = attachment && this.allocations.get(attachment.object);
    if (!allocation) return [];
    const { object, level } = attachment;
    allocation.levels[level] ??= [];
    const known = allocation.levels[level];
    return attachment.layers.map((layer) => {
      if (known[layer]) return known[layer];
      const [width, height] = [allocation.width, allocation.height].map((side) => side >> level || 1);
      const image = { object, point: allocation.point, level, layer };
      const copy = () => this.#copy(() => readGl(this.gl, image, allocation, width, height));
      const readable = !allocation.samples && !allocation.depth;
      const target = newTarget({ width, height, format: allocation.format, readable, copy }, known, layer);
      if (readable) this.#peeks.set(target, () => readGl(this.gl, image, allocation, 1, 1));
      return target;
    });
  }

  /** What `readPixels`, a blit or a copy would read. */
  readTargets() {
    const { readsFrom } = this;
    return readsFrom ? this.targetsOf(readsFrom.attachments[readsFrom.read]) : [this.surface.screen];
  }

  /** The colour targets that a draw would write. */
  drawTargets() {
    const { drawsTo } = this;
    if (!drawsTo) return [this.surface.screen];
    return drawsTo.drawn.flatMap((attachment) => {
      const targets = this.targetsOf(drawsTo.attachments[attachment]);
      for (const target of targets) target.attachment = attachment;
      return targets;
    });
  }

  /**
   * Runs a draw, clear or blit of the page's.
   * @param {() => void} proceed
   * @param {Tally} elements
   * @param {string | undefined} label
   * @param {(targets: Target[]) => Write} describe What it writes, given the colour targets that are bound.
   */
  draw(proceed, elements, label, describe) {
    const targets = this.drawTargets();
    const surface = this.drawsTo ? undefined : this.surface;
    if (drawing.passMs && (this.#passBegan === null || targets[0] !== this.last)) {
      this.finish();
      this.#passBegan = real.now();
    }
    if (surface && (settings.pictures || targets[0] !== this.last || surface.wasResized()))
      this.#describeCanvas();
    if (label !== undefined) {
      for (const target of targets) {
        target.label = label;
        target.role = this.role;
      }
    }
    noteDraw(this, targets, elements, surface);
    if (settings.pictures) noteWrite(this, { ...describe(targets), surface });
    proceed();
    if (surface && settings.pictures && !this.#keepQueued) {
      // Once the browser has shown the canvas, it reads as black.
      this.#keepQueued = true;
      queueMicrotask(() => this.#keepCanvas());
    }
  }

  /** `gl.finish()` does not wait, but reading a pixel does. */
  finish() {
    if (this.gl.isContextLost()) return;
    const peek = this.last && this.#peeks.get(this.last);
    this.#copy(peek ?? (() => readGl(this.gl, null, this.#canvasStorage(), 1, 1)), !settings.pictures);
    if (this.#passBegan !== null) {
      addPassTime(this.last ? passName(this, this.last) : "depth", real.now() - this.#passBegan);
      this.#passBegan = null;
    }
  }

  /** @param {boolean} [asked] Whether it is the page that wants to know. */
  inspect(asked) {
    if (this.gl.isContextLost()) {
      // Pages give up the contexts that they test features with, or are done with.
      const matters = !this.mayBeLost && gpus.has(this) && feedsPicture(this.gl.canvas);
      if (matters) report("error", "the WebGL context was lost");
      return;
    }
    for (let code = this.#takeError(); GL_ERRORS.has(code); code = this.#takeError()) {
      this.errors.add(code);
      (asked ? this.#tested : this.#unreported).add(code);
    }
    // A test of features provokes an error and asks for it. That counts only once its canvas feeds the picture.
    const kinds =
      this.#tested.size && feedsPicture(this.gl.canvas)
        ? [this.#unreported, this.#tested]
        : [this.#unreported];
    for (const codes of kinds) {
      for (const code of codes) report("gpu-error", `GL error ${GL_ERRORS.get(code)}`);
      codes.clear();
    }
  }

  #takeError() {
    return quietly(() => this.gl.getError());
  }

  /**
   * Reads now. A failed read leaves zeros, which two builds would agree on, so such a copy throws when it is used.
   * @param {() => any} read
   * @param {boolean} [unchecked] Skips the two round trips to the GPU that a check takes.
   * @returns {Copy}
   */
  #copy(read, unchecked) {
    if (!unchecked) this.inspect();
    const pixels = read();
    const failure = this.gl.isContextLost()
      ? "a lost context"
      : !unchecked && GL_ERRORS.get(this.#takeError());
    return {
      read() {
        if (failure) throw new Error(`WebGL answered with ${failure}`);
        return pixels;
      },
    };
  }

  #canvasStorage() {
    return storageOf(Reflect.get(this.gl, "drawingBufferFormat") ?? GL.RGBA8);
  }

  #describeCanvas() {
    const { drawingBufferWidth: width, drawingBufferHeight: height } = this.gl;
    Object.assign(this.surface.screen, { width, height, format: this.#canvasStorage().format });
  }

  #copyCanvas() {
    const { width, height } = this.surface.screen;
    return this.#copy(() => readGl(this.gl, null, this.#canvasStorage(), width, height));
  }

  #keepCanvas() {
    if (!this.#keepQueued) return;
    this.#keepQueued = false;
    if (this.gl.isContextLost()) return;
    noteGpuCall(`a WebGL draw to the canvas${this.label && ` with the shader ${this.label}`}`);
    const copy = this.#copyCanvas();
    this.surface.screen.copy = () => copy;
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
