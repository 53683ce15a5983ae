// What the three vertex shaders share. Each element is a quad that faces the screen.

layout(location = 0) in vec4 place; // Position and size.
layout(location = 1) in vec3 reach;
layout(location = 2) in vec4 tint;

uniform mat4 view;
uniform mat4 projection;
uniform vec2 viewport;

out vec2 local; // The element covers the unit disc of this.
out vec4 colour;
flat out uint element;

vec2 corner() {
  const vec2 corners[6] = vec2[](vec2(-1, -1), vec2(1, -1), vec2(1, 1), vec2(-1, -1), vec2(1, 1), vec2(-1, 1));
  return corners[gl_VertexID % 6];
}

// Moves a clip-space point by some pixels. `gain` dims what was widened to stay visible.
void emit(vec4 clip, vec2 pixels, vec2 within, float gain) {
  gl_Position = clip + vec4(2.0 * pixels / viewport * clip.w, 0.0, 0.0);
  local = within;
  colour = vec4(tint.rgb, tint.a * gain);
  element = uint(gl_VertexID / 6);
}
