/** The address of a row, which can be passed on. */

/** @import { Entry } from "./types.js" */

/**
 * The rows that an entry stands for: its own, and those that changed in the same way.
 * @param {Entry} entry
 */
export const namesOf = (entry) => [entry.name, ...entry.alike];

/** @param {Entry} entry */
export const hashOf = (entry) => `#${entry.suite}/${encodeURIComponent(entry.name).replaceAll("'", "%27")}`;

/**
 * The name of the row that an address asks for, and its entry if the report has one.
 * @param {Entry[]} entries
 * @param {string} hash
 */
export function addressed(entries, hash) {
  let path = hash.slice(1);
  try {
    path = decodeURIComponent(path);
  } catch {
    // A link that was cut short is shown as it came.
  }
  const [, suite, name = path] = /^(\w+)\/(.+)$/s.exec(path) ?? [];
  return { name, entry: entries.find((entry) => entry.suite === suite && entry.name === name) };
}
