/** Follows WebGPU's textures, views, bind groups, buffers and pipelines, and makes what is drawn readable. */

/** @import { Image } from "./device.js" */
import { after, around } from "../../core/hooks.js";
import { texelOf } from "./read.js";

/** @type {WeakMap<object, Image>} */
const viewedImages = new WeakMap();
/** @type {WeakMap<object, Image[]>} The textures of a bind group. */
export const boundImages = new WeakMap();
/** @type {WeakMap<object, string>} For a pipeline, and the encoder that last set it. */
export const topologies = new WeakMap();

/**
 * @param {GPUTexture} texture
 * @param {GPUTextureViewDescriptor} [options]
 * @returns {Image}
 */
function viewOf(texture, options) {
  const { baseMipLevel: level = 0, baseArrayLayer: layer = 0, dimension } = options ?? {};
  const depth = texture.dimension === "3d" ? texture.depthOrArrayLayers >> level || 1 : undefined;
  const rest = dimension === "2d" ? 1 : dimension === "cube" ? 6 : texture.depthOrArrayLayers - layer;
  const levels = options?.mipLevelCount ?? texture.mipLevelCount - level;
  return { texture, level, levels, layer, layers: depth ?? options?.arrayLayerCount ?? rest };
}

/**
 * @param {any} view A texture view, or a texture standing for its own.
 * @returns {Image | undefined}
 */
export function imageOf(view) {
  return viewedImages.get(view) ?? (view?.createView ? viewOf(view) : undefined);
}

/**
 * One end of a copy.
 * @param {GPUTexelCopyTextureInfo} end
 * @param {any} size
 * @returns {Image}
 */
export function copiedImage({ texture, mipLevel = 0, origin }, size) {
  const layer = Reflect.get(origin ?? {}, "z") ?? Reflect.get(origin ?? {}, 2) ?? 0;
  return { texture, level: mipLevel, levels: 1, layer, layers: size?.depthOrArrayLayers ?? size?.[2] ?? 1 };
}

/** @param {GPUTexture} texture */
export function isReadable({ format, usage, sampleCount }) {
  return texelOf(format) !== null && (usage & GPUTextureUsage.COPY_SRC) !== 0 && sampleCount === 1;
}

/** @param {Realm} realm */
export function watchResources(realm) {
  const { COPY_SRC, RENDER_ATTACHMENT, STORAGE_BINDING } = GPUTextureUsage;
  const transient = Reflect.get(GPUTextureUsage, "TRANSIENT_ATTACHMENT");
  const devices = realm.GPUDevice.prototype;
  around(devices, "createTexture", (_, args, proceed) => {
    const { usage } = args[0];
    const drawable = usage & (RENDER_ATTACHMENT | STORAGE_BINDING) && !(usage & transient);
    if (drawable) args[0] = { ...args[0], usage: usage | COPY_SRC };
    return proceed();
  });
  around(devices, "createBuffer", (_, args, proceed) => {
    const { usage } = args[0];
    if (usage & GPUBufferUsage.INDIRECT) args[0] = { ...args[0], usage: usage | GPUBufferUsage.COPY_SRC };
    return proceed();
  });
  after(realm.GPUTexture.prototype, "createView", (texture, [options], view) => {
    viewedImages.set(view, viewOf(texture, options));
  });
  around(devices, "createBindGroup", (_, args, proceed) => {
    /** @type {GPUBindGroupEntry[]} */
    const entries = [...args[0].entries];
    args[0] = { label: args[0].label, layout: args[0].layout, entries };
    const group = proceed();
    boundImages.set(
      group,
      entries.flatMap((entry) => imageOf(entry.resource) ?? []),
    );
    return group;
  });
  around(devices, "createRenderPipeline createRenderPipelineAsync", (_, [{ primitive }], proceed) => {
    const topology = primitive?.topology ?? "triangle-list";
    /** @param {GPURenderPipeline} pipeline */
    const note = (pipeline) => topologies.set(pipeline, topology) && pipeline;
    const made = proceed();
    return made.then ? made.then(note) : note(made);
  });
}
