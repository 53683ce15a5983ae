/** Follows a step's promise, which may need frames to go by before it settles. */

/** @import { Followed } from "../protocol.js" */

/** @type {Followed | null} How it ended, or null while it is pending. A new document has none. */
let lastFollowed = { error: null };

/** @param {Promise<unknown>} promise */
export async function follow(promise) {
  lastFollowed = null;
  lastFollowed = { error: await promise.then(() => null, String) };
}

export const followed = () => lastFollowed;
