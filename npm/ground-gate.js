#!/usr/bin/env node
/** Starts the binary that npm installed for this machine, and ends as it does. */

import { spawn } from "node:child_process";
import { createRequire } from "node:module";

/**
 * Exit code 1 would say FAIL.
 * @param {string} why
 * @returns {never}
 */
function cannotRun(why) {
  console.error(`error: ${why}`);
  process.exit(2);
}

function binary() {
  const name = `ground-gate-${process.platform}-${process.arch}`;
  try {
    return createRequire(import.meta.url).resolve(`${name}/ground-gate`);
  } catch {
    return cannotRun(
      `${name} is not installed. ground-gate runs on Linux and macOS: install it there, with optional dependencies`,
    );
  }
}

const gate = spawn(binary(), process.argv.slice(2), { stdio: "inherit" });
for (const signal of /** @type {const} */ (["SIGINT", "SIGTERM", "SIGHUP"]))
  process.on(signal, () => gate.kill(signal));
gate.on("error", (/** @type {Error} */ error) => cannotRun(`cannot start the gate: ${error.message}`));
gate.on("exit", (/** @type {number | null} */ code) => process.exit(code ?? 2));
