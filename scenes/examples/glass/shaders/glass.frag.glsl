#define SHADER_NAME glass
// A rounded pane that refracts the picture: convex at curvature 1, concave at -1.

uniform vec2 resolution;
uniform float gloss;
uniform float curvature;

out vec4 light;

const vec2 HALF_SIZE = vec2(1.15, 0.68);
const float CORNER = 0.2;
const float THICKNESS = 0.8;
const vec3 EYE = vec3(0.0, 0.0, 3.5);

vec3 behind(vec2 at, float blur) {
#ifdef REGION_ATLAS
  // The pane's own region, which a ray may not leave.
  at = vec2(0.3, -0.1) + 0.6 * clamp(at, -HALF_SIZE, HALF_SIZE);
#endif
  return picture(at, blur);
}

void main() {
  float pixel = 2.0 / resolution.y;
  vec2 at = (gl_FragCoord.xy - 0.5 * resolution) * pixel;
  vec2 corner = abs(at) - HALF_SIZE + CORNER;
  float inside = CORNER - length(max(corner, 0.0)) - min(max(corner.x, corner.y), 0.0);
  float coverage = smoothstep(-pixel, pixel, inside);
  float edge = 1.0 - smoothstep(0.0, HALF_SIZE.y, inside);

  float bevel = 1.0 - smoothstep(0.0, 0.16, inside);
  vec3 n = normalize(vec3(curvature * at * (0.08 + 0.4 * bevel * bevel), 1.0));
  vec3 v = normalize(EYE - vec3(at, 0.0));
  vec3 bent = refract(-v, n, 1.0 / 1.5);
  vec3 pane = behind(at + THICKNESS * (bent.xy / -bent.z - v.xy / -v.z), pixel) * vec3(0.86, 0.97, 1.0);
  pane += vec3(0.1, 0.12, 0.17) * exp(-90.0 * abs(inside));
#ifndef REGION_ATLAS
  pane += clamp(gloss, 0.0, 1.0) * reflection(n, v, edge);
#endif

  light = vec4(mix(picture(at, pixel), pane, coverage), 1.0);
}
