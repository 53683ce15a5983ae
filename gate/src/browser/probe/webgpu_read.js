/** Reading a WebGPU texture as RGBA. */

/** @import { Format, Pixels } from "./surfaces.js" */
import { quietly } from "./hooks.js";

/** @typedef {{ format: Format, channels: string, bits: number }} Texel */

const PACKED_FLOAT = "rg11b10ufloat";

/**
 * @param {GPUTextureFormat} name
 * @returns {Texel | null} Null for a format that the probe cannot read.
 */
export function texelOf(name) {
  if (name === PACKED_FLOAT) return { format: "f16", channels: "r", bits: 32 };
  const [, channels, bits, kind] = /^(r|rg|rgba|bgra)(8|16|32)(float|[us]int|[us]norm)/.exec(name) ?? [];
  if (!kind) return null;
  const format = kind === "float" ? `f${bits}` : kind.endsWith("norm") && bits === "8" ? "u8" : "u32";
  return { format: /** @type {Format} */ (format), channels, bits: Number(bits) };
}

/**
 * Copies one image of a texture now. The pixels are fetched when they are first asked for.
 * @param {GPUDevice} device
 * @param {GPUTexture} texture
 * @param {Texel} texel
 * @param {number} level
 * @param {number} layer
 */
export function copyTexture(device, texture, texel, level, layer) {
  const [width, height] = [texture.width >> level || 1, texture.height >> level || 1];
  const bytesPerRow = Math.ceil((width * texel.channels.length * texel.bits) / 8 / 256) * 256;
  const usage = GPUBufferUsage.COPY_DST | GPUBufferUsage.MAP_READ;
  const buffer = quietly(() => device.createBuffer({ size: bytesPerRow * height, usage }));
  quietly(() => {
    const encoder = device.createCommandEncoder();
    const source = { texture, mipLevel: level, origin: [0, 0, layer] };
    encoder.copyTextureToBuffer(source, { buffer, bytesPerRow }, [width, height]);
    device.queue.submit([encoder.finish()]);
  });
  /** @type {Promise<Pixels> | undefined} */
  let pixels;
  const fetchPixels = async () => {
    await quietly(() => buffer.mapAsync(GPUMapMode.READ));
    const samples = toRgba(buffer.getMappedRange(), texture.format === PACKED_FLOAT, texel, width, height);
    buffer.destroy();
    return { samples, wire: texel.format, bottomUp: false };
  };
  return { read: () => (pixels ??= fetchPixels()), discard: () => void (pixels || buffer.destroy()) };
}

/**
 * @param {ArrayBuffer} rows Each padded to the same length.
 * @param {boolean} packed
 * @param {Texel} texel
 * @param {number} width
 * @param {number} height
 */
function toRgba(rows, packed, { format, channels, bits }, width, height) {
  const words = (/** @type {number} */ size) =>
    size === 8 ? Uint8Array : size === 16 ? Uint16Array : Uint32Array;
  const from = new (words(bits))(rows);
  const to = new (words(Number(format.slice(1))))(width * height * 4);
  const places = [...channels].map((channel) => "rgba".indexOf(channel));
  const opaque = { u8: 255, f16: 0x3c00, f32: 0x3f800000, u32: 0 }[format];
  for (let y = 0; y < height; y++) {
    let read = (y * from.length) / height;
    for (let at = y * width * 4; at < (y + 1) * width * 4; at += 4) {
      to[at + 3] = opaque;
      if (packed) {
        // Its 11-bit and 10-bit floats are the top bits of a half.
        const word = from[read++];
        to.set([(word & 0x7ff) << 4, ((word >>> 11) & 0x7ff) << 4, (word >>> 22) << 5], at);
      } else for (const place of places) to[at + place] = from[read++];
    }
  }
  return to;
}
