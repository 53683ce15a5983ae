/** `?ground=debug`: what the ground costs, as console records. Its readbacks stall, so it loads only under its flag. */

import { createTarget, deleteTarget } from "./gl.js";
import { FULL, toLinear } from "./palette.js";
import { marchPlan } from "./renderer.js";

/** @import { Renderer } from "./renderer.js" */

/** Frames behind each `ground-cost` record. */
const REPORT_EVERY = 32;

let drawn = 0;
/** The readings since the last record, by pass. @type {Record<string, number[]>} */
let costs = {};

/** @type {(prefix: string, record: object) => void} */
const log = (prefix, record) => console.log(`${prefix} ${JSON.stringify(record)}`);

/**
 * The bound framebuffer's bytes.
 * @param {WebGL2RenderingContext} gl
 */
function debugReadback(gl) {
  const { drawingBufferWidth: width, drawingBufferHeight: height } = gl;
  const bytes = new Uint8Array(4 * width * height);
  gl.readPixels(0, 0, width, height, gl.RGBA, gl.UNSIGNED_BYTE, bytes);
  return bytes;
}

/** @param {WebGL2RenderingContext} gl */
function maxLuminance(gl) {
  const linear = Array.from({ length: FULL + 1 }, (_, level) => toLinear(level / FULL));
  const bytes = debugReadback(gl);
  let most = 0;
  for (let i = 0; i < bytes.length; i += 4) {
    most = Math.max(
      most,
      0.2126 * linear[bytes[i]] + 0.7152 * linear[bytes[i + 1]] + 0.0722 * linear[bytes[i + 2]],
    );
  }
  return most;
}

/**
 * Marches the last frame again at each `S`, culled and dense, with the shader counting its own noise evaluations.
 * @param {Renderer} renderer
 */
function reportMarch({ gl, passes, targets: { marched, tileMasks, flowMap }, uniforms }) {
  const counts = createTarget(gl, gl.RGBA8, marched.width, marched.height);
  const pixels = counts.width * counts.height;
  /** @type {(target: { width: number, height: number }, each: number) => number} */
  const perPixel = ({ width, height }, each) => (width * height * each) / pixels;

  for (const plan of [16, 8, 4].map(marchPlan)) {
    passes.tiles(tileMasks, { ...uniforms, ...plan });
    const [culled, dense] = [true, false].map((culling) => {
      passes.march(counts, { ...uniforms, ...plan, culling, counting: true });
      const bytes = debugReadback(gl);
      let [spent, unfinished] = [0, 0];
      for (let i = 0; i < bytes.length; i += 4) {
        spent += bytes[i];
        if (bytes[i + 1]) unfinished++;
      }
      return { spent: spent / pixels, unfinished: unfinished / pixels };
    });
    log("ground-march", {
      S: plan.S,
      flow: perPixel(flowMap, 2),
      tiles: perPixel(tileMasks, 2 * plan.cells),
      march: culled.spent,
      dense: dense.spent,
      unfinished: culled.unfinished,
    });
  }
  deleteTarget(gl, counts);
}

/**
 * @param {number} ms
 * @param {Record<string, number>} passes
 */
export function noteCost(ms, passes = {}) {
  for (const [name, cost] of Object.entries({ frame: ms, ...passes })) {
    costs[name] ??= [];
    costs[name].push(cost);
  }
}

/**
 * @param {Renderer} renderer
 * @param {string} meter How the costs were measured.
 */
export function afterFrame(renderer, meter) {
  if (++drawn === 1) reportMarch(renderer);
  if (drawn % REPORT_EVERY) return;
  const medians = Object.entries(costs).map(([name, all]) => [
    name,
    all.sort((a, b) => a - b)[all.length >> 1],
  ]);
  costs = {};
  log("ground-cost", {
    drawn,
    meter,
    ms: Object.fromEntries(medians),
    maxLuminance: maxLuminance(renderer.gl),
  });
}

/**
 * @param {import("./controller.js").Controller["quality"]} quality
 * @param {string} why
 */
export function reportController(quality, why) {
  const state = quality && { S: quality.S, dpr: Math.min(devicePixelRatio, quality.maxScale) };
  log("ground-controller", { canvas: Boolean(quality), ...state, why });
}
