/** Records WebGPU's draws, dispatches, clears and copies. They take effect when submitted, with the buffers as they are then. */

/** @import { Givens, Part, Place, Store } from "../record.js" */
/** @import { Group, Pipeline } from "./resources.js" */
import { counters } from "../../core/hooks.js";
import { canvasTextures } from "../../gpu/webgpu/device.js";
import { copiedImage, imageOf } from "../../gpu/webgpu/resources.js";
import { bytesIn, checksumOf, fillBuffer } from "../bytes.js";
import { noteUpload } from "../images.js";
import { FIXED_CODE, placeNow, recordStep, remembered, stateGivens, storeOf, tracing } from "../record.js";
import { gpuParts, recordGpuDraw } from "./draws.js";
import { gpuGroups, gpuPipelines, gpuRegion, gpuTextureStore, traceGpuResources } from "./resources.js";

/**
 * What an encoder has bound. Each change makes a new one, so that a draw can hold it.
 * @typedef {object} Bound
 * @property {Pipeline} [pipeline]
 * @property {{ group?: Group, offsets: number[] }[]} groups
 * @property {{ store: Store, offset: number }[]} vertices
 * @property {{ store: Store, offset: number, size: number }} [indices]
 * @property {Record<string, Givens>} state
 */
/** @typedef {{ parts: Part[], name: string, target: Givens }} Into The attachments of a pass. */
/** @typedef {(into: Into) => void} Command */
/** @typedef {{ commands: Command[], bound: Bound }} Encoded */

/** @type {Into} */
const NO_ATTACHMENTS = { parts: [], name: "", target: [] };
/** @type {WeakMap<object, Encoded>} For each kind of encoder, and for what it finishes. */
const encodedBy = new WeakMap();

/** @type {(encoder: object) => Encoded} */
const encodedOf = (encoder) =>
  remembered(encodedBy, encoder, () => ({ commands: [], bound: { groups: [], vertices: [], state: {} } }));

/** @type {(encoder: object, into: Into) => void} */
function runCommands(encoder, into) {
  for (const command of encodedOf(encoder).commands) command(into);
}

/**
 * @param {object} encoder
 * @param {any} descriptor
 * @param {object} pass
 */
function encodeRenderPass(encoder, { colorAttachments, depthStencilAttachment: depth, label }, pass) {
  const place = placeNow();
  const attachments = [...colorAttachments, depth].filter(Boolean).map((attachment) => {
    const { view, resolveTarget, loadOp, depthLoadOp, depthClearValue, clearValue = [] } = attachment;
    const images = [resolveTarget, view].flatMap((each) => imageOf(each) ?? []);
    const colour = [..."rgba"].map((key, at) =>
      Number((clearValue[key] ?? clearValue[at] ?? 0).toPrecision(6)),
    );
    const value = attachment === depth ? { depthClearValue } : { clearValue: colour.join(", ") };
    const parts = images.flatMap((image) => gpuParts({ ...image, layers: 1 }));
    const call = attachment === depth ? "depth" : "colour";
    return { texture: images[0]?.texture, parts, value, call, clears: (loadOp ?? depthLoadOp) === "clear" };
  });
  const { texture } = attachments[0] ?? {};
  if (!texture) return;
  const name = canvasTextures.has(texture) ? "canvas" : texture.label || label;
  const target = stateGivens({ size: `${texture.width}x${texture.height}` }, "the target");
  encodedOf(encoder).commands.push(() => {
    for (const { parts, value, call, clears } of attachments) {
      const step = { code: FIXED_CODE.clear, call, givens: [stateGivens(value)], place };
      if (clears) recordStep(step, { parts, replaces: true, name: () => name });
    }
    runCommands(pass, { parts: attachments.flatMap(({ parts }) => parts), name, target });
  });
}

