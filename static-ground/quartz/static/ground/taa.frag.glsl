#define SHADER_NAME resolve
// Blends this frame's march into the history, which follows the flow.

uniform sampler2D marched, history;
uniform float dt, FLOW_MAX;
uniform int frames; // in the history, this one included
uniform bool showMotion;

out vec4 resolved;

// Pixels moved in `seconds`: the pattern travels against the flow.
vec2 project(vec2 flow, float seconds) {
  return -flow * seconds / (midPlane() * slopePerPixel());
}

void main() {
  ivec2 pixel = ivec2(gl_FragCoord.xy);
  vec4 now = texelFetch(marched, pixel, 0);
  vec4 least = now;
  vec4 most = now;
  for (int i = 0; i < 9; i++) {
    ivec2 beside = clamp(pixel + ivec2(i % 3, i / 3) - 1, ivec2(0), ivec2(resolution) - 1);
    vec4 neighbour = texelFetch(marched, beside, 0);
    least = min(least, neighbour);
    most = max(most, neighbour);
  }

  vec2 motion = project(flowAt(gl_FragCoord.xy), dt);
  vec2 uv = (gl_FragCoord.xy - motion) / resolution;
  vec4 before = clamp(textureLod(history, uv, 0.0), least, most);
  float alpha = uv == clamp(uv, 0.0, 1.0) ? max(1.0 / float(frames), 1.0 / 32.0) : 1.0;
  resolved = mix(before, now, alpha);

  // Full red is the fastest flow over a thirtieth of a second.
  if (showMotion) resolved = vec4(length(motion) / length(project(vec2(FLOW_MAX, 0.0), 1.0 / 30.0)), 0.0, 0.0, 1.0);
}
