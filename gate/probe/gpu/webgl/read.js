/** Reading a WebGL target, with the page's state left as it was. */

/** @import { Format } from "../../protocol.js" */
/** @import { Pixels } from "../surfaces.js" */
import { quietly } from "../../core/hooks.js";
import { fromSnorm, fromTenBits } from "../texels.js";

/** @typedef {{ format: Format, signed?: boolean, noAlpha?: boolean, bits?: number, depth?: boolean }} Storage */
/** @typedef {{ object: any, point: number, level: number, layer: number }} GlImage A cube's faces are its layers. */

export const GL = WebGL2RenderingContext;
export const HALF_FLOAT_OES = 0x8d61;
/** The R, RG and RGBA formats of EXT_texture_norm16. */
const [UNORM16, SNORM16] = [
  [0x822a, 0x822c, 0x805b],
  [0x8f98, 0x8f99, 0x8f9b],
];

/** @type {Map<number, Storage>} The formats that do not read as 8-bit colour. */
const STORAGE = new Map();
for (const name of Object.keys(GL)) {
  const [, channels, bits, kind] = /^(R|RG|RGB|RGBA)(8|16|32)(F|UI|I)$/.exec(name) ?? [];
  const format = /** @type {Format} */ (kind === "F" ? `f${bits}` : "u32");
  const code = Reflect.get(GL, name);
  if (kind) STORAGE.set(code, { format, signed: kind === "I", noAlpha: channels !== "RGBA" });
  if (name.endsWith("8_SNORM")) STORAGE.set(code, { format: "f32", bits: 8 });
  if (/^(DEPTH_COMPONENT|DEPTH\w*_STENCIL8?$|STENCIL_INDEX8)/.test(name))
    STORAGE.set(code, { format: "u8", depth: true });
}
STORAGE.set(GL.R11F_G11F_B10F, { format: "f16" }).set(GL.RGB9_E5, { format: "f16" });
STORAGE.set(GL.RGB10_A2UI, { format: "u32" }).set(GL.RGB10_A2, { format: "u16", bits: 10 });
for (const code of UNORM16) STORAGE.set(code, { format: "u16" });
for (const code of SNORM16) STORAGE.set(code, { format: "f32", bits: 16 });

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
 * @param {GlImage | null} image Null reads the canvas.
 * @param {Storage} storage
 * @param {number} width
 * @param {number} height
 * @returns {Pixels}
 */
export function readGl(gl, image, storage, width, height) {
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
    const own = image && gl.createFramebuffer();
    gl.bindFramebuffer(point, own);
    if (image) attachImage(gl, point, image);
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
 * @param {number} framebuffer Its binding point.
 * @param {GlImage} image
 */
function attachImage(gl, framebuffer, { object, point, level, layer }) {
  const slot = GL.COLOR_ATTACHMENT0;
  if (point === GL.RENDERBUFFER) gl.framebufferRenderbuffer(framebuffer, slot, point, object);
  else if (point === GL.TEXTURE_2D) gl.framebufferTexture2D(framebuffer, slot, point, object, level);
  else if (point !== GL.TEXTURE_CUBE_MAP) gl.framebufferTextureLayer(framebuffer, slot, object, level, layer);
  else gl.framebufferTexture2D(framebuffer, slot, GL.TEXTURE_CUBE_MAP_POSITIVE_X + layer, object, level);
}

/**
 * @param {WebGL2RenderingContext} gl
 * @param {Storage} storage
 * @param {number} width
 * @param {number} height
 * @returns {Pixels}
 */
function readBound(gl, { format, signed, noAlpha, bits }, width, height) {
  /**
   * @param {Format} wire
   * @param {new (length: number) => any} Samples
   * @param {number} type
   * @param {number} [layout]
   */
  const read = (wire, Samples, type, layout = GL.RGBA) => {
    const samples = new Samples(width * height * (bits === 10 ? 1 : 4));
    gl.readPixels(0, 0, width, height, layout, type, samples);
    return { samples, wire, bottomUp: true };
  };
  if (format === "u8") return read("u8", Uint8Array, GL.UNSIGNED_BYTE);
  if (bits) {
    const [Samples, type] =
      bits === 10
        ? [Uint32Array, GL.UNSIGNED_INT_2_10_10_10_REV]
        : bits === 8
          ? [Int8Array, GL.BYTE]
          : [Int16Array, GL.SHORT];
    const stored = read(format, Samples, type);
    return {
      ...stored,
      samples: bits === 10 ? fromTenBits(stored.samples) : fromSnorm(stored.samples, bits),
    };
  }
  if (format === "u16") return read("u16", Uint16Array, GL.UNSIGNED_SHORT);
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
