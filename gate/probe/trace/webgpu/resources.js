/** Follows WebGPU's pipelines, bind groups, samplers, and what is uploaded to its buffers and textures. */

/** @import { Code, Given, Place } from "../record.js" */
/** @import { Declared } from "./wgsl.js" */
import { around } from "../../core/hooks.js";
import { canvasTextures } from "../../gpu/webgpu/device.js";
import { bytesOf, checksumOf, fillBuffer, sizeBuffer } from "../bytes.js";
import { noteUpload, pictureChecksum } from "../images.js";
import {
  emptyStore,
  namedStores,
  placeNow,
  remembered,
  safely,
  stateGivens,
  storeOf,
  tracing,
} from "../record.js";
import { readWgsl } from "./wgsl.js";

/** @typedef {{ name: string, slot: number, offset: number, size: number, stride: number, instanced: boolean }} Input */
/** @typedef {{ code: Code, topology: string, state: Given[], bindings: Declared[], inputs: Input[] }} Pipeline */
/** @typedef {{ resources: Map<number, any>, dynamic: number[] }} Group `dynamic` lists the bindings that take offsets. */

/** @type {WeakMap<object, Pipeline>} */
export const gpuPipelines = new WeakMap();
/** @type {WeakMap<object, Group>} */
export const gpuGroups = new WeakMap();
/** @type {WeakMap<object, { source: string, place?: Place }>} */
const gpuSources = new WeakMap();
/** @type {WeakMap<object, number[]>} For a bind group layout. */
const dynamicBindings = new WeakMap();
/** @type {WeakMap<object, [number, ArrayBuffer][]>} */
const mappedRanges = new WeakMap();

const GPU_SAMPLING = {
  addressModeU: "clamp-to-edge",
  addressModeV: "clamp-to-edge",
  magFilter: "nearest",
  minFilter: "nearest",
  mipmapFilter: "nearest",
  maxAnisotropy: 1,
  compare: "none",
};

/** @param {GPUTexture} texture */
export const gpuTextureStore = (texture) => storeOf(canvasTextures.get(texture) ?? texture);

/** @type {(defaults: Record<string, unknown>, given: any) => Record<string, unknown>} */
const withDefaults = (defaults, given) =>
  Object.fromEntries(Object.entries(defaults).map(([name, value]) => [name, given?.[name] ?? value]));

/** @param {any} descriptor Of a render pipeline. */
function pipelineState({ primitive, depthStencil, multisample, fragment }) {
  /** @type {(part: any) => string} */
  const blending = (part) =>
    Object.values(withDefaults({ operation: "add", srcFactor: "one", dstFactor: "zero" }, part)).join(" ");
  const stencil = { compare: "always", failOp: "keep", depthFailOp: "keep", passOp: "keep" };
  const depth = { depthCompare: "always", depthWriteEnabled: false, depthBias: 0, depthBiasSlopeScale: 0 };
  const targets = [...(fragment?.targets ?? [])].flatMap((target, at) => {
    const { blend, writeMask = 15, format } = target ?? {};
    const blends = blend ? `${blending(blend.color)}, ${blending(blend.alpha)}` : "off";
    return stateGivens({ blend: blends, writeMask, format }, at ? `target ${at}` : "the target");
  });
  return [
    ...targets,
    ...stateGivens(withDefaults({ cullMode: "none", frontFace: "ccw" }, primitive)),
    ...stateGivens(withDefaults(depth, depthStencil)),
    ...stateGivens(withDefaults(stencil, depthStencil?.stencilFront), "the stencil"),
    ...stateGivens(withDefaults({ count: 1, alphaToCoverageEnabled: false }, multisample), "samples"),
  ];
}

/** @param {string} format Of a vertex attribute. */
function vertexFormatBytes(format) {
  const [, bits, count = 1] = /^[a-z]+(\d+)(?:x(\d))?/.exec(format) ?? [];
  return bits === "10" ? 4 : (Number(bits) / 8) * Number(count);
}

/**
 * @param {any} descriptor
 * @returns {Pipeline}
 */
function describePipeline(descriptor) {
  // Libraries end their labels with a serial number, which any unrelated change moves.
  const name = String(descriptor.label ?? "").replace(
    /^(render|compute)Pipeline_?|_\d+$|^RenderPipeline_.*/g,
    "",
  );
  /** @type {Pipeline} */
  const pipeline = {
    code: { name, stages: [] },
    topology: descriptor.primitive?.topology ?? "triangle-list",
    state: descriptor.compute ? [] : pipelineState(descriptor),
    bindings: [],
    inputs: [],
  };
  for (const stage of ["vertex", "fragment", "compute"].filter((stage) => descriptor[stage])) {
    const { module, entryPoint, constants = {}, buffers = [] } = descriptor[stage];
    const { source = "", place } = gpuSources.get(module) ?? {};
    const { entry, bindings, inputs } = readWgsl(source, stage, entryPoint);
    pipeline.code.stages.push([`${stage} ${entry}`, source]);
    pipeline.code.place = place;
    pipeline.code.name ||= module.label;
    pipeline.state.push(...stateGivens(constants, `the ${stage} stage`));
    const isNew = (/** @type {Declared} */ { name }) => !pipeline.bindings.some((old) => old.name === name);
    pipeline.bindings.push(...bindings.filter(isNew));
    for (const [slot, layout] of [...buffers].entries()) {
      for (const { shaderLocation, offset, format } of layout?.attributes ?? []) {
        const [name, size] = [inputs.get(shaderLocation), vertexFormatBytes(format)];
        const instanced = layout.stepMode === "instance";
        if (name) pipeline.inputs.push({ name, slot, offset, size, stride: layout.arrayStride, instanced });
      }
    }
  }
  const place = placeNow();
  for (const given of pipeline.state) given.place = place;
  return pipeline;
}

