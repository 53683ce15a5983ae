/** Follows WebGL's textures, renderbuffers and framebuffers, to know what each draw goes into. */

/** @import { Target } from "../surfaces.js" */
/** @import { Attachment, Framebuffer, GlContext } from "./context.js" */
import { after, around, counters } from "../../core/hooks.js";
import { noteCanvasCopy } from "../canvases.js";
import { noteDiscard, noteWrite } from "../contents.js";
import { drawing } from "../surfaces.js";
import { contextOf } from "./context.js";
import { GL, HALF_FLOAT_OES, storageOf } from "./read.js";

/** @type {WeakMap<WebGLFramebuffer, Framebuffer>} */
const framebuffers = new WeakMap();

/**
 * @param {WebGL2RenderingContext} gl
 * @param {number} point
 */
export function boundTexture(gl, point) {
  if (point === gl.TEXTURE_2D) return gl.getParameter(gl.TEXTURE_BINDING_2D);
  if (point === gl.TEXTURE_3D) return gl.getParameter(gl.TEXTURE_BINDING_3D);
  return gl.getParameter(
    point === gl.TEXTURE_2D_ARRAY ? gl.TEXTURE_BINDING_2D_ARRAY : gl.TEXTURE_BINDING_CUBE_MAP,
  );
}

/**
 * The face that a binding point names, or 0.
 * @param {number} point
 */
export function faceOf(point) {
  const face = point - GL.TEXTURE_CUBE_MAP_POSITIVE_X;
  return face >= 0 && face < 6 ? face : 0;
}

/**
 * @param {GlContext} context
 * @param {number} point
 * @param {number} slot
 * @param {Attachment} attachment
 */
export function setAttachment(context, point, slot, attachment) {
  const framebuffer = point === GL.READ_FRAMEBUFFER ? context.readsFrom : context.drawsTo;
  const index = slot - GL.COLOR_ATTACHMENT0;
  drawing.repeats = null;
  if (!framebuffer || slot === GL.STENCIL_ATTACHMENT) return;
  if (index >= 0 && index < 16) framebuffer.attachments[index] = attachment;
  else framebuffer.depth = attachment;
}

/**
 * The size of anything that a texture can be made from.
 * @param {any} source
 * @returns {[number, number]}
 */
export function sourceSize(source) {
  return [source?.videoWidth ?? source?.width ?? 0, source?.videoHeight ?? source?.height ?? 0];
}

/**
 * @param {GlContext} context
 * @param {number[]} buffers
 */
export function setDrawBuffers({ drawsTo }, buffers) {
  if (drawsTo) drawsTo.drawn = [...buffers].flatMap((buffer, index) => (buffer ? [index] : []));
}

/** @param {WebGLRenderingContext | WebGL2RenderingContext} prototype */
function watchStorage(prototype) {
  /**
   * @param {WebGL2RenderingContext} gl
   * @param {any[]} args Starting with the binding point.
   * @param {number[]} size
   * @param {number} [type]
   */
  const allocateTexture = (gl, [face, , format], [width, height], type) => {
    const point = faceOf(face) || face === GL.TEXTURE_CUBE_MAP_POSITIVE_X ? GL.TEXTURE_CUBE_MAP : face;
    const facts = { ...storageOf(format, type), point, width, height, samples: 0 };
    contextOf(gl).allocate(boundTexture(gl, point), facts);
  };
  around(prototype, "texImage2D texImage3D", (gl, args, proceed) => {
    const fromElement = args.length === 6;
    const type = args[fromElement ? 4 : args[0] === gl.TEXTURE_3D || args[0] === gl.TEXTURE_2D_ARRAY ? 8 : 7];
    if (args[1] === 0) allocateTexture(gl, args, fromElement ? sourceSize(args[5]) : args.slice(3), type);
    return proceed();
  });
  around(prototype, "copyTexImage2D", (gl, args, proceed) => {
    // An unsized format takes the precision of what is copied.
    const { format } = contextOf(gl).readTargets()[0] ?? {};
    const type = format === "f32" ? GL.FLOAT : format === "f16" ? HALF_FLOAT_OES : undefined;
    if (args[1] === 0) allocateTexture(gl, args, args.slice(5), type);
    return proceed();
  });
  after(prototype, "texStorage2D texStorage3D", (gl, args) => allocateTexture(gl, args, args.slice(3)));
  around(prototype, "renderbufferStorage renderbufferStorageMultisample", (gl, args, proceed) => {
    const [format, width, height] = args.slice(-3);
    const facts = {
      ...storageOf(format),
      point: GL.RENDERBUFFER,
      width,
      height,
      samples: args.length === 5 ? args[1] : 0,
    };
    contextOf(gl).allocate(gl.getParameter(gl.RENDERBUFFER_BINDING), facts);
    return proceed();
  });
  around(prototype, "deleteTexture deleteRenderbuffer", (gl, [object], proceed) => {
    contextOf(gl).allocate(object);
    return proceed();
  });
}

