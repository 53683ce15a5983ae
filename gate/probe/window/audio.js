/** The time of an AudioContext, which is the virtual time that it has spent running. */

import { clock } from "../core/clock.js";
import { around, constructing, getter } from "../core/hooks.js";
import { awaited } from "../core/pending.js";

/** @type {WeakMap<object, { before: number, since: number | null }>} Milliseconds run, and when it last began to. */
const audioClocks = new WeakMap();

/** @param {object} context */
function audioSeconds(context) {
  const own = audioClocks.get(context);
  return own && (own.before + clock.now - (own.since ?? clock.now)) / 1000;
}

/** @type {(context: object, runs: boolean) => void} */
const setRunning = (context, runs) =>
  void audioClocks.set(context, {
    before: (audioSeconds(context) ?? 0) * 1000,
    since: runs ? clock.now : null,
  });

/** @param {Realm} realm */
export function governAudio(realm) {
  /** A browser starts no sound before its visitor has done something. */
  const mayPlay = () => realm.navigator.userActivation.hasBeenActive;
  /** @type {WeakSet<object>} Those that the page itself has stopped. */
  const stopped = new WeakSet();
  const contexts = realm.AudioContext.prototype;
  constructing(realm, "AudioContext", (_, construct) => {
    const context = construct();
    setRunning(context, mayPlay());
    if (mayPlay()) context.resume();
    return context;
  });
  around(contexts, "resume", (context, _, proceed) => {
    stopped.delete(context);
    setRunning(context, mayPlay());
    return mayPlay() ? awaited(proceed()) : proceed();
  });
  around(contexts, "suspend close", (context, _, proceed) => {
    stopped.add(context);
    setRunning(context, false);
    return awaited(proceed());
  });
  for (const { prototype } of [realm.AudioScheduledSourceNode, realm.AudioBufferSourceNode]) {
    around(prototype, "start", ({ context }, _, proceed) => {
      if (audioClocks.get(context)?.since === null && !stopped.has(context) && mayPlay()) context.resume();
      return proceed();
    });
  }
  getter(
    realm.BaseAudioContext.prototype,
    "currentTime",
    (context, native) => audioSeconds(context) ?? native(),
  );
  around(contexts, "getOutputTimestamp", (context) => ({
    contextTime: audioSeconds(context),
    performanceTime: clock.now,
  }));
}
