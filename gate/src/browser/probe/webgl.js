/** Watches WebGL 1 and 2: draws, shaders, extensions and errors. */

import { lacksExtension } from "./device.js";
import { after, around, counters, tell } from "./hooks.js";
import { scaleLiterals, watchUniforms } from "./knobs.js";
import { countDraw, noElements } from "./surfaces.js";
import { contextOf } from "./webgl_context.js";
import { setDrawBuffers, watchGlTargets } from "./webgl_targets.js";
import { emulatedTimerExtension, governGlTime, governQueries } from "./webgl_time.js";

/** By GL's draw mode. */
const TOPOLOGIES = [
  "point-list",
  "line-list",
  "line-loop",
  "line-strip",
  "triangle-list",
  "triangle-strip",
  "triangle-fan",
];

/**
 * @param {ArrayLike<number>} list
 * @param {number} offset
 * @param {number} count
 */
const part = (list, offset, count) => Array.from(list).slice(offset, offset + count);

/**
 * Each way to draw, with the vertices and instances that its arguments ask for.
 * @type {Record<string, (args: any[]) => [number[], number[]?]>}
 */
const DRAWS = {
  drawArrays: (args) => [[args[2]]],
  drawElements: (args) => [[args[1]]],
  drawRangeElements: (args) => [[args[3]]],
  "drawArraysInstanced drawArraysInstancedANGLE": (args) => [[args[2]], [args[3]]],
  "drawElementsInstanced drawElementsInstancedANGLE": (args) => [[args[1]], [args[4]]],
  multiDrawArraysWEBGL: (args) => [part(args[3], args[4], args[5])],
  multiDrawElementsWEBGL: (args) => [part(args[1], args[2], args[6])],
  multiDrawArraysInstancedWEBGL: (args) => [part(args[3], args[4], args[7]), part(args[5], args[6], args[7])],
  multiDrawElementsInstancedWEBGL: (args) => [
    part(args[1], args[2], args[8]),
    part(args[6], args[7], args[8]),
  ],
};

/**
 * @param {object} owner A context's prototype, or an extension.
 * @param {WebGL2RenderingContext} [extended] The extension's context.
 */
function watchDraws(owner, extended) {
  for (const [methods, asked] of Object.entries(DRAWS)) {
    around(owner, methods, (self, args, proceed) => {
      const context = contextOf(extended ?? self);
      const elements = noElements();
      const [vertices, instances] = asked(args);
      for (const [at, count] of vertices.entries()) {
        countDraw(TOPOLOGIES[args[0]] ?? TOPOLOGIES[0], count | 0, instances?.[at] ?? 1, elements);
      }
      context.draw(proceed, elements, context.label);
    });
  }
}

/** @param {WebGLRenderingContext | WebGL2RenderingContext} prototype */
function watchShaders(prototype) {
  /** @type {WeakMap<object, string>} The names of fragment shaders, and of their programs. */
  const names = new WeakMap();
  around(prototype, "shaderSource", (_, args, proceed) => {
    args[1] = scaleLiterals(String(args[1]));
    if (args[0]) names.set(args[0], /^\s*#define[ \t]+SHADER_NAME[ \t]+(\S+)/m.exec(args[1])?.[1] ?? "");
    return proceed();
  });
  // Asking for the status also waits for a parallel compile, which would otherwise end in any frame.
  after(prototype, "compileShader", (gl, [shader]) => {
    counters.shaderCompiles++;
    if (gl.getShaderParameter(shader, gl.COMPILE_STATUS) || gl.isContextLost()) return;
    const name = names.get(shader) ? `the shader ${names.get(shader)}` : "a shader";
    tell("error", `${name} did not compile: ${gl.getShaderInfoLog(shader)?.replaceAll("\0", "").trim()}`);
  });
  after(prototype, "linkProgram", (gl, [program]) => {
    /** @type {WebGLShader[]} */
    const shaders = gl.getAttachedShaders(program) ?? [];
    const fragment = shaders.find(
      (shader) => gl.getShaderParameter(shader, gl.SHADER_TYPE) === gl.FRAGMENT_SHADER,
    );
    names.set(program, names.get(fragment ?? {}) ?? "");
    const compiled = shaders.every((shader) => gl.getShaderParameter(shader, gl.COMPILE_STATUS));
    if (gl.getProgramParameter(program, gl.LINK_STATUS) || !compiled || gl.isContextLost()) return;
    tell("error", `a program did not link: ${gl.getProgramInfoLog(program)?.replaceAll("\0", "").trim()}`);
  });
  after(prototype, "useProgram", (gl, [program]) => {
    contextOf(gl).label = names.get(program) ?? "";
  });
}

/** @param {WebGLRenderingContext | WebGL2RenderingContext} prototype */
function watchExtensions(prototype) {
  /** @type {WeakSet<object>} */
  const watched = new WeakSet();
  around(prototype, "getSupportedExtensions", (_, __, proceed) =>
    proceed()?.filter((/** @type {string} */ name) => !lacksExtension(name)),
  );
  around(prototype, "getExtension", (gl, [name], proceed) => {
    if (lacksExtension(name)) return null;
    const emulated = name === "EXT_disjoint_timer_query_webgl2" && "beginQuery" in gl;
    const extension = proceed() ?? (emulated ? emulatedTimerExtension() : null);
    if (!extension || watched.has(extension)) return extension;
    watched.add(extension);
    const context = contextOf(gl);
    watchDraws(extension, gl);
    governQueries(extension, "EXT");
    after(extension, "drawBuffersWEBGL", (_, [buffers]) => setDrawBuffers(context, buffers));
    // Pages give up the contexts that they test with or are done with. One that is still shown is a fault.
    after(extension, "loseContext", () =>
      queueMicrotask(() => {
        context.mayBeLost ||= !gl.canvas.isConnected;
      }),
    );
    return extension;
  });
}

/** @param {Realm} realm */
export function watchWebgl(realm) {
  for (const { prototype } of [realm.WebGLRenderingContext, realm.WebGL2RenderingContext]) {
    watchGlTargets(prototype);
    watchDraws(prototype);
    watchShaders(prototype);
    watchExtensions(prototype);
    watchUniforms(prototype);
    governGlTime(prototype);
    around(prototype, "clear clearBufferfv clearBufferiv clearBufferuiv", (gl, _, proceed) =>
      contextOf(gl).draw(proceed, noElements()),
    );
    around(prototype, "blitFramebuffer", (gl, args, proceed) => {
      if (!(args[8] & gl.COLOR_BUFFER_BIT)) return proceed();
      const context = contextOf(gl);
      const { readsFrom, surface } = context;
      const source = readsFrom ? context.targetAt(readsFrom, readsFrom.read) : surface.screen;
      context.draw(proceed, { ...(source?.elements ?? noElements()) }, source?.label);
    });
    after(prototype, "readPixels", (_, args) => {
      if (typeof args[6] !== "number") counters.syncReadbacks++;
    });
    around(prototype, "getError", (gl, _, proceed) => {
      const context = contextOf(gl);
      if (gl.isContextLost()) return proceed();
      context.inspect();
      const [code = gl.NO_ERROR] = context.errors;
      context.errors.delete(code);
      return code;
    });
  }
}
