/**
 * Messages between scopes. Each is held when it arrives, and handed over when the gate finds every scope idle, channel
 * by channel in the order that the channels were made. So it comes in the same frame and order at any speed.
 */

import { after, around, constructing, real, scope } from "./hooks.js";
import { awaited, finishPending, inbox } from "./pending.js";
import { nextFrame } from "./timers.js";
import { timeThisTask } from "./work-time.js";

/** The key of the probe's own messages, which the page never sees. */
export const OWN = "ground-gate";
/** A page that sends itself more messages than this in one frame is in a loop. The rest wait for the next frame. */
const MOST_MESSAGES = 1000;

export const traffic = {
  /** Messages sent to and received from other scopes. */
  count: 0,
  /** Those sent by way of another process, less those received so. Over all scopes it is what is still in flight. */
  owed: 0,
};

/** @type {WeakSet<object>} Ports whose other end is in another scope. */
const remotePorts = new WeakSet();
/** @type {WeakMap<MessagePort, MessagePort>} */
const otherEnds = new WeakMap();
/** @type {WeakMap<object, string>} What a canvas is known by in every scope that it is sent to. */
export const canvasTags = new WeakMap();
/** @type {Set<OffscreenCanvas>} */
export const receivedCanvases = new Set();
let localMessages = 0;

export const nativePost = {
  port: MessagePort.prototype.postMessage,
  worker: globalThis.Worker?.prototype.postMessage,
};

/**
 * The offscreen canvases in a message, in an order that its copy has too.
 * @param {any} value
 * @param {Set<unknown>} [met]
 * @returns {OffscreenCanvas[]}
 */
function canvasesIn(value, met = new Set()) {
  if (!value || typeof value !== "object" || ArrayBuffer.isView(value) || met.has(value)) return [];
  met.add(value);
  if (value[Symbol.toStringTag] === "OffscreenCanvas") return [value];
  const parts = value instanceof Map || value instanceof Set ? [...value.values()] : Object.values(value);
  return parts.flatMap((part) => canvasesIn(part, met));
}

/**
 * Notes a message that is about to go to another scope.
 * @param {any[]} args Of `postMessage`.
 * @param {(own: object) => void} post Sends a message of the probe's on the same channel.
 */
export function noteSent([message, ...rest], post) {
  traffic.count++;
  const options = rest.findLast((arg) => arg && typeof arg === "object");
  const moved = [...(options?.transfer ?? (options?.[Symbol.iterator] ? options : []))];
  for (const port of moved) if (otherEnds.has(port)) remotePorts.add(otherEnds.get(port) ?? port);
  if (moved.some((each) => canvasTags.has(each))) {
    post({ [OWN]: { tags: canvasesIn(message).map((canvas) => canvasTags.get(canvas)) } });
  }
}

/**
 * An event whose propagation was stopped stays stopped, so it is a copy that goes.
 * @param {EventTarget} target
 * @param {any} event
 */
function dispatchAgain(target, event) {
  const { data, origin, source, ports } = event;
  // Firefox makes no event whose source is a window of another origin.
  const copy = new event.constructor("message", { data, origin, ports });
  target.dispatchEvent(Object.defineProperty(copy, "source", { value: source }));
}

/**
 * Listens before the page can.
 * @param {EventTarget} target
 * @param {(event: MessageEvent) => boolean} isRemote
 * @param {() => void} [onGreeting]
 */
export function guard(target, isRemote, onGreeting) {
  const channel = inbox.newChannel();
  /** @type {string[]} */
  let tags = [];
  /** @param {MessageEvent} event */
  const hear = (event) => {
    if (!event.isTrusted) return;
    if (!isRemote(event)) {
      if (++localMessages <= MOST_MESSAGES) return;
      event.stopImmediatePropagation();
      return nextFrame(() => dispatchAgain(target, event));
    }
    const own = event.data?.[OWN];
    if (own) {
      event.stopImmediatePropagation();
      tags = own.tags ?? [];
      return own.tags ? undefined : onGreeting?.();
    }
    noteReceived(event, remotePorts.has(target));
    for (const [at, canvas] of (tags.length ? canvasesIn(event.data) : []).entries()) {
      if (tags[at]) receivedCanvases.add(canvas) && canvasTags.set(canvas, tags[at]);
    }
    tags = [];
    // With shared memory, one side may be spinning until the other has had its message.
    if (scope.kind === "service" || (crossOriginIsolated && scope.kind !== "window")) return;
    event.stopImmediatePropagation();
    inbox.hold(channel, () => dispatchAgain(target, event));
  };
  target.addEventListener("message", /** @type {EventListener} */ (hear), true);
  return channel;
}

/**
 * @param {MessageEvent} event
 * @param {boolean} owed
 */
export function noteReceived(event, owed) {
  traffic.count++;
  if (owed) traffic.owed--;
  for (const port of event.ports) guardRemotePort(port);
}

/**
 * @param {MessagePort} port
 * @param {() => void} [onGreeting]
 */
export function guardRemotePort(port, onGreeting) {
  remotePorts.add(port);
  guard(port, () => true, onGreeting);
}

/** Hands over the messages that are held, and lets the work of each end before the next. */
export async function release() {
  for (const deliver of inbox.take()) {
    const timed = timeThisTask();
    deliver();
    if (timed) await timed;
    await finishPending();
  }
}

export function beginMessageFrame() {
  localMessages = 0;
}

/** Messages between ports cross a pipe, so one that was sent may not be a queued task yet. */
function pipeFlushed() {
  const { port1, port2 } = new NativeChannel();
  return new Promise((resolve) => {
    port2.onmessage = () => resolve(port2.close());
    nativePost.port.call(port1, null);
  });
}
const NativeChannel = MessageChannel;

/** @param {Realm} realm */
function governPorts(realm) {
  constructing(realm, "MessageChannel", (_, construct) => {
    const channel = construct();
    otherEnds.set(channel.port1, channel.port2).set(channel.port2, channel.port1);
    for (const port of [channel.port1, channel.port2]) guard(port, () => remotePorts.has(port));
    return channel;
  });
  around(realm.MessagePort.prototype, "postMessage", (port, args, proceed) => {
    if (remotePorts.has(port)) {
      noteSent(args, (own) => nativePost.port.call(port, own));
      traffic.owed++;
    }
    proceed();
    awaited(pipeFlushed());
  });
  constructing(realm, "BroadcastChannel", (_, construct) => {
    const channel = construct();
    guard(channel, () => true);
    return channel;
  });
  // It goes by way of the browser's process, to any number of listeners, so its arrival cannot be counted.
  after(realm.BroadcastChannel.prototype, "postMessage", () => {
    traffic.count++;
    awaited(new Promise((resolve) => real.timeout(resolve, 20)));
  });
}

/** @param {Realm} realm */
export function governMessages(realm) {
  governPorts(realm);
  if (scope.kind !== "window") return;
  /** @param {MessageEvent} event */
  const fromForeignFrame = ({ source }) => source !== null && Object.getPrototypeOf(source) === null;
  guard(realm, fromForeignFrame);
}
