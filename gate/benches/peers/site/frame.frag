#version 300 es
precision highp float;
uniform float phase;
out vec4 colour;

void main() {
  colour = vec4(0.5 + 0.4 * sin(gl_FragCoord.xyx * vec3(0.011, 0.017, 0.005) + phase), 1.0);
}
