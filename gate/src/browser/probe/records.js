/** What the page leaves for the gate to read: console lines, properties set on the root's style, and failed scripts. */

import { clock } from "./clock.js";
import { around, counters, tell } from "./hooks.js";

const MOST_CONSOLE_LINES = 100_000;
const MOST_CONSOLE_CHARACTERS = 32 * 2 ** 20;

/** @type {string[]} */
const consoleLines = [];
let consoleCharacters = 0;

/** The `gate` of a check's expression. */
const gate = {
  counters,
  /** @type {{ ms: number, name: string, value: string, changed: boolean }[]} */
  styleWrites: [],
  /**
   * @param {string} prefix
   * @returns {unknown[]}
   */
  records: (prefix) =>
    consoleLines
      .filter((line) => line.startsWith(prefix))
      .map((line) => line.slice(prefix.length).trim())
      .filter((rest) => /^[[{"\d-]/.test(rest))
      .map((rest) => JSON.parse(rest)),
};

/** @param {(given: typeof gate) => Promise<unknown>} expression */
export async function valueFor(expression) {
  /** @type {(key: string, value: unknown) => unknown} */
  const keepAll = (_, value) =>
    typeof value === "number" && !Number.isFinite(value) ? `${value}` : (value ?? null);
  return JSON.parse(JSON.stringify(await expression(gate), keepAll) ?? "null");
}

/** @param {any} value */
function consoleText(value) {
  try {
    return typeof value === "object" && !value?.stack ? JSON.stringify(value) : String(value);
  } catch {
    return "[object]";
  }
}

/**
 * A module whose import does not load throws nothing, and leaves a page that two builds would agree on.
 * @param {Event} event
 */
function tellUnrun({ target }) {
  const { localName, src } = /** @type {HTMLScriptElement} */ (target);
  if (localName !== "script" || (src && !src.startsWith(`${location.origin}/`))) return;
  const script = src ? `the script ${src.slice(location.origin.length)}` : "an inline module";
  tell("unrun", `${script} never ran, as it or an import did not load: see allow_hosts and ignore_errors`);
}

/** @param {Realm} realm */
export function watchRecords(realm) {
  realm.addEventListener("error", tellUnrun, true);
  for (const level of ["debug", "error", "info", "log", "warn"]) {
    around(realm.console, level, (_, args, proceed) => {
      if (consoleLines.length >= MOST_CONSOLE_LINES || consoleCharacters > MOST_CONSOLE_CHARACTERS) return;
      const line = args.map(consoleText).join(" ");
      consoleLines.push(line);
      consoleCharacters += line.length;
      if (consoleLines.length >= MOST_CONSOLE_LINES || consoleCharacters > MOST_CONSOLE_CHARACTERS) {
        return tell(
          "limit",
          "the page's console output is past the limit of 100,000 lines or 32 MB: log less",
        );
      }
      if (level === "error") tell("console-error", line);
      // Chrome would send each line to the gate a second time.
      if (level === "error" || level === "warn") proceed();
    });
  }
  around(realm.CSSStyleDeclaration.prototype, "setProperty", (style, [name], proceed) => {
    if (style !== document.documentElement?.style) return proceed();
    const before = style.getPropertyValue(name);
    proceed();
    const value = style.getPropertyValue(name);
    gate.styleWrites.push({ ms: clock.now, name, value, changed: value !== before });
  });
}
