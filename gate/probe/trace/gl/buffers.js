/** Follows WebGL's buffers, and where they are bound: as vertices, indices, uniform blocks and feedback. */

/** @import { Givens, Store } from "../record.js" */
/** @import { GlProgram } from "./programs.js" */
import { GL } from "../../gpu/webgl/read.js";
import {
  blockGivens,
  bufferGiven,
  bytesIn,
  bytesOf,
  fillBuffer,
  indexedVertices,
  sizeBuffer,
} from "../bytes.js";
import { emptyStore, remembered, storeOf, tracing } from "../record.js";
import { glName } from "./state.js";

/** @typedef {{ store?: Store, on?: boolean, size: number, stride: number, offset: number, divisor: number }} Pointer */
/** @typedef {{ pointers: Pointer[], indices?: Store }} VertexArray */
/**
 * @typedef {object} GlBindings
 * @property {Map<number, Store | undefined>} bound
 * @property {VertexArray} array
 * @property {{ store?: Store, offset: number }[]} blocks
 * @property {Float32Array[]} constants The values of attributes that read no buffer.
 * @property {(Store | undefined)[]} feedback
 * @property {boolean} feeding Whether transform feedback is active.
 */
/**
 * What a draw reads: `count` vertices from `first`, or with an index type, `count` indices from the byte `first`.
 * @typedef {{ first: number, count: number, instances: number, indexType?: number }} GlRange
 */

/** @type {WeakMap<object, GlBindings>} */
const glBindings = new WeakMap();
/** @type {WeakMap<object, VertexArray>} For a vertex array object, and for a context's own. */
const vertexArrays = new WeakMap();
/** @type {WeakMap<object, GlBindings["feedback"]>} For a transform feedback object, and for a context's own. */
const feedbackBuffers = new WeakMap();

/** @type {(owner: object) => VertexArray} */
const vertexArrayOf = (owner) => remembered(vertexArrays, owner, () => ({ pointers: [] }));

/** @type {(gl: object) => GlBindings} */
export const glBindingsOf = (gl) =>
  remembered(glBindings, gl, () => ({
    bound: new Map(),
    array: vertexArrayOf(gl),
    blocks: [],
    constants: [],
    feedback: remembered(feedbackBuffers, gl, () => []),
    feeding: false,
  }));

/** @type {(gl: object, point: number) => Store | undefined} */
const glBufferAt = (gl, point) =>
  point === GL.ELEMENT_ARRAY_BUFFER ? glBindingsOf(gl).array.indices : glBindingsOf(gl).bound.get(point);

/** @type {(type: number) => number} */
const glTypeBytes = (type) => (/BYTE/.test(glName(type)) ? 1 : /SHORT|HALF/.test(glName(type)) ? 2 : 4);

/**
 * Adds the buffers that a draw would read.
 * @param {object} gl
 * @param {GlProgram} program
 * @param {GlRange} range
 * @param {Givens[]} givens
 * @param {Store[]} reads
 */
export function addGlBuffers(gl, program, { first, count, instances, indexType }, givens, reads) {
  const { array, blocks, constants } = glBindingsOf(gl);
  for (const { block, binding } of program.blocks) {
    const { store, offset } = blocks[binding] ?? {};
    if (store) givens.push(blockGivens(store, block, offset));
  }
  let vertices = [first, count];
  if (indexType && array.indices) {
    const size = glTypeBytes(indexType);
    vertices = indexedVertices(array.indices, first, count, size);
    givens.push(bufferGiven(array.indices, "indices", first, count * size));
  }
  for (const { name, location } of program.attributes) {
    const { store, on, size, stride, offset, divisor } = array.pointers[location] ?? {};
    if (on && store) {
      const [start, length] = divisor ? [0, Math.ceil(instances / divisor)] : vertices;
      givens.push(bufferGiven(store, name, offset + start * stride, size, stride, length));
      reads.push(store);
    } else if (constants[location]) {
      givens.push({ kind: "uniform", name, value: constants[location], width: 4 });
    }
  }
}

/**
 * @param {object} owner A context's prototype, or an extension.
 * @param {object} [extended] The extension's context.
 */
