/** What the probe knows of one WebGPU device: its textures, its canvases, and the time of its passes. */

/** @import { Canvas, Copy, Gpu, Surface, Tally, Target } from "../surfaces.js" */
import { noteGpuCall, quietly, report } from "../../core/hooks.js";
import { isFloat, madeFrom, noteDiscard, noteWrite, retire } from "../contents.js";
import { addPassTime, drawing, gpus, newTarget, noteDraw, passName, surfaces } from "../surfaces.js";
import { copyIndirect, copyStamps, copyTexture, texelOf } from "./read.js";
import { isReadable } from "./resources.js";

/** @typedef {{ texture: GPUTexture, level: number, levels: number, layer: number, layers: number }} Image */
/**
 * A draw, or up to `most` of them, whose counts are in a buffer, at `words` 32-bit words each.
 * @typedef {object} Indirect
 * @property {string} topology
 * @property {GPUBuffer} buffer
 * @property {number} offset
 * @property {number} words
 * @property {number} most
 * @property {GPUBuffer} [countBuffer]
 * @property {number} countOffset
 */
/**
 * @typedef {object} Pass
 * @property {"render" | "compute" | "copy"} kind
 * @property {(Image | undefined)[]} images Its colour attachments, or where it copies to.
 * @property {boolean[]} [cleared] Which attachments it clears first.
 * @property {{ attachment: GPURenderPassColorAttachment, image?: Image }[]} [discards]
 * @property {Image} [depth]
 * @property {Set<Image>} reads
 * @property {Set<Image>} stores Its storage textures.
 * @property {Tally} elements
 * @property {Indirect[]} indirect
 * @property {GPUQuerySet} [stamps]
 */
/** @typedef {{ pass?: Pass, encoder?: GPUCommandEncoder, commands?: GPUCommandBuffer }} Segment */

/** @type {WeakMap<object, GpuDevice>} For a device, and its queue, textures and encoders. */
export const owners = new WeakMap();
/** @type {WeakMap<GPUTexture, Canvas>} */
export const canvasTextures = new WeakMap();

/** @implements {Gpu} */
export class GpuDevice {
  /** @type {Set<Target>} */
  targets = new Set();
  /** @type {Target | undefined} */
  last;
  /** @type {WeakMap<GPUTexture, Target[][]>} By level and layer. */
  #levels = new WeakMap();
  /** @type {Map<Surface, GPUTexture>} The canvases written since they were last copied. */
  #shown = new Map();
  /** @type {WeakMap<Surface, Copy>} */
  #canvasCopies = new WeakMap();
  /** @type {GPUCommandBuffer[] | null} What the page's submit will be, while it is put together. */
  #submitting = null;
  /** @type {Promise<void>[]} */
  #timings = [];

  /** @param {GPUDevice} device */
  constructor(device) {
    this.device = device;
    const { vendor, architecture, description } = device.adapterInfo;
    this.adapter = [vendor, architecture, description].filter(Boolean).join(" ");
    device.addEventListener("uncapturederror", ({ error }) =>
      report("error", `WebGPU error: ${error.message}`),
    );
    device.lost.then(({ reason, message }) => {
      if (reason !== "destroyed" && gpus.has(this)) report("error", `the WebGPU device was lost: ${message}`);
    });
  }

  /** @param {Canvas} canvas */
  show(canvas) {
    if (surfaces.get(canvas)?.gpu === this) return;
    const unread = { read: () => Promise.reject(new Error("its format is not one that the gate knows")) };
    const screen = newTarget({
      width: 0,
      height: 0,
      format: "u8",
      copy: () => this.#canvasCopies.get(surface) ?? unread,
    });
    const wasResized = () => screen.width !== canvas.width || screen.height !== canvas.height;
    /** @type {Surface} */
    const surface = { canvas, gpu: this, screen, wasResized };
    surfaces.set(canvas, surface);
  }

