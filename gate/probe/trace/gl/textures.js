/** Follows what is uploaded to WebGL's textures, and how they are sampled. */

/** @import { Givens, Store } from "../record.js" */
/** @import { GlProgram } from "./programs.js" */
import { contextOf } from "../../gpu/webgl/context.js";
import { GL } from "../../gpu/webgl/read.js";
import { unitKey } from "../../gpu/webgl/samplers.js";
import { faceOf } from "../../gpu/webgl/targets.js";
import { bytesOf, checksumOf } from "../bytes.js";
import { noteUpload, pictureChecksum, textureGivens } from "../images.js";
import { emptyStore, remembered, stateGivens, storeOf, tracing } from "../record.js";
import { glName, glSetting } from "./state.js";

const GL_SAMPLING = {
  TEXTURE_MIN_FILTER: "NEAREST_MIPMAP_LINEAR",
  TEXTURE_MAG_FILTER: "LINEAR",
  TEXTURE_WRAP_S: "REPEAT",
  TEXTURE_WRAP_T: "REPEAT",
  TEXTURE_MAX_ANISOTROPY: "1",
};

/** @type {WeakMap<object, (object | null)[]>} The sampler object of each unit. */
const glSamplers = new WeakMap();
/** @type {WeakMap<Store, Record<string, string>>} For a texture or a sampler object. */
const glSampling = new WeakMap();

/**
 * The texture that a call is about.
 * @param {WebGL2RenderingContext} gl
 * @param {number} face A binding point, or a face of a cube.
 */
export function glTextureAt(gl, face) {
  const { textures, unit } = contextOf(gl);
  const point = faceOf(face) || face === GL.TEXTURE_CUBE_MAP_POSITIVE_X ? GL.TEXTURE_CUBE_MAP : face;
  return storeOf(textures.get(unitKey(point, unit)) ?? {});
}

/**
 * Adds the textures that a draw would read.
 * @param {WebGL2RenderingContext} gl
 * @param {GlProgram} program
 * @param {Givens[]} givens
 * @param {Store[]} reads
 */
export function addGlTextures(gl, { samplers }, givens, reads) {
  for (const { name: array, point, units } of samplers) {
    for (const [at, unit] of units.entries()) {
      const name = units.length > 1 ? `${array}[${at}]` : array;
      const texture = contextOf(gl).textures.get(unitKey(point, unit));
      if (!texture) continue;
      const [store, sampler] = [storeOf(texture), storeOf(glSamplers.get(gl)?.[unit] ?? texture)];
      const sampling = () => stateGivens(glSampling.get(sampler) ?? GL_SAMPLING, name);
      givens.push(textureGivens(store, name), remembered(sampler.described, `sampling ${name}`, sampling));
      reads.push(store);
    }
  }
}

/**
 * @param {WebGL2RenderingContext} gl
 * @param {string} method
 * @param {any[]} args
 */
function noteGlUpload(gl, method, args) {
  const [face, level] = args;
  const store = glTextureAt(gl, face);
  const at = args.findIndex((arg) => arg && typeof arg === "object");
  const isPart = method.includes("Sub");
  if (!isPart && level === 0) {
    if (face === GL.TEXTURE_2D || method.endsWith("3D")) emptyStore(store);
    store.traits.format = glName(args[2]);
    store.described.clear();
  }
  if (at < 0) return;
  const corner = isPart ? args.slice(2, method.endsWith("3D") ? 5 : 4) : [];
  const data = args[at];
  const isBytes = ArrayBuffer.isView(data);
  // Uploads that begin at one corner are taken for one region, and only the last counts.
  const region = `${faceOf(face)} ${level} ${corner.some(Boolean) ? corner : ""}`;
  for (const flag of ["UNPACK_FLIP_Y_WEBGL", "UNPACK_PREMULTIPLY_ALPHA_WEBGL"])
    store.traits[flag] = String(glSetting(gl, flag) ?? 0);
  if (isBytes) noteUpload(store, region, checksumOf(bytesOf(data, args[at + 1], args[at + 2] || undefined)));
  else noteUpload(store, region, pictureChecksum(data), data);
}

/** @param {object} prototype */
export function traceGlTextures(prototype) {
  for (const kind of ["texImage", "texSubImage", "compressedTexImage", "compressedTexSubImage"]) {
    for (const method of [`${kind}2D`, `${kind}3D`])
      tracing(prototype, method, (gl, args) => noteGlUpload(gl, method, args));
  }
  tracing(prototype, "texStorage2D texStorage3D", (gl, [point, , format]) => {
    const store = glTextureAt(gl, point);
    emptyStore(store);
    store.traits.format = glName(format);
  });
  tracing(prototype, "deleteTexture deleteRenderbuffer", (_, [object]) => emptyStore(storeOf(object ?? {})));

  /** @type {(store: Store, name: number, value: number) => void} */
  const sample = (store, name, value) => {
    const sampling = remembered(glSampling, store, () => ({ ...GL_SAMPLING }));
    sampling[glName(name)] =
      value >= GL.NEVER && !/LOD|LEVEL/.test(glName(name)) ? glName(value) : `${value}`;
    store.described.clear();
  };
  tracing(prototype, "texParameteri texParameterf", (gl, [point, name, value]) =>
    sample(glTextureAt(gl, point), name, value),
  );
  tracing(prototype, "samplerParameteri samplerParameterf", (_, [sampler, name, value]) =>
    sample(storeOf(sampler), name, value),
  );
  tracing(prototype, "bindSampler", (gl, [unit, sampler]) => {
    remembered(glSamplers, gl, () => [])[unit] = sampler;
  });
}
