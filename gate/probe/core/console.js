/** The page's console, and the values that a check's expression can ask for. */

import { after, around, counters, report, tell } from "./hooks.js";

const MOST_CONSOLE_LINES = 100_000;
const MOST_CONSOLE_CHARACTERS = 32 * 2 ** 20;

/** @type {string[]} */
const consoleLines = [];
let consoleCharacters = 0;

/** The `gate` of a check's expression. */
export const gate = {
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

/** @param {Realm} realm */
export function watchConsole(realm) {
  for (const level of ["debug", "error", "info", "log", "warn"]) {
    around(realm.console, level, (_, args, proceed) => {
      if (consoleLines.length >= MOST_CONSOLE_LINES || consoleCharacters > MOST_CONSOLE_CHARACTERS) return;
      const line = args.map(consoleText).join(" ");
      consoleLines.push(line);
      consoleCharacters += line.length;
      if (consoleLines.length >= MOST_CONSOLE_LINES || consoleCharacters > MOST_CONSOLE_CHARACTERS) {
        return tell({ kind: "console-full" });
      }
      if (level === "error") report("console-error", `console.error: ${line}`);
      // Chrome would send each line to the gate a second time.
      if (level === "error" || level === "warn") proceed();
    });
  }
  after(realm.console, "assert", (_, [holds, ...rest]) => {
    if (!holds)
      report("console-error", `console.error: Assertion failed: ${rest.map(consoleText).join(" ")}`);
  });
}
