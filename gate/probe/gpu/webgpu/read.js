/** Reading from a WebGPU device: textures as RGBA, the counts of indirect draws, and the times of passes. */

/** @import { Format } from "../../protocol.js" */
/** @import { Copy, Pixels } from "../surfaces.js" */
/** @import { GpuDevice, Indirect } from "./device.js" */
import { quietly } from "../../core/hooks.js";
import { addShapes, noElements } from "../surfaces.js";
import { fromSnorm, fromTenBits } from "../texels.js";

/**
 * How a format is stored. `unpack` is for one that holds all its channels in a word.
 * @typedef {{ format: Format, channels: string, bits: number, snorm?: boolean, unpack?: Unpack }} Texel
 * @typedef {(words: Uint32Array) => ArrayBufferView<ArrayBuffer>} Unpack
 */

/** @type {(Samples: any, channels: (word: number) => number[]) => Unpack} */
const eachWord = (Samples, channels) => (words) => {
  const samples = new Samples(words.length * 4);
  for (const [at, word] of words.entries()) samples.set(channels(word), at * 4);
  return samples;
};

/** @type {Record<string, [Format, Unpack]>} */
const PACKED_FORMATS = {
  // Its 11-bit and 10-bit floats are the top bits of a half.
  rg11b10ufloat: [
    "f16",
    eachWord(Uint16Array, (word) => [
      (word & 0x7ff) << 4,
      ((word >>> 11) & 0x7ff) << 4,
      (word >>> 22) << 5,
      0x3c00,
    ]),
  ],
  rgb10a2unorm: ["u16", fromTenBits],
  rgb10a2uint: [
    "u32",
    eachWord(Uint32Array, (word) => [0, 10, 20, 30].map((shift) => (word >>> shift) & 1023)),
  ],
};

/**
 * @param {GPUTextureFormat} name
 * @returns {Texel | null} Null for a depth format, and for one that cannot be drawn into.
 */
export function texelOf(name) {
  const packed = PACKED_FORMATS[name];
  if (packed) return { format: packed[0], channels: "r", bits: 32, unpack: packed[1] };
  const [, channels, bits, kind] = /^(r|rg|rgba|bgra)(8|16|32)(float|[us]int|[us]norm)/.exec(name) ?? [];
  if (!kind) return null;
  const format = /** @type {Format} */ (
    { float: `f${bits}`, unorm: `u${bits}`, snorm: "f32" }[kind] ?? "u32"
  );
  return { format, channels, bits: Number(bits), snorm: kind === "snorm" };
}

/**
 * Copies into a new buffer now. Its bytes are fetched when they are first asked for.
 * @template T
 * @param {GpuDevice} gpu
 * @param {number} size
 * @param {(encoder: GPUCommandEncoder, buffer: GPUBuffer) => void} copy
 * @param {(bytes: ArrayBuffer) => T} decode
 */
function copyOut(gpu, size, copy, decode) {
  const usage = GPUBufferUsage.COPY_DST | GPUBufferUsage.MAP_READ;
  const buffer = quietly(() => gpu.device.createBuffer({ size, usage }));
  gpu.run((encoder) => copy(encoder, buffer));
  /** @type {Promise<T> | undefined} */
  let fetched;
  const fetchBytes = async () => {
    await quietly(() => buffer.mapAsync(GPUMapMode.READ));
    const decoded = decode(buffer.getMappedRange());
    buffer.destroy();
    return decoded;
  };
  // A copy can be discarded while the submit that fills it is still being put together.
  const discard = () => queueMicrotask(() => fetched ?? buffer.destroy());
  return { read: () => (fetched ??= fetchBytes()), discard };
}

/**
 * @param {GpuDevice} gpu
 * @param {GPUTexture} texture
 * @param {number} level
 * @param {number} layer
 * @returns {Copy}
 */
