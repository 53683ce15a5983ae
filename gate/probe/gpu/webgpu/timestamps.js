/** WebGPU's timestamp queries, answered from the virtual clock and the emulated GPU. */

import { clock } from "../../core/clock.js";
import { device } from "../../core/device.js";
import { after, around, quietly } from "../../core/hooks.js";

/** @type {WeakMap<GPUQuerySet, { gpu: GPUDevice, times: BigUint64Array }>} In nanoseconds. */
const stampSets = new WeakMap();
let stampedUntil = 0;

/**
 * Each pass takes the emulated GPU's time for a frame, and begins when the one before it has ended.
 * @param {GPURenderPassTimestampWrites | undefined} writes
 */
function stampPass(writes) {
  const times = writes && stampSets.get(writes.querySet)?.times;
  if (!times) return;
  const began = Math.max(clock.now, stampedUntil);
  stampedUntil = began + device.gpuFrameMs;
  times[writes.beginningOfPassWriteIndex ?? -1] = BigInt(Math.round((began + 1) * 1e6));
  times[writes.endOfPassWriteIndex ?? -1] = BigInt(Math.round((stampedUntil + 1) * 1e6));
}

/** @param {Realm} realm */
export function governTimestamps(realm) {
  const [devices, encoders] = [realm.GPUDevice.prototype, realm.GPUCommandEncoder.prototype];
  after(devices, "createQuerySet", (gpu, _, set) => {
    if (set.type === "timestamp") stampSets.set(set, { gpu, times: new BigUint64Array(set.count) });
  });
  around(devices, "createBuffer", (_, args, proceed) => {
    const { QUERY_RESOLVE, COPY_DST } = GPUBufferUsage;
    if (args[0]?.usage & QUERY_RESOLVE) args[0] = { ...args[0], usage: args[0].usage | COPY_DST };
    return proceed();
  });
  around(encoders, "beginRenderPass beginComputePass", (_, [pass], proceed) => {
    stampPass(pass?.timestampWrites);
    return proceed();
  });
  // The real query is resolved first, so that a wrong call is still an error.
  after(encoders, "resolveQuerySet", (encoder, [set, first, count, to, offset]) => {
    const stamps = stampSets.get(set);
    if (!stamps || !count) return;
    const size = count * BigUint64Array.BYTES_PER_ELEMENT;
    const from = quietly(() => {
      const buffer = stamps.gpu.createBuffer({
        size,
        usage: GPUBufferUsage.COPY_SRC,
        mappedAtCreation: true,
      });
      new BigUint64Array(buffer.getMappedRange()).set(stamps.times.subarray(first, first + count));
      buffer.unmap();
      return buffer;
    });
    encoder.copyBufferToBuffer(from, 0, to, offset, size);
  });
}
