// Shared by the page and its worker.

globalThis.burn = (ms) => {
  for (const end = performance.now() + ms; performance.now() < end; );
};

/** Gives a context, and a function that draws a gradient with it. `more` ends its shader. */
globalThis.gradient = (canvas, more = "") => {
  const gl = canvas.getContext("webgl2", { antialias: false });
  const program = gl.createProgram();
  const sources = [
    [
      gl.VERTEX_SHADER,
      "void main() { gl_Position = vec4(vec2(gl_VertexID & 1, gl_VertexID >> 1) * 4. - 1., 0, 1); }",
    ],
    [
      gl.FRAGMENT_SHADER,
      `out highp vec4 colour; void main() { colour = vec4(gl_FragCoord.xy / 64., 0, 1); ${more} }`,
    ],
  ];
  for (const [kind, source] of sources) {
    const shader = gl.createShader(kind);
    gl.shaderSource(shader, `#version 300 es\n${source}`);
    gl.compileShader(shader);
    gl.attachShader(program, shader);
  }
  gl.linkProgram(program);
  gl.useProgram(program);
  return [gl, () => gl.drawArrays(gl.TRIANGLES, 0, 3)];
};

globalThis.loop = (each, frame = 0) =>
  requestAnimationFrame(() => {
    each(frame);
    loop(each, frame + 1);
  });

/** Gives a function that draws squares, by the same calls at each level. */
globalThis.shadows = (canvas) => {
  const context = Object.assign(canvas.getContext("2d"), { shadowColor: "red", shadowBlur: level * 12 });
  return (frame) => {
    context.clearRect(0, 0, 64, 64);
    for (let at = 0; at < 60; at++) context.fillRect(at, 30 + 20 * Math.sin(at + frame), 9, 9);
  };
};
