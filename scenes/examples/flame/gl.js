/** The context, its programs and its float targets. */

export const canvas = /** @type {HTMLCanvasElement} */ (document.querySelector("canvas"));
const context = canvas.getContext("webgl2", { alpha: false, antialias: false, depth: false });
if (!context?.getExtension("EXT_color_buffer_float") || !context.getExtension("EXT_float_blend")) {
  throw new Error("The flame needs WebGL2, and blending into float targets");
}
export const gl = context;

/**
 * @param {number} type
 * @param {string} file
 */
async function compile(type, file) {
  const shader = /** @type {WebGLShader} */ (gl.createShader(type));
  gl.shaderSource(shader, await (await fetch(`shaders/${file}.glsl`)).text());
  gl.compileShader(shader);
  if (!gl.getShaderParameter(shader, gl.COMPILE_STATUS)) throw new Error(`${gl.getShaderInfoLog(shader)}`);
  return shader;
}

/**
 * Gives a function that puts the program to use, and in turn gives one that finds its uniforms.
 * @param {string} vertex
 * @param {string} fragment
 */
export async function program(vertex, fragment) {
  const linked = gl.createProgram();
  const stages = [
    compile(gl.VERTEX_SHADER, `${vertex}.vert`),
    compile(gl.FRAGMENT_SHADER, `${fragment}.frag`),
  ];
  for (const shader of await Promise.all(stages)) gl.attachShader(linked, shader);
  gl.linkProgram(linked);
  if (!gl.getProgramParameter(linked, gl.LINK_STATUS)) throw new Error(`${gl.getProgramInfoLog(linked)}`);
  return () => {
    gl.useProgram(linked);
    return (/** @type {string} */ name) => gl.getUniformLocation(linked, name);
  };
}

/**
 * @param {number} format
 * @param {number} width
 * @param {number} height
 */
export function target(format, width, height) {
  const [texture, framebuffer] = [gl.createTexture(), gl.createFramebuffer()];
  gl.bindTexture(gl.TEXTURE_2D, texture);
  gl.texStorage2D(gl.TEXTURE_2D, 1, format, width, height);
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.NEAREST);
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MAG_FILTER, gl.NEAREST);
  gl.bindFramebuffer(gl.FRAMEBUFFER, framebuffer);
  gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, texture, 0);
  return { texture, framebuffer };
}
