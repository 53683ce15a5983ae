/** Work that takes real time. The clock stands still until it is done, so it always ends in the same frame. */

import { after, around, giveUp, onLeave, real, scope } from "./hooks.js";
import { nextFrame } from "./timers.js";

/** @type {Set<Promise<unknown>>} */
const underway = new Set();
/** @type {WeakMap<object, Promise<unknown>>} For each realm's `Promise`: resolves when its document goes. */
const departures = new WeakMap();
/** @type {(() => Promise<unknown>[])[]} Each gives work that no hook sees begin, such as a stylesheet's fonts. */
export const otherWork = [];
let activity = 0;
/** @type {Promise<unknown>} */
let lastInLine = Promise.resolve();

/** A page that is never idle is let go on after this many turns. The control arm then says if that mattered. */
const MOST_TURNS = 200;
/** A page that has fetched one path so many times in a row, within one frame, is polling it. */
const POLLING_FETCHES = 32;

/** @type {Map<string, { open: number, inRow: number }>} This frame's fetches, by path. */
const fetches = new Map();
/** @type {Set<string>} */
const polledPaths = new Set();

/** @type {{ channel: number, deliver: () => void }[]} */
let heldResults = [];
let lastChannel = 0;

/** What has come from other scopes, and waits until they are all idle. */
export const inbox = {
  newChannel: () => ++lastChannel,
  /** @type {(channel: number, deliver: () => void) => void} */
  hold: (channel, deliver) => void heldResults.push({ channel, deliver }),
  /** @param {number} closed */
  drop(closed) {
    heldResults = heldResults.filter(({ channel }) => channel !== closed);
  },
  size: () => heldResults.length,
  take: () =>
    heldResults
      .splice(0)
      .sort((a, b) => a.channel - b.channel)
      .map(({ deliver }) => deliver),
};

/**
 * Holds the clock until `work` is done. The page gets a new promise, so that a rejection it ignores is reported.
 * @template T
 * @param {Promise<T>} work
 * @returns {Promise<T>}
 */
export function awaited(work) {
  activity++;
  const over = ended(work);
  underway.add(over);
  over.then(() => underway.delete(over));
  return work.then((value) => value);
}

/**
 * Resolves when `work` settles, or when its frame is closed, after which it never would.
 * @param {Promise<unknown>} work
 */
function ended(work) {
  const departure = work.constructor === Promise ? undefined : departures.get(work.constructor);
  return Promise.race([Promise.allSettled([work]), ...(departure ? [departure] : [])]);
}

/**
 * Like `awaited`, and results reach the page in the order that it asked, whichever came first.
 * @template T
 * @param {Promise<T>} work
 * @returns {Promise<T>}
 */
function awaitedInLine(work) {
  const turn = Promise.all([lastInLine, ended(work)]);
  lastInLine = turn.then(idleTask);
  return awaited(turn).then(() => work);
}

/** Resolves once the tasks now queued, and those that they queue, have run. */
export function idleTask() {
  return new Promise((resolve) => {
    real.postTask(() => resolve(null), { priority: "background" });
    real.timeout(resolve, 100);
  });
}

/** Waits for all tracked work, and says whether there was any. */
export async function finishPending() {
  for (let turn = 0; turn < MOST_TURNS; turn++) {
    const seen = activity;
    const work = [...underway, ...otherWork.flatMap((more) => more().map(ended))];
    await Promise.allSettled(work);
    await idleTask();
    if (seen === activity && work.length === 0) return turn > 0;
  }
  giveUp("never-idle");
  return true;
}

export function beginFetchFrame() {
  fetches.clear();
}

/**
 * @param {unknown} resource
 * @param {() => Promise<Response>} proceed
 * @returns {Promise<Response>}
 */
