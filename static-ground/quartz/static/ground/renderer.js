/** One frame of the nebula: flow, tile pre-pass, march, resolve and present. */

import * as field from "./field.js";
import { createPass, createTarget, deleteTarget, fetchText } from "./gl.js";

/** @import { Pass, Target, Uniforms } from "./gl.js" */

/** Each pass, and the files that make its fragment shader. */
const PASSES = {
  flow: ["CultMath", "view", "flow.frag"],
  tiles: ["CultMath", "view", "warp", "tiles.frag"],
  march: ["CultMath", "view", "warp", "cloud.frag"],
  resolve: ["view", "taa.frag"],
  present: ["view", "screen", "present.frag"],
  downsample: ["screen", "downsample.frag"],
};
const VERTEX = "fullscreen.vert";

/** Pixels on a side of a flow texel, as in view.glsl. */
const FLOW_TEXEL = 4;
/** Pixels on a side of a tile, as in view.glsl. */
const TILE = 8;
/** The most noise evaluations in a sample: two phases and the detail. */
const SAMPLE_COST = 3;

/** Fetches every shader, by name. */
export async function fetchShaders() {
  const names = [...new Set([VERTEX, ...Object.values(PASSES).flat()])];
  const texts = await Promise.all(names.map((name) => fetchText(`${name}.glsl`)));
  return Object.fromEntries(names.map((name, index) => [name, texts[index]]));
}

/**
 * How a ray spends `S` evaluations: on as many strata as it can always finish.
 * @param {number} S
 */
export function marchPlan(S) {
  return { S, strata: Math.floor(S / SAMPLE_COST), cells: Math.max(S / 2, 4) };
}

/**
 * All that the shaders know of time. Doubles reduce it here, so that no float32 ever holds a large time.
 * @param {number} seconds
 */
function motionAt(seconds) {
  const phases = [0, 1].map((k) => (seconds / field.PERIOD + k / 2) % 1);
  const angle = 2 * Math.PI * ((seconds / field.ORBIT_PERIOD) % 1);
  return {
    shifts: phases.map((phase) => (phase - 0.5) * field.PERIOD),
    weights: phases.map((phase) => 1 - Math.abs(2 * phase - 1)),
    orbit: [Math.cos(angle), Math.sin(angle)].map((part) => part * field.ORBIT_RADIUS),
  };
}

/** @type {(index: number, radix: number) => number} */
const halton = (index, radix) =>
  index ? ((index % radix) + halton(Math.floor(index / radix), radix)) / radix : 0;

export class Renderer {
  /** Frames in the history. */
  frames = 0;
  /** The time of the last frame. */
  #seconds = 0;
  /** @type {Record<string, Target>} */
  targets = {};
  /** What the last frame was drawn with. @type {Uniforms} */
  uniforms = {};

  /**
   * @param {WebGL2RenderingContext} gl
   * @param {Record<string, string>} shaders
   */
  constructor(gl, shaders) {
    this.gl = gl;
    /** @type {Record<string, Pass>} */
    this.passes = {};
    for (const [name, files] of Object.entries(PASSES)) {
      const parts = files.map((file) => shaders[file]);
      const label = `${name} (${files.map((file, index) => `${index}: ${file}.glsl`).join(", ")})`;
      this.passes[name] = createPass(gl, label, shaders[VERTEX], parts);
    }
  }

  /**
   * Starts an empty history at a size in device pixels.
   * @param {number} canvasWidth
   * @param {number} canvasHeight
   */
  reset(canvasWidth, canvasHeight) {
    const { gl } = this;
    Object.assign(gl.canvas, { width: canvasWidth, height: canvasHeight });
    // A device gives less than was asked for when the canvas is past its limits.
    const { drawingBufferWidth: width, drawingBufferHeight: height } = gl;
    /** @type {(format: number, texel?: number) => Target} */
    const target = (format, texel = 1) =>
      createTarget(gl, format, Math.ceil(width / texel), Math.ceil(height / texel));
    for (const old of Object.values(this.targets)) deleteTarget(gl, old);
    this.targets = {
      flowMap: target(gl.RG16F, FLOW_TEXEL),
      tileMasks: target(gl.R8, TILE),
      marched: target(gl.RGBA16F),
      history: target(gl.RGBA16F),
      spare: target(gl.RGBA16F),
    };
    this.frames = 0;
  }

  /**
   * @param {number} seconds The field's time.
   * @param {Uniforms} settings The palette, the march plan and any flag's overrides.
   * @param {(name: string, draw: () => void) => void} timed Runs a pass under the meter.
   */
  draw(seconds, settings, timed) {
    const { flowMap, tileMasks, marched, history, spare } = this.targets;
    const { width, height } = marched;
    const dt = this.frames ? seconds - this.#seconds : 0;
    this.#seconds = seconds;
    const frames = ++this.frames;
    /** @type {Uniforms} */
    const uniforms = {
      ...field,
      ...motionAt(seconds),
      ...this.targets,
      resolution: [width, height],
      jitter: [halton(frames, 2), halton(frames, 3)],
      dt,
      frames,
      culling: true,
      counting: false,
      showMotion: false,
      ...settings,
    };

    timed("flow", () => this.passes.flow(flowMap, uniforms));
    if (uniforms.culling) timed("tiles", () => this.passes.tiles(tileMasks, uniforms));
    timed("march", () => this.passes.march(marched, uniforms));
    timed("resolve", () => this.passes.resolve(spare, uniforms));
    Object.assign(this.targets, { history: spare, spare: history });
    uniforms.history = spare;
    timed("present", () => this.passes.present({ framebuffer: null, width, height }, uniforms));
    this.uniforms = uniforms;
  }
}
