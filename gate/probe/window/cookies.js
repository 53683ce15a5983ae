/** Cookies expire by the page's date. The browser would go by the real one. */

import { today } from "../core/clock.js";
import { around } from "../core/hooks.js";

/** @type {Map<string, { due: number, expire: () => void }>} By name, path and domain. */
const expiries = new Map();

export function expireCookies() {
  for (const [key, { due, expire }] of expiries) if (due <= today() && expiries.delete(key)) expire();
}

/** @param {Realm} realm */
export function governCookies(realm) {
  const native = Object.getOwnPropertyDescriptor(realm.Document.prototype, "cookie");
  Object.defineProperty(realm.Document.prototype, "cookie", {
    ...native,
    get() {
      expireCookies();
      return native?.get?.call(this);
    },
    set(text) {
      const [pair, ...attributes] = String(text).split(";");
      /** @param {string} name */
      const value = (name) =>
        attributes.findLast((each) => each.split("=")[0].trim().toLowerCase() === name)?.split("=")[1];
      const lasting = [pair, ...attributes.filter((each) => !/^\s*(expires|max-age)\s*=/i.test(each))].join(
        ";",
      );
      const key = JSON.stringify([pair.split("=")[0].trim(), value("path")?.trim(), value("domain")?.trim()]);
      const age = Number.parseInt(value("max-age") ?? "", 10);
      const due = Number.isNaN(age) ? Date.parse(value("expires") ?? "") : today() + 1000 * age;
      native?.set?.call(this, lasting);
      expiries.delete(key);
      if (!Number.isNaN(due))
        expiries.set(key, { due, expire: () => native?.set?.call(this, `${lasting};max-age=0`) });
      expireCookies();
    },
  });
  around(Reflect.get(realm, "CookieStore")?.prototype, "set", (store, args, proceed) => {
    const { expires, ...cookie } = typeof args[0] === "object" ? args[0] : {};
    if (expires == null) return proceed();
    if (expires <= today()) return store.delete(cookie);
    expiries.set(JSON.stringify([cookie.name, cookie.path, cookie.domain]), {
      due: +expires,
      expire: () => store.delete(cookie),
    });
    args[0] = cookie;
    return proceed();
  });
}
