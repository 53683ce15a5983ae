#define SHADER_NAME flow
// The one owner of motion: two slow noises over the slab's mid-plane, at most FLOW_MAX long.

uniform float FLOW_MAX, FLOW_FREQUENCY;
uniform vec3 FLOW_ORIGIN;
uniform vec2 orbit; // the flow changes by circling through the noise, so it never jumps

out vec2 flow;

void main() {
  vec2 point = slopeAt(gl_FragCoord.xy * float(FLOW_TEXEL)) * midPlane();
  vec3 at = vec3(point * FLOW_FREQUENCY, 0.0) + vec3(0.0, orbit) + FLOW_ORIGIN;
  vec2 noise = vec2(0.0);
  for (int channel = 0; channel < 2; channel++) {
    noise = vec2(noise.y, cultmath_snoise(at));
    at.z += 17.0;
  }
  flow = FLOW_MAX * noise / max(1.0, length(noise));
}
