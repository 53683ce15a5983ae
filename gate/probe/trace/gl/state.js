/** Follows WebGL's fixed-function state by the calls that set it, since asking for it would wait on the GPU. */

/** @import { Given } from "../record.js" */
import { GL } from "../../gpu/webgl/read.js";
import { placeNow, remembered, tracing } from "../record.js";

/** @typedef {{ set: Map<string, Given>, ofDraws?: Given[] }} GlState */

const GL_NAMES = new Map(Object.keys(GL).map((name) => [Reflect.get(GL, name), name]));
GL_NAMES.set(0, "ZERO").set(1, "ONE").set(GL.FUNC_ADD, "FUNC_ADD").set(0x84fe, "TEXTURE_MAX_ANISOTROPY");

/** @param {number} code */
export const glName = (code) => GL_NAMES.get(code) ?? String(code);

/** @type {(args: any[]) => string} */
const asNames = (args) => args.map(glName).join(", ");
/** @type {(args: any[]) => string} */
const asNumbers = (args) => args.map((arg) => Number(Number(arg).toPrecision(6))).join(", ");
/** @type {(args: any[]) => string} */
const asFlags = (args) => args.map(Boolean).join(", ");
/** @type {(name: string, face: number, value: string) => Record<string, string>} */
const byFace = (name, face, value) => ({
  ...(face !== GL.BACK && { [name]: value }),
  ...(face !== GL.FRONT && { [`${name} of back faces`]: value }),
});
/** @type {(face: number, args: any[]) => Record<string, string>} */
const stencilTest = (face, [test, value, mask]) =>
  byFace("stencilFunc", face, `${glName(test)}, ${value}, ${mask & 255}`);

/** @type {Record<string, (args: any[]) => Record<string, string>>} What each method sets. */
const GL_SETTERS = {
  enable: ([feature]) => ({ [glName(feature)]: "on" }),
  disable: ([feature]) => ({ [glName(feature)]: "off" }),
  blendFunc: ([from, to]) => ({ blendFunc: asNames([from, to, from, to]) }),
  blendFuncSeparate: (args) => ({ blendFunc: asNames(args) }),
  blendEquation: ([mode]) => ({ blendEquation: asNames([mode, mode]) }),
  blendEquationSeparate: (args) => ({ blendEquation: asNames(args) }),
  stencilFunc: (args) => stencilTest(GL.FRONT_AND_BACK, args),
  stencilFuncSeparate: ([face, ...args]) => stencilTest(face, args),
  stencilOp: (args) => byFace("stencilOp", GL.FRONT_AND_BACK, asNames(args)),
  stencilOpSeparate: ([face, ...args]) => byFace("stencilOp", face, asNames(args)),
  stencilMask: ([mask]) => byFace("stencilMask", GL.FRONT_AND_BACK, String(mask & 255)),
  stencilMaskSeparate: ([face, mask]) => byFace("stencilMask", face, String(mask & 255)),
  pixelStorei: ([name, value]) => ({ [glName(name)]: String(Number(value)) }),
};
for (const [methods, inWords] of /** @type {const} */ ([
  ["depthFunc cullFace frontFace", asNames],
  ["depthMask colorMask", asFlags],
  ["viewport scissor depthRange polygonOffset blendColor clearColor clearDepth clearStencil", asNumbers],
])) {
  for (const method of methods.split(" ")) GL_SETTERS[method] = (args) => ({ [method]: inWords(args) });
}

/** Each feature, with the state that matters only while it is on. */
const GL_FEATURES = {
  BLEND: ["blendFunc", "blendEquation", "blendColor"],
  DEPTH_TEST: ["depthFunc", "depthMask", "depthRange"],
  CULL_FACE: ["cullFace"],
  SCISSOR_TEST: ["scissor"],
  POLYGON_OFFSET_FILL: ["polygonOffset"],
  STENCIL_TEST: ["Func", "Op", "Mask"].flatMap((part) => [`stencil${part}`, `stencil${part} of back faces`]),
  SAMPLE_ALPHA_TO_COVERAGE: [],
  RASTERIZER_DISCARD: [],
};
const GL_DEFAULTS = {
  ...Object.fromEntries(Object.keys(GL_FEATURES).map((feature) => [feature, "off"])),
  ...GL_SETTERS.blendFunc([GL.ONE, GL.ZERO]),
  ...GL_SETTERS.blendEquation([GL.FUNC_ADD]),
  ...GL_SETTERS.stencilFunc([GL.ALWAYS, 0, 255]),
  ...GL_SETTERS.stencilOp([GL.KEEP, GL.KEEP, GL.KEEP]),
  ...GL_SETTERS.stencilMask([255]),
  blendColor: "0, 0, 0, 0",
  depthFunc: "LESS",
  depthMask: "true",
  depthRange: "0, 1",
  cullFace: "BACK",
  frontFace: "CCW",
  polygonOffset: "0, 0",
  colorMask: "true, true, true, true",
  clearColor: "0, 0, 0, 0",
  clearDepth: "1",
  clearStencil: "0",
};

/** @type {WeakMap<object, GlState>} */
const glStates = new WeakMap();

/** @type {(gl: object) => GlState} */
const glStateOf = (gl) =>
  remembered(glStates, gl, () => ({
    set: new Map(Object.entries(GL_DEFAULTS).map(([name, value]) => [name, { kind: "state", name, value }])),
  }));

/** @type {(gl: object, name: string) => unknown} */
export const glSetting = (gl, name) => glStateOf(gl).set.get(name)?.value;

/** @type {(gl: object, names: string[]) => Given[]} */
export const glSettings = (gl, names) => names.flatMap((name) => glStateOf(gl).set.get(name) ?? []);

/**
 * The state that a draw would depend on.
 * @param {object} gl
 */
export function glDrawState(gl) {
  const state = glStateOf(gl);
  state.ofDraws ??= glSettings(gl, [
    ...Object.entries(GL_FEATURES).flatMap(([feature, more]) =>
      glSetting(gl, feature) === "on" ? [feature, ...more] : [feature],
    ),
    ...["viewport", "colorMask", "frontFace"],
  ]);
  return state.ofDraws;
}

/** @param {object} prototype */
export function traceGlState(prototype) {
  for (const [method, sets] of Object.entries(GL_SETTERS)) {
    tracing(prototype, method, (gl, args) => {
      const state = glStateOf(gl);
      for (const [name, value] of Object.entries(sets(args))) {
        if (state.set.get(name)?.value === value) continue;
        state.set.set(name, { kind: "state", name, value, place: placeNow() });
        state.ofDraws = undefined;
      }
    });
  }
}
