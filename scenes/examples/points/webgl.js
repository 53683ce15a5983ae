/** The WebGL2 backend: a pick pass, a half-float scene pass, and a tone-map to the canvas. */

import { ATTRIBUTES, KINDS } from "./scene.js";
import { shaderSource } from "./shaders.js";

/** @typedef {import("./scene.js").SceneNode} SceneNode */

/**
 * @param {WebGL2RenderingContext} gl
 * @param {string[]} vertex
 * @param {string[]} fragment
 */
async function link(gl, vertex, fragment) {
  const sources = await Promise.all([vertex, fragment].map((names) => shaderSource("header.glsl", ...names)));
  const program = gl.createProgram();
  const logs = [gl.VERTEX_SHADER, gl.FRAGMENT_SHADER].map((type, index) => {
    const shader = /** @type {WebGLShader} */ (gl.createShader(type));
    gl.shaderSource(shader, sources[index]);
    gl.compileShader(shader);
    gl.attachShader(program, shader);
    return gl.getShaderInfoLog(shader);
  });
  gl.linkProgram(program);
  if (!gl.getProgramParameter(program, gl.LINK_STATUS)) {
    throw new Error([...logs, gl.getProgramInfoLog(program)].join("\n"));
  }
  return program;
}

/**
 * One program for each kind of element, all with this fragment shader.
 * @param {WebGL2RenderingContext} gl
 * @param {string} fragment
 * @returns {Promise<Record<string, WebGLProgram>>}
 */
async function linkKinds(gl, fragment) {
  const programs = KINDS.map(async (kind) => [
    kind,
    await link(gl, ["element.glsl", `${kind}.vert.glsl`], [fragment]),
  ]);
  return Object.fromEntries(await Promise.all(programs));
}

/**
 * @param {WebGL2RenderingContext} gl
 * @param {SceneNode} node
 */
function upload(gl, node) {
  const array = gl.createVertexArray();
  gl.bindVertexArray(array);
  gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
  gl.bufferData(gl.ARRAY_BUFFER, node.vertices, gl.STATIC_DRAW);
  for (let index = 0; index < ATTRIBUTES; index++) {
    gl.enableVertexAttribArray(index);
    gl.vertexAttribPointer(index, 4, gl.FLOAT, false, 16 * ATTRIBUTES, 16 * index);
  }
  return array;
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {SceneNode[]} nodes
 * @returns {Promise<import("./main.js").Renderer>}
 */
export async function createRenderer(canvas, nodes) {
  const gl = canvas.getContext("webgl2", { alpha: false, antialias: false, depth: false });
  if (!gl?.getExtension("EXT_color_buffer_float")) throw new Error("This page needs WebGL2 float targets");
  const [scenePrograms, pickPrograms, toneMap] = await Promise.all([
    linkKinds(gl, "scene.frag.glsl"),
    linkKinds(gl, "pick.frag.glsl"),
    link(gl, ["screen.vert.glsl"], ["tonemap.frag.glsl"]),
  ]);
  const arrays = new Map(nodes.map((node) => [node, upload(gl, node)]));
  const [sceneTarget, pickTarget] = [gl.createFramebuffer(), gl.createFramebuffer()];
  /** @type {WebGLTexture[]} */
  let textures = [];

  /** @type {(target: WebGLFramebuffer, attachment: number, format: number) => WebGLTexture} */
  const attach = (target, attachment, format) => {
    const texture = gl.createTexture();
    gl.bindTexture(gl.TEXTURE_2D, texture);
    gl.texStorage2D(gl.TEXTURE_2D, 1, format, canvas.width, canvas.height);
    gl.bindFramebuffer(gl.FRAMEBUFFER, target);
    gl.framebufferTexture2D(gl.FRAMEBUFFER, attachment, gl.TEXTURE_2D, texture, 0);
    return texture;
  };

  /** @type {(programs: Record<string, WebGLProgram>, frame: import("./main.js").Frame) => void} */
  const drawNodes = (programs, { camera, nodes }) => {
    for (const node of nodes) {
      const program = programs[node.kind];
      const uniform = (/** @type {string} */ name) => gl.getUniformLocation(program, name);
      gl.useProgram(program);
      gl.uniformMatrix4fv(uniform("view"), false, camera.view);
      gl.uniformMatrix4fv(uniform("projection"), false, camera.projection);
      gl.uniform2fv(uniform("viewport"), camera.viewport);
      gl.uniform1f(uniform("pointSizeFactor"), camera.pointSizeFactor);
      gl.uniform1f(uniform("lineWidthScale"), camera.lineWidthScale);
      gl.uniform1f(uniform("splatFocal"), camera.splatFocal);
      gl.uniform1ui(uniform("node"), node.id);
      gl.bindVertexArray(arrays.get(node) ?? null);
      gl.drawArrays(gl.TRIANGLES, 0, node.vertexCount);
    }
  };

  return {
    resize() {
      for (const texture of textures) gl.deleteTexture(texture);
      // The scene's texture comes last, and so stays bound for the tone-map.
      textures = [
        attach(pickTarget, gl.COLOR_ATTACHMENT0, gl.RGBA32UI),
        attach(pickTarget, gl.DEPTH_ATTACHMENT, gl.DEPTH_COMPONENT32F),
        attach(sceneTarget, gl.COLOR_ATTACHMENT0, gl.RGBA16F),
      ];
      gl.viewport(0, 0, canvas.width, canvas.height);
    },

    draw(frame) {
      gl.bindFramebuffer(gl.FRAMEBUFFER, pickTarget);
      gl.clearBufferuiv(gl.COLOR, 0, [0, 0, 0, 0]);
      gl.clearBufferfv(gl.DEPTH, 0, [1]);
      gl.enable(gl.DEPTH_TEST);
      drawNodes(pickPrograms, frame);
      gl.disable(gl.DEPTH_TEST);

      gl.bindFramebuffer(gl.FRAMEBUFFER, sceneTarget);
      gl.clearBufferfv(gl.COLOR, 0, [0, 0, 0, 0]);
      gl.enable(gl.BLEND);
      gl.blendEquation(frame.blend === "max" ? gl.MAX : gl.FUNC_ADD);
      gl.blendFunc(gl.ONE, frame.blend === "normal" ? gl.ONE_MINUS_SRC_ALPHA : gl.ONE);
      drawNodes(scenePrograms, frame);
      gl.disable(gl.BLEND);

      gl.bindFramebuffer(gl.FRAMEBUFFER, null);
      gl.bindVertexArray(null);
      gl.useProgram(toneMap);
      gl.drawArrays(gl.TRIANGLES, 0, 3);
    },

    async pick(x, y) {
      const ids = new Uint32Array(4);
      gl.bindFramebuffer(gl.FRAMEBUFFER, pickTarget);
      gl.readPixels(x, canvas.height - 1 - y, 1, 1, gl.RGBA_INTEGER, gl.UNSIGNED_INT, ids);
      return ids;
    },
  };
}
