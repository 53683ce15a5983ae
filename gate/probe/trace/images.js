/** Takes the checksum of what is uploaded to a texture, and follows a picture back to its URL. */

/** @import { Givens, Store } from "./record.js" */
import { scope } from "../core/hooks.js";
import { surfaces } from "../gpu/surfaces.js";
import { bytesOf, checksumOf } from "./bytes.js";
import { placeNow, remembered, safely, stateGivens, tracing } from "./record.js";

/** A larger picture is scaled down to this side before its checksum is taken. */
const MOST_SIDE = { still: 2048, moving: 512 };
/** Beyond these many, the regions of a texture are folded into one. */
const MOST_REGIONS = 256;

/** @type {WeakMap<object, string>} For a blob, an array buffer or a bitmap. */
const pictureUrls = new WeakMap();
/** @type {Map<string, string>} The URL that the blob of an object URL came from. */
const objectUrls = new Map();
/** @type {WeakMap<object, string>} */
const bitmapChecksums = new WeakMap();
/** @type {Record<string, string>} In a worker: the URL of each bitmap that it decoded, by checksum. */
export const decodedUrls = {};

/** @param {any} source */
function urlOfPicture(source) {
  const url = pictureUrls.get(source) ?? source.currentSrc;
  return /^(blob|data):/.test(url) ? objectUrls.get(url) : url;
}

/** @param {any} source Anything that can be drawn on a canvas. */
function pixelChecksum(source) {
  const width = source.videoWidth ?? source.displayWidth ?? source.naturalWidth ?? source.width;
  const height = source.videoHeight ?? source.displayHeight ?? source.naturalHeight ?? source.height;
  const most = "videoWidth" in source || "displayWidth" in source ? MOST_SIDE.moving : MOST_SIDE.still;
  const [across, down] = [width, height].map((side) => Math.min(side, most));
  try {
    const copy = new OffscreenCanvas(across, down).getContext("2d", { willReadFrequently: true });
    copy?.drawImage(source, 0, 0, across, down);
    return checksumOf(bytesOf(copy?.getImageData(0, 0, across, down).data));
  } catch {
    return "unread";
  }
}

/** @param {any} source */
export function pictureChecksum(source) {
  // What another GPU context drew is explained by its own draws.
  if (surfaces.has(source)) return "drawn";
  if (source.data) return checksumOf(bytesOf(source.data));
  const isBitmap = source[Symbol.toStringTag] === "ImageBitmap";
  return isBitmap ? remembered(bitmapChecksums, source, () => pixelChecksum(source)) : pixelChecksum(source);
}

/**
 * @param {Store} store
 * @param {string} region
 * @param {string} checksum
 * @param {object} [source] The picture, if it was one.
 */
export function noteUpload(store, region, checksum, source) {
  if (store.uploads.size >= MOST_REGIONS) store.uploads = new Map([["earlier", uploadedTo(store)]]);
  store.uploads.set(region, checksum);
  store.described.clear();
  store.place = placeNow();
  if (!source) return;
  // The gate looks a checksum up among those of the bitmaps that workers decoded.
  const label = urlOfPicture(source) || `#${checksum}`;
  store.label = store.uploads.size === 1 || label === store.label ? label : undefined;
}

/** @param {Store} store */
function uploadedTo({ uploads }) {
  const regions = [...uploads].sort().join();
  return uploads.size > 1 ? checksumOf(new TextEncoder().encode(regions)) : ([...uploads.values()][0] ?? "");
}

/**
 * A texture, as the shader's variable `name` reads it.
 * @param {Store} store
 * @param {string} name
 * @param {string} [label] The texture's own.
 * @returns {Givens}
 */
export function textureGivens(store, name, label) {
  return remembered(store.described, name, () => [
    {
      kind: "texture",
      name,
      value: uploadedTo(store),
      label: store.label?.startsWith("#") ? store.label + (label ? ` ${label}` : "") : (store.label ?? label),
      place: store.place,
    },
    ...stateGivens(store.traits, name),
  ]);
}

/** @param {Realm} realm */
export function tracePictures(realm) {
  /** @type {(promise: Promise<object>, url: string | undefined, then?: (made: object) => void) => void} */
  const comesFrom = (promise, url, then) => {
    const note = (/** @type {object} */ made) => url && pictureUrls.set(made, url) && then?.(made);
    promise.then((made) => safely(() => note(made))).catch(() => {});
  };
  tracing(realm.Response.prototype, "blob", ({ url }, _, promise) => comesFrom(promise, url));
  tracing(realm, "createImageBitmap", (_, [source], promise) => {
    const url = source && urlOfPicture(source);
    comesFrom(promise, url, (bitmap) => {
      if (scope.kind !== "window") decodedUrls[pictureChecksum(bitmap)] = url;
    });
  });
  tracing(realm.URL, "createObjectURL", (_, [blob], made) => {
    const url = pictureUrls.get(blob);
    if (url) objectUrls.set(made, url);
  });
}
