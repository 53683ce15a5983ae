/** Adds up the textures and buffers that the page has made and not deleted. A driver's own padding is not known. */

import { after, counters } from "../core/hooks.js";
import { GL, storageOf } from "./webgl/read.js";
import { boundTexture, sourceSize } from "./webgl/targets.js";

/** @type {WeakMap<object, Map<string, number>>} The bytes in each face and level of an object. */
const weights = new WeakMap();
/** @type {Record<string, number>} As if it had four channels. */
const TEXEL_BYTES = { u8: 4, u16: 8, f16: 8, f32: 16, u32: 16 };

/** @type {(object: object | null, bytes: number, part?: string) => void} */
const weigh = (object, bytes, part = "") => {
  if (!object) return;
  const parts = weights.get(object) ?? new Map();
  counters.gpuMemory += (bytes || 0) - (parts.get(part) ?? 0);
  weights.set(object, parts.set(part, bytes || 0));
};

/** @param {object} object */
function unweigh(object) {
  for (const part of weights.get(object)?.keys() ?? []) weigh(object, 0, part);
}

/** @type {(sides: number[], format: number, type?: number) => number} */
const glBytes = (sides, format, type) =>
  sides.reduce((all, side) => all * side, TEXEL_BYTES[storageOf(format, type).format]);

/** @param {WebGLRenderingContext | WebGL2RenderingContext} prototype */
function weighWebgl(prototype) {
  /** @type {(gl: WebGL2RenderingContext, args: any[], bytes: number) => void} */
  const level = (gl, [face, at], bytes) => weigh(boundTexture(gl, face), bytes, `${face} ${at}`);
  after(prototype, "texImage2D", (gl, args) => {
    const [sides, type] = args.length === 6 ? [sourceSize(args[5]), args[4]] : [args.slice(3, 5), args[7]];
    level(gl, args, glBytes(sides, args[2], type));
  });
  after(prototype, "texImage3D", (gl, args) => level(gl, args, glBytes(args.slice(3, 6), args[2], args[8])));
  after(prototype, "copyTexImage2D", (gl, args) => level(gl, args, glBytes(args.slice(5, 7), args[2])));
  after(prototype, "compressedTexImage2D compressedTexImage3D", (gl, args) =>
    level(gl, args, args.find(ArrayBuffer.isView)?.byteLength ?? 0),
  );
  after(prototype, "texStorage2D texStorage3D", (gl, [point, levels, format, ...sides]) => {
    const faces = point === GL.TEXTURE_CUBE_MAP ? 6 : 1;
    weigh(boundTexture(gl, point), Math.round(glBytes(sides, format) * faces * (levels > 1 ? 4 / 3 : 1)));
  });
  after(prototype, "renderbufferStorage renderbufferStorageMultisample", (gl, args) => {
    const [format, ...sides] = args.slice(-3);
    const samples = (args.length === 5 && args[1]) || 1;
    weigh(gl.getParameter(GL.RENDERBUFFER_BINDING), glBytes(sides, format) * samples);
  });
  const bindings = new Map(
    Object.keys(GL).map((name) => [name.endsWith("_BUFFER") && Reflect.get(GL, name), `${name}_BINDING`]),
  );
  after(prototype, "bufferData", (gl, [point, data]) => {
    const binding = Reflect.get(GL, bindings.get(point) ?? "");
    if (binding) weigh(gl.getParameter(binding), data?.byteLength ?? data);
  });
  after(prototype, "deleteTexture deleteRenderbuffer deleteBuffer", (_, [object]) => unweigh(object));
}

/** @param {Realm} realm */
export function watchMemory(realm) {
  if (!settings.weighs) return;
  for (const { prototype } of [realm.WebGLRenderingContext, realm.WebGL2RenderingContext])
    weighWebgl(prototype);
  if (!realm.GPUDevice) return;
  after(realm.GPUDevice.prototype, "createBuffer", (_, __, buffer) => weigh(buffer, buffer.size));
  after(realm.GPUDevice.prototype, "createTexture", (_, __, texture) => {
    const [, channels = "rgba", bits = "8"] = /^(r|rg|rgba)(8|16|32)/.exec(texture.format) ?? [];
    const texels = texture.width * texture.height * texture.depthOrArrayLayers * texture.sampleCount;
    const levels = texture.mipLevelCount > 1 ? 4 / 3 : 1;
    weigh(texture, Math.round((texels * channels.length * Number(bits) * levels) / 8));
  });
  for (const { prototype } of [realm.GPUBuffer, realm.GPUTexture]) after(prototype, "destroy", unweigh);
}
