/** Stand-ins for what a browser and the gate give the probe. Import it before any of the probe's modules. */

import { createContext, runInContext } from "node:vm";

globalThis.settings = { date: "2030-05-06T07:08:09Z", elapsed_ms: 1000, seed: 0, random_by_site: false };
globalThis.scheduler = { postTask() {} };

/** The globals of a new page, after `govern` has hooked them. */
export function newRealm(govern) {
  const realm = runInContext("({ Date, Intl, Math, Promise, Function })", createContext());
  for (const name of [
    "setTimeout",
    "setInterval",
    "clearTimeout",
    "requestAnimationFrame",
    "addEventListener",
  ]) {
    realm[name] = () => {};
  }
  realm.Performance = class {
    now() {}
  };
  realm.Crypto = class {
    randomUUID() {}
  };
  Object.assign(realm, { Event: class {}, Scheduler: class {} });
  govern(realm);
  return realm;
}
