#define SHADER_NAME march
// One jittered sample in each stratum of the slab, skipping the cells that the pre-pass proved empty.

uniform sampler2D tileMasks;
uniform int S, strata;
uniform bool culling;
uniform bool counting; // write what the ray cost instead of what it saw
uniform vec2 jitter;
uniform float K, CURL, STREAK, FLOW_MAX, GLOW, intensity;
uniform vec3 nebula0, nebula1, nebula2;

out vec4 cloud; // light and transmittance

vec3 hueOf(vec2 heading) {
  vec3 cool = mix(nebula1, nebula2, smoothstep(-0.3, 0.9, heading.y));
  return mix(cool, nebula0, smoothstep(-0.1, 0.8, heading.x));
}

void main() {
  vec2 pixel = gl_FragCoord.xy;
  vec2 slope = slopeAt(pixel);
  vec2 flow = flowAt(pixel);
  float start = fract(jitter.x + dither(pixel + floor(8.0 * jitter.y)));
  uint mask = culling ? uint(round(texelFetch(tileMasks, ivec2(pixel) / TILE, 0).x * float(0xff))) : 0xffu;

  float stride = length(vec3(slope, 1.0)) * (Z1 - Z0) / float(strata);
  float transmittance = 1.0;
  int spent = 0;
  bool unfinished = false;

  for (int stratum = 0; stratum < strata && transmittance > 0.02; stratum++) {
    float depth = (float(stratum) + start) / float(strata);
    int cell = min(int(depth * float(cells)), cells - 1);
    vec3 point = vec3(slope, 1.0) * mix(Z0, Z1, depth);

    // Two phases of coverage, then the detail where there is cloud. One call site compiles fastest.
    int wanted = (mask >> cell & 1u) == 1u ? 2 : 0;
    float coverage = 0.0;
    float density = 0.0;
    int taken = 0;
    for (; taken < min(wanted, S - spent); taken++) {
      bool detail = taken == 2;
      vec3 at = warped(point, flow, detail ? STREAK : taken == 0 ? shifts.x : shifts.y);
      float noise = cultmath_snoise(detail ? 4.0 * at + vec3(CURL * coverage, 0.0, 0.0) : at);
      if (detail) {
        float ridge = 1.0 - abs(noise);
        density = K * (coverage - CUTOFF) * mix(0.6, 1.0, ridge * ridge * ridge);
      } else {
        coverage += noise * (taken == 0 ? weights.x : weights.y);
        if (taken == 1 && coverage > CUTOFF) wanted = 3;
      }
    }
    spent += taken;
    unfinished = unfinished || taken < wanted;
    transmittance *= exp(-density * stride);
  }

  // Cloud glows by the square of its opacity, which feathers its edges and lifts its ridges.
  float opacity = 1.0 - transmittance;
  vec3 light = hueOf(flow / FLOW_MAX) * GLOW * intensity * opacity * opacity;
  cloud = counting ? vec4(float(spent) / float(0xff), unfinished, 0.0, 0.0) : vec4(light, transmittance);
}
