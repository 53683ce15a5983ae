/** Brings an 8x8 sample of the frame back from the GPU, at most twice a second and without a stall. */

import { createTarget } from "./gl.js";

export const SIDE = 8;
/** From one sample's arrival to the request for the next. */
const REST_MS = 500;

export class Readback {
  /** @type {WebGLSync | null} */
  #fence = null;
  #restUntil = -Infinity;
  #texels = new Uint8Array(SIDE * SIDE * 4);
  #renderer;
  #target;
  #buffer;

  /** @param {import("./renderer.js").Renderer} renderer */
  constructor(renderer) {
    const { gl } = renderer;
    this.#renderer = renderer;
    this.#target = createTarget(gl, gl.RGBA8, SIDE, SIDE);
    this.#buffer = gl.createBuffer();
  }

  /** A sample is on its way. */
  get busy() {
    return this.#fence !== null;
  }

  /**
   * Asks for a sample of the last frame, if one is due.
   * @param {number} now
   */
  request(now) {
    if (this.busy || now < this.#restUntil) return;
    const { gl, passes, uniforms } = this.#renderer;
    passes.downsample(this.#target, uniforms);
    gl.bindBuffer(gl.PIXEL_PACK_BUFFER, this.#buffer);
    gl.bufferData(gl.PIXEL_PACK_BUFFER, this.#texels.length, gl.STREAM_READ);
    gl.readPixels(0, 0, SIDE, SIDE, gl.RGBA, gl.UNSIGNED_BYTE, 0);
    gl.bindBuffer(gl.PIXEL_PACK_BUFFER, null);
    // With no fence there is no safe moment to read, and the wash keeps its seeds.
    this.#fence = gl.fenceSync(gl.SYNC_GPU_COMMANDS_COMPLETE, 0);
    this.#restUntil = Infinity;
  }

  /**
   * The sample, bottom row first, once the GPU has written it.
   * @param {number} now
   */
  take(now) {
    const { gl } = this.#renderer;
    if (!this.#fence || gl.getSyncParameter(this.#fence, gl.SYNC_STATUS) !== gl.SIGNALED) return;
    gl.deleteSync(this.#fence);
    this.#fence = null;
    this.#restUntil = now + REST_MS;
    gl.bindBuffer(gl.PIXEL_PACK_BUFFER, this.#buffer);
    gl.getBufferSubData(gl.PIXEL_PACK_BUFFER, 0, this.#texels);
    gl.bindBuffer(gl.PIXEL_PACK_BUFFER, null);
    return this.#texels;
  }
}
