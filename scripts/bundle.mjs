/**
 * Bundles the probe and the report's viewer. The bundles are committed, so that `cargo install` needs no Node.
 * With --check it writes nothing, and fails if one is out of date.
 */

import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { relative } from "node:path";
import { buildSync } from "esbuild";

const PROBES = {
  window: "window/main.js",
  worker: "worker/main.js",
  "explaining-window": "window/explaining.js",
  "explaining-worker": "worker/explaining.js",
  "live-window": "live/window.js",
  "live-worker": "live/worker.js",
  "firefox-window": "firefox/window.js",
  "firefox-worker": "firefox/worker.js",
};

/** @type {(entry: string, outfile: string, format: "iife" | "esm") => import("esbuild").OutputFile} */
function bundle(entry, outfile, format) {
  // Names are kept, so that a stack trace can be read.
  const options = { bundle: true, minifyWhitespace: true, write: /** @type {const} */ (false) };
  const banner = { js: `/* Made from ${entry} by \`make bundles\`. */` };
  return buildSync({ ...options, entryPoints: [entry], outfile, format, banner }).outputFiles[0];
}

const bundles = Object.entries(PROBES).map(([name, entry]) =>
  bundle(`gate/probe/${entry}`, `gate/probe/bundles/${name}.js`, "iife"),
);
for (const { path, text } of [
  ...bundles,
  bundle("reports/viewer/main.js", "reports/viewer/bundle.js", "esm"),
]) {
  if (existsSync(path) && readFileSync(path, "utf8") === text) continue;
  if (process.argv.includes("--check")) {
    console.error(`${relative(".", path)} is out of date: run \`make bundles\``);
    process.exitCode = 1;
  } else {
    writeFileSync(path, text);
  }
}
