/** Runs before the probe in each of Firefox's workers, and takes the gate's calls for it. */

import { enterBlobWorkers, openChannel } from "./relay.js";

const id = crypto.randomUUID();
const known = Promise.withResolvers();
let isLocked = false;

function announce() {
  post({ kind: "born", id, url: location.href });
  if (isLocked) post({ kind: "locked", id });
}

const post = openChannel(async ({ kind, id: to, call, name, args }) => {
  if (kind === "who") announce();
  if (kind === "known" && to === id) known.resolve(null);
  if (kind !== "call" || to !== id) return;
  try {
    post({ kind: "answer", call, value: await Reflect.get(self, Symbol.for("ground-gate"))[name](...args) });
  } catch (error) {
    post({ kind: "answer", call, error: String(error) });
  }
});
announce();
navigator.locks?.request(id, () => {
  isLocked = true;
  post({ kind: "locked", id });
  return new Promise(() => {});
});

/** @param {string} json */
const tell = (json) => post({ kind: "told", id, json });
/** @type {(what: string) => void} */
const giveUp = (what) => post({ kind: "beyond", what });
Reflect.set(self, "__groundGateTell", Object.assign(tell, { known: known.promise }));
enterBlobWorkers(self, firefox.worker, giveUp);

// Firefox reports the errors of dedicated workers alone.
if (!("DedicatedWorkerGlobalScope" in self)) {
  /** @param {unknown} error */
  const report = (error) =>
    tell(JSON.stringify({ kind: "problem", problem: "error", text: `uncaught ${error}` }));
  addEventListener("error", ({ error, message }) => report(error ?? message));
  addEventListener("unhandledrejection", ({ reason }) => report(reason));
}
