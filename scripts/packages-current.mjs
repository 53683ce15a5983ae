/** Exits 0 if node_modules holds the versions in package-lock.json. File times cannot tell: git resets them. */

import { existsSync, readFileSync } from "node:fs";

/** @param {string} path */
const packagesIn = (path) => (existsSync(path) ? JSON.parse(readFileSync(path, "utf8")).packages : {});

const installed = packagesIn("node_modules/.package-lock.json");
const wanted = Object.entries(packagesIn("package-lock.json")).filter(([path, it]) => path && !it.optional);
process.exitCode = wanted.every(([path, it]) => installed[path]?.version === it.version) ? 0 : 1;
