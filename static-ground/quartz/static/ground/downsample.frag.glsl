#define SHADER_NAME downsample
// The 8x8 sample that the CSS wash is made from: each texel is the mean of a grid of taps over its part of the screen.

const int SIDE = 8;
const int TAPS = 8;

out vec4 colour;

void main() {
  vec3 sum = vec3(0.0);
  for (int i = 0; i < TAPS * TAPS; i++) {
    vec2 tap = (vec2(i % TAPS, i / TAPS) + 0.5) / float(TAPS);
    sum += screenColour((floor(gl_FragCoord.xy) + tap) / float(SIDE));
  }
  colour = vec4(sum / float(TAPS * TAPS), 1.0);
}