/** @param {Realm} realm */
function traceGpuUploads(realm) {
  const [queues, buffers] = [realm.GPUQueue.prototype, realm.GPUBuffer.prototype];
  tracing(queues, "writeBuffer", (_, [buffer, to, data, offset, size]) =>
    fillBuffer(storeOf(buffer), to, bytesOf(data, offset, size)),
  );
  tracing(buffers, "getMappedRange", (buffer, [offset = 0], range) => {
    if (!(buffer.usage & GPUBufferUsage.MAP_READ))
      remembered(mappedRanges, buffer, () => []).push([offset, range]);
  });
  around(buffers, "unmap", (buffer, _, proceed) => {
    safely(() => {
      for (const [offset, range] of mappedRanges.get(buffer)?.splice(0) ?? [])
        if (range.byteLength) fillBuffer(storeOf(buffer), offset, bytesOf(range));
    });
    return proceed();
  });
  tracing(queues, "writeTexture", (_, [to, data, { offset = 0 }]) =>
    noteUpload(gpuTextureStore(to.texture), gpuRegion(to), checksumOf(bytesOf(data).subarray(offset))),
  );
  tracing(queues, "copyExternalImageToTexture", (_, [{ source, flipY = false }, to]) => {
    const store = gpuTextureStore(to.texture);
    Object.assign(store.traits, { flipY: `${flipY}`, premultipliedAlpha: `${!!to.premultipliedAlpha}` });
    noteUpload(store, gpuRegion(to), pictureChecksum(source), source);
  });
}

/** @param {any} end Of a copy. */
export function gpuRegion({ mipLevel = 0, origin = {} }) {
  return `${mipLevel} ${["x", "y", "z"].map((axis, at) => origin[axis] ?? origin[at] ?? 0)}`;
}

/** @param {Realm} realm */
export function traceGpuResources(realm) {
  const devices = realm.GPUDevice.prototype;
  tracing(devices, "createShaderModule", (_, [{ code }], module) => {
    gpuSources.set(module, { source: code, place: placeNow() });
  });
  const pipelines = ["Render", "Compute"].map((kind) => `create${kind}Pipeline create${kind}PipelineAsync`);
  tracing(devices, pipelines.join(" "), (_, [descriptor], made) => {
    const pipeline = describePipeline(descriptor);
    const note = (/** @type {object} */ ready) => gpuPipelines.set(ready, pipeline);
    if (made.then) made.then(note, () => {});
    else note(made);
  });
  tracing(devices, "createBindGroupLayout", (_, [{ entries }], layout) => {
    const dynamic = [...entries]
      .filter(({ buffer }) => buffer?.hasDynamicOffset)
      .map(({ binding }) => binding);
    dynamic.sort((a, b) => a - b);
    dynamicBindings.set(layout, dynamic);
  });
  tracing(devices, "createBindGroup", (_, [{ layout, entries }], group) => {
    // Libraries use one descriptor again and again.
    const copied = (/** @type {any} */ resource) => (resource.buffer ? { ...resource } : resource);
    const resources = new Map(
      [...entries].map(({ binding, resource }) => [Number(binding), copied(resource)]),
    );
    gpuGroups.set(group, { resources, dynamic: dynamicBindings.get(layout) ?? [] });
  });
  tracing(devices, "createSampler", (_, [descriptor], sampler) => {
    Object.assign(storeOf(sampler).traits, withDefaults(GPU_SAMPLING, descriptor));
  });
  tracing(devices, "createBuffer", (_, __, buffer) => {
    sizeBuffer(storeOf(buffer), buffer.size);
    storeOf(buffer).label = buffer.label || undefined;
  });
  tracing(devices, "createTexture", (_, __, texture) => {
    storeOf(texture).traits.format = texture.format;
    if (settings.buffers.some(({ pass }) => pass === texture.label)) namedStores.add(storeOf(texture));
  });
  for (const { prototype } of [realm.GPUTexture, realm.GPUBuffer])
    tracing(prototype, "destroy", (object) => emptyStore(storeOf(object)));
  traceGpuUploads(realm);
}
