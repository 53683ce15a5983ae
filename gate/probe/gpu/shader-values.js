/** The float literals and uniforms that a page's shaders run: listed for `audit`, and scaled one at a time. */

/** @import { ShaderValue } from "../protocol.js" */
import { after, around } from "../core/hooks.js";
import { reachedGlsl, reachedWgsl } from "./reach.js";

/** @type {Map<string, ShaderValue>} */
export const shaderValues = new Map();

/** A comment, or a float literal. */
const SHADER_TOKEN = /\/\/.*|\/\*[\s\S]*?\*\/|(?<![\w.])(?:\d+\.\d*|\.\d+|\d+(?=e[+-]?\d))(?:e[+-]?\d+)?/gi;

/** @param {ShaderValue} value */
const listValue = (value) => shaderValues.set(JSON.stringify(value), value);

/**
 * The factor that a value is scaled by.
 * @param {ShaderValue} value
 */
function factorFor(value) {
  const { scaling } = settings;
  return scaling && JSON.stringify(scaling.value) === JSON.stringify(value) ? scaling.factor : 1;
}

/**
 * A literal is known by its line's text, so a library shared by several shaders changes in all of them.
 * @param {string} source GLSL or WGSL.
 * @param {(value: ShaderValue, at: number) => number} factorOf
 */
function mapLiterals(source, factorOf) {
  let lineStart = -1;
  let nth = 0;
  return source.replace(SHADER_TOKEN, (literal, at) => {
    if (literal.startsWith("/") || Number(literal) === 0) return literal;
    const start = source.lastIndexOf("\n", at) + 1;
    nth = start === lineStart ? nth + 1 : 0;
    lineStart = start;
    const line = source.slice(start).split("\n", 1)[0].trim();
    const factor = factorOf({ line, nth, literal }, at);
    return factor === 1 ? literal : (Number(literal) * factor).toExponential(9);
  });
}

/** @param {string} source GLSL or WGSL. */
export const scaleLiterals = (source) => (settings.scaling ? mapLiterals(source, factorFor) : source);

/**
 * @param {string} source
 * @param {string} reached The same text, with spaces in place of what cannot run.
 */
function listLiterals(source, reached) {
  mapLiterals(source, (value, at) => {
    if (reached[at] !== " ") listValue(value);
    return 1;
  });
}

/**
 * What each program holds that is not listed yet, since it has not drawn since.
 * @type {WeakMap<WebGLProgram, {sources: string[], uniforms: Set<string>}>}
 */
const unlistedValues = new WeakMap();

/** @param {WebGLRenderingContext | WebGL2RenderingContext} prototype */
function surveyPrograms(prototype) {
  /** @type {WeakMap<object, WebGLProgram>} By context. */
  const inUse = new WeakMap();
  /** @type {WeakSet<object>} */
  const watched = new WeakSet();
  /** @type {(owner: object, extended?: WebGL2RenderingContext) => void} */
  const watch = (owner, extended) => {
    watched.add(owner);
    const draws = Object.keys(extended ? Object.getPrototypeOf(owner) : owner).filter((name) =>
      /^(multiD|d)raw(Arrays|Elements|Range)/.test(name),
    );
    after(owner, draws.join(" "), (self) => {
      const gl = extended ?? self;
      const unlisted = unlistedValues.get(inUse.get(gl) ?? {});
      for (const source of unlisted?.sources.splice(0) ?? []) listLiterals(source, reachedGlsl(gl, source));
      for (const uniform of unlisted?.uniforms ?? []) listValue({ uniform });
      unlisted?.uniforms.clear();
    });
  };
  watch(prototype);
  after(prototype, "getExtension", (gl, _, extension) => {
    if (extension && !watched.has(extension)) watch(extension, gl);
  });
  after(prototype, "useProgram", (gl, [program]) => inUse.set(gl, program));
  after(prototype, "linkProgram", (gl, [program]) => {
    /** @type {WebGLShader[]} */
    const shaders = gl.getAttachedShaders(program) ?? [];
    const sources = shaders.map((shader) => gl.getShaderSource(shader) ?? "");
    unlistedValues.set(program, { sources, uniforms: new Set() });
  });
}

/** @param {WebGLRenderingContext | WebGL2RenderingContext} prototype */
export function watchUniforms(prototype) {
  if (!settings.survey && !settings.scaling) return;
  if (settings.survey) surveyPrograms(prototype);
  /** @type {WeakMap<WebGLUniformLocation, {program: WebGLProgram, uniform: string}>} */
  const locations = new WeakMap();
  after(prototype, "getUniformLocation", (_, [program, name], location) => {
    if (location) locations.set(location, { program, uniform: name.replace(/\[0\]$/, "") });
  });
  for (const method of Object.keys(prototype).filter((name) => /^uniform(Matrix.+|\d)fv?$/.test(name))) {
    around(prototype, method, (_, args, proceed) => {
      const location = locations.get(args[0]);
      if (!location) return proceed();
      unlistedValues.get(location.program)?.uniforms.add(location.uniform);
      const factor = factorFor({ uniform: location.uniform });
      if (factor === 1) return proceed();
      /** @param {number} value */
      const scaled = (value) => Math.fround(value) * factor;
      const first = method.includes("Matrix") ? 2 : 1;
      if (method.endsWith("v")) args[first] = Float32Array.from(args[first], scaled);
      else args.splice(1, args.length, ...args.slice(1).map(scaled));
      return proceed();
    });
  }
}

/**
 * Lists the literals of each WebGPU pipeline that a pass or a bundle uses.
 * @param {Realm} realm
 */
export function surveyPipelines(realm) {
  if (!settings.survey) return;
  /** @type {WeakMap<GPUShaderModule, string>} */
  const sources = new WeakMap();
  /** @type {WeakMap<object, {source: string, entry?: string}[]>} The stages that are not listed yet. */
  const unlisted = new WeakMap();
  const devices = realm.GPUDevice.prototype;
  after(devices, "createShaderModule", (_, [{ code }], module) => sources.set(module, code));
  const creations = "createRenderPipeline createComputePipeline";
  around(devices, `${creations} ${creations.replaceAll("Pipeline", "PipelineAsync")}`, (_, args, proceed) => {
    const stages = [args[0].vertex, args[0].fragment, args[0].compute]
      .filter(Boolean)
      .map(({ module, entryPoint }) => ({ source: sources.get(module) ?? "", entry: entryPoint }));
    const note = (/** @type {object} */ pipeline) => unlisted.set(pipeline, stages);
    const made = proceed();
    if (made.then) made.then(note, () => {});
    else note(made);
    return made;
  });
  for (const kind of [
    realm.GPURenderPassEncoder,
    realm.GPUComputePassEncoder,
    realm.GPURenderBundleEncoder,
  ]) {
    after(kind.prototype, "setPipeline", (_, [pipeline]) => {
      for (const { source, entry } of unlisted.get(pipeline)?.splice(0) ?? []) {
        listLiterals(source, reachedWgsl(source, entry));
      }
    });
  }
}
