/** Loads what the report's folder holds for one buffer, and notes what it has lost. */

import { el, fileUrl } from "./dom.js";
import { loadSamples } from "./samples.js";

/** @import { Pictures, Samples } from "./types.js" */

/**
 * @typedef {object} Layers
 * @property {(Samples | null)[]} samples The base's and the candidate's; empty with no sidecar.
 * @property {(HTMLImageElement | null)[]} previews What stands in for the samples with no sidecar.
 * @property {HTMLImageElement | null} heatmap
 * @property {HTMLImageElement | null} signed
 * @property {string[]} missing The files that the report names, and that did not load.
 */

/** @type {Layers} */
export const NO_LAYERS = { samples: [], previews: [], heatmap: null, signed: null, missing: [] };

/**
 * @param {Pictures} pictures
 * @returns {Promise<Layers>}
 */
export async function loadLayers(pictures) {
  /** @type {string[]} */
  const missing = [];
  /** @type {<T>(path: string | null | undefined, load: (path: string) => Promise<T>) => Promise<T | null>} */
  const attempt = async (path, load) => {
    try {
      return path ? await load(path) : null;
    } catch {
      missing.push(String(path));
      return null;
    }
  };
  const [samples, heatmap, signed] = await Promise.all([
    attempt(pictures.raw, loadSamples),
    attempt(pictures.heatmap, loadPicture),
    attempt(pictures.signed, loadPicture),
  ]);
  const standIns = samples ? [] : [pictures.base, pictures.candidate];
  const previews = await Promise.all(standIns.map((path) => attempt(path, loadPicture)));
  return { samples: samples ?? [], previews, heatmap, signed, missing: missing.sort() };
}

/** @param {string} path */
async function loadPicture(path) {
  const picture = el("img", { src: fileUrl(path) });
  await picture.decode();
  return picture;
}

/**
 * @param {HTMLImageElement} picture
 * @param {number} stops
 */
export function brightened(picture, stops) {
  const canvas = el("canvas", { width: picture.width, height: picture.height });
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.filter = `brightness(${2 ** (stops / 2.2)})`;
  context.drawImage(picture, 0, 0);
  return canvas;
}
