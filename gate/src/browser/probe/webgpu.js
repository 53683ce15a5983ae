/** Watches WebGPU: what each pass draws into, what it draws, and the work that the clock must wait for. */

/** @import { Elements } from "./surfaces.js" */
/** @import { Image, Pass } from "./webgpu_device.js" */
import { after, around, counters } from "./hooks.js";
import { scaleLiterals } from "./knobs.js";
import { awaited } from "./pending.js";
import { addElements, countDraw, noElements } from "./surfaces.js";
import { canvasTextures, GpuDevice } from "./webgpu_device.js";

/** @type {WeakMap<object, GpuDevice>} For a device, and its queue, textures and encoders. */
const owners = new WeakMap();
/** @type {WeakMap<object, Image>} */
const viewedImages = new WeakMap();
/** @type {WeakMap<object, Pass[]>} For a command encoder, and the buffer that it finishes as. */
const encodedPasses = new WeakMap();
/** @type {WeakMap<object, Pick<Pass, "elements" | "images">>} For a pass's or bundle's encoder. */
const recordings = new WeakMap();
/** @type {WeakMap<object, string>} For a pipeline, and the encoder that last set it. */
const topologies = new WeakMap();
/** @type {WeakMap<object, Image[]>} The storage textures of a bind group. */
const storageImages = new WeakMap();

/**
 * @param {any} view A texture view, or a texture standing for its own.
 * @returns {Image | undefined}
 */
function imageOf(view) {
  return viewedImages.get(view) ?? (view?.createView ? { texture: view, level: 0, layer: 0 } : undefined);
}

/** @param {Realm} realm */
function watchResources(realm) {
  const { COPY_SRC, RENDER_ATTACHMENT, STORAGE_BINDING } = GPUTextureUsage;
  const transient = Reflect.get(GPUTextureUsage, "TRANSIENT_ATTACHMENT");
  const devices = realm.GPUDevice.prototype;

  around(realm.GPUAdapter.prototype, "requestDevice", async (adapter, args, proceed) => {
    if (settings.time_passes && adapter.features.has("timestamp-query")) {
      args[0] = { ...args[0], requiredFeatures: [...(args[0]?.requiredFeatures ?? []), "timestamp-query"] };
    }
    const device = await awaited(proceed());
    const owner = new GpuDevice(device);
    owners.set(device, owner).set(device.queue, owner);
    return device;
  });
  around(devices, "createTexture", (_, args, proceed) => {
    const { usage } = args[0];
    const drawable = usage & (RENDER_ATTACHMENT | STORAGE_BINDING) && !(usage & transient);
    if (drawable) args[0] = { ...args[0], usage: usage | COPY_SRC };
    return proceed();
  });
  after(devices, "createTexture createCommandEncoder", (device, _, made) => {
    const owner = owners.get(device);
    if (owner) owners.set(made, owner);
  });
  around(realm.GPUTexture.prototype, "destroy", (texture, _, proceed) => {
    owners.get(texture)?.destroying(texture);
    return proceed();
  });
  after(realm.GPUTexture.prototype, "createView", (texture, [options], view) => {
    viewedImages.set(view, {
      texture,
      level: options?.baseMipLevel ?? 0,
      layer: options?.baseArrayLayer ?? 0,
    });
  });
  after(devices, "createBindGroup", (_, [{ entries }], group) => {
    const images = [...entries].flatMap((entry) => imageOf(entry.resource) ?? []);
    storageImages.set(
      group,
      images.filter((image) => image.texture.usage & STORAGE_BINDING),
    );
  });
  around(realm.GPUCanvasContext.prototype, "configure", (context, args, proceed) => {
    args[0] = { ...args[0], usage: (args[0].usage ?? RENDER_ATTACHMENT) | COPY_SRC };
    owners.get(args[0].device)?.show(context.canvas);
    return proceed();
  });
  after(realm.GPUCanvasContext.prototype, "getCurrentTexture", (context, _, texture) => {
    canvasTextures.set(texture, context.canvas);
  });
  around(devices, "createShaderModule", (_, args, proceed) => {
    counters.shaderCompiles++;
    args[0] = { ...args[0], code: scaleLiterals(args[0].code) };
    return proceed();
  });
  around(devices, "createRenderPipeline createRenderPipelineAsync", (_, [{ primitive }], proceed) => {
    /** @param {GPURenderPipeline} pipeline */
    const note = (pipeline) => topologies.set(pipeline, primitive?.topology ?? "triangle-list") && pipeline;
    const made = proceed();
    return made.then ? awaited(made).then(note) : note(made);
  });
}

