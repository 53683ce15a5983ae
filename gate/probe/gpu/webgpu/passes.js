/**
 * Records what each WebGPU pass reads, writes and draws. In a load that captures pictures, each pass is encoded into
 * a command buffer of its own, so that the probe can put a copy between any two when they are submitted.
 */

/** @import { Image, Indirect, Pass, Segment } from "./device.js" */
import { after, around, counters, quietly } from "../../core/hooks.js";
import { addElements, countDraw, noElements } from "../surfaces.js";
import { canvasTextures, owners } from "./device.js";
import { boundImages, copiedImage, imageOf, isReadable, topologies } from "./resources.js";

/** @typedef {{ segments: Segment[], current: GPUCommandEncoder, open: number }} Encoding `open` counts unended passes. */

/** @type {WeakMap<object, Encoding>} */
const encodings = new WeakMap();
/** @type {WeakMap<object, Segment[]>} For a command buffer. */
const finishedSegments = new WeakMap();
/** @type {WeakMap<object, Pass>} For a pass's or bundle's encoder, and for a bundle. */
const recordings = new WeakMap();
/** @type {WeakMap<object, Encoding>} For a pass's encoder. */
const enclosing = new WeakMap();

/**
 * @param {Pass["kind"]} kind
 * @param {Partial<Pass>} [facts]
 * @returns {Pass}
 */
export function newPass(kind, facts) {
  return {
    kind,
    images: [],
    reads: new Set(),
    stores: new Set(),
    indirect: [],
    elements: noElements(),
    ...facts,
  };
}

/** @type {(recorder: object) => Pass} */
const recordingOf = (recorder) => recordings.get(recorder) ?? newPass("render");

/**
 * A pass that discards a colour target is made to store it. The probe discards it afterwards, once it has a copy.
 * @param {any[]} args
 * @returns {Pass}
 */
function describeRenderPass(args) {
  /** @type {any[]} */
  const attachments = [...(args[0]?.colorAttachments ?? [])];
  const discards = attachments.filter((attachment) => {
    const texture = attachment?.storeOp === "discard" && imageOf(attachment.view)?.texture;
    return settings.pictures && texture && isReadable(texture) && !canvasTextures.has(texture);
  });
  const stored = attachments.map((each) => (discards.includes(each) ? { ...each, storeOp: "store" } : each));
  args[0] = { ...args[0], colorAttachments: stored };
  /** @type {(attachment: any) => Image | undefined} */
  const written = (attachment) => {
    const image = imageOf(attachment?.resolveTarget ?? attachment?.view);
    return image && { ...image, layer: attachment.depthSlice ?? image.layer, layers: 1, levels: 1 };
  };
  return newPass("render", {
    images: attachments.map(written),
    cleared: attachments.map((attachment) => attachment?.loadOp === "clear"),
    depth: written(args[0].depthStencilAttachment),
    discards: discards.map((attachment) => ({ attachment, image: written(attachment) })),
  });
}

/** @type {Record<string, (args: any[]) => Pass>} The encoder's methods that write a texture. */
const ENCODED_WRITES = {
  beginRenderPass: describeRenderPass,
  beginComputePass: () => newPass("compute"),
  copyBufferToTexture: ([, to, size]) => newPass("copy", { images: [copiedImage(to, size)] }),
  copyTextureToTexture: ([from, to, size]) =>
    newPass("copy", { images: [copiedImage(to, size)], reads: new Set([copiedImage(from, size)]) }),
};
const OTHER_COMMANDS = "clearBuffer copyBufferToBuffer copyTextureToBuffer resolveQuerySet";

