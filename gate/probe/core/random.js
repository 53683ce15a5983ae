/** Seeded randomness. Each document and worker has its own streams, so those that load in any order agree. */

import { around, counters, scope } from "./hooks.js";

const FIRST_SEED = 0x2545f491;

/**
 * A function that gives 32 bits at a time.
 * @param {number} seed
 */
function randomStream(seed) {
  // Each seed of a stochastic case has a sequence of its own, and not a later start in one that they share.
  const key = Math.imul(settings.seed, 0x7feb352d);
  let state = seed ^ Math.imul(key ^ (key >>> 15), 0x846ca68b);
  return () => {
    state = (state + 0x9e3779b9) | 0;
    let bits = Math.imul(state ^ (state >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13) ^ key, 0xc2b2ae35);
    return (bits ^ (bits >>> 16)) >>> 0;
  };
}

/** @param {string} text */
function seedOf(text) {
  return [...text].reduce((seed, letter) => randomStream(seed ^ letter.charCodeAt(0))(), FIRST_SEED);
}

/** The script and the place in it that called into the probe. */
function callSite() {
  /** @type {any} */
  const Errors = Error;
  const { stackTraceLimit, prepareStackTrace } = Errors;
  Object.assign(Errors, { stackTraceLimit: 8, prepareStackTrace: undefined });
  const { stack } = new Errors();
  Object.assign(Errors, { stackTraceLimit, prepareStackTrace });
  // This function, the hook and the proxy's trap come first.
  return stack.match(/[^\s(@]*:\d+:\d+/g)?.[3] ?? "";
}

/** @param {Realm} realm */
export function governRandom(realm) {
  const first = scope.kind === "window" ? FIRST_SEED : seedOf(scope.order);
  /** @type {Map<string, () => number>} Numbered by first use, since an edit moves every place after it. */
  const streams = new Map();
  around(realm.Math, "random", () => {
    counters.randomCalls++;
    const site = settings.random_by_site ? callSite() : "";
    const word = streams.get(site) ?? randomStream(streams.size ? seedOf(`${first} ${streams.size}`) : first);
    streams.set(site, word);
    return (word() * 2 ** 21 + (word() >>> 11)) / 2 ** 53;
  });

  // Identifiers must not repeat from one page of a site to the next, or in a frame.
  const page =
    scope.kind === "window" ? `${realm.location.pathname} ${realm.location.ancestorOrigins.length}` : "";
  const secret = randomStream(seedOf(`${scope.order} ${page}`));
  around(realm.Crypto.prototype, "getRandomValues", (_, __, proceed) => {
    const array = proceed();
    const bytes = new Uint8Array(array.buffer, array.byteOffset, array.byteLength);
    for (let at = 0; at < bytes.length; at++) bytes[at] = secret();
    return array;
  });
  around(realm.Crypto.prototype, "randomUUID", () =>
    "xxxxxxxx-xxxx-4xxx-vxxx-xxxxxxxxxxxx".replace(/[xv]/g, (kind) =>
      (kind === "x" ? secret() % 16 : 8 + (secret() % 4)).toString(16),
    ),
  );
}
