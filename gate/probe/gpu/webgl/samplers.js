/** Follows sampler uniforms and texture units, to know which targets each WebGL draw reads. */

/** @import { GlContext } from "./context.js" */
import { after } from "../../core/hooks.js";
import { contextOf } from "./context.js";
import { GL } from "./read.js";

/** @typedef {{ point: number, units: number[] }} Sampler */

/** @type {Map<number, number>} The binding point that each type of sampler reads. */
const SAMPLER_POINTS = new Map();
for (const name of Object.keys(GL)) {
  const [, shape] = /SAMPLER_(2D_ARRAY|2D|3D|CUBE)(_SHADOW)?$/.exec(name) ?? [];
  if (shape)
    SAMPLER_POINTS.set(
      Reflect.get(GL, name),
      Reflect.get(GL, `TEXTURE_${shape.replace("CUBE", "CUBE_MAP")}`),
    );
}

/** @type {WeakMap<WebGLProgram, Map<string, Sampler>>} */
const programSamplers = new WeakMap();
/** @type {WeakMap<WebGLUniformLocation, { sampler: Sampler, index: number }>} */
const samplerLocations = new WeakMap();

/** @type {(point: number, unit: number) => number} */
export const unitKey = (point, unit) => point * 1024 + unit;

/**
 * A uniform's name without its last index, and that index.
 * @param {string} name
 * @returns {[string, number]}
 */
function splitIndex(name) {
  const [, array = name, index = "0"] = /^(.*)\[(\d+)\]$/.exec(name) ?? [];
  return [array, Number(index)];
}

/** @param {GlContext} context */
export function sampledTargets({ program, textures, allocations }) {
  const samplers = [...(programSamplers.get(program ?? {})?.values() ?? [])];
  const bound = samplers.flatMap(({ point, units }) =>
    units.map((unit) => textures.get(unitKey(point, unit))),
  );
  return bound.flatMap((texture) => allocations.get(texture ?? {})?.levels.flat() ?? []);
}

/** @param {WebGLRenderingContext | WebGL2RenderingContext} prototype */
export function watchSamplers(prototype) {
  if (!settings.pictures) return;
  after(prototype, "activeTexture", (gl, [unit]) => {
    contextOf(gl).unit = unit - GL.TEXTURE0;
  });
  after(prototype, "bindTexture", (gl, [point, texture]) => {
    const { textures, unit } = contextOf(gl);
    textures.set(unitKey(point, unit), texture);
  });
  after(prototype, "linkProgram", (gl, [program]) => {
    if (!gl.getProgramParameter(program, GL.LINK_STATUS)) return;
    /** @type {Map<string, Sampler>} */
    const samplers = new Map();
    for (let at = gl.getProgramParameter(program, GL.ACTIVE_UNIFORMS) - 1; at >= 0; at--) {
      const { name, type, size } = gl.getActiveUniform(program, at);
      const point = SAMPLER_POINTS.get(type);
      if (point) samplers.set(splitIndex(name)[0], { point, units: Array(size).fill(0) });
    }
    programSamplers.set(program, samplers);
  });
  after(prototype, "getUniformLocation", (_, [program, name], location) => {
    const [array, index] = splitIndex(String(name));
    const sampler = programSamplers.get(program)?.get(array);
    if (sampler && location) samplerLocations.set(location, { sampler, index });
  });
  after(prototype, "uniform1i uniform1iv", (_, [location, value, offset = 0, length]) => {
    const { sampler, index = 0 } = samplerLocations.get(location) ?? {};
    if (!sampler) return;
    const units = value?.length
      ? Array.from(value).slice(offset, length ? offset + length : undefined)
      : [value];
    for (const [at, unit] of units.slice(0, sampler.units.length - index).entries())
      sampler.units[index + at] = unit | 0;
  });
}