/** @param {Realm} realm */
function watchEncoders(realm) {
  const encoders = realm.GPUCommandEncoder.prototype;
  for (const method of [...Object.keys(ENCODED_WRITES), ...OTHER_COMMANDS.split(" ")]) {
    around(encoders, method, (encoder, args, proceed) => {
      const owner = owners.get(encoder);
      if (!owner) return proceed();
      /** @type {Encoding} */
      const encoding = encodings.get(encoder) ?? { segments: [], current: encoder, open: 0 };
      encodings.set(encoder, encoding);
      const pass = ENCODED_WRITES[method]?.(args);
      if (pass) {
        // A command inside an open pass is the page's error, and must stay one.
        const splits = settings.pictures && !encoding.open;
        if (splits)
          encoding.current = quietly(() => owner.device.createCommandEncoder({ label: encoder.label }));
        encoding.segments.push({ pass, encoder: splits ? encoding.current : undefined });
        if (pass.kind !== "copy" && !args[0]?.timestampWrites) pass.stamps = owner.newStamps();
      }
      if (pass?.stamps) {
        const timestampWrites = {
          querySet: pass.stamps,
          beginningOfPassWriteIndex: 0,
          endOfPassWriteIndex: 1,
        };
        args[0] = { ...args[0], timestampWrites };
      }
      const { current } = encoding;
      const recorder =
        current === encoder ? proceed() : quietly(() => Reflect.get(current, method).apply(current, args));
      if (pass && recorder) {
        recordings.set(recorder, pass);
        enclosing.set(recorder, encoding);
        encoding.open++;
      }
      return recorder;
    });
  }
  after(encoders, "finish", (encoder, [options], commands) => {
    const segments = encodings.get(encoder)?.segments ?? [];
    for (const segment of segments) segment.commands = quietly(() => segment.encoder?.finish(options));
    finishedSegments.set(commands, segments);
    encodings.delete(encoder);
    owners.delete(encoder);
  });
  around(realm.GPUQueue.prototype, "submit", (queue, args, proceed) => {
    /** @type {Segment[]} */
    const segments = [...args[0]].flatMap((commands) => [
      { commands },
      ...(finishedSegments.get(commands) ?? []),
    ]);
    const submit = (/** @type {GPUCommandBuffer[]} */ all) => {
      args[0] = all;
      proceed();
    };
    const owner = owners.get(queue);
    if (owner) owner.submit(segments, submit);
    else submit(segments.flatMap(({ commands }) => commands ?? []));
  });
}

/** @param {Realm} realm */
function watchRecorders(realm) {
  const [renders, computes, bundles] = [
    realm.GPURenderPassEncoder.prototype,
    realm.GPUComputePassEncoder.prototype,
    realm.GPURenderBundleEncoder.prototype,
  ];
  for (const prototype of [renders, computes, bundles]) {
    after(prototype, "setBindGroup", (recorder, [, group]) => {
      const { kind, reads, stores } = recordingOf(recorder);
      for (const image of boundImages.get(group) ?? []) {
        // The layout that says how a texture is bound may be the browser's own, so its usage decides.
        const { usage } = image.texture;
        const sampled = kind === "render" && usage & GPUTextureUsage.TEXTURE_BINDING;
        (usage & GPUTextureUsage.STORAGE_BINDING && !sampled ? stores : reads).add(image);
      }
    });
    after(prototype, "end", (recorder) => {
      const encoding = enclosing.get(recorder);
      if (encoding && enclosing.delete(recorder)) encoding.open--;
    });
  }
  after(computes, "dispatchWorkgroups dispatchWorkgroupsIndirect", () => counters.drawCalls++);
  after(realm.GPUDevice.prototype, "createRenderBundleEncoder", (_, __, recorder) => {
    recordings.set(recorder, newPass("render"));
  });
  after(bundles, "finish", (recorder, _, bundle) => recordings.set(bundle, recordingOf(recorder)));
  around(renders, "executeBundles", (recorder, args, proceed) => {
    args[0] = [...args[0]];
    const pass = recordingOf(recorder);
    for (const bundle of args[0].map(recordingOf)) {
      addElements(pass.elements, bundle.elements);
      pass.indirect.push(...bundle.indirect);
      Object.assign(pass, {
        reads: pass.reads.union(bundle.reads),
        stores: pass.stores.union(bundle.stores),
      });
    }
    return proceed();
  });

  /** @type {(recorder: object) => string} */
  const topologyOf = (recorder) => topologies.get(recorder) || "triangle-list";
  for (const prototype of [renders, bundles]) {
    after(prototype, "setPipeline", (recorder, [pipeline]) =>
      topologies.set(recorder, topologies.get(pipeline) ?? ""),
    );
    after(prototype, "draw drawIndexed", (recorder, [vertices, instances = 1]) =>
      countDraw(topologyOf(recorder), vertices >>> 0, instances >>> 0, recordingOf(recorder).elements),
    );
    for (const method of [
      "drawIndirect",
      "drawIndexedIndirect",
      "multiDrawIndirect",
      "multiDrawIndexedIndirect",
    ]) {
      after(prototype, method, (recorder, [buffer, offset, most = 1, countBuffer, countOffset = 0]) => {
        counters.drawCalls++;
        const words = method.includes("Indexed") ? 5 : 4;
        /** @type {Indirect} */
        const draw = {
          topology: topologyOf(recorder),
          buffer,
          offset,
          words,
          most,
          countBuffer,
          countOffset,
        };
        recordingOf(recorder).indirect.push(draw);
      });
    }
  }
}

/** @param {Realm} realm */
export function watchPasses(realm) {
  watchEncoders(realm);
  watchRecorders(realm);
}
