/** Watches WebGPU: devices, canvases, shaders, errors, uploads, and the work that the clock must wait for. */

import { after, around, counters, quietly, report } from "../../core/hooks.js";
import { awaited } from "../../core/pending.js";
import { noteCanvasCopy } from "../canvases.js";
import { scaleLiterals, surveyPipelines } from "../shader-values.js";
import { followGpu, surfaces } from "../surfaces.js";
import { canvasTextures, GpuDevice, owners } from "./device.js";
import { newPass, watchPasses } from "./passes.js";
import { copiedImage, watchResources } from "./resources.js";
import { governTimestamps } from "./timestamps.js";

/** @param {Realm} realm */
function watchDevices(realm) {
  around(realm.GPUAdapter.prototype, "requestDevice", async (adapter, args, proceed) => {
    if (settings.time_passes && adapter.features.has("timestamp-query")) {
      args[0] = { ...args[0], requiredFeatures: [...(args[0]?.requiredFeatures ?? []), "timestamp-query"] };
    }
    const device = await awaited(proceed());
    const owner = new GpuDevice(device);
    owners.set(device, owner).set(device.queue, owner);
    followGpu(owner, realm);
    return device;
  });
  after(realm.GPUDevice.prototype, "createTexture createCommandEncoder", (device, _, made) => {
    const owner = owners.get(device);
    if (owner) owners.set(made, owner);
  });
  after(realm.GPUDevice.prototype, "destroy", (device) => owners.get(device)?.destroyed());
  around(realm.GPUTexture.prototype, "destroy", (texture, _, proceed) => {
    owners.get(texture)?.destroying(texture);
    return proceed();
  });
  around(realm.GPUCanvasContext.prototype, "configure", (context, args, proceed) => {
    const { COPY_SRC, RENDER_ATTACHMENT } = GPUTextureUsage;
    args[0] = { ...args[0], usage: (args[0].usage ?? RENDER_ATTACHMENT) | COPY_SRC };
    owners.get(args[0].device)?.show(context.canvas);
    return proceed();
  });
  after(realm.GPUCanvasContext.prototype, "unconfigure", ({ canvas }) => {
    Object.assign(surfaces.get(canvas)?.screen ?? {}, { lastDraw: 0 });
  });
  after(realm.GPUCanvasContext.prototype, "getCurrentTexture", (context, _, texture) => {
    canvasTextures.set(texture, context.canvas);
  });
}

/**
 * An error scope keeps an error from the device's own event, and the page need not pass it on.
 * @param {Realm} realm
 */
function watchScopedErrors(realm) {
  const devices = realm.GPUDevice.prototype;
  around(devices, "createShaderModule", (_, args, proceed) => {
    counters.shaderCompiles++;
    args[0] = { ...args[0], code: scaleLiterals(args[0].code) };
    /** @type {GPUShaderModule} */
    const module = proceed();
    const name = module.label ? `the shader ${module.label}` : "a shader";
    /** @param {GPUCompilationInfo} info */
    const reportFirst = ({ messages }) => {
      const error = messages.find(({ type }) => type === "error");
      if (error) report("error", `${name} did not compile: line ${error.lineNum}: ${error.message}`);
    };
    awaited(quietly(() => module.getCompilationInfo())).then(reportFirst, () => {});
    return module;
  });
  /** @param {{ message: string } | null} error */
  const reportScoped = (error) => error && report("gpu-error", `WebGPU error: ${error.message}`);
  around(devices, "popErrorScope", (_, __, proceed) =>
    proceed().then((/** @type {GPUError | null} */ error) => {
      reportScoped(error);
      return error;
    }),
  );
  around(devices, "createRenderPipelineAsync createComputePipelineAsync", (_, __, proceed) =>
    proceed().catch((/** @type {Error} */ error) => {
      reportScoped(error);
      throw error;
    }),
  );
}

/** @param {Realm} realm */
function watchUploads(realm) {
  const queues = realm.GPUQueue.prototype;
  /** @type {(queue: GPUQueue, to: GPUTexelCopyTextureInfo, size: unknown, proceed: () => void) => void} */
  const upload = (queue, to, size, proceed) => {
    const owner = owners.get(queue);
    if (owner) owner.upload(newPass("copy", { images: [copiedImage(to, size)] }), proceed);
    else proceed();
  };
  after(queues, "writeBuffer", (_, [, , data, offset = 0, size]) => {
    const unit = data.BYTES_PER_ELEMENT ?? 1;
    counters.uploadedBytes += size === undefined ? data.byteLength - offset * unit : size * unit;
  });
  around(queues, "writeTexture", (queue, [to, data, , size], proceed) => {
    upload(queue, to, size, proceed);
    counters.uploadedBytes += data.byteLength;
  });
  around(queues, "copyExternalImageToTexture", (queue, [from, to, size], proceed) => {
    upload(queue, to, size, proceed);
    counters.uploadedBytes += (size.width ?? size[0]) * (size.height ?? size[1] ?? 1) * 4;
    for (const { canvas, gpu } of surfaces.values())
      if (gpu === owners.get(queue)) noteCanvasCopy(from.source, canvas);
  });
  after(realm.GPUDevice.prototype, "createBuffer", (_, [{ size, mappedAtCreation }]) => {
    if (mappedAtCreation) counters.uploadedBytes += size;
  });
}

/** @param {Realm} realm */
export function watchWebgpu(realm) {
  if (!realm.GPU) return;
  for (const part of [
    watchDevices,
    watchResources,
    watchPasses,
    governTimestamps,
    watchScopedErrors,
    watchUploads,
  ])
    part(realm);
  surveyPipelines(realm);

  /** @type {[object, string][]} */
  const waits = [
    [realm.GPU.prototype, "requestAdapter"],
    [realm.GPUDevice.prototype, "createComputePipelineAsync createRenderPipelineAsync popErrorScope"],
    [realm.GPUShaderModule.prototype, "getCompilationInfo"],
    [realm.GPUBuffer.prototype, "mapAsync"],
    [realm.GPUQueue.prototype, "onSubmittedWorkDone"],
  ];
  for (const [owner, methods] of waits) around(owner, methods, (_, __, proceed) => awaited(proceed()));
}
