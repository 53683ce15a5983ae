/** Reading a WebGL target, with the page's state left as it was. */

/** @import { Format, Pixels } from "./surfaces.js" */
import { quietly } from "./hooks.js";

/** @typedef {{ format: Format, signed?: boolean, noAlpha?: boolean }} Storage */

const GL = WebGL2RenderingContext;
const HALF_FLOAT_OES = 0x8d61;

/** @type {Map<number, Storage>} The sized formats that do not read as 8-bit colour. */
const STORAGE = new Map();
for (const name of Object.keys(GL)) {
  const [, channels, bits, kind] = /^(R|RG|RGB|RGBA)(8|16|32)(F|UI|I)$/.exec(name) ?? [];
  if (!kind) continue;
  const format = /** @type {Format} */ (kind === "F" ? `f${bits}` : "u32");
  STORAGE.set(Reflect.get(GL, name), { format, signed: kind === "I", noAlpha: channels !== "RGBA" });
}
STORAGE.set(GL.R11F_G11F_B10F, { format: "f16" }).set(GL.RGB10_A2UI, { format: "u32" });

/**
 * @param {number} internalFormat
 * @param {number} [type] What decides in WebGL 1, whose formats have no size.
 * @returns {Storage}
 */
export function storageOf(internalFormat, type) {
  const unsized = type === GL.FLOAT ? "f32" : type === HALF_FLOAT_OES ? "f16" : "u8";
  return STORAGE.get(internalFormat) ?? { format: unsized };
}

/**
 * @param {WebGL2RenderingContext} gl
 * @param {((point: number) => void) | null} attach Attaches the image to a binding point; null reads the canvas.
 * @param {Storage} storage
 * @param {number} width
 * @param {number} height
 * @returns {Pixels}
 */
export function readGl(gl, attach, storage, width, height) {
  return quietly(() => {
    const modern = "readBuffer" in /** @type {object} */ (gl);
    const point = modern ? GL.READ_FRAMEBUFFER : GL.FRAMEBUFFER;
    const bound = gl.getParameter(modern ? GL.READ_FRAMEBUFFER_BINDING : GL.FRAMEBUFFER_BINDING);
    const packBuffer = modern && gl.getParameter(GL.PIXEL_PACK_BUFFER_BINDING);
    const packing = [
      GL.PACK_ALIGNMENT,
      ...(modern ? [GL.PACK_ROW_LENGTH, GL.PACK_SKIP_PIXELS, GL.PACK_SKIP_ROWS] : []),
    ];
    const packed = packing.map((name) => gl.getParameter(name));
    const own = attach && gl.createFramebuffer();
    gl.bindFramebuffer(point, own);
    attach?.(point);
    if (packBuffer) gl.bindBuffer(GL.PIXEL_PACK_BUFFER, null);
    for (const name of packing) gl.pixelStorei(name, name === GL.PACK_ALIGNMENT ? 4 : 0);

    const pixels = readBound(gl, storage, width, height);

    for (const [index, name] of packing.entries()) gl.pixelStorei(name, packed[index]);
    if (packBuffer) gl.bindBuffer(GL.PIXEL_PACK_BUFFER, packBuffer);
    gl.bindFramebuffer(point, bound);
    gl.deleteFramebuffer(own);
    return pixels;
  });
}

/**
 * @param {WebGL2RenderingContext} gl
 * @param {Storage} storage
 * @param {number} width
 * @param {number} height
 * @returns {Pixels}
 */
function readBound(gl, { format, signed, noAlpha }, width, height) {
  /**
   * @param {Format} wire
   * @param {new (length: number) => ArrayBufferView<ArrayBuffer> & Record<number, number>} Samples
   * @param {number} type
   * @param {number} [layout]
   */
  const read = (wire, Samples, type, layout = GL.RGBA) => {
    const samples = new Samples(width * height * 4);
    gl.readPixels(0, 0, width, height, layout, type, samples);
    return { samples, wire, bottomUp: true };
  };
  if (format === "u8") return read("u8", Uint8Array, GL.UNSIGNED_BYTE);
  if (format === "u32") {
    const pixels = read(
      "u32",
      signed ? Int32Array : Uint32Array,
      signed ? GL.INT : GL.UNSIGNED_INT,
      GL.RGBA_INTEGER,
    );
    // GL fills a missing alpha with 1, which would make every pixel a pick.
    if (noAlpha) for (let at = 3; at < width * height * 4; at += 4) pixels.samples[at] = 0;
    return pixels;
  }
  const direct =
    format === "f16" &&
    gl.getParameter(GL.IMPLEMENTATION_COLOR_READ_FORMAT) === GL.RGBA &&
    gl.getParameter(GL.IMPLEMENTATION_COLOR_READ_TYPE) === GL.HALF_FLOAT;
  return direct ? read("f16", Uint16Array, GL.HALF_FLOAT) : read("f32", Float32Array, GL.FLOAT);
}
