/** Readies a tab to be used for another page. */

let isSilenced = false;

/**
 * The probe's listeners come before any of the page's.
 * @param {Realm} realm
 */
export function watchLeaving(realm) {
  for (const type of ["beforeunload", "pageswap", "pagehide", "visibilitychange", "unload"])
    realm.addEventListener(type, (event) => isSilenced && event.stopImmediatePropagation(), true);
}

export function silence() {
  isSilenced = true;
  window.name = "";
  sessionStorage.clear();
  localStorage.clear();
}
