#version 300 es

uniform highp sampler2D state;
// The centre, and the scale along each axis.
uniform vec4 view;
uniform float light;
flat out vec3 colour;

void main() {
  int width = textureSize(state, 0).x;
  vec4 point = texelFetch(state, ivec2(gl_VertexID % width, gl_VertexID / width), 0);
  gl_Position = vec4((point.xy - view.xy) * view.zw, 0.0, 1.0);
  gl_PointSize = 1.0;
  colour = light * vec3(point.zw, 1.0 - point.z - point.w);
}
