#define SHADER_NAME tiles
// The pre-pass: for each 8x8 tile, a mask of the depth cells where coverage may pass CUTOFF.

out vec4 maskBytes;

void main() {
  // Filtering keeps the flow at the tile's pixels between the extremes of these 4x4 texels.
  ivec2 first = ivec2(gl_FragCoord.xy) * (TILE / FLOW_TEXEL) - 1;
  ivec2 last = textureSize(flowMap, 0) - 1;
  vec2 least = texelFetch(flowMap, first + 1, 0).xy;
  vec2 most = least;
  for (int i = 0; i < 16; i++) {
    vec2 texel = texelFetch(flowMap, clamp(first + ivec2(i & 3, i >> 2), ivec2(0), last), 0).xy;
    least = min(least, texel);
    most = max(most, texel);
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
  maskBytes = vec4(uvec4(mask, mask >> 8, 0u, 0u) & 0xffu) / float(0xff);
}
