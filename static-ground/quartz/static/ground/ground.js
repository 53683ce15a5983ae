/** The ground's entry: draws the nebula on #gamecult-ground, or removes the canvas and leaves the CSS wash. */

import { Controller } from "./controller.js";
import { createMeter } from "./meter.js";
import { readPalette } from "./palette.js";
import { Readback } from "./readback.js";
import { fetchShaders, marchPlan, Renderer } from "./renderer.js";
import { createScheduler } from "./scheduler.js";
import { restoreSeeds, TokenWriter } from "./tokens.js";

/** Under reduced motion the picture is finished, and drawing stops, after this many frames. */
const STILL_FRAMES = 32;

/**
 * What each `?ground=` flag changes. `sampled: false` leaves the wash on its seeds.
 * @type {Record<string, { uniforms?: import("./gl.js").Uniforms, still?: boolean, sampled?: boolean }>}
 */
const FLAGS = {
  dense: { uniforms: { culling: false } },
  "debug-mv": { uniforms: { showMotion: true }, sampled: false },
  // No coverage passes 1, so the density is zero everywhere.
  "parity-wash": { uniforms: { CUTOFF: 1 }, still: true, sampled: false },
};

const flag = new URLSearchParams(location.search).get("ground") ?? "";
const debug = flag === "debug" ? await import("./debug.js") : undefined;

/**
 * Falls back to the seeds, then throws. Nothing works on a lost context, and that is no fault of the site's.
 * @param {WebGL2RenderingContext} gl
 * @param {Controller} controller
 * @param {unknown} error
 */
function fail(gl, controller, error) {
  controller.giveUp(String(error));
  if (!gl.isContextLost()) throw error;
}

/**
 * Draws for as long as the controller keeps a canvas.
 * @param {HTMLCanvasElement} canvas
 * @param {Renderer} renderer
 * @param {Controller} controller
 */
function animate(canvas, renderer, controller) {
  const { uniforms = {}, still = false, sampled = true } = FLAGS[flag] ?? {};
  if (!sampled) restoreSeeds();
  const reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");
  const readback = new Readback(renderer);
  const writer = new TokenWriter();
  const meter = createMeter(renderer.gl, (ms, passes) => {
    debug?.noteCost(ms, passes);
    controller.record(ms, meter.budget);
  });
  // The field runs on the time of day, so that it carries on from one page to the next.
  const epoch = Date.now() - performance.now();
  let palette = readPalette(canvas);
  /** What the history was drawn with. Any change starts it again. */
  let drawnWith = "";

  /** @param {number} now */
  function frame(now) {
    const { quality } = controller;
    if (!quality) return false;
    const frozen = still || reducedMotion.matches;
    const scale = Math.min(devicePixelRatio, quality.maxScale);
    const size = [canvas.clientWidth, canvas.clientHeight].map((side) =>
      Math.max(Math.round(side * scale), 1),
    );
    const wanted = [size, quality.S, frozen].join();
    if (wanted !== drawnWith) {
      drawnWith = wanted;
      palette = readPalette(canvas);
      renderer.reset(size[0], size[1]);
      controller.forget();
    }

    const texels = readback.take(now);
    if (texels) {
      writer.write(texels, palette);
      // Twice a second is often enough to follow a palette that is being tuned.
      palette = readPalette(canvas);
    }
    if (frozen && renderer.frames >= STILL_FRAMES) return readback.busy;

    const settings = { ...palette.uniforms, ...marchPlan(quality.S), ...uniforms };
    // The meter first reports earlier frames, and one of those may be the last straw.
    const seconds = frozen ? 0 : (epoch + now) / 1000;
    meter.measure(now, (timed) => controller.quality && renderer.draw(seconds, settings, timed));
    if (!controller.quality) return false;
    debug?.afterFrame(renderer, meter.kind);
    if (sampled) readback.request(now);
    // Until now the canvas was opaque black, and the stylesheet kept it out of sight.
    canvas.style.opacity = "1";
    return true;
  }

  const wake = createScheduler((now) => {
    try {
      return frame(now);
    } catch (error) {
      fail(renderer.gl, controller, error);
      return false;
    }
  });
  addEventListener("resize", wake);
  reducedMotion.addEventListener("change", wake);
  wake();
}

/** @param {HTMLCanvasElement} canvas */
async function start(canvas) {
  const gl = canvas.getContext("webgl2", {
    alpha: false,
    antialias: false,
    depth: false,
    powerPreference: "low-power",
  });
  const controller = new Controller((why) => {
    debug?.reportController(controller.quality, why);
    if (controller.quality) return;
    canvas.remove();
    restoreSeeds();
    // The next task is past the frame in progress. Losing the context frees its memory.
    setTimeout(() => gl?.getExtension("WEBGL_lose_context")?.loseContext());
  });
  if (!gl) return controller.giveUp("no WebGL2");
  if (!gl.getExtension("EXT_color_buffer_float") && !gl.getExtension("EXT_color_buffer_half_float")) {
    return controller.giveUp("no half-float targets");
  }
  canvas.addEventListener("webglcontextlost", () => controller.giveUp("the context was lost"));

  try {
    const shaders = await fetchShaders();
    if (flag === "parity") await (await import("./parity.js")).reportParity(gl, shaders);
    animate(canvas, new Renderer(gl, shaders), controller);
    debug?.reportController(controller.quality, "started");
  } catch (error) {
    fail(gl, controller, error);
  }
}

const canvas = document.getElementById("gamecult-ground");
if (canvas instanceof HTMLCanvasElement) await start(canvas);
