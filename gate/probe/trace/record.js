/**
 * The record of what a page gave the GPU. Passes point to those that they were made from, and each texture, buffer
 * and canvas to those that last wrote it, so what can reach no picture is left to the garbage collector.
 */

/** @import { FactKind } from "../protocol.js" */
import { after, counters, quietly } from "../core/hooks.js";

/** @typedef {{ stack?: string }} Place A call stack, which V8 puts into words only when it is read. */
/** @typedef {Float32Array | Int32Array | Uint32Array} Numbers */
/**
 * One thing that a draw depends on. It never changes, and draws share it.
 * @typedef {object} Given
 * @property {FactKind} kind
 * @property {string} name
 * @property {string | Numbers} value Words, a checksum, or a uniform's numbers.
 * @property {number} [width] The numbers in one element of a uniform.
 * @property {string} [label] The URL or label of a texture or buffer.
 * @property {Place} [place]
 */
/** @typedef {Given | Given[] | (() => Given[])} Givens A function is called only for a draw that reaches the picture. */
/** @typedef {{ name: string, stages: [string, string][], place?: Place }} Code Each stage's name and source. */
/** @typedef {{ code: Code, call: string, givens: Givens[], place?: Place }} Step A draw, dispatch, clear or copy. */
/**
 * Steps in a row that write the same parts, with no read between them.
 * @typedef {object} Run
 * @property {number} serial
 * @property {number} frame
 * @property {string} name
 * @property {Part[]} parts
 * @property {Step[]} steps
 * @property {Set<Run>} from
 * @property {boolean} open
 * @property {boolean} whole False once steps were left out or forgotten.
 */
/**
 * A texture, buffer or canvas.
 * @typedef {object} Store
 * @property {Map<string, Run>} writers By level and layer.
 * @property {Map<string, string>} uploads The checksum of each region that the page filled.
 * @property {Map<string, Givens>} described What draws have said of it since it last changed.
 * @property {Record<string, string>} traits Its format, size and filters.
 * @property {string} [label]
 * @property {Place} [place]
 */
/** @typedef {[Store, string]} Part */

const MOST_STEPS_IN_A_FRAME = 120_000;
/** How far back the history of a target that is drawn again and again is kept. */
const HISTORY = { runs: 400, steps: 20_000 };
const PLACES = { atFirst: 4000, eachFrame: 200, depth: 24 };

export const recording = { broken: false, runs: 0, steps: 0, frame: 0, stepsBefore: 0, places: 0 };
/** @type {{ run: Run, steps: number }[]} Runs that a later frame drew over, with the count of steps by then. */
const superseded = [];
/** @type {Set<Store>} The targets that the case names among its `buffers`. */
export const namedStores = new Set();
/** @type {WeakMap<object, Store>} */
const recordedStores = new WeakMap();

/**
 * Runs a part of the recorder. If that throws, the page goes on and the record is void.
 * @param {() => void} work
 */
export function safely(work) {
  try {
    if (!recording.broken) quietly(work);
  } catch {
    recording.broken = true;
  }
}

/** @type {typeof after} */
export const tracing = (owner, names, hook) =>
  after(owner, names, (self, args, result) => safely(() => hook(self, args, result)));

/** @returns {Store} */
export const newStore = () => ({ writers: new Map(), uploads: new Map(), described: new Map(), traits: {} });

/** @param {object} object */
export const storeOf = (object) => remembered(recordedStores, object, newStore);

/**
 * The value of a key, made if there is none.
 * @template K, V
 * @param {{ get(key: K): V | undefined, set(key: K, value: V): unknown }} map
 * @param {K} key
 * @param {() => NoInfer<V>} make
 * @returns {V}
 */
export function remembered(map, key, make) {
  let value = map.get(key);
  if (value === undefined) {
    value = make();
    map.set(key, value);
  }
  return value;
}

/** Where the page's script is. A stack is dear, so only so many are taken. */
export function placeNow() {
  if (recording.places >= PLACES.atFirst + PLACES.eachFrame * counters.frames) return undefined;
  recording.places++;
  /** @type {any} */
  const Errors = Error;
  const [place, limit] = [{}, Errors.stackTraceLimit];
  Errors.stackTraceLimit = PLACES.depth;
  Errors.captureStackTrace(place);
  Errors.stackTraceLimit = limit;
  return /** @type {Place} */ (place);
}

/** @type {(values: Record<string, unknown>, of?: string) => Given[]} */
export const stateGivens = (values, of) =>
  Object.entries(values).map(([name, value]) => ({
    kind: "state",
    name: of ? `${name} of ${of}` : name,
    value: String(value),
  }));

/** @type {Record<"clear" | "copy", Code>} */
export const FIXED_CODE = { clear: { name: "clear", stages: [] }, copy: { name: "copy", stages: [] } };

/**
 * Empties a store, as when it is deleted or given new storage.
 * @param {Store} store
 */
export function emptyStore(store) {
  for (const run of store.writers.values()) superseded.push({ run, steps: recording.steps });
  for (const map of [store.writers, store.uploads, store.described]) map.clear();
}

/**
 * @param {Part[]} parts
 * @param {boolean} replaces
 */
function beginRun(parts, replaces) {
  const [serial, frame] = [++recording.runs, counters.frames];
  /** @type {Run} */
  const run = { serial, frame, name: "", parts, steps: [], from: new Set(), open: true, whole: true };
  for (const [store, key] of parts) {
    const old = store.writers.get(key);
    store.writers.set(key, run);
    if (!old || old === run) continue;
    old.open = false;
    if (!replaces) run.from.add(old);
    if (old.frame < frame) superseded.push({ run: old, steps: recording.steps });
  }
  return run;
}

function forgetOldRuns() {
  const isOld = () =>
    superseded.length > HISTORY.runs || recording.steps - superseded[0].steps > HISTORY.steps;
  while (superseded.length && isOld()) {
    const [{ run }] = superseded.splice(0, 1);
    if (run.parts.some(([store, key]) => store.writers.get(key) === run)) continue;
    Object.assign(run, { steps: [], from: new Set(), whole: false });
  }
}

/**
 * @param {Step} step
 * @param {object} how
 * @param {Part[]} how.parts What it writes.
 * @param {Store[]} [how.reads]
 * @param {boolean} [how.replaces] Whether nothing is left of what those parts held.
 * @param {() => string} [how.name] Of the pass. A clear takes that of what is drawn over it.
 */
export function recordStep(step, { parts, reads = [], replaces = false, name }) {
  if (!parts.length) return;
  if (recording.frame !== counters.frames)
    Object.assign(recording, { frame: counters.frames, stepsBefore: recording.steps });
  const sources = [];
  for (const store of reads) if (store.writers.size) sources.push(...store.writers.values());
  const last = parts[0][0].writers.get(parts[0][1]);
  const goesOn =
    last?.open &&
    !replaces &&
    last.frame === counters.frames &&
    last.parts.length === parts.length &&
    parts.every(([store, key]) => store.writers.get(key) === last) &&
    sources.every(({ serial }) => serial <= last.serial);
  const run = goesOn ? last : beginRun(parts, replaces);
  for (const source of sources.filter((source) => source !== run)) {
    source.open = false;
    run.from.add(source);
  }
  if (name && run.steps.at(-1)?.code !== step.code) {
    run.name = name();
    for (const source of run.from) source.name ||= run.name;
  }
  if (replaces) run.open = false;
  if (++recording.steps - recording.stepsBefore > MOST_STEPS_IN_A_FRAME) run.whole = false;
  else run.steps.push(step);
  forgetOldRuns();
}