/** @param {Realm} realm */
function watchPasses(realm) {
  const encoders = realm.GPUCommandEncoder.prototype;
  /**
   * @param {GPUCommandEncoder} encoder
   * @param {Pass} pass
   */
  const encode = (encoder, pass) => encodedPasses.set(encoder, [...(encodedPasses.get(encoder) ?? []), pass]);

  around(encoders, "beginRenderPass beginComputePass", (encoder, args, proceed) => {
    /** @type {any[]} */
    const attachments = [...(args[0]?.colorAttachments ?? [])];
    const stamps = args[0]?.timestampWrites ? undefined : owners.get(encoder)?.newStamps();
    if (stamps) {
      args[0] = {
        ...args[0],
        timestampWrites: { querySet: stamps, beginningOfPassWriteIndex: 0, endOfPassWriteIndex: 1 },
      };
    }
    const images = attachments.map((attachment) => imageOf(attachment?.resolveTarget ?? attachment?.view));
    const pass = { images, elements: noElements(), stamps };
    const recorder = proceed();
    recordings.set(recorder, pass);
    encode(encoder, pass);
    return recorder;
  });
  after(encoders, "copyTextureToTexture copyBufferToTexture", (encoder, [, { texture }]) => {
    if (canvasTextures.has(texture)) encode(encoder, { images: [imageOf(texture)], elements: noElements() });
  });
  after(encoders, "finish", (encoder, _, commands) =>
    encodedPasses.set(commands, encodedPasses.get(encoder) ?? []),
  );
  around(realm.GPUQueue.prototype, "submit", (queue, args, proceed) => {
    args[0] = [...args[0]];
    proceed();
    owners
      .get(queue)
      ?.submitted(args[0].flatMap((/** @type {object} */ commands) => encodedPasses.get(commands) ?? []));
  });

  after(realm.GPUComputePassEncoder.prototype, "setBindGroup", (recorder, [, group]) => {
    const images = recordings.get(recorder)?.images;
    images?.push(...(storageImages.get(group) ?? []).filter((image) => !images.includes(image)));
  });
  after(
    realm.GPUComputePassEncoder.prototype,
    "dispatchWorkgroups dispatchWorkgroupsIndirect",
    () => counters.drawCalls++,
  );
  after(realm.GPUDevice.prototype, "createRenderBundleEncoder", (_, __, recorder) => {
    recordings.set(recorder, { images: [], elements: noElements() });
  });
  after(realm.GPURenderBundleEncoder.prototype, "finish", (recorder, _, bundle) => {
    recordings.set(bundle, { images: [], elements: elementsOf(recorder) });
  });
  after(realm.GPURenderPassEncoder.prototype, "executeBundles", (recorder, [bundles]) => {
    for (const bundle of bundles) addElements(elementsOf(recorder), elementsOf(bundle));
  });
  for (const { prototype } of [realm.GPURenderPassEncoder, realm.GPURenderBundleEncoder]) {
    after(prototype, "setPipeline", (recorder, [pipeline]) =>
      topologies.set(recorder, topologies.get(pipeline) ?? ""),
    );
    after(prototype, "draw drawIndexed", (recorder, [vertices, instances = 1]) =>
      countDraw(topologies.get(recorder) || "triangle-list", vertices, instances, elementsOf(recorder)),
    );
    after(prototype, "drawIndirect drawIndexedIndirect", () => counters.drawCalls++);
  }
}

/**
 * @param {object} recorder
 * @returns {Elements}
 */
function elementsOf(recorder) {
  return recordings.get(recorder)?.elements ?? noElements();
}

/** @param {Realm} realm */
export function watchWebgpu(realm) {
  if (!realm.GPU) return;
  watchResources(realm);
  watchPasses(realm);

  /** @type {[object, string][]} */
  const waits = [
    [realm.GPU.prototype, "requestAdapter"],
    [realm.GPUDevice.prototype, "createComputePipelineAsync popErrorScope"],
    [realm.GPUShaderModule.prototype, "getCompilationInfo"],
    [realm.GPUBuffer.prototype, "mapAsync"],
    [realm.GPUQueue.prototype, "onSubmittedWorkDone"],
  ];
  for (const [owner, methods] of waits) around(owner, methods, (_, __, proceed) => awaited(proceed()));

  const queues = realm.GPUQueue.prototype;
  after(queues, "writeBuffer", (_, [, , data, offset = 0, size]) => {
    const unit = data.BYTES_PER_ELEMENT ?? 1;
    counters.uploadedBytes += size === undefined ? data.byteLength - offset * unit : size * unit;
  });
  after(queues, "writeTexture", (_, [, data]) => {
    counters.uploadedBytes += data.byteLength;
  });
  after(queues, "copyExternalImageToTexture", (_, [, , size]) => {
    counters.uploadedBytes += (size.width ?? size[0]) * (size.height ?? size[1] ?? 1) * 4;
  });
  after(realm.GPUDevice.prototype, "createBuffer", (_, [{ size, mappedAtCreation }]) => {
    if (mappedAtCreation) counters.uploadedBytes += size;
  });
}
