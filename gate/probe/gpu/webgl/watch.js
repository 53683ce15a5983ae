/** Watches WebGL 1 and 2: draws, shaders, extensions and errors. */

/** @import { Target } from "../surfaces.js" */
import { lacksExtension } from "../../core/device.js";
import { after, around, counters, report } from "../../core/hooks.js";
import { noteReadOut } from "../canvases.js";
import { scaleLiterals, watchUniforms } from "../shader-values.js";
import { countDraw, drawing, followGpu, gpus, noElements } from "../surfaces.js";
import { contextOf } from "./context.js";
import { roleOf, shaderNameOf } from "./names.js";
import { GL } from "./read.js";
import { sampledTargets, watchSamplers } from "./samplers.js";
import { setAttachment, setDrawBuffers, watchGlTargets } from "./targets.js";
import { emulatedTimerExtension, governGlTime, governQueries } from "./time.js";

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
      context.draw(proceed, elements, context.label, (colours) => {
        const targets = [...colours, ...context.targetsOf(context.drawsTo?.depth)];
        return { kind: "draw", targets, sources: sampledTargets(context), elements };
      });
    });
  }
}

/**
 * The hooks cost several times what an empty draw call does, which would hide a slowdown of the page's script. So in
 * a timed load, a draw that goes where the last one went is only counted.
 * @param {any} prototype
 * @param {() => void} watch Puts the hooks on it.
 */
function shortenTimedDraws(prototype, watch) {
  const shapes = {
    drawArrays: [2],
    drawElements: [1],
    drawArraysInstanced: [2, 3],
    drawElementsInstanced: [1, 4],
  };
  const natives = Object.keys(shapes).map((name) => prototype[name]);
  watch();
  if (!settings.real_spin || settings.pictures) return;
  for (const [at, [name, [vertices, instances]]] of Object.entries(shapes).entries()) {
    const [native, hooked] = [natives[at], prototype[name]];
    if (!native) continue;
    prototype[name] = function (/** @type {any[]} */ ...args) {
      if (drawing.repeats !== this || drawing.began === null || drawing.passMs) {
        drawing.repeats = this;
        return hooked.apply(this, args);
      }
      counters.drawCalls++;
      counters.vertices += (args[vertices] | 0) * (instances ? args[instances] : 1);
      return native.apply(this, args);
    };
  }
}

/** @param {WebGLRenderingContext | WebGL2RenderingContext} prototype */
function watchShaders(prototype) {
  /** @type {WeakMap<object, { label: string, role: string }>} The names of fragment shaders, and of their programs. */
  const names = new WeakMap();
  const unnamed = { label: "", role: "" };
  around(prototype, "shaderSource", (_, args, proceed) => {
    args[1] = scaleLiterals(String(args[1]));
    if (args[0]) names.set(args[0], { label: shaderNameOf(args[1]), role: roleOf(args[1]) });
    return proceed();
  });
  // Asking for the status also waits for a parallel compile, which would otherwise end in any frame.
  after(prototype, "compileShader", (gl, [shader]) => {
    counters.shaderCompiles++;
    if (gl.getShaderParameter(shader, gl.COMPILE_STATUS) || gl.isContextLost()) return;
    const { label } = names.get(shader) ?? unnamed;
    const name = label ? `the shader ${label}` : "a shader";
    report("error", `${name} did not compile: ${gl.getShaderInfoLog(shader)?.replaceAll("\0", "").trim()}`);
  });
  after(prototype, "linkProgram", (gl, [program]) => {
    /** @type {WebGLShader[]} */
    const shaders = gl.getAttachedShaders(program) ?? [];
    const fragment = shaders.find(
      (shader) => gl.getShaderParameter(shader, gl.SHADER_TYPE) === gl.FRAGMENT_SHADER,
    );
    names.set(program, names.get(fragment ?? {}) ?? unnamed);
    const compiled = shaders.every((shader) => gl.getShaderParameter(shader, gl.COMPILE_STATUS));
    if (gl.getProgramParameter(program, gl.LINK_STATUS) || !compiled || gl.isContextLost()) return;
    report("error", `a program did not link: ${gl.getProgramInfoLog(program)?.replaceAll("\0", "").trim()}`);
  });
  after(prototype, "useProgram", (gl, [program]) => {
    Object.assign(contextOf(gl), { program }, names.get(program) ?? unnamed);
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
    after(extension, "framebufferTextureMultiviewOVR", (_, [point, slot, object, level, first, length]) =>
      setAttachment(context, point, slot, {
        object,
        level,
        layers: Array.from({ length }, (_, at) => first + at),
      }),
    );
    return extension;
  });
}

/** @param {WebGLRenderingContext | WebGL2RenderingContext} prototype */
function watchClearsAndBlits(prototype) {
  /** @type {(gl: WebGL2RenderingContext, proceed: () => void, clears: (target: Target) => boolean) => void} */
  const clear = (gl, proceed, clears) =>
    contextOf(gl).draw(proceed, noElements(), undefined, (targets) => ({
      kind:
        gl.isEnabled(GL.SCISSOR_TEST) || gl.getParameter(GL.COLOR_WRITEMASK)?.includes(false)
          ? "copy"
          : "clear",
      targets: targets.filter(clears),
    }));
  around(prototype, "clear", (gl, [bits], proceed) =>
    clear(gl, proceed, () => (bits & GL.COLOR_BUFFER_BIT) !== 0),
  );
  around(prototype, "clearBufferfv clearBufferiv clearBufferuiv", (gl, [buffer, attachment], proceed) =>
    clear(gl, proceed, (target) => buffer === GL.COLOR && target.attachment === attachment),
  );
  around(prototype, "blitFramebuffer", (gl, args, proceed) => {
    if (!(args[8] & GL.COLOR_BUFFER_BIT)) return proceed();
    const context = contextOf(gl);
    const sources = context.readTargets();
    const elements = { ...(sources[0]?.elements ?? noElements()) };
    context.draw(proceed, elements, sources[0]?.label, (targets) => ({ kind: "copy", targets, sources }));
  });
}

/** @param {Realm} realm */
export function watchWebgl(realm) {
  for (const { prototype } of [realm.HTMLCanvasElement, realm.OffscreenCanvas].filter(Boolean)) {
    after(prototype, "getContext", (_, [kind], gl) => {
      if (gl && String(kind).includes("webgl") && !gpus.has(contextOf(gl))) followGpu(contextOf(gl), realm);
    });
  }
  for (const { prototype } of [realm.WebGLRenderingContext, realm.WebGL2RenderingContext]) {
    watchGlTargets(prototype);
    shortenTimedDraws(prototype, () => watchDraws(prototype));
    watchShaders(prototype);
    watchExtensions(prototype);
    watchUniforms(prototype);
    governGlTime(prototype);
    watchSamplers(prototype);
    watchClearsAndBlits(prototype);
    after(prototype, "readPixels", (gl, args) => {
      if (typeof args[6] !== "number") counters.syncReadbacks++;
      if (!contextOf(gl).readsFrom) noteReadOut(gl.canvas);
    });
    around(prototype, "getError", (gl, _, proceed) => {
      const context = contextOf(gl);
      if (gl.isContextLost()) return proceed();
      context.inspect(true);
      const [code = gl.NO_ERROR] = context.errors;
      context.errors.delete(code);
      return code;
    });
  }
}
