#version 300 es
#define SHADER_NAME density
precision highp float;

flat in vec3 colour;
out vec4 light;

void main() {
  light = vec4(colour, 0.0);
}