export function traceVertexArrays(owner, extended) {
  tracing(owner, "bindVertexArray bindVertexArrayOES", (self, [array]) => {
    glBindingsOf(extended ?? self).array = vertexArrayOf(array ?? extended ?? self);
  });
  tracing(owner, "vertexAttribDivisor vertexAttribDivisorANGLE", (self, [location, divisor]) =>
    setPointer(extended ?? self, location, { divisor }),
  );
}

/** @type {(gl: object, location: number, changes: Partial<Pointer>) => void} */
function setPointer(gl, location, changes) {
  const { pointers } = glBindingsOf(gl).array;
  pointers[location] ??= { size: 0, stride: 0, offset: 0, divisor: 0 };
  Object.assign(pointers[location], changes);
}

/** @param {object} prototype */
export function traceGlBuffers(prototype) {
  tracing(prototype, "bindBuffer", (gl, [point, buffer]) => {
    const [bindings, store] = [glBindingsOf(gl), buffer ? storeOf(buffer) : undefined];
    if (point === GL.ELEMENT_ARRAY_BUFFER) bindings.array.indices = store;
    else bindings.bound.set(point, store);
  });
  tracing(prototype, "bindBufferBase bindBufferRange", (gl, [point, index, buffer, offset = 0]) => {
    const [bindings, store] = [glBindingsOf(gl), buffer ? storeOf(buffer) : undefined];
    bindings.bound.set(point, store);
    if (point === GL.UNIFORM_BUFFER) bindings.blocks[index] = { store, offset };
    else bindings.feedback[index] = store;
  });
  tracing(prototype, "bufferData", (gl, [point, data, , offset, length]) => {
    const store = glBufferAt(gl, point);
    if (!store) return;
    const bytes = data && typeof data === "object" ? bytesOf(data, offset, length || undefined) : undefined;
    emptyStore(store);
    sizeBuffer(store, bytes?.length ?? Math.max(0, data));
    if (bytes) fillBuffer(store, 0, bytes);
  });
  tracing(prototype, "bufferSubData", (gl, [point, to, data, offset, length]) => {
    const store = glBufferAt(gl, point);
    if (store) fillBuffer(store, to, bytesOf(data, offset, length || undefined));
  });
  tracing(prototype, "copyBufferSubData", (gl, [readPoint, writePoint, offset, to, size]) => {
    const [from, store] = [glBufferAt(gl, readPoint), glBufferAt(gl, writePoint)];
    if (!from || !store) return;
    fillBuffer(store, to, bytesIn(from).slice(offset, offset + size));
    for (const run of from.writers.values()) store.writers.set(`copy ${to}`, run);
  });

  traceVertexArrays(prototype);
  tracing(prototype, "vertexAttribPointer vertexAttribIPointer", (gl, args) => {
    const [[location, count, type], [stride, offset]] = [args, args.slice(-2)];
    const size = /_REV$/.test(glName(type)) ? 4 : count * glTypeBytes(type);
    setPointer(gl, location, {
      store: glBufferAt(gl, GL.ARRAY_BUFFER),
      size,
      stride: stride || size,
      offset,
    });
  });
  tracing(prototype, "enableVertexAttribArray", (gl, [location]) => setPointer(gl, location, { on: true }));
  tracing(prototype, "disableVertexAttribArray", (gl, [location]) => setPointer(gl, location, { on: false }));
  const constants = Object.keys(prototype).filter((name) => /^vertexAttrib\dfv?$/.test(name));
  tracing(prototype, constants.join(" "), (gl, [location, ...values]) => {
    const given = values[0]?.length ? values[0] : values;
    glBindingsOf(gl).constants[location] = Float32Array.from([0, 0, 0, 1], (rest, at) => given[at] ?? rest);
  });

  tracing(prototype, "bindTransformFeedback", (gl, [, object]) => {
    glBindingsOf(gl).feedback = remembered(feedbackBuffers, object ?? gl, () => []);
  });
  for (const [methods, feeding] of /** @type {const} */ ([
    ["beginTransformFeedback resumeTransformFeedback", true],
    ["endTransformFeedback pauseTransformFeedback", false],
  ])) {
    tracing(prototype, methods, (gl) => Object.assign(glBindingsOf(gl), { feeding }));
  }
}
