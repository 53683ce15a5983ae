/** Hooks into the browser's own functions, and the probe's line back to the gate. */

/** @import { Problem, Told, Wait } from "../protocol.js" */

/** Kept before any hook or page script can replace them. */
export const real = {
  now: performance.now.bind(performance),
  frame: globalThis.requestAnimationFrame?.bind(globalThis),
  timeout: setTimeout.bind(globalThis),
  fetch: fetch.bind(globalThis),
  postTask: scheduler.postTask.bind(scheduler),
  /** @type {((text: string) => void) & { known?: Promise<unknown> }} Any `known` resolves once the gate knows of this scope. */
  tell: Reflect.get(globalThis, "__groundGateTell"),
};
Reflect.deleteProperty(globalThis, "__groundGateTell");

export const PROBE = Symbol.for("ground-gate");

const SCOPE_KINDS = {
  Window: "window",
  SharedWorkerGlobalScope: "shared",
  ServiceWorkerGlobalScope: "service",
};
const scopeKind = Object.entries(SCOPE_KINDS).find(([type]) => type in globalThis)?.[1] ?? "dedicated";

/** The window or worker that this copy of the probe runs in. */
export const scope = {
  kind: scopeKind,
  /** Sorts the scopes of a load the same way every time. The page's is empty. */
  order: scopeKind === "window" ? "" : scopeKind,
  /** Whether a service worker may take its requests. */
  isServed: () => scopeKind === "window" && origin !== "null" && Boolean(navigator.serviceWorker?.controller),
};

export const counters = {
  frames: 0,
  drawingFrames: 0,
  renders: 0,
  drawCalls: 0,
  vertices: 0,
  uploadedBytes: 0,
  shaderCompiles: 0,
  syncReadbacks: 0,
  randomCalls: 0,
  gpuMemory: 0,
};

let unhooked = false;

/**
 * Runs the probe's own calls past its hooks, so that they are not taken for the page's.
 * @template T
 * @param {() => T} work
 * @returns {T}
 */
export function quietly(work) {
  const before = unhooked;
  unhooked = true;
  try {
    return work();
  } finally {
    unhooked = before;
  }
}

/**
 * Replaces each of the methods, named with spaces between, that `owner` has.
 * @param {any} owner
 * @param {string} names
 * @param {(self: any, args: any[], proceed: () => any) => any} hook
 */
export function around(owner, names, hook) {
  for (const name of names.split(" ")) {
    if (typeof owner?.[name] !== "function") continue;
    owner[name] = new Proxy(owner[name], {
      apply(method, self, args) {
        const proceed = () => Reflect.apply(method, self, args);
        return unhooked ? proceed() : hook(self, args, proceed);
      },
    });
  }
}

/**
 * Watches methods without changing them.
 * @param {any} owner
 * @param {string} names
 * @param {(self: any, args: any[], result: any) => void} hook
 */
export function after(owner, names, hook) {
  around(owner, names, (self, args, proceed) => {
    const result = proceed();
    hook(self, args, result);
    return result;
  });
}

/**
 * Replaces a getter.
 * @param {object | undefined} owner
 * @param {string} name
 * @param {(self: any, native: () => any) => any} hook
 */
export function getter(owner, name, hook) {
  if (!owner) return;
  const native = Object.getOwnPropertyDescriptor(owner, name)?.get;
  Object.defineProperty(owner, name, {
    configurable: true,
    get() {
      return hook(this, () => native?.call(this));
    },
  });
}

/**
 * Calls `callback` once, when the realm's document is removed or navigates away.
 * @param {Realm} realm
 * @param {() => void} callback
 */
export function onLeave(realm, callback) {
  /** @param {Event} event */
  const leave = (event) => {
    if (!event.isTrusted) return;
    realm.removeEventListener("pagehide", leave, true);
    callback();
  };
  realm.addEventListener("pagehide", leave, true);
}

/** @type {Set<string>} */
const told = new Set();

/**
 * Tells the gate at once, so that a later navigation or hang loses nothing.
 * @param {Told} message
 */
export function tell(message) {
  const text = JSON.stringify(message, (_, value) =>
    typeof value === "string" ? value.slice(0, 2000).toWellFormed() : value,
  );
  if (told.has(text)) return;
  told.add(text);
  real.tell(text);
}

/** @type {(problem: Problem, text: string) => void} */
export const report = (problem, text) => tell({ kind: "problem", problem, text });

/** @type {(wait: Wait) => void} */
export const giveUp = (wait) => tell({ kind: "gave-up", wait });

let lastGpuCall = "";

/**
 * Tells the gate what the GPU is about to be waited for, since a page that is stuck there cannot be asked.
 * @param {string} call
 */
export function noteGpuCall(call) {
  if (call !== lastGpuCall)
    real.tell(JSON.stringify({ kind: "gpu-call", call: call.slice(0, 200).toWellFormed() }));
  lastGpuCall = call;
}

/**
 * Replaces a constructor.
 * @param {any} realm
 * @param {string} name
 * @param {(args: any[], construct: () => any) => object} hook
 */
export function constructing(realm, name, hook) {
  if (!realm[name]) return;
  realm[name] = new Proxy(realm[name], {
    construct: (type, args, child) => hook(args, () => Reflect.construct(type, args, child)),
  });
  realm[name].prototype.constructor = realm[name];
}
