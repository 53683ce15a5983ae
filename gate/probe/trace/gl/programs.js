/** Follows WebGL's programs: their source, what they declare, and the value of each uniform. */

/** @import { Block, Member } from "../bytes.js" */
/** @import { Code, Given, Place } from "../record.js" */
import { contextOf } from "../../gpu/webgl/context.js";
import { materialOf } from "../../gpu/webgl/names.js";
import { GL } from "../../gpu/webgl/read.js";
import { newBlock } from "../bytes.js";
import { placeNow, tracing } from "../record.js";
import { glName } from "./state.js";

/**
 * @typedef {object} GlProgram
 * @property {Code} code
 * @property {Given[]} uniforms Those outside blocks.
 * @property {boolean} shared Whether a draw holds `uniforms`, which must then be copied before it changes.
 * @property {{ name: string, point: number, units: Int32Array }[]} samplers
 * @property {{ block: Block, binding: number }[]} blocks
 * @property {{ name: string, location: number }[]} attributes
 */

/** @type {WeakMap<object, GlProgram>} */
export const glPrograms = new WeakMap();
/** @type {WeakMap<object, { source: string, place?: Place }>} */
const glSources = new WeakMap();
/** @type {WeakMap<object, (values: ArrayLike<number>) => void>} What sets the uniform at a location. */
const uniformSetters = new WeakMap();

/** @param {number} code A uniform's or attribute's type. */
function glShape(code) {
  const name = glName(code);
  const [, columns = 1, rows = columns] = /MAT(\d)(?:x(\d))?/.exec(name) ?? [];
  const type = name.startsWith("FLOAT") ? Float32Array : name.startsWith("UNS") ? Uint32Array : Int32Array;
  return { type, columns: Number(columns), rows: Number(/VEC(\d)/.exec(name)?.[1] ?? rows) };
}

/** @type {(name: string) => string} */
const withoutIndex = (name) => name.replace(/\[\d+\]$/, "");

/**
 * @param {WebGL2RenderingContext} gl
 * @param {WebGLProgram} program
 * @returns {Code}
 */
function glCodeOf(gl, program) {
  const shaders = gl.getAttachedShaders(program) ?? [];
  const [vertex, fragment] = [GL.VERTEX_SHADER, GL.FRAGMENT_SHADER].map((type) =>
    glSources.get(shaders.find((shader) => gl.getShaderParameter(shader, GL.SHADER_TYPE) === type) ?? {}),
  );
  const source = fragment?.source ?? "";
  /** @type {Code["stages"]} */
  const stages = [
    ["vertex", vertex?.source ?? ""],
    ["fragment", source],
  ];
  return { name: materialOf(source), stages, place: fragment?.place };
}

/**
 * @param {WebGL2RenderingContext} gl
 * @param {WebGLProgram} program
 * @returns {GlProgram}
 */
