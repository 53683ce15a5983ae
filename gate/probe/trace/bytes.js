/** Keeps a copy of what the page put in each buffer, and describes the parts that a draw reads. */

/** @import { Given, Givens, Store } from "./record.js" */
import { placeNow, remembered } from "./record.js";

/**
 * A uniform in a block. Offsets and strides are in bytes.
 * @typedef {object} Member
 * @property {string} name
 * @property {Float32ArrayConstructor | Int32ArrayConstructor | Uint32ArrayConstructor} type
 * @property {number} offset
 * @property {number} rows
 * @property {number} columns
 * @property {number} columnStride
 * @property {number} count
 * @property {number} stride
 */
/** @typedef {{ id: number, size: number, members: Member[] }} Block */

/** A larger buffer is not copied, and so is never named. */
const MOST_BUFFER_BYTES = 2 ** 27;
const NO_BYTES = new Uint8Array();

/** @type {WeakMap<Store, Uint8Array>} */
const bufferCopies = new WeakMap();
/** @type {WeakMap<Store, Map<string, [number, number]>>} */
const indexRanges = new WeakMap();
let lastBlockId = 0;

/** @type {(members: Member[], size: number) => Block} */
export const newBlock = (members, size) => ({ id: ++lastBlockId, size, members });

/** @param {Store} store */
export const bytesIn = (store) => bufferCopies.get(store) ?? NO_BYTES;

/**
 * @param {any} data A buffer or a view of one.
 * @param {number} [offset] In its elements, as is `length`.
 * @param {number} [length]
 */
export function bytesOf(data, offset = 0, length = undefined) {
  const unit = data.BYTES_PER_ELEMENT ?? 1;
  const all = new Uint8Array(data.buffer ?? data, data.byteOffset ?? 0, data.byteLength);
  return all.subarray(offset * unit, length === undefined ? undefined : (offset + length) * unit);
}

/**
 * Two 32-bit hashes of `count` pieces of `size` bytes, `stride` apart.
 * @param {Uint8Array} bytes
 */
export function checksumOf(bytes, size = bytes.length, stride = size, count = 1) {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  let [low, high] = [0x811c9dc5 | 0, 0x1b873593];
  for (let nth = 0; nth < count && nth * stride < bytes.length; nth++) {
    const end = Math.min(nth * stride + size, bytes.length);
    for (let at = nth * stride; at < end; ) {
      const isWord = at + 4 <= end;
      const word = isWord ? view.getInt32(at, true) : bytes[at];
      at += isWord ? 4 : 1;
      low = Math.imul(low ^ word, 0x9e3779b1);
      low ^= low >>> 15;
      high = Math.imul(high + word, 0x85ebca6b);
      high ^= high >>> 13;
    }
  }
  return `${(low >>> 0).toString(36)}.${(high >>> 0).toString(36)}`;
}

/**
 * @param {Store} store
 * @param {number} size
 */
export function sizeBuffer(store, size) {
  bufferCopies.set(store, size > MOST_BUFFER_BYTES ? NO_BYTES : new Uint8Array(size));
  fillBuffer(store, 0, NO_BYTES);
}

/**
 * @param {Store} store
 * @param {number} offset
 * @param {Uint8Array} bytes
 */
export function fillBuffer(store, offset, bytes) {
  const copy = bytesIn(store);
  if (offset < 0 || offset + bytes.length > copy.length) return;
  copy.set(bytes, offset);
  store.described.clear();
  store.place = placeNow();
  indexRanges.delete(store);
}

/**
 * @param {Store} store
 * @param {string} name
 * @param {number} offset
 * @param {number} size Of each of `count` pieces.
 * @returns {Givens}
 */
export function bufferGiven(store, name, offset, size, stride = size, count = 1) {
  return remembered(store.described, `${name} ${offset} ${size} ${stride} ${count}`, () => {
    const value = checksumOf(bytesIn(store).subarray(offset), size, stride, count);
    return { kind: "buffer", name, value, label: store.label, place: store.place };
  });
}

/**
 * The first vertex that some indices name, and how many there are up to the last.
 * @param {Store} store
 * @param {number} offset
 * @param {number} count
 * @param {number} size Of one index.
 * @returns {[number, number]}
 */
export function indexedVertices(store, offset, count, size) {
  const ranges = remembered(indexRanges, store, () => new Map());
  return remembered(ranges, `${offset} ${count} ${size}`, () => {
    const Indices = size === 4 ? Uint32Array : size === 2 ? Uint16Array : Uint8Array;
    const { buffer } = bytesIn(store).slice(offset, offset + count * size);
    const restart = 256 ** size - 1;
    let [least, most] = [restart, -1];
    for (const index of new Indices(buffer, 0, Math.floor(buffer.byteLength / size))) {
      if (index < least) least = index;
      if (index > most && index !== restart) most = index;
    }
    return most < 0 ? [0, 0] : [least, most - least + 1];
  });
}

/**
 * The members of a uniform block, as its buffer holds them now.
 * @param {Store} store
 * @param {Block} block
 * @param {number} offset
 * @returns {Givens}
 */
export function blockGivens(store, { id, size, members }, offset) {
  return remembered(store.described, `${id} ${offset}`, () => {
    const [{ buffer }, { place }] = [bytesIn(store).slice(offset, offset + size), store];
    return () => members.map((member) => ({ ...readMember(buffer, member), place }));
  });
}

/**
 * @param {ArrayBuffer} buffer
 * @param {Member} member
 * @returns {Given}
 */
function readMember(buffer, { name, type, offset, rows, columns, columnStride, count, stride }) {
  const words = new type(buffer, 0, buffer.byteLength >> 2);
  const value = new type(count * columns * rows);
  for (let at = 0; at < value.length; at++) {
    const column = Math.floor(at / rows);
    const start = offset + Math.floor(column / columns) * stride + (column % columns) * columnStride;
    value[at] = words[start / 4 + (at % rows)] ?? 0;
  }
  return { kind: "uniform", name, value, width: rows * columns };
}