/** @param {WebGLRenderingContext | WebGL2RenderingContext} prototype */
function watchFramebuffers(prototype) {
  after(prototype, "createFramebuffer", (_, __, made) => {
    if (made) framebuffers.set(made, { attachments: [], drawn: [0], read: 0 });
  });
  after(prototype, "bindFramebuffer", (gl, [point, framebuffer]) => {
    const context = contextOf(gl);
    const bound = framebuffers.get(framebuffer) ?? null;
    drawing.repeats = null;
    if (point !== gl.READ_FRAMEBUFFER) context.drawsTo = bound;
    if (point !== gl.DRAW_FRAMEBUFFER) context.readsFrom = bound;
  });
  after(prototype, "deleteFramebuffer", (gl, [framebuffer]) => {
    const context = contextOf(gl);
    if (context.drawsTo === framebuffers.get(framebuffer)) context.drawsTo = null;
    if (context.readsFrom === framebuffers.get(framebuffer)) context.readsFrom = null;
  });
  after(prototype, "drawBuffers", (gl, [buffers]) => setDrawBuffers(contextOf(gl), buffers));
  after(prototype, "readBuffer", (gl, [buffer]) => {
    const { readsFrom } = contextOf(gl);
    if (readsFrom) readsFrom.read = buffer - gl.COLOR_ATTACHMENT0;
  });

  after(prototype, "framebufferTexture2D", (gl, [point, slot, face, object, level]) =>
    setAttachment(contextOf(gl), point, slot, { object, level, layers: [faceOf(face)] }),
  );
  after(prototype, "framebufferTextureLayer", (gl, [point, slot, object, level, layer]) =>
    setAttachment(contextOf(gl), point, slot, { object, level, layers: [layer] }),
  );
  after(prototype, "framebufferRenderbuffer", (gl, [point, slot, , object]) =>
    setAttachment(contextOf(gl), point, slot, { object, level: 0, layers: [0] }),
  );
}

/**
 * The ways to change a target other than by drawing.
 * @param {WebGLRenderingContext | WebGL2RenderingContext} prototype
 */
function watchOtherWrites(prototype) {
  /** @type {(gl: WebGL2RenderingContext, point: number) => Target[][]} */
  const levelsAt = (gl, point) => contextOf(gl).allocations.get(boundTexture(gl, point) ?? {})?.levels ?? [];
  for (const method of ["copyTexImage2D", "copyTexSubImage2D", "copyTexSubImage3D"]) {
    around(prototype, method, (gl, [point, level, , , layer], proceed) => {
      const context = contextOf(gl);
      const layers = [method.endsWith("3D") ? layer : faceOf(point)];
      const targets = context.targetsOf({ object: boundTexture(gl, point), level, layers });
      noteWrite(context, { kind: "copy", targets, sources: context.readTargets() });
      return proceed();
    });
  }
  around(prototype, "texSubImage2D texSubImage3D", (gl, [point, level], proceed) => {
    noteWrite(contextOf(gl), { kind: "copy", targets: levelsAt(gl, point)[level]?.flat() ?? [] });
    return proceed();
  });
  around(prototype, "generateMipmap", (gl, [point], proceed) => {
    noteWrite(contextOf(gl), { kind: "copy", targets: levelsAt(gl, point).slice(1).flat() });
    return proceed();
  });
  around(prototype, "invalidateFramebuffer invalidateSubFramebuffer", (gl, args, proceed) => {
    const context = contextOf(gl);
    const framebuffer = args[0] === GL.READ_FRAMEBUFFER ? context.readsFrom : context.drawsTo;
    args[1] = [...args[1]];
    for (const slot of args[1])
      context.targetsOf(framebuffer?.attachments[slot - GL.COLOR_ATTACHMENT0]).forEach(noteDiscard);
    return proceed();
  });
}

/** @param {WebGLRenderingContext | WebGL2RenderingContext} prototype */
export function watchGlTargets(prototype) {
  // Hooks run from the last installed to the first, and a copy needs its storage noted first.
  if (settings.pictures) watchOtherWrites(prototype);
  watchStorage(prototype);
  watchFramebuffers(prototype);

  const uploads =
    "bufferData bufferSubData texImage2D texImage3D texSubImage2D texSubImage3D " +
    "compressedTexImage2D compressedTexImage3D compressedTexSubImage2D compressedTexSubImage3D";
  for (const method of uploads.split(" ")) {
    after(prototype, method, (gl, args) => {
      const at = args.findIndex((arg) => arg && typeof arg === "object");
      if (at < 0) return;
      const data = args[at];
      noteCanvasCopy(data, gl.canvas);
      const [width, height] = sourceSize(data);
      const part = method.startsWith("buffer") && args[4] * (data.BYTES_PER_ELEMENT ?? 1);
      counters.uploadedBytes += part || (data.byteLength ?? width * height * 4);
    });
  }
}