function reflectProgram(gl, program) {
  /** @type {(what: number) => number[]} */
  const indices = (what) => [...Array(gl.getProgramParameter(program, what) ?? 0).keys()];
  const all = indices(GL.ACTIVE_UNIFORMS);
  const blockIndices = "getActiveUniforms" in gl ? indices(GL.ACTIVE_UNIFORM_BLOCKS) : [];
  const [blockOf, offsets, strides, columnStrides] = [
    GL.UNIFORM_BLOCK_INDEX,
    GL.UNIFORM_OFFSET,
    GL.UNIFORM_ARRAY_STRIDE,
    GL.UNIFORM_MATRIX_STRIDE,
  ].map((what) => (blockIndices.length ? gl.getActiveUniforms(program, all, what) : []));
  /** @type {Member[][]} */
  const members = blockIndices.map(() => []);
  /** @type {Pick<GlProgram, "uniforms" | "samplers" | "attributes">} */
  const { uniforms, samplers, attributes } = { uniforms: [], samplers: [], attributes: [] };
  for (const at of all) {
    const active = gl.getActiveUniform(program, at);
    if (!active) continue;
    const [name, shape, count] = [withoutIndex(active.name), glShape(active.type), active.size];
    const [, sampled] = /SAMPLER_(2D_ARRAY|2D|3D|CUBE)/.exec(glName(active.type)) ?? [];
    const width = shape.rows * shape.columns;
    if (blockOf[at] >= 0) {
      const layout = { offset: offsets[at], stride: strides[at], columnStride: columnStrides[at] };
      members[blockOf[at]].push({ name, count, ...shape, ...layout });
    } else if (sampled) {
      const point = Reflect.get(GL, `TEXTURE_${sampled.replace("CUBE", "CUBE_MAP")}`);
      samplers.push({ name, point, units: new Int32Array(count) });
    } else uniforms.push({ kind: "uniform", name, value: new shape.type(width * count), width });
  }
  for (const active of indices(GL.ACTIVE_ATTRIBUTES).flatMap((at) => gl.getActiveAttrib(program, at) ?? [])) {
    const [{ name }, location] = [active, gl.getAttribLocation(program, active.name)];
    const { columns } = glShape(active.type);
    for (let at = 0; at < columns && location >= 0; at++)
      attributes.push({ name: columns > 1 ? `${name}[${at}]` : name, location: location + at });
  }
  const blocks = members.map((own, at) => ({
    block: newBlock(own, gl.getActiveUniformBlockParameter(program, at, GL.UNIFORM_BLOCK_DATA_SIZE)),
    binding: 0,
  }));
  return { code: glCodeOf(gl, program), uniforms, shared: false, samplers, blocks, attributes };
}

/**
 * @param {GlProgram} program
 * @param {string} located The name that the page asked for.
 * @returns {(values: ArrayLike<number>) => void}
 */
function setterFor(program, located) {
  const [name, index] = [withoutIndex(located), Number(/\[(\d+)\]$/.exec(located)?.[1] ?? 0)];
  const units = program.samplers.find((sampler) => sampler.name === name)?.units;
  const slot = program.uniforms.findIndex((uniform) => uniform.name === name);
  return (values) => {
    if (units) return units.set(Array.from(values).slice(0, units.length - index), index);
    const { value: old, width = 1 } = program.uniforms[slot] ?? {};
    if (typeof old !== "object") return;
    const [start, value] = [index * width, old.slice()];
    let same = true;
    for (let at = start; at < Math.min(value.length, start + values.length); at++) {
      value[at] = values[at - start];
      same &&= value[at] === old[at];
    }
    if (same) return;
    if (program.shared) Object.assign(program, { uniforms: [...program.uniforms], shared: false });
    program.uniforms[slot] = { kind: "uniform", name, value, width, place: placeNow() };
  };
}

/** @param {object} prototype */
export function traceGlPrograms(prototype) {
  tracing(prototype, "shaderSource", (gl, [shader]) => {
    if (shader) glSources.set(shader, { source: gl.getShaderSource(shader) ?? "", place: placeNow() });
  });
  tracing(prototype, "linkProgram", (gl, [program]) => {
    if (gl.getProgramParameter(program, GL.LINK_STATUS)) glPrograms.set(program, reflectProgram(gl, program));
  });
  tracing(prototype, "uniformBlockBinding", (_, [program, index, binding]) => {
    Object.assign(glPrograms.get(program)?.blocks[index] ?? {}, { binding });
  });
  tracing(prototype, "getUniformLocation", (gl, [object, name], location) => {
    const program = glPrograms.get(object);
    if (!program || !location) return;
    const [set, context] = [setterFor(program, String(name)), contextOf(gl)];
    uniformSetters.set(location, (values) => context.program === object && set(values));
  });
  for (const method of Object.keys(prototype).filter((name) => /^uniform(Matrix|\d)/.test(name))) {
    const [isList, first] = [method.endsWith("v"), method.includes("Matrix") ? 2 : 1];
    tracing(prototype, method, (_, args) => {
      const set = uniformSetters.get(args[0]);
      if (!isList) return set?.(args.slice(1));
      const [list, offset = 0, length = 0] = [args[first], args[first + 1], args[first + 2]];
      set?.(offset || length ? list.slice(offset, length ? offset + length : undefined) : list);
    });
  }
}
