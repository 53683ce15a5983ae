/** Follows WebGL's textures, renderbuffers and framebuffers, to know what each draw goes into. */

/** @import { Attachment, Framebuffer, GlContext } from "./webgl_context.js" */
import { after, around, counters } from "./hooks.js";
import { contextOf } from "./webgl_context.js";
import { storageOf } from "./webgl_read.js";

/** @type {WeakMap<WebGLFramebuffer, Framebuffer>} */
const framebuffers = new WeakMap();

/**
 * @param {WebGL2RenderingContext} gl
 * @param {number} point
 */
function boundTexture(gl, point) {
  if (point === gl.TEXTURE_2D) return gl.getParameter(gl.TEXTURE_BINDING_2D);
  if (point === gl.TEXTURE_3D) return gl.getParameter(gl.TEXTURE_BINDING_3D);
  return gl.getParameter(
    point === gl.TEXTURE_2D_ARRAY ? gl.TEXTURE_BINDING_2D_ARRAY : gl.TEXTURE_BINDING_CUBE_MAP,
  );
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
export function watchGlTargets(prototype) {
  /**
   * @param {WebGL2RenderingContext} gl
   * @param {any[]} args Starting with the binding point.
   * @param {number[]} size
   * @param {number} [type]
   */
  const allocateTexture = (gl, [point, , format], [width, height], type) =>
    contextOf(gl).allocate(boundTexture(gl, point), {
      ...storageOf(format, type),
      width,
      height,
      samples: 0,
    });
  around(prototype, "texImage2D texImage3D", (gl, args, proceed) => {
    const fromElement = args.length === 6;
    const type = args[fromElement ? 4 : args[0] === gl.TEXTURE_3D || args[0] === gl.TEXTURE_2D_ARRAY ? 8 : 7];
    if (args[1] === 0) allocateTexture(gl, args, fromElement ? sourceSize(args[5]) : args.slice(3), type);
    return proceed();
  });
  after(prototype, "texStorage2D texStorage3D", (gl, args) => allocateTexture(gl, args, args.slice(3)));
  around(prototype, "renderbufferStorage renderbufferStorageMultisample", (gl, args, proceed) => {
    const [format, width, height] = args.slice(-3);
    const facts = { ...storageOf(format), width, height, samples: args.length === 5 ? args[1] : 0 };
    contextOf(gl).allocate(gl.getParameter(gl.RENDERBUFFER_BINDING), facts);
    return proceed();
  });
  around(prototype, "deleteTexture deleteRenderbuffer", (gl, [object], proceed) => {
    contextOf(gl).allocate(object);
    return proceed();
  });

  after(prototype, "createFramebuffer", (_, __, made) => {
    if (made) framebuffers.set(made, { attachments: [], drawn: [0], read: 0 });
  });
  after(prototype, "bindFramebuffer", (gl, [point, framebuffer]) => {
    const context = contextOf(gl);
    const bound = framebuffers.get(framebuffer) ?? null;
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

  /** @type {Record<string, (rest: any[]) => Omit<Attachment, "attach">>} */
  const attachers = {
    framebufferTexture2D: ([face, object, level]) => ({ object, level, layer: face }),
    framebufferTextureLayer: ([object, level, layer]) => ({ object, level, layer }),
    framebufferRenderbuffer: ([, object]) => ({ object, level: 0, layer: 0 }),
  };
  for (const [method, describe] of Object.entries(attachers)) {
    after(prototype, method, (gl, [point, slot, ...rest]) => {
      const context = contextOf(gl);
      const framebuffer = point === gl.READ_FRAMEBUFFER ? context.readsFrom : context.drawsTo;
      const index = slot - gl.COLOR_ATTACHMENT0;
      if (!framebuffer || index < 0 || index > 15) return;
      const attach = (/** @type {number} */ own) => gl[method](own, gl.COLOR_ATTACHMENT0, ...rest);
      framebuffer.attachments[index] = { ...describe(rest), attach };
    });
  }

  const uploads =
    "bufferData bufferSubData texImage2D texImage3D texSubImage2D texSubImage3D " +
    "compressedTexImage2D compressedTexImage3D compressedTexSubImage2D compressedTexSubImage3D";
  for (const method of uploads.split(" ")) {
    after(prototype, method, (_, args) => {
      const at = args.findIndex((arg) => arg && typeof arg === "object");
      if (at < 0) return;
      const data = args[at];
      const [width, height] = sourceSize(data);
      const part = method.startsWith("buffer") && args[4] * (data.BYTES_PER_ELEMENT ?? 1);
      counters.uploadedBytes += part || (data.byteLength ?? width * height * 4);
    });
  }
}
