#define SHADER_NAME tiles
// The pre-pass: for each 8x8 tile, a mask of the depth cells where coverage may pass CUTOFF.

out float maskByte;

void main() {
  // The flow is bilinear between texel centres, so its extremes lie on those or on the tile's outermost pixels.
  const vec4 KNOTS = vec4(0.5, 2.0, 6.0, 7.5);
  vec2 corner = floor(gl_FragCoord.xy) * float(TILE);
  vec2 least = flowAt(corner + KNOTS.xx);
  vec2 most = least;
  for (int i = 1; i < 16; i++) {
    vec2 knot = flowAt(corner + vec2(KNOTS[i & 3], KNOTS[i >> 2]));
    least = min(least, knot);
    most = max(most, knot);
  }
  vec2 flow = 0.5 * (most + least);
  vec2 flowSpread = 0.5 * (most - least);

  vec2 slope = slopeAt(gl_FragCoord.xy * float(TILE));
  float slopeSpread = 0.5 * float(TILE - 1) * slopePerPixel();
  float halfDepth = 0.5 * (Z1 - Z0) / float(cells);

  uint mask = 0u;
  for (int cell = 0; cell < cells; cell++) {
    float z = Z0 + float(2 * cell + 1) * halfDepth;
    vec2 across = slopeSpread * (z + halfDepth) + abs(slope) * halfDepth;
    vec2 coverage = vec2(0.0);
    for (int phase = 0; phase < 2; phase++) {
      float radius = F0 * length(vec3(across + flowSpread * abs(shifts[phase]), halfDepth));
      vec2 noise = cultmath_iv_snoise_ball(warped(vec3(slope * z, z), flow, shifts[phase]), radius);
      coverage = cultmath_iv_add(coverage, cultmath_iv_scale(noise, weights[phase]));
    }
    if (coverage.y > CUTOFF) mask |= 1u << cell;
  }
  maskByte = float(mask) / float(0xff);
}
