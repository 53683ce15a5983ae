/** Draws the pane in linear light to a half-float target, then converts it to sRGB on the canvas. */

const canvas = /** @type {HTMLCanvasElement} */ (document.querySelector("canvas"));
const query = new URLSearchParams(location.search);
const context = canvas.getContext("webgl2", { alpha: false, antialias: false, depth: false });
if (!context?.getExtension("EXT_color_buffer_float")) throw new Error("The glass needs WebGL2 float targets");
const gl = context;

/**
 * A shader made of these files of `shaders/`.
 * @param {number} type
 * @param {string[]} chunks
 */
async function compile(type, chunks) {
  const read = async (/** @type {string} */ chunk) => (await fetch(`shaders/${chunk}.glsl`)).text();
  const shader = /** @type {WebGLShader} */ (gl.createShader(type));
  gl.shaderSource(shader, (await Promise.all(["header", ...chunks].map(read))).join("\n"));
  gl.compileShader(shader);
  if (!gl.getShaderParameter(shader, gl.COMPILE_STATUS)) throw new Error(`${gl.getShaderInfoLog(shader)}`);
  return shader;
}

/** @param {string[]} chunks */
async function screenProgram(...chunks) {
  const program = gl.createProgram();
  const stages = [compile(gl.VERTEX_SHADER, ["screen.vert"]), compile(gl.FRAGMENT_SHADER, chunks)];
  for (const shader of await Promise.all(stages)) gl.attachShader(program, shader);
  gl.linkProgram(program);
  if (!gl.getProgramParameter(program, gl.LINK_STATUS)) throw new Error(`${gl.getProgramInfoLog(program)}`);
  return program;
}

const variant = query.get("variant") === "atlas" ? ["atlas"] : [];
const [glass, encode] = await Promise.all([
  screenProgram(...variant, "picture", "reflection", "glass.frag"),
  screenProgram("encode.frag"),
]);

/** The query sets these, past the sliders' ends if it likes, and then the sliders do. */
const settings = new Map();
for (const slider of document.querySelectorAll("input")) {
  const value = query.get(slider.name) ?? slider.value;
  settings.set(slider.name, Number(value));
  slider.value = value;
  slider.addEventListener("input", () => settings.set(slider.name, slider.valueAsNumber));
}

const [target, light] = [gl.createFramebuffer(), gl.createTexture()];

function resize() {
  const [width, height] = [innerWidth, innerHeight].map((side) => Math.round(side * devicePixelRatio));
  Object.assign(canvas, { width, height });
  gl.viewport(0, 0, width, height);
  gl.bindTexture(gl.TEXTURE_2D, light);
  gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA16F, width, height, 0, gl.RGBA, gl.HALF_FLOAT, null);
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.NEAREST);
  gl.bindFramebuffer(gl.FRAMEBUFFER, target);
  gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, light, 0);
}

function draw() {
  gl.bindFramebuffer(gl.FRAMEBUFFER, target);
  gl.useProgram(glass);
  gl.uniform2f(gl.getUniformLocation(glass, "resolution"), canvas.width, canvas.height);
  for (const [name, value] of settings) gl.uniform1f(gl.getUniformLocation(glass, name), value);
  gl.drawArrays(gl.TRIANGLES, 0, 3);

  gl.bindFramebuffer(gl.FRAMEBUFFER, null);
  gl.useProgram(encode);
  gl.drawArrays(gl.TRIANGLES, 0, 3);
  requestAnimationFrame(draw);
}

addEventListener("resize", resize);
resize();
requestAnimationFrame(draw);
