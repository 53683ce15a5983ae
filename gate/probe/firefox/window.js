/** Runs before the probe in each of Firefox's documents: its line to the gate, and to the workers of its origin. */

import { enterBlobWorkers, openChannel } from "./relay.js";

const PROBE = Symbol.for("ground-gate");
/** Real milliseconds for a sound device to start. */
const SOUND_TIMEOUT = 500;
const { stringify } = JSON;

/** @type {(message: object) => void} */
const say = (message) => firefox.send(stringify(message));
/** @type {(what: string) => void} */
const giveUp = (what) => say({ kind: "beyond", what });

/** @param {Blob} blob */
function inBase64(blob) {
  const reader = new FileReader();
  readAsDataURL.call(reader, blob);
  return new Promise((resolve) => {
    reader.onload = () => resolve(String(reader.result).split(",")[1]);
  });
}
const { readAsDataURL } = FileReader.prototype;

/** @type {Map<string, PromiseWithResolvers<unknown>>} */
const calls = new Map();
let lastCall = 0;

/** @type {Record<string, (message: import("./relay.js").Message) => unknown>} */
const fromWorkers = {
  born({ id, url }) {
    say({ kind: "worker", id, url });
    post({ kind: "known", id });
  },
  // The worker holds this lock for as long as it lives.
  locked: ({ id = "" }) => navigator.locks?.request(id, () => say({ kind: "gone", id })),
  told: ({ id, json }) => say({ kind: "told", id, json }),
  beyond: ({ what }) => giveUp(what),
  answer({ call, value, error }) {
    calls.get(call)?.[error ? "reject" : "resolve"](error ?? value);
    calls.delete(call);
  },
};

/** @type {ReturnType<typeof openChannel>} */
let post;

const relay = {
  /** @param {unknown} value */
  answer: async (value) => stringify(value instanceof Blob ? await inBase64(value) : value),
  /** @type {(id: string, name: string, args: unknown[]) => Promise<unknown>} */
  call(id, name, args) {
    const [call, answer] = [`${id} ${++lastCall}`, Promise.withResolvers()];
    calls.set(call, answer);
    post({ kind: "call", id, call, name, args });
    return answer.promise;
  },
};

/** A frame of its parent's origin shares that one's line to the workers. */
if (window === top || Object.getPrototypeOf(parent) === null || !(PROBE in parent)) {
  post = openChannel((message) => fromWorkers[message.kind]?.(message));
  post({ kind: "who" });
}
Object.defineProperty(window, Symbol.for("ground-gate relay"), { value: relay });
Reflect.set(window, "__groundGateTell", (/** @type {string} */ json) => say({ kind: "told", json }));
enterBlobWorkers(window, firefox.worker, giveUp);

// A page that would use WebGPU for a visitor must not be judged by its fallback.
if (firefox.wantsWebgpu && !("gpu" in navigator)) {
  const requestAdapter = async () => {
    giveUp("WebGPU");
    return null;
  };
  const gpu = { requestAdapter, getPreferredCanvasFormat: () => "bgra8unorm" };
  Object.defineProperty(Navigator.prototype, "gpu", { configurable: true, get: () => gpu });
}

// With no sound device, a context never says that it has resumed. The probe gives it its time anyway.
const [{ resume }, wait] = [AudioContext.prototype, setTimeout];
AudioContext.prototype.resume = function () {
  const resumed = resume.call(this);
  if (!navigator.userActivation.hasBeenActive) return resumed;
  return Promise.race([resumed, new Promise((resolve) => wait(resolve, SOUND_TIMEOUT))]).then(() => {});
};
