/** Records WebGL's draws, clears and copies. */

/** @import { Attachment, GlContext } from "../../gpu/webgl/context.js" */
/** @import { Givens, Part, Store } from "../record.js" */
/** @import { GlRange } from "./buffers.js" */
import { counters } from "../../core/hooks.js";
import { passTitle } from "../../gpu/surfaces.js";
import { contextOf } from "../../gpu/webgl/context.js";
import { GL } from "../../gpu/webgl/read.js";
import { faceOf } from "../../gpu/webgl/targets.js";
import {
  emptyStore,
  FIXED_CODE,
  namedStores,
  placeNow,
  recordStep,
  remembered,
  stateGivens,
  storeOf,
  tracing,
} from "../record.js";
import { addGlBuffers, glBindingsOf, traceGlBuffers, traceVertexArrays } from "./buffers.js";
import { glPrograms, traceGlPrograms } from "./programs.js";
import { glDrawState, glSetting, glSettings, traceGlState } from "./state.js";
import { addGlTextures, glTextureAt, traceGlTextures } from "./textures.js";

const GL_MODES = ["points", "lines", "a line loop", "a line strip", "triangles", "a strip", "a fan"];

/** @type {(count: number, each: (at: number) => GlRange) => GlRange[]} */
const manyRanges = (count, each) => Array.from({ length: count }, (_, at) => each(at));

/** @type {Record<string, (args: any[]) => GlRange[]>} */
const GL_RANGES = {
  "drawArrays drawArraysInstanced drawArraysInstancedANGLE": ([, first, count, instances = 1]) => [
    { first, count, instances },
  ],
  "drawElements drawElementsInstanced drawElementsInstancedANGLE": ([
    ,
    count,
    indexType,
    first,
    instances,
  ]) => [{ first, count, instances: instances ?? 1, indexType }],
  drawRangeElements: ([, , , count, indexType, first]) => [{ first, count, instances: 1, indexType }],
  "multiDrawArraysWEBGL multiDrawArraysInstancedWEBGL": (args) =>
    manyRanges(args.at(-1), (at) => ({
      first: args[1][args[2] + at],
      count: args[3][args[4] + at],
      instances: args.length > 6 ? args[5][args[6] + at] : 1,
    })),
  "multiDrawElementsWEBGL multiDrawElementsInstancedWEBGL": (args) =>
    manyRanges(args.at(-1), (at) => ({
      first: args[4][args[5] + at],
      count: args[1][args[2] + at],
      instances: args.length > 7 ? args[6][args[7] + at] : 1,
      indexType: args[3],
    })),
};

/** @type {WeakMap<Store, number>} The frame in which a canvas was last written. */
const glCanvasFrames = new WeakMap();

/** @type {(attachment: Attachment | undefined) => Part[]} */
const attachedParts = (attachment) =>
  attachment?.object
    ? attachment.layers.map((layer) => [storeOf(attachment.object), `${attachment.level} ${layer}`])
    : [];

/**
 * What a draw would write. A canvas begins each frame empty, unless the page asked to keep it.
 * @param {GlContext} context
 * @returns {{ colours: Part[], depth: Part[], target: Givens }}
 */
function glWritten({ gl, drawsTo, allocations }) {
  if (drawsTo) {
    const attachments = drawsTo.drawn.map((at) => drawsTo.attachments[at]);
    const first = attachments[0]?.object ?? drawsTo.depth?.object ?? {};
    const { width, height, format, samples } = allocations.get(first) ?? {};
    const describe = () => stateGivens({ size: `${width}x${height}`, format, samples }, "the target");
    const target = remembered(
      storeOf(first).described,
      `target ${width} ${height} ${format} ${samples}`,
      describe,
    );
    return { colours: attachments.flatMap(attachedParts), depth: attachedParts(drawsTo.depth), target };
  }
  const [store, depth] = [storeOf(gl.canvas), storeOf(gl)];
  if (glCanvasFrames.get(store) !== counters.frames && !gl.getContextAttributes()?.preserveDrawingBuffer) {
    emptyStore(store);
    emptyStore(depth);
  }
  glCanvasFrames.set(store, counters.frames);
  const size = `${gl.drawingBufferWidth}x${gl.drawingBufferHeight}`;
  const target = remembered(store.described, size, () => {
    const { antialias, alpha, premultipliedAlpha } = gl.getContextAttributes() ?? {};
    const colorSpace = gl.drawingBufferColorSpace;
    return stateGivens({ size, antialias, alpha, premultipliedAlpha, colorSpace }, "the target");
  });
  return { colours: [[store, ""]], depth: [[depth, ""]], target };
}

/** @param {GlContext} context */
function glPassName(context) {
  if (glBindingsOf(context.gl).feeding) return context.label || "transform feedback";
  const [target] = context.drawTargets();
  return target?.readable ? passTitle(context, target) : context.label || context.role || "off screen";
}

/**
 * @param {WebGL2RenderingContext} gl
 * @param {number} mode
 * @param {GlRange} range
 */
