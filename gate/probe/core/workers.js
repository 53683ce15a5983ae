/** Both ends of each kind of worker: the clock waits for one to start, and its messages are governed. */

import { today } from "./clock.js";
import { after, around, constructing, giveUp, real, scope, tell } from "./hooks.js";
import { guard, guardRemotePort, nativePost, noteReceived, noteSent, OWN, traffic } from "./messages.js";
import { awaited, inbox } from "./pending.js";

/** Real milliseconds for a shared worker to say that it has started. It cannot, to a port that is not open. */
const SHARED_WORKER_TIMEOUT = 2000;

let workersMade = 0;

/**
 * Holds the clock until a new worker has run its script, or has failed to.
 * @param {EventTarget} worker
 * @param {unknown} url
 * @param {(started: () => void) => void} listen
 */
function awaitStart(worker, url, listen) {
  const { promise, resolve } = Promise.withResolvers();
  worker.addEventListener("error", (event) => {
    // A script that ran and threw gives an ErrorEvent.
    if (!event.isTrusted || "message" in event) return;
    const script = String(url).replace(location.origin, "").slice(0, 200);
    tell({ kind: "gap", gap: { kind: "script-never-ran", script } });
    resolve(null);
  });
  listen(() => resolve(null));
  awaited(promise);
}

/** @param {Realm} realm */
export function governWorkers(realm) {
  /** @type {WeakMap<Worker, () => void>} */
  const endings = new WeakMap();
  constructing(realm, "Worker", (args, construct) => {
    // Its name is the one thing that a worker has before its first line.
    const { name = "", type, credentials } = args[1] ?? {};
    const birth = {
      name,
      order: `${scope.order}/${String(++workersMade).padStart(4, "0")}`,
      origin: today(),
    };
    args[1] = { type, credentials, name: OWN + JSON.stringify({ ...birth, served: scope.isServed() }) };
    const worker = construct();
    awaitStart(worker, args[0], (started) => {
      const channel = guard(worker, () => true, started);
      endings.set(worker, () => {
        inbox.drop(channel);
        started();
      });
    });
    return worker;
  });
  after(realm.Worker?.prototype, "terminate", (worker) => endings.get(worker)?.());
  around(realm.Worker?.prototype, "postMessage", (worker, args, proceed) => {
    noteSent(args, (own) => nativePost.worker.call(worker, own));
    return proceed();
  });
  constructing(realm, "SharedWorker", (args, construct) => {
    const worker = construct();
    awaitStart(worker, args[0], (started) => {
      guardRemotePort(worker.port, started);
      real.timeout(started, SHARED_WORKER_TIMEOUT);
    });
    return worker;
  });
}

/** Real milliseconds for a service worker to become active. Its install may be waiting on a timer. */
const ACTIVATION_TIMEOUT = 5000;

/** @param {ServiceWorkerRegistration} registration */
function activated(registration) {
  const worker = registration.installing ?? registration.waiting ?? registration.active;
  const isDone = () =>
    !worker ||
    /^(activated|redundant)$/.test(worker.state) ||
    (worker.state === "installed" && registration.active);
  return new Promise((resolve) => {
    const look = () => isDone() && resolve(null);
    worker?.addEventListener("statechange", look);
    real.timeout(() => resolve(isDone() || giveUp("service-worker")), ACTIVATION_TIMEOUT);
    look();
  });
}

/**
 * A service worker's messages are not held: it may need the page's answer before it can serve a request that the
 * page is waiting for.
 * @param {Realm} realm
 */
export function governServiceWorkers(realm) {
  for (const sender of [realm.ServiceWorker, Reflect.get(realm, "Client")]) {
    after(sender?.prototype, "postMessage", (_, args) => {
      noteSent(args, () => {});
      traffic.owed++;
    });
  }
  const containers = realm.ServiceWorkerContainer?.prototype;
  around(containers, "register", (_, __, proceed) => {
    const registered = proceed();
    awaited(registered.then(activated, () => {}));
    return registered.then((/** @type {unknown} */ registration) => registration);
  });
  /** @type {[unknown, string][]} */
  const waits = [
    [containers, "getRegistration getRegistrations"],
    [realm.ServiceWorkerRegistration?.prototype, "update unregister"],
    [Reflect.get(realm, "Clients")?.prototype, "claim get matchAll"],
  ];
  for (const [owner, methods] of waits) around(owner, methods, (_, __, proceed) => awaited(proceed()));
  // A sandboxed frame is refused the container.
  const container =
    scope.kind === "service" ? realm : realm.origin !== "null" && realm.navigator.serviceWorker;
  /** @type {(event: any) => void} */
  const hear = (event) => event.isTrusted && noteReceived(event, true);
  if (container) container.addEventListener("message", hear);
}

/** What a dedicated worker's maker told it, or null in any other scope. */
export function birthOf() {
  const name = String(Reflect.get(globalThis, "name"));
  return name.startsWith(`${OWN}{`) ? JSON.parse(name.slice(OWN.length)) : null;
}

/**
 * In a dedicated or shared worker: greets its maker once its script has run.
 * @param {any} self
 */
export function governOwnChannel(self) {
  const known = Promise.resolve(real.tell.known);
  if (scope.kind === "shared") {
    return self.addEventListener("connect", (/** @type {MessageEvent} */ { ports: [port] }) => {
      guardRemotePort(port);
      known.then(() => nativePost.port.call(port, { [OWN]: {} }));
    });
  }
  const post = self.postMessage.bind(self);
  const greet = () => post({ [OWN]: {} });
  guard(self, () => true);
  real.timeout(() => known.then(greet));
  around(self, "postMessage", (_, args, proceed) => {
    noteSent(args, post);
    return proceed();
  });
  around(self, "close", (_, __, proceed) => {
    greet();
    return proceed();
  });
  // A worker that sleeps on shared memory is idle, and cannot say so when it is asked.
  around(self.Atomics, "wait", (_, __, proceed) => {
    greet();
    real.tell(JSON.stringify({ kind: "parked", parked: true }));
    try {
      return proceed();
    } finally {
      real.tell(JSON.stringify({ kind: "parked", parked: false }));
    }
  });
}
