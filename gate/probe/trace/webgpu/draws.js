/** Works out what one WebGPU draw or dispatch reads and writes. */

/** @import { Image } from "../../gpu/webgpu/device.js" */
/** @import { Givens, Part, Place, Store } from "../record.js" */
/** @import { Bound, Into } from "./commands.js" */
/** @import { Pipeline } from "./resources.js" */
import { imageOf } from "../../gpu/webgpu/resources.js";
import { blockGivens, bufferGiven, indexedVertices } from "../bytes.js";
import { textureGivens } from "../images.js";
import { recordStep, remembered, stateGivens, storeOf } from "../record.js";
import { gpuTextureStore } from "./resources.js";

/** @typedef {{ givens: Givens[], reads: Store[], parts: Part[] }} Touched */

/** @type {(image: Image) => Part[]} */
export const gpuParts = ({ texture, level, layer, layers }) =>
  Array.from({ length: layers }, (_, nth) => [gpuTextureStore(texture), `${level} ${layer + nth}`]);

/** @type {(pipeline: Pipeline, bound: Bound, touched: Touched) => void} */
function addGpuBindings(pipeline, bound, { givens, reads, parts }) {
  for (const { group: index, binding, name, writes, block } of pipeline.bindings) {
    const { group, offsets } = bound.groups[index] ?? {};
    const resource = group?.resources.get(binding);
    if (!group || !resource) continue;
    const [image, buffer] = [imageOf(resource), resource.buffer ?? (resource.mapAsync && resource)];
    const store = image ? gpuTextureStore(image.texture) : storeOf(buffer || resource);
    reads.push(store);
    if (image) {
      givens.push(textureGivens(store, name, image.texture.label || undefined));
      if (writes) parts.push(...gpuParts(image));
    } else if (buffer) {
      const start = (resource.offset ?? 0) + (offsets[group.dynamic.indexOf(binding)] ?? 0);
      const size = resource.size ?? buffer.size - start;
      givens.push(block ? blockGivens(store, block, start) : bufferGiven(store, name, start, size));
      if (writes) parts.push([store, ""]);
    } else givens.push(remembered(store.described, name, () => stateGivens(store.traits, name)));
  }
}

/** @type {(pipeline: Pipeline, bound: Bound, method: string, args: any[], touched: Touched) => void} */
function addGpuVertices({ inputs }, { indices, vertices }, method, args, { givens, reads }) {
  const [isIndexed, isIndirect] = [method.includes("Indexed"), method.endsWith("Indirect")];
  const all = [0, 2 ** 30];
  const [count, instances = 1, first = 0] = args;
  let range = isIndirect ? all : [first, count];
  if (isIndexed && indices) {
    const { store, offset, size } = indices;
    givens.push(bufferGiven(store, "indices", offset + range[0] * size, range[1] * size));
    reads.push(store);
    const [least, length] = isIndirect ? all : indexedVertices(store, offset + first * size, count, size);
    range = [least + (args[3] ?? 0), length];
  }
  const instanceRange = isIndirect ? all : [args[isIndexed ? 4 : 3] ?? 0, instances];
  for (const { name, slot, offset, size, stride, instanced } of inputs) {
    const [buffer, [start, length]] = [vertices[slot], instanced ? instanceRange : range];
    if (!buffer) continue;
    const begins = buffer.offset + offset + start * stride;
    givens.push(bufferGiven(buffer.store, name, begins, size, stride, stride ? length : 1));
    reads.push(buffer.store);
  }
}

/** @type {(isDraw: boolean, label: string, pipeline: string) => string} */
function gpuPassName(isDraw, label, pipeline) {
  if (!isDraw) return /^compute/i.test(pipeline) ? pipeline : `compute ${pipeline}`.trim();
  // three.js names a pipeline by its material.
  return label || (/^(Mesh|Line|Points|Sprite)\w*Material$/.test(pipeline) ? "scene" : "off screen");
}

/**
 * @param {{ method: string, args: any[], bound: Bound, place?: Place }} draw
 * @param {Into} into
 */
export function recordGpuDraw({ method, args, bound, place }, into) {
  const { pipeline } = bound;
  if (!pipeline || args[0] === 0 || (args[1] === 0 && !method.endsWith("Indirect"))) return;
  const givens = [into.target, pipeline.state, ...Object.values(bound.state)];
  /** @type {Touched} */
  const touched = { givens, reads: [], parts: [...into.parts] };
  addGpuBindings(pipeline, bound, touched);
  const isDraw = method.startsWith("draw");
  if (isDraw) addGpuVertices(pipeline, bound, method, args, touched);

  let call = `${[0, 1, 2].map((axis) => args[axis] ?? 1).join("x")} workgroups`;
  if (method.endsWith("Indirect")) {
    const words = method.includes("Indexed") ? 5 : isDraw ? 4 : 3;
    givens.push(bufferGiven(storeOf(args[0]), "indirect counts", args[1], 4 * words));
    touched.reads.push(storeOf(args[0]));
    call = "indirect counts";
  } else if (isDraw) {
    call = `${args[0]} vertices as a ${pipeline.topology}${args[1] > 1 ? `, ${args[1]} times` : ""}`;
  }
  const name = () => gpuPassName(isDraw, into.name, pipeline.code.name);
  recordStep({ code: pipeline.code, call, givens, place }, { ...touched, name });
}