export function copyTexture(gpu, texture, level, layer) {
  const texel = /** @type {Texel} */ (texelOf(texture.format));
  const [width, height] = [texture.width >> level || 1, texture.height >> level || 1];
  const bytesPerRow = Math.ceil((width * texel.channels.length * texel.bits) / 8 / 256) * 256;
  const source = { texture, mipLevel: level, origin: [0, 0, layer] };
  return copyOut(
    gpu,
    bytesPerRow * height,
    (encoder, buffer) => encoder.copyTextureToBuffer(source, { buffer, bytesPerRow }, [width, height]),
    (rows) => ({ samples: toRgba(rows, texel, width, height), wire: texel.format, bottomUp: false }),
  );
}

/**
 * @param {ArrayBuffer} rows Each padded to the same length.
 * @param {Texel} texel
 * @param {number} width
 * @param {number} height
 * @returns {Pixels["samples"]}
 */
function toRgba(rows, { format, channels, bits, snorm, unpack }, width, height) {
  const words = (/** @type {number} */ size) =>
    size === 8 ? Uint8Array : size === 16 ? Uint16Array : Uint32Array;
  const from = new (words(bits))(rows);
  const stride = from.length / height;
  if (unpack) {
    return unpack(
      Uint32Array.from(
        { length: width * height },
        (_, at) => from[Math.floor(at / width) * stride + (at % width)],
      ),
    );
  }
  const to = new (words(Number(format.slice(1))))(width * height * 4);
  const places = [...channels].map((channel) => "rgba".indexOf(channel));
  const opaque = snorm
    ? 2 ** (bits - 1) - 1
    : { u8: 255, u16: 65535, f16: 0x3c00, f32: 0x3f800000, u32: 0 }[format];
  for (let y = 0; y < height; y++) {
    let read = y * stride;
    for (let at = y * width * 4; at < (y + 1) * width * 4; at += 4) {
      to[at + 3] = opaque;
      for (const place of places) to[at + place] = from[read++];
    }
  }
  return snorm ? fromSnorm(to, bits) : to;
}

/**
 * Copies the counts of a pass's indirect draws, and gives a function that adds them up.
 * @param {GpuDevice} gpu
 * @param {Indirect[]} draws
 */
export function copyIndirect(gpu, draws) {
  // Each has a word for how many draws it is, and then those draws.
  const starts = [0];
  for (const { words, most } of draws) starts.push(starts[starts.length - 1] + 1 + words * most);
  /** @type {(encoder: GPUCommandEncoder, into: GPUBuffer) => void} */
  const copy = (encoder, into) => {
    for (const [at, { buffer, offset, words, most, countBuffer, countOffset }] of draws.entries()) {
      if (countBuffer) encoder.copyBufferToBuffer(countBuffer, countOffset, into, 4 * starts[at], 4);
      encoder.copyBufferToBuffer(buffer, offset, into, 4 * starts[at] + 4, 4 * words * most);
    }
  };
  /** @param {ArrayBuffer} bytes */
  const add = (bytes) => {
    const [counts, elements] = [new Uint32Array(bytes), noElements()];
    for (const [at, { topology, words, most, countBuffer }] of draws.entries()) {
      for (let nth = 0; nth < Math.min(most, countBuffer ? counts[starts[at]] : most); nth++) {
        const first = starts[at] + 1 + nth * words;
        addShapes(topology, counts[first], counts[first + 1], elements);
      }
    }
    return elements;
  };
  return copyOut(gpu, 4 * starts[draws.length], copy, add).read;
}

/**
 * The milliseconds between a pass's two timestamps.
 * @param {GpuDevice} gpu
 * @param {GPUQuerySet} stamps
 */
export async function copyStamps(gpu, stamps) {
  const resolved = gpu.device.createBuffer({
    size: 16,
    usage: GPUBufferUsage.QUERY_RESOLVE | GPUBufferUsage.COPY_SRC,
  });
  /** @type {(encoder: GPUCommandEncoder, into: GPUBuffer) => void} */
  const copy = (encoder, into) => {
    encoder.resolveQuerySet(stamps, 0, 2, resolved, 0);
    encoder.copyBufferToBuffer(resolved, 0, into, 0, 16);
  };
  const [began, ended] = await copyOut(gpu, 16, copy, (bytes) => [...new BigInt64Array(bytes)]).read();
  for (const used of [stamps, resolved]) used.destroy();
  return Number(ended - began) / 1e6;
}