/** @param {object} prototype Of command encoders. */
function traceGpuCopies(prototype) {
  /** @type {(parts: Part[], from: Store, place?: Place) => void} */
  const copy = (parts, from, place) =>
    recordStep({ code: FIXED_CODE.copy, call: "data", givens: [], place }, { parts, reads: [from] });
  /** @type {Record<string, (args: any[]) => () => void>} Each reads its arguments at once, and acts later. */
  const copies = {
    copyBufferToBuffer(args) {
      const [source, offset, target, to, size] = args.length > 3 ? args : [args[0], 0, args[1], 0, args[2]];
      const [from, store] = [storeOf(source), storeOf(target)];
      return () => {
        fillBuffer(store, to, bytesIn(from).subarray(offset, size === undefined ? size : offset + size));
        if (from.writers.size) copy([[store, ""]], from);
      };
    },
    clearBuffer:
      ([buffer, offset = 0, size = buffer.size - offset]) =>
      () =>
        fillBuffer(storeOf(buffer), offset, new Uint8Array(size)),
    copyTextureToTexture([{ texture }, to, size]) {
      const [from, store] = [gpuTextureStore(texture), gpuTextureStore(to.texture)];
      const [parts, region] = [gpuParts(copiedImage(to, size)), gpuRegion(to)];
      return () => {
        if (from.uploads.size) noteUpload(store, region, [...from.uploads.values()].join());
        store.label ??= from.label;
        if (from.writers.size) copy(parts, from);
      };
    },
    copyBufferToTexture([{ buffer, offset = 0 }, to, size]) {
      const [from, store] = [storeOf(buffer), gpuTextureStore(to.texture)];
      const [parts, region] = [gpuParts(copiedImage(to, size)), gpuRegion(to)];
      return () => {
        noteUpload(store, region, checksumOf(bytesIn(from).subarray(offset)));
        if (from.writers.size) copy(parts, from);
      };
    },
    copyTextureToBuffer:
      ([{ texture }, { buffer }]) =>
      () =>
        copy([[storeOf(buffer), ""]], gpuTextureStore(texture)),
  };
  for (const [method, prepare] of Object.entries(copies))
    tracing(prototype, method, (encoder, args) => encodedOf(encoder).commands.push(prepare(args)));
}

/** @param {object} prototype Of a pass's or a bundle's encoder. */
function traceGpuPass(prototype) {
  /** @type {(methods: string, change: (bound: Bound, args: any[]) => Partial<Bound>) => void} */
  const binds = (methods, change) =>
    tracing(prototype, methods, (encoder, args) => {
      const encoded = encodedOf(encoder);
      encoded.bound = { ...encoded.bound, ...change(encoded.bound, args) };
    });
  binds("setPipeline", (_, [pipeline]) => ({ pipeline: gpuPipelines.get(pipeline) }));
  binds("setBindGroup", ({ groups }, [index, group, all = [], start = 0, length = undefined]) => {
    const offsets = length === undefined ? [...all] : [...all.subarray(start, start + length)];
    return { groups: Object.assign([...groups], { [index]: { group: gpuGroups.get(group), offsets } }) };
  });
  binds("setVertexBuffer", ({ vertices }, [slot, buffer, offset = 0]) => ({
    vertices: Object.assign([...vertices], { [slot]: { store: storeOf(buffer ?? {}), offset } }),
  }));
  binds("setIndexBuffer", (_, [buffer, format, offset = 0]) => ({
    indices: { store: storeOf(buffer), offset, size: format === "uint16" ? 2 : 4 },
  }));
  for (const name of ["Viewport", "ScissorRect", "BlendConstant", "StencilReference"]) {
    binds(`set${name}`, ({ state }, args) => {
      const value = args.flatMap((arg) => (typeof arg === "object" ? Object.values(arg) : arg)).join(", ");
      return { state: { ...state, [name]: stateGivens({ [name[0].toLowerCase() + name.slice(1)]: value }) } };
    });
  }
  const draws =
    "draw drawIndexed drawIndirect drawIndexedIndirect dispatchWorkgroups dispatchWorkgroupsIndirect";
  for (const method of draws.split(" ")) {
    tracing(prototype, method, (encoder, args) => {
      const [{ commands, bound }, place] = [encodedOf(encoder), placeNow()];
      commands.push((into) => recordGpuDraw({ method, args, bound, place }, into));
    });
  }
  tracing(prototype, "executeBundles", (encoder, [bundles]) => {
    for (const bundle of bundles) encodedOf(encoder).commands.push((into) => runCommands(bundle, into));
  });
}

/** @param {Realm} realm */
export function traceWebgpu(realm) {
  if (!realm.GPU) return;
  traceGpuResources(realm);
  const encoders = realm.GPUCommandEncoder.prototype;
  traceGpuCopies(encoders);
  tracing(encoders, "beginRenderPass", (encoder, [descriptor], pass) =>
    encodeRenderPass(encoder, descriptor, pass),
  );
  tracing(encoders, "beginComputePass", (encoder, _, pass) =>
    encodedOf(encoder).commands.push(() => runCommands(pass, NO_ATTACHMENTS)),
  );
  for (const type of [realm.GPURenderPassEncoder, realm.GPUComputePassEncoder, realm.GPURenderBundleEncoder])
    traceGpuPass(type.prototype);
  for (const prototype of [encoders, realm.GPURenderBundleEncoder.prototype])
    tracing(prototype, "finish", (encoder, _, finished) => encodedBy.set(finished, encodedOf(encoder)));
  tracing(realm.GPUQueue.prototype, "submit", (_, [buffers]) => {
    for (const buffer of buffers) runCommands(buffer, NO_ATTACHMENTS);
  });
  // A canvas gives a new texture in each frame.
  tracing(realm.GPUCanvasContext.prototype, "getCurrentTexture", ({ canvas }) => {
    const { writers } = storeOf(canvas);
    for (const [key, run] of writers) if (run.frame < counters.frames) writers.delete(key);
  });
}
