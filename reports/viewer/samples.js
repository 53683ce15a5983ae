/** Raw samples: loads a sidecar, measures pixels as the judge does, and exposes them for the screen. */

import { el, fileUrl } from "./dom.js";

/** @import { Format, Packed, Samples, Sidecar } from "./types.js" */

/** The sample that is white. */
const WHITE = { u8: 255, u16: 65535, f16: 1, f32: 1, u32: 1 };

/**
 * @param {string} path
 * @returns {Promise<(Samples | null)[]>} The base's and the candidate's.
 */
export async function loadSamples(path) {
  const script = el("script", { src: fileUrl(path) });
  await new Promise((resolve, reject) => {
    script.onload = resolve;
    script.onerror = () => reject(new Error(`${path} is not beside this page`));
    document.head.append(script);
  }).finally(() => script.remove());
  /** @type {Sidecar} */
  const { base, candidate } = Reflect.get(script, "samples");
  return Promise.all([base && unpack(base), candidate && unpack(candidate)]);
}

/**
 * @param {Packed} packed
 * @returns {Promise<Samples>}
 */
async function unpack({ width, height, format, deflated }) {
  const binary = atob(deflated);
  const packed = new Uint8Array(binary.length).map((_, at) => binary.charCodeAt(at));
  const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("deflate"));
  const bytes = await new Response(stream).arrayBuffer();
  const Type = { u8: Uint8Array, u16: Uint16Array, f16: Uint16Array, f32: Float32Array, u32: Uint32Array }[
    format
  ];
  const stored = new Type(bytes);
  if (format !== "f16") return { width, height, format, data: stored };
  const halves = new Float32Array(65536).map((_, bits) => fromHalf(bits));
  return { width, height, format, data: new Float32Array(stored).map((bits) => halves[bits]) };
}

/** @param {number} bits */
function fromHalf(bits) {
  const [sign, exponent, fraction] = [bits >> 15 ? -1 : 1, (bits >> 10) & 31, bits & 1023];
  if (exponent === 31) return fraction ? Number.NaN : sign * Infinity;
  return sign * (exponent ? (1024 + fraction) * 2 ** (exponent - 25) : fraction * 2 ** -24);
}

/** @param {Format} format */
export const isFloat = (format) => format === "f16" || format === "f32";

/**
 * In ULP16 for floats, and in 8-bit levels for colours.
 * @param {Format} format
 * @param {number} a
 * @param {number} b
 */
export function distance(format, a, b) {
  if (a === b || Object.is(a, b)) return 0;
  if (!isFloat(format)) return Math.abs(a - b) / (format === "u16" ? 257 : 1);
  if (!Number.isFinite(a) || !Number.isFinite(b)) return Infinity;
  const exponent = Math.floor(Math.log2(Math.max(Math.abs(a), Math.abs(b))));
  return Math.abs(a - b) / 2 ** (Math.max(exponent, -14) - 10);
}

/**
 * The four channels of a pixel, or null outside the buffer.
 * @param {Samples | null} samples
 * @param {{x: number, y: number}} pixel
 */
export function channelsAt(samples, { x, y }) {
  if (!samples || x >= samples.width || y >= samples.height) return null;
  return [0, 1, 2, 3].map((channel) => samples.data[(y * samples.width + x) * 4 + channel]);
}

/**
 * The first pixel at the greatest distance, in the area that both builds have. Identifiers have no distance, so
 * theirs is the first that differs.
 * @param {Samples} base
 * @param {Samples} candidate
 * @param {boolean} identifiers
 */
export function worstPixel(base, candidate, identifiers) {
  let worst = { x: 0, y: 0, apart: 0 };
  const channels = Math.min(base.width, candidate.width) * 4;
  for (let y = 0; y < Math.min(base.height, candidate.height); y++) {
    for (let at = 0; at < channels; at++) {
      const [a, b] = [base.data[y * base.width * 4 + at], candidate.data[y * candidate.width * 4 + at]];
      const apart = distance(base.format, a, b);
      if (apart > worst.apart) worst = { x: at >> 2, y, apart };
      if (identifiers && apart > 0) return worst;
    }
  }
  return worst;
}

/**
 * Floats are linear light; integers are sRGB.
 * @param {Format} format
 * @param {number} sample
 */
function toLinear(format, sample) {
  if (isFloat(format)) return sample;
  const value = sample / WHITE[format];
  return value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4;
}

/** @param {number} light */
const toLevel = (light) => 255 * (light <= 0.0031308 ? light * 12.92 : 1.055 * light ** (1 / 2.4) - 0.055);

/**
 * The exposure, in whole stops, that brings the brightest finite sample near white. It never darkens.
 * @param {Samples} samples
 */
export function autoStops({ format, data }) {
  let peak = 0;
  for (let at = 0; at < data.length; at++) {
    if (at % 4 < 3 && data[at] > peak && data[at] < Infinity) peak = data[at];
  }
  return peak > 0 ? Math.max(0, Math.floor(-Math.log2(toLinear(format, peak)))) : 0;
}

/**
 * An opaque picture of the samples. A NaN is magenta. Identifiers have no brightness, so each gets a colour,
 * and a pixel with none is black.
 * @param {Samples} samples
 * @param {number} stops
 * @param {boolean} identifiers
 */
export function expose({ width, height, format, data }, stops, identifiers) {
  const image = new ImageData(width, height);
  const [out, gain] = [image.data, 2 ** stops];
  const levels = new Uint8ClampedArray(65536).map((_, light) => toLevel(light / 65535));
  const light = new Float32Array(WHITE[format] + 1).map((_, sample) => toLinear(format, sample));
  const float = isFloat(format);
  const level = (/** @type {number} */ sample) =>
    levels[Math.round(65535 * Math.min(1, Math.max(0, (float ? sample : light[sample]) * gain)))];
  for (let at = 0; at < out.length; at += 4) {
    const [r, g, b, a] = [data[at], data[at + 1], data[at + 2], data[at + 3]];
    if (identifiers) {
      const hash = Math.imul(r * 7919 + g * 104729 + b * 1299709 + a * 31, 0x9e3779b1);
      if (r || g || b || a)
        out.set(
          [24, 16, 8].map((shift) => ((hash >>> shift) & 255) | 64),
          at,
        );
    } else if (Number.isNaN(r) || Number.isNaN(g) || Number.isNaN(b)) {
      out.set([255, 0, 255], at);
    } else {
      out[at] = level(r);
      out[at + 1] = level(g);
      out[at + 2] = level(b);
    }
    out[at + 3] = 255;
  }
  const canvas = el("canvas", { width, height });
  canvas.getContext("2d")?.putImageData(image, 0, 0);
  return canvas;
}
