/** What the probe knows of one WebGPU device: its textures, its canvases, and the time of its passes. */

/** @import { Elements, Gpu, Surface, Target } from "./surfaces.js" */
import { quietly, tell } from "./hooks.js";
import { addPassTime, drawing, gpus, newTarget, noteDraw, passName, retire, surfaces } from "./surfaces.js";
import { copyTexture, texelOf } from "./webgpu_read.js";

/** @typedef {{ texture: GPUTexture, level: number, layer: number }} Image */
/** @typedef {{ images: (Image | undefined)[], elements: Elements, stamps?: GPUQuerySet }} Pass */

/** @type {WeakMap<GPUTexture, HTMLCanvasElement | OffscreenCanvas>} */
export const canvasTextures = new WeakMap();

/** @implements {Gpu} */
export class GpuDevice {
  /** @type {Set<Target>} */
  targets = new Set();
  /** @type {Target | undefined} */
  last;
  /** @type {WeakMap<GPUTexture, Map<string, Target>>} */
  #images = new WeakMap();
  /** @type {WeakMap<Surface, () => void>} */
  #discards = new WeakMap();
  /** @type {Promise<void>[]} */
  #timings = [];

  /** @param {GPUDevice} device */
  constructor(device) {
    this.device = device;
    gpus.push(this);
    device.addEventListener("uncapturederror", ({ error }) =>
      tell("error", `WebGPU error: ${error.message}`),
    );
    device.lost.then(({ reason, message }) => {
      if (reason !== "destroyed") tell("error", `the WebGPU device was lost: ${message}`);
    });
  }

  /**
   * @param {HTMLCanvasElement | OffscreenCanvas} canvas
   */
  show(canvas) {
    const read = () => Promise.reject(new Error("the canvas has not been drawn"));
    const screen = newTarget({ width: 0, height: 0, format: "u8", read });
    if (surfaces.get(canvas)?.gpu !== this) surfaces.set(canvas, { canvas, gpu: this, screen, behind: [] });
  }

  /**
   * Notes the passes that were just submitted.
   * @param {Pass[]} passes
   */
  submitted(passes) {
    /** @type {Map<Surface, GPUTexture>} */
    const shown = new Map();
    for (const { images, elements, stamps } of passes) {
      /** @type {Surface | undefined} */
      let drawn;
      const targets = images.flatMap((image, attachment) => {
        if (!image) return [];
        const canvas = canvasTextures.get(image.texture);
        const surface = canvas && surfaces.get(canvas);
        if (!surface) return [Object.assign(this.#targetOf(image), { attachment })];
        drawn = surface;
        shown.set(surface, image.texture);
        return [surface.screen];
      });
      noteDraw(this, targets, elements, drawn);
      if (stamps) this.#timings.push(this.#time(targets[0] ? passName(this, targets[0]) : "compute", stamps));
    }
    if (settings.pictures) for (const [surface, texture] of shown) this.#keepCanvas(surface, texture);
  }

  /** @param {GPUTexture} texture */
  destroying(texture) {
    for (const target of this.#images.get(texture)?.values() ?? []) retire(this, target);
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

  /** @param {Image} image */
  #targetOf({ texture, level, layer }) {
    const images = this.#images.get(texture) ?? new Map();
    this.#images.set(texture, images);
    const key = `${level} ${layer}`;
    if (!images.has(key)) {
      const texel = texelOf(texture.format);
      const readable =
        texel !== null && (texture.usage & GPUTextureUsage.COPY_SRC) !== 0 && texture.sampleCount === 1;
      const read = () => copyTexture(this.device, texture, /** @type {any} */ (texel), level, layer).read();
      const size = { width: texture.width >> level || 1, height: texture.height >> level || 1 };
      images.set(
        key,
        newTarget({ ...size, label: texture.label, format: texel?.format ?? "u8", readable, read }),
      );
    }
    return /** @type {Target} */ (images.get(key));
  }

  /**
   * A canvas's texture is gone once the browser has shown it.
   * @param {Surface} surface
   * @param {GPUTexture} texture
   */
  #keepCanvas(surface, texture) {
    const texel = texelOf(texture.format);
    if (!texel)
      return tell("unseen", `a WebGPU canvas has the format ${texture.format}, which cannot be read`);
    this.#discards.get(surface)?.();
    const { read, discard } = copyTexture(this.device, texture, texel, 0, 0);
    this.#discards.set(surface, discard);
    Object.assign(surface.screen, {
      width: texture.width,
      height: texture.height,
      format: texel.format,
      read,
    });
  }

  /**
   * @param {string} pass
   * @param {GPUQuerySet} stamps
   */
  async #time(pass, stamps) {
    const { QUERY_RESOLVE, COPY_SRC, COPY_DST, MAP_READ } = GPUBufferUsage;
    const [resolved, mapped] = [QUERY_RESOLVE | COPY_SRC, COPY_DST | MAP_READ].map((usage) =>
      this.device.createBuffer({ size: 16, usage }),
    );
    await quietly(() => {
      const encoder = this.device.createCommandEncoder();
      encoder.resolveQuerySet(stamps, 0, 2, resolved, 0);
      encoder.copyBufferToBuffer(resolved, 0, mapped, 0, 16);
      this.device.queue.submit([encoder.finish()]);
      return mapped.mapAsync(GPUMapMode.READ);
    });
    const [began, ended] = new BigInt64Array(mapped.getMappedRange());
    addPassTime(pass, Number(ended - began) / 1e6);
    for (const used of [stamps, resolved, mapped]) used.destroy();
  }
}
