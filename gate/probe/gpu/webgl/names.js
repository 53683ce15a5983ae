/** What a fragment shader says of itself. */

/** @type {(name: string, source: string) => string} */
const definedAs = (name, source) =>
  new RegExp(`^\\s*#define[ \\t]+${name}[ \\t]+(\\S+)`, "m").exec(source)?.[1] ?? "";

/** @param {string} source */
export const shaderNameOf = (source) => definedAs("SHADER_NAME", source);

/**
 * Its name, or else the type of its three.js material.
 * @param {string} source
 */
export const materialOf = (source) => shaderNameOf(source) || definedAs("SHADER_TYPE", source);

/** @type {[RegExp, string][]} The shaders of three.js's add-ons that have no name, by a uniform of theirs. */
const ADD_ON_ROLES = [
  [/\bluminosityThreshold\b/, "bloom threshold"],
  [/\bgaussianCoefficients\b/, "bloom blur"],
  [/\bbloomStrength\b/, "bloom composite"],
  [/\bshadow_pass\b/, "shadow blur"],
];

/**
 * What a three.js shader with no name is for. Empty for any other.
 * @param {string} source
 */
export function roleOf(source) {
  const type = definedAs("SHADER_TYPE", source);
  if (/^Mesh(Depth|Distance)Material$/.test(type)) return "shadow or depth map";
  if (/^(Mesh|Line|Points|Sprite|Shadow)/.test(type)) return "scene";
  return type && (ADD_ON_ROLES.find(([uniform]) => uniform.test(source))?.[1] ?? type);
}