function governedFetch(resource, proceed) {
  const path = String(Reflect.get(Object(resource), "url") ?? resource).split("?")[0];
  const count = fetches.get(path) ?? { open: 0, inRow: 0 };
  fetches.set(path, count);
  if (!count.open && ++count.inRow > (polledPaths.has(path) ? 1 : POLLING_FETCHES)) {
    polledPaths.add(path);
    return new Promise((resolve) => nextFrame(() => resolve(governedFetch(resource, proceed))));
  }
  count.open++;
  const response = proceed();
  ended(response).then(() => count.open--);
  if (!scope.isServed()) return awaitedInLine(response);
  // A service worker may answer only after a timer. The gate waits instead, since it can ask that worker.
  const channel = inbox.newChannel();
  return ended(response)
    .then(() => new Promise((resolve) => inbox.hold(channel, () => resolve(null))))
    .then(() => response);
}

/** @param {Realm} realm */
export function governPending(realm) {
  departures.set(realm.Promise, new Promise((resolve) => onLeave(realm, () => resolve(null))));
  /** @type {Parameters<typeof around>[2]} */
  const hold = (_, __, proceed) => awaited(proceed());
  /** @type {Parameters<typeof around>[2]} */
  const holdInLine = (_, __, proceed) => awaitedInLine(proceed());

  around(realm, "fetch", (_, [resource], proceed) => governedFetch(resource, proceed));
  around(realm, "createImageBitmap", holdInLine);
  // A response that the page made itself may be fed by a timer or a later request, so it cannot be waited for.
  around(realm.Response.prototype, "arrayBuffer blob bytes formData json text", (response, _, proceed) =>
    response.url && !scope.isServed() ? awaitedInLine(proceed()) : nudged(proceed()),
  );
  around(realm.HTMLImageElement?.prototype, "decode", (image, _, proceed) =>
    image.loading === "lazy" && !image.complete ? proceed() : awaited(proceed()),
  );
  around(realm.Blob.prototype, "arrayBuffer bytes text", hold);
  around(realm.FontFace?.prototype, "load", hold);
  around(realm.FontFaceSet?.prototype, "load", hold);
  around(realm.OffscreenCanvas.prototype, "convertToBlob", hold);
  around(realm.BaseAudioContext?.prototype, "decodeAudioData", hold);
  around(realm.WebAssembly, "compile compileStreaming instantiate instantiateStreaming", hold);
  around(
    realm.SubtleCrypto?.prototype,
    "decrypt deriveBits deriveKey digest encrypt exportKey generateKey importKey sign verify",
    hold,
  );
  around(realm.CacheStorage?.prototype, "delete has keys match open", hold);
  around(realm.Cache?.prototype, "add addAll delete keys match matchAll put", hold);

  after(realm.FileReader?.prototype, "readAsArrayBuffer readAsDataURL readAsText", (reader) =>
    awaitEvent(reader, "loadend"),
  );
  after(realm.IDBFactory.prototype, "open", (_, __, request) => awaitEvent(request, "success error blocked"));
  after(realm.IDBDatabase.prototype, "transaction", (_, __, batch) => awaitEvent(batch, "complete abort"));
  around(realm.HTMLCanvasElement?.prototype, "toBlob", (_, args, proceed) => {
    const [callback] = args;
    const { promise, resolve } = Promise.withResolvers();
    args[0] = resolve;
    proceed();
    awaited(promise).then(callback);
  });
}

/**
 * Gives work that may never end a moment of real time.
 * @template T
 * @param {Promise<T>} work
 */
function nudged(work) {
  const late = new Promise((resolve) => real.timeout(resolve, 500, "late"));
  awaited(Promise.race([ended(work), late])).then((outcome) => outcome === "late" && giveUp("slow-body"));
  return work.then((value) => value);
}

/**
 * @param {EventTarget} target
 * @param {string} types Any of these, with spaces between, ends the wait.
 */
function awaitEvent(target, types) {
  awaited(
    new Promise((resolve) => {
      for (const type of types.split(" ")) target.addEventListener(type, resolve, { once: true });
    }),
  );
}
