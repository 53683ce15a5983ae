/** Full-screen passes and their targets on WebGL2. */

/** @typedef {{ framebuffer: WebGLFramebuffer | null, width: number, height: number }} Surface */
/** @typedef {Surface & { texture: WebGLTexture }} Target */
/** @typedef {Record<string, number | boolean | number[] | Target>} Uniforms */
/** @typedef {(surface: Surface, uniforms: Uniforms) => void} Pass */

const HEADER = "#version 300 es\nprecision highp float;\nprecision highp int;\nprecision highp sampler2D;\n";

/**
 * Fetches a file that lies beside this one.
 * @param {string} name
 */
export async function fetchText(name) {
  const response = await fetch(new URL(name, import.meta.url));
  if (!response.ok) throw new Error(`ground: ${response.url} answered ${response.status}`);
  return response.text();
}

/**
 * Compiles a pass, or throws with the compiler's message, in which `2:14` is line 14 of `fragments[2]`.
 * @param {WebGL2RenderingContext} gl
 * @param {string} name
 * @param {string} vertex
 * @param {string[]} fragments
 * @returns {Pass}
 */
export function createPass(gl, name, vertex, fragments) {
  const program = gl.createProgram();
  /** @type {(type: number, parts: string[]) => WebGLShader} */
  const attach = (type, parts) => {
    const shader = /** @type {WebGLShader} */ (gl.createShader(type));
    gl.shaderSource(shader, HEADER + parts.map((part, index) => `#line 1 ${index}\n${part}\n`).join(""));
    gl.compileShader(shader);
    gl.attachShader(program, shader);
    return shader;
  };
  const shaders = [attach(gl.VERTEX_SHADER, [vertex]), attach(gl.FRAGMENT_SHADER, fragments)];
  gl.linkProgram(program);
  if (!gl.getProgramParameter(program, gl.LINK_STATUS)) {
    const log =
      shaders.map((shader) => gl.getShaderInfoLog(shader)).join("") || gl.getProgramInfoLog(program);
    throw new Error(`ground: ${name} did not compile: ${log?.replaceAll("\0", "").trim()}`);
  }

  const active = Array.from({ length: gl.getProgramParameter(program, gl.ACTIVE_UNIFORMS) }, (_, index) => {
    const { name, type } = /** @type {WebGLActiveInfo} */ (gl.getActiveUniform(program, index));
    return { name, type, location: gl.getUniformLocation(program, name) };
  });

  return (surface, uniforms) => {
    gl.bindFramebuffer(gl.FRAMEBUFFER, surface.framebuffer);
    gl.viewport(0, 0, surface.width, surface.height);
    gl.useProgram(program);
    let unit = 0;
    for (const { name, type, location } of active) {
      const value = uniforms[name];
      if (Array.isArray(value)) gl[value.length === 2 ? "uniform2fv" : "uniform3fv"](location, value);
      else if (typeof value === "object") {
        gl.activeTexture(gl.TEXTURE0 + unit);
        gl.bindTexture(gl.TEXTURE_2D, value.texture);
        gl.uniform1i(location, unit++);
      } else gl[type === gl.FLOAT ? "uniform1f" : "uniform1i"](location, Number(value));
    }
    gl.drawArrays(gl.TRIANGLES, 0, 3);
  };
}

/**
 * @param {WebGL2RenderingContext} gl
 * @param {number} format
 * @param {number} width
 * @param {number} height
 * @param {number} filter
 * @returns {Target}
 */
export function createTarget(gl, format, width, height, filter = gl.LINEAR) {
  const texture = gl.createTexture();
  gl.bindTexture(gl.TEXTURE_2D, texture);
  gl.texStorage2D(gl.TEXTURE_2D, 1, format, width, height);
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, filter);
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MAG_FILTER, filter);
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_WRAP_S, gl.CLAMP_TO_EDGE);
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_WRAP_T, gl.CLAMP_TO_EDGE);
  const framebuffer = gl.createFramebuffer();
  gl.bindFramebuffer(gl.FRAMEBUFFER, framebuffer);
  gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, texture, 0);
  return { texture, framebuffer, width, height };
}

/**
 * @param {WebGL2RenderingContext} gl
 * @param {Target} target
 */
export function deleteTarget(gl, { texture, framebuffer }) {
  gl.deleteFramebuffer(framebuffer);
  gl.deleteTexture(texture);
}
