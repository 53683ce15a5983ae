/** Which text of a shader can run. Whatever is in doubt is kept, so that `audit` never hides a survivor. */

import { quietly } from "../core/hooks.js";

/** A directive, with any lines that continue it. */
const GLSL_DIRECTIVE = /^[ \t]*#(?:\\\r?\n|.)*/gm;

/** @typedef {{name?: string, start: number, end: number}} ShaderItem Without a name, it always counts as used. */

/** @param {string} text */
const blankedOut = (text) => text.replace(/[^\n]/g, " ");

/** @param {string} source */
const withoutShaderComments = (source) => source.replace(/\/\/.*|\/\*[\s\S]*?\*\//g, blankedOut);

/**
 * `source` with spaces in place of the branches that the preprocessor drops, and of what `main` does not reach.
 * @param {WebGL2RenderingContext} gl
 * @param {string} source
 */
export function reachedGlsl(gl, source) {
  const text = takenBranches(gl, withoutShaderComments(source));
  const directives = [...text.matchAll(GLSL_DIRECTIVE)].map(({ 0: line, index }) => ({
    name: /#\s*define\s+(\w+)/.exec(line)?.[1],
    start: index,
    end: index + line.length,
  }));
  const macros = new Set(directives.map(({ name }) => name));
  const items = topLevelItems(text.replace(GLSL_DIRECTIVE, blankedOut), (item) => {
    const [, called, constant] =
      /^\s*(?:[\w\s]*\s(\w+)\s*\([^=;{]*\{|const\s[\w\s]*\s(\w+)\s*=)/.exec(item) ?? [];
    // One `const` may declare several names, and a macro may stand for any.
    const several = constant && /,\s*\w+\s*(\[[^\]]*\]\s*)?=[^=]/.test(item);
    const name = called ?? constant;
    return several || macros.has(name) ? undefined : name;
  });
  return items ? reachedFrom("main", text, [...items, ...directives]) : text;
}

/**
 * `source` with spaces in place of what its entry point does not reach.
 * @param {string} source
 * @param {string} [entry] Left out, any entry point may be the one.
 */
export function reachedWgsl(source, entry) {
  const text = withoutShaderComments(source);
  const items = topLevelItems(text, (item) => {
    if (!entry && /@\s*(vertex|fragment|compute)\b/.test(item)) return undefined;
    return /^[^{=]*?\b(?:fn|const|override)\s+(\w+)\s*[(:=;]/.exec(item)?.[1];
  });
  return items ? reachedFrom(entry, text, items) : text;
}

/**
 * Asks the compiler itself, which alone knows its own macros: it gets only the directives, each followed by an
 * `#error` that it reports if that place is compiled.
 * @param {WebGL2RenderingContext} gl
 * @param {string} text
 */
function takenBranches(gl, text) {
  const directives = [...text.matchAll(GLSL_DIRECTIVE)];
  if (!directives.some(([line]) => /#\s*if/.test(line))) return text;
  const log = quietly(() => {
    const shader = gl.createShader(gl.FRAGMENT_SHADER);
    if (!shader) return "";
    gl.shaderSource(shader, directives.map(([line], at) => `${line}\n#error taken_${at}_\n`).join(""));
    gl.compileShader(shader);
    const said = gl.getShaderInfoLog(shader);
    gl.deleteShader(shader);
    return said ?? "";
  });
  const taken = new Set(Array.from(log.matchAll(/taken_(\d+)_/g), ([, at]) => Number(at)));
  // The last is outside every branch, so a log without it was cut short.
  if (!taken.has(directives.length - 1)) return text;
  const stretches = directives.map(({ index }, at) => {
    const stretch = text.slice(index, directives[at + 1]?.index);
    return taken.has(at) ? stretch : blankedOut(stretch);
  });
  return text.slice(0, directives[0].index) + stretches.join("");
}

/**
 * Each declaration outside any braces, or null if the braces do not pair up.
 * @param {string} text
 * @param {(item: string) => string | undefined} nameOf
 */
function topLevelItems(text, nameOf) {
  /** @type {ShaderItem[]} */
  const items = [];
  let [start, depth] = [0, 0];
  for (const { 0: mark, index } of text.matchAll(/[{};]/g)) {
    depth += mark === "{" ? 1 : mark === "}" ? -1 : 0;
    if (depth < 0) return null;
    if (depth > 0) continue;
    const item = text.slice(start, index + 1);
    items.push({ name: nameOf(item.replace(/\s+/g, " ")), start: start + item.search(/\S/), end: index + 1 });
    start = index + 1;
  }
  return depth === 0 ? [...items, { start, end: text.length }] : null;
}

/**
 * Keeps the items that `entry` or a nameless item mentions, those that they mention, and so on.
 * @param {string | undefined} entry
 * @param {string} text
 * @param {ShaderItem[]} items
 */
function reachedFrom(entry, text, items) {
  const byName = Map.groupBy(items, ({ name }) => name);
  if (!byName.has(entry)) return text;
  const kept = blankedOut(text).split("");
  const names = new Set([undefined, entry]);
  for (const name of names) {
    for (const { start, end } of byName.get(name) ?? []) {
      for (let at = start; at < end; at++) kept[at] = text[at];
      for (const [word] of text.slice(start, end).matchAll(/\w+/g)) names.add(word);
    }
  }
  return kept.join("");
}