  /**
   * Runs commands of the probe's own: in their place among the page's, or else at once.
   * @param {(encoder: GPUCommandEncoder) => void} encode
   */
  run(encode) {
    quietly(() => {
      const encoder = this.device.createCommandEncoder();
      encode(encoder);
      if (this.#submitting) this.#submitting.push(encoder.finish());
      else this.device.queue.submit([encoder.finish()]);
    });
  }

  /**
   * Notes the page's passes, and submits them with the probe's copies between them.
   * @param {Segment[]} segments
   * @param {(all: GPUCommandBuffer[]) => void} proceed
   */
  submit(segments, proceed) {
    /** @type {GPUCommandBuffer[]} */
    const all = [];
    /** @type {[string, GPUQuerySet][]} */
    const timed = [];
    this.#submitting = all;
    for (const { pass, commands } of segments) {
      const first = pass && this.#note(pass);
      if (commands) all.push(commands);
      if (pass?.stamps) timed.push([first ? passName(this, first) : "compute", pass.stamps]);
      for (const { attachment, image } of pass?.discards ?? []) {
        this.#targetsOf(image).forEach(noteDiscard);
        this.run((encoder) => encoder.beginRenderPass({ colorAttachments: [attachment] }).end());
      }
    }
    this.#submitting = null;
    noteGpuCall(`a WebGPU submit that ends in ${this.last ? passName(this, this.last) : "a compute pass"}`);
    proceed(all);
    this.#keepCanvases();
    for (const [name, stamps] of timed)
      this.#timings.push(copyStamps(this, stamps).then((ms) => addPassTime(name, ms)));
  }

  /**
   * @param {Pass} pass
   * @param {() => void} proceed
   */
  upload(pass, proceed) {
    this.#note(pass);
    proceed();
    this.#keepCanvases();
  }

  /** @param {GPUTexture} texture */
  destroying(texture) {
    for (const target of this.#levels.get(texture)?.flat() ?? []) retire(this, target);
  }

  /** Its textures are gone, and its canvases empty. */
  destroyed() {
    gpus.delete(this);
    for (const { gpu, screen } of surfaces.values()) if (gpu === this) screen.lastDraw = 0;
  }

  /** A place for a pass's start and end times, while passes are timed. */
  newStamps() {
    const timed = drawing.passMs && this.device.features.has("timestamp-query");
    return timed ? this.device.createQuerySet({ type: "timestamp", count: 2 }) : undefined;
  }

  finish() {
    return Promise.all([quietly(() => this.device.queue.onSubmittedWorkDone()), ...this.#timings.splice(0)]);
  }

  /** Errors come as events. */
  inspect() {}

  /**
   * Notes a pass that is about to run, and gives its first target.
   * @param {Pass} pass
   */
  #note({ kind, images, cleared, depth, reads, stores, indirect, ...pass }) {
    /** @type {Surface | undefined} */
    let surface;
    const written = [...images, ...stores].map((image, attachment) => {
      const shown = image && this.#surfaceOf(image.texture);
      if (!shown) return this.#targetsOf(image).map((target) => Object.assign(target, { attachment }));
      surface = shown;
      this.#shown.set(shown, image.texture);
      const { width, height, format } = image.texture;
      return [Object.assign(shown.screen, { width, height, format: texelOf(format)?.format ?? "u8" })];
    });
    const colours = [...new Set(written.flat())];
    const counted = settings.pictures && indirect.length ? { later: [copyIndirect(this, indirect)] } : {};
    const elements = { ...pass.elements, ...counted };
    if (kind !== "copy" || surface) noteDraw(this, colours, elements, surface);
    if (!settings.pictures) return colours[0];

    noteWrite(this, { kind: "clear", targets: written.filter((_, at) => cleared?.[at]).flat(), surface });
    const draws =
      kind !== "render" || elements.later || elements.points + elements.lines + elements.triangles > 0;
    if (draws) {
      const sources = [...reads].flatMap((image) => this.#sourcesOf(image));
      const targets = [...colours, ...this.#targetsOf(depth)];
      noteWrite(this, { kind: kind === "copy" ? "copy" : "draw", targets, sources, elements, surface });
    }
    // One dispatch of a pass may read what an earlier one stored.
    for (const { content } of [...stores].flatMap((image) => this.#targetsOf(image)).filter(isFloat)) {
      for (const other of colours)
        if (content && other.content && !isFloat(other)) madeFrom(other.content, content);
    }
    return colours[0];
  }

  /** @param {GPUTexture} texture */
  #surfaceOf(texture) {
    const canvas = canvasTextures.get(texture);
    return canvas && surfaces.get(canvas);
  }

  /**
   * The targets of an image that the GPU has written.
   * @param {Image} image
   */
  #sourcesOf({ texture, level, levels, layer, layers }) {
    const surface = this.#surfaceOf(texture);
    const known = this.#levels.get(texture)?.slice(level, level + levels) ?? [];
    return surface ? [surface.screen] : known.flatMap((targets) => targets.slice(layer, layer + layers));
  }

  /** @param {Image | undefined} image */
  #targetsOf(image) {
    if (!image || canvasTextures.has(image.texture)) return [];
    const { texture, level } = image;
    const levels = this.#levels.get(texture) ?? [];
    this.#levels.set(texture, levels);
    levels[level] ??= [];
    return Array.from({ length: image.layers }, (_, nth) => {
      const layer = image.layer + nth;
      const size = { width: texture.width >> level || 1, height: texture.height >> level || 1 };
      const format = texelOf(texture.format)?.format ?? "u8";
      const copy = () => copyTexture(this, texture, level, layer);
      const facts = { ...size, label: texture.label, format, readable: isReadable(texture), copy };
      return levels[level][layer] ?? newTarget(facts, levels[level], layer);
    });
  }

  /** A canvas's texture is gone once the browser has shown it. */
  #keepCanvases() {
    for (const [surface, texture] of this.#shown) {
      if (!settings.pictures || !isReadable(texture)) continue;
      this.#canvasCopies.get(surface)?.discard?.();
      this.#canvasCopies.set(surface, copyTexture(this, texture, 0, 0));
    }
    this.#shown.clear();
  }
}
