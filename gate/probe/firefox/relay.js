/**
 * Firefox lets no protocol into a worker. The probe comes with the worker's script instead, and is called over a
 * broadcast channel, by way of a window of its origin.
 */

/** Kept before the probe hooks them. */
const [Channel, post] = [BroadcastChannel, BroadcastChannel.prototype.postMessage];

/** @typedef {{ kind: string, id?: string, [more: string]: any }} Message */

/**
 * @param {(message: Message) => unknown} hear
 * @returns {(message: Message) => void}
 */
export function openChannel(hear) {
  const channel = new Channel("ground-gate");
  channel.onmessage = ({ data }) => hear(data);
  return (message) => post.call(channel, message);
}

/**
 * A worker made from a Blob gets its script from no server, so the probe is put into the Blob.
 * @param {any} realm
 * @param {string} probe A declaration of the function `groundGateWorker`.
 * @param {(what: string) => void} giveUp
 */
export function enterBlobWorkers(realm, probe, giveUp) {
  const { createObjectURL, revokeObjectURL } = realm.URL;
  if (!createObjectURL) return;
  /** @type {Map<string, Blob>} */
  const blobs = new Map();
  realm.URL.createObjectURL = (/** @type {Blob} */ blob) => {
    const url = createObjectURL(blob);
    blobs.set(url, blob);
    return url;
  };
  realm.URL.revokeObjectURL = (/** @type {string} */ url) => {
    blobs.delete(url);
    revokeObjectURL(url);
  };
  /** @type {WeakMap<Blob, string>} Shared workers are told apart by their URLs. */
  const entered = new WeakMap();
  /** @param {string} url */
  const withProbe = (url) => {
    if (url.startsWith("data:")) giveUp("a worker with a data: URL");
    const blob = blobs.get(url);
    if (!blob) return url;
    const parts = ["groundGateWorker();", blob, `\n;${probe}`];
    if (!entered.has(blob)) entered.set(blob, createObjectURL(new Blob(parts, { type: "text/javascript" })));
    return entered.get(blob);
  };
  for (const name of ["Worker", "SharedWorker"].filter((name) => realm[name])) {
    realm[name] = new Proxy(realm[name], {
      construct: (type, [url, ...rest], child) =>
        Reflect.construct(type, [withProbe(String(url)), ...rest], child),
    });
  }
}