function recordGlDraw(gl, mode, range) {
  const context = contextOf(gl);
  const program = glPrograms.get(context.program ?? gl);
  if (!program || !(range.count > 0 && range.instances > 0)) return;
  const { colours, depth, target } = glWritten(context);
  const { feeding, feedback } = glBindingsOf(gl);
  const parts = glSetting(gl, "RASTERIZER_DISCARD") === "on" ? [] : [...colours, ...depth];
  for (const store of feeding ? feedback : []) if (store) parts.push([store, ""]);
  if (settings.buffers.length && context.drawTargets().some(({ content }) => content?.passes.length))
    for (const [store] of colours) namedStores.add(store);

  program.shared = true;
  /** @type {[Givens[], Store[]]} */
  const [givens, reads] = [[target, glDrawState(gl), program.uniforms], []];
  addGlTextures(gl, program, givens, reads);
  addGlBuffers(gl, program, range, givens, reads);
  const times = range.instances > 1 ? `, ${range.instances} times` : "";
  const call = `${range.count} vertices as ${GL_MODES[mode]}${times}`;
  const step = { code: program.code, call, givens, place: placeNow() };
  recordStep(step, { parts, reads, name: () => glPassName(context) });
}

/**
 * @param {WebGL2RenderingContext} gl
 * @param {Part[]} parts
 * @param {Givens} value
 * @param {string} call
 */
function recordGlClear(gl, parts, value, call) {
  const isScissored = glSetting(gl, "SCISSOR_TEST") === "on";
  const mask = call === "colour" ? "colorMask" : call === "depth" ? "depthMask" : "stencilMask";
  const replaces = !isScissored && call !== "stencil" && !String(glSetting(gl, mask)).includes("false");
  const givens = [value, glSettings(gl, isScissored ? [mask, "scissor"] : [mask])];
  recordStep({ code: FIXED_CODE.clear, call, givens, place: placeNow() }, { parts, replaces });
}

/** @param {object} prototype */
function traceGlClears(prototype) {
  tracing(prototype, "clear", (gl, [bits]) => {
    const { colours, depth } = glWritten(contextOf(gl));
    if (bits & GL.COLOR_BUFFER_BIT) recordGlClear(gl, colours, glSettings(gl, ["clearColor"]), "colour");
    if (bits & GL.DEPTH_BUFFER_BIT) recordGlClear(gl, depth, glSettings(gl, ["clearDepth"]), "depth");
    if (bits & GL.STENCIL_BUFFER_BIT) recordGlClear(gl, depth, glSettings(gl, ["clearStencil"]), "stencil");
  });
  const methods = "clearBufferfv clearBufferiv clearBufferuiv clearBufferfi";
  tracing(prototype, methods, (gl, [buffer, at, values, offset = 0]) => {
    const context = contextOf(gl);
    const { colours, depth } = glWritten(context);
    const list = values.length ? Array.from(values).slice(offset) : [values];
    const numbers = list.slice(0, 4).map((value) => Number(value.toPrecision(6)));
    if (buffer === GL.STENCIL) recordGlClear(gl, depth, stateGivens({ clearStencil: numbers[0] }), "stencil");
    else if (buffer !== GL.COLOR) recordGlClear(gl, depth, stateGivens({ clearDepth: numbers[0] }), "depth");
    else {
      const parts = context.drawsTo ? attachedParts(context.drawsTo.attachments[at]) : colours;
      recordGlClear(gl, parts, stateGivens({ clearColor: numbers.join(", ") }), "colour");
    }
  });
}

/** @param {object} prototype */
function traceGlCopies(prototype) {
  /** @type {(gl: WebGL2RenderingContext, parts: Part[], region: number[], ofDepth?: boolean) => void} */
  const copy = (gl, parts, region, ofDepth) => {
    const { readsFrom } = contextOf(gl);
    const attachment = ofDepth ? readsFrom?.depth : readsFrom?.attachments[readsFrom.read];
    const reads = [storeOf(readsFrom ? (attachment?.object ?? {}) : ofDepth ? gl : gl.canvas)];
    const givens = [stateGivens({ "region of a copy": region.join(", ") })];
    recordStep({ code: FIXED_CODE.copy, call: "pixels", givens, place: placeNow() }, { parts, reads });
  };
  tracing(prototype, "blitFramebuffer", (gl, args) => {
    const { colours, depth } = glWritten(contextOf(gl));
    if (args[8] & GL.COLOR_BUFFER_BIT) copy(gl, colours, args.slice(0, 8));
    if (args[8] & GL.DEPTH_BUFFER_BIT) copy(gl, depth, args.slice(0, 8), true);
  });
  tracing(prototype, "copyTexImage2D copyTexSubImage2D", (gl, [face, level, ...region]) =>
    copy(gl, [[glTextureAt(gl, face), `${level} ${faceOf(face)}`]], region),
  );
  tracing(prototype, "copyTexSubImage3D", (gl, [point, level, ...region]) =>
    copy(gl, [[glTextureAt(gl, point), `${level} ${region[2]}`]], region),
  );
}

/**
 * @param {object} owner A context's prototype, or an extension.
 * @param {WebGL2RenderingContext} [extended] The extension's context.
 */
function traceGlDraws(owner, extended) {
  for (const [methods, ranges] of Object.entries(GL_RANGES)) {
    tracing(owner, methods, (self, args) => {
      for (const range of ranges(args)) recordGlDraw(extended ?? self, args[0], range);
    });
  }
}

/** @param {Realm} realm */
export function traceWebgl(realm) {
  /** @type {WeakSet<object>} */
  const traced = new WeakSet();
  const parts = [
    traceGlState,
    traceGlPrograms,
    traceGlTextures,
    traceGlBuffers,
    traceGlClears,
    traceGlCopies,
  ];
  for (const { prototype } of [realm.WebGLRenderingContext, realm.WebGL2RenderingContext]) {
    for (const part of [...parts, traceGlDraws]) part(prototype);
    tracing(prototype, "getExtension", (gl, _, extension) => {
      if (!extension || traced.has(extension)) return;
      traced.add(extension);
      traceGlDraws(extension, gl);
      traceVertexArrays(extension, gl);
    });
  }
}
