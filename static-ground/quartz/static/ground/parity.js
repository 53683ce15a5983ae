/** `?ground=parity`: evaluates glsl-parity.json on this device, and logs the bits that each function gave. */

import { createPass, createTarget, deleteTarget, fetchText } from "./gl.js";

/** @typedef {{ glsl: string, cases: string[] }} Fixture */

/** How each scalar type is made from a 32-bit pattern, and turned into one. @type {Record<string, string[]>} */
const SCALARS = {
  float: ["uintBitsToFloat", "floatBitsToUint"],
  int: ["int", "uint"],
  uint: ["uint", "uint"],
  bool: ["bool", "uint"],
};
/** @type {Record<string, string>} */
const ELEMENTS = { "": "float", i: "int", u: "uint", b: "bool" };

/** @param {string} declaration */
const wordsOf = (declaration) =>
  declaration.split(/[\s,]+/).filter((word) => word && !/^(const|in|highp|mediump|lowp)$/.test(word));

/**
 * Every scalar inside a variable, in the fixture's order.
 * @param {string} type
 * @param {string} path
 * @param {string} library The source in which its structs are declared.
 * @returns {{ type: string, path: string }[]}
 */
function flatten(type, path, library) {
  if (type in SCALARS) return [{ type, path }];
  /** @type {(count: string, element: string) => ReturnType<typeof flatten>} */
  const indexed = (count, element) =>
    Array.from({ length: Number(count) }, (_, i) => flatten(element, `${path}[${i}]`, library)).flat();
  const vector = type.match(/^([iub]?)vec([234])$/);
  if (vector) return indexed(vector[2], ELEMENTS[vector[1]]);
  const matrix = type.match(/^mat([234])(?:x([234]))?$/);
  if (matrix) return indexed(matrix[1], `vec${matrix[2] ?? matrix[1]}`);
  const struct = [...library.matchAll(/struct\s+(\w+)\s*\{([^}]*)\}/g)].find(([, name]) => name === type);
  if (!struct) throw new Error(`CultMath.glsl has no type ${type}`);
  return struct[2].split(";").flatMap((member) => {
    const [memberType, ...names] = wordsOf(member);
    return names.flatMap((name) => flatten(memberType, `${path}.${name}`, library));
  });
}

/**
 * The macros with which parity.frag.glsl calls a function. Results are its value, then its `out` parameters.
 * @param {string} signature
 * @param {string} library
 */
function planCall(signature, library) {
  const [, returned, name, list] = signature.match(/(\w+)\s+(\w+)\s*\((.*)\)/) ?? [];
  if (!name) throw new Error("not a GLSL signature");
  const parameters = list
    .split(",")
    .map(wordsOf)
    .filter(([first]) => first && first !== "void")
    .map(([first, second], index) => {
      const direction = first === "out" || first === "inout" ? first : "in";
      const type = direction === "in" ? first : second;
      return { direction, type, variable: `p${index}`, scalars: flatten(type, `p${index}`, library) };
    });
  /** @param {string} direction */
  const scalarsBut = (direction) => parameters.flatMap((p) => (p.direction === direction ? [] : p.scalars));
  const inputs = scalarsBut("out");
  const outputs = [...(returned === "void" ? [] : flatten(returned, "value", library)), ...scalarsBut("in")];
  const call = [
    ...parameters.map(({ type, variable }) => `${type} ${variable}`),
    ...inputs.map(({ type, path }, index) => `${path} = ${SCALARS[type][0]}(argument(${index}))`),
    `${returned === "void" ? "" : `${returned} value = `}${name}(${parameters.map((p) => p.variable)})`,
  ];
  const results = outputs.map(({ type, path }) => `${SCALARS[type][1]}(${path})`);
  const macros = `#define CALL ${call.join("; ")}\n#define RESULTS ${results}`;
  return { macros, inputs: inputs.length, outputs: outputs.length };
}

/**
 * The device's results for each case of a function, as hex.
 * @param {WebGL2RenderingContext} gl
 * @param {Record<string, string>} shaders
 * @param {Fixture} fixture
 */
function evaluate(gl, shaders, { glsl, cases }) {
  const { macros, inputs, outputs } = planCall(
    glsl,
    shaders.CultMath.replace(/\/\/.*|\/\*[\s\S]*?\*\//g, ""),
  );
  const rows = cases.map((line) => line.split("->")[0].match(/\w+/g) ?? []);
  if (rows.some((row) => row.length !== inputs)) throw new Error(`a case does not have ${inputs} arguments`);
  const pass = createPass(gl, glsl, shaders["fullscreen.vert"], [shaders.CultMath, macros, shaders.parity]);

  const [given, taken] = [Math.max(inputs, 1), outputs].map((width) =>
    createTarget(gl, gl.R32UI, width, rows.length, gl.NEAREST),
  );
  const words = Uint32Array.from(rows.flat(), (hex) => Number.parseInt(hex, 16));
  gl.bindTexture(gl.TEXTURE_2D, given.texture);
  gl.texSubImage2D(gl.TEXTURE_2D, 0, 0, 0, inputs, rows.length, gl.RED_INTEGER, gl.UNSIGNED_INT, words);
  pass(taken, { cases: given });
  const bits = new Uint32Array(4 * outputs * rows.length);
  gl.readPixels(0, 0, outputs, rows.length, gl.RGBA_INTEGER, gl.UNSIGNED_INT, bits);
  deleteTarget(gl, given);
  deleteTarget(gl, taken);
  const error = gl.getError();
  if (error) throw new Error(`WebGL error 0x${error.toString(16)}`);

  /** @param {number} texel */
  const hex = (texel) => bits[4 * texel].toString(16).padStart(8, "0");
  return rows.map((_, row) =>
    Array.from({ length: outputs }, (_, column) => hex(row * outputs + column)).join(" "),
  );
}

/**
 * @param {WebGL2RenderingContext} gl
 * @param {Record<string, string>} shaders
 */
export async function reportParity(gl, shaders) {
  const [json, parity] = await Promise.all(["glsl-parity.json", "parity.frag.glsl"].map(fetchText));
  /** @type {{ functions: Fixture[] }} */
  const { functions } = JSON.parse(json);
  for (const fixture of functions) {
    let outcome;
    try {
      outcome = { results: evaluate(gl, { ...shaders, parity }, fixture) };
    } catch (error) {
      outcome = { error: String(error) };
    }
    console.log(`ground-parity ${JSON.stringify({ glsl: fixture.glsl, ...outcome })}`);
  }
  const info = gl.getExtension("WEBGL_debug_renderer_info");
  const gpu = gl.getParameter(info?.UNMASKED_RENDERER_WEBGL ?? gl.RENDERER);
  console.log(`ground-device ${JSON.stringify({ gpu, functions: functions.length })}`);
}
