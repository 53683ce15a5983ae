#version 300 es
#define SHADER_NAME step
#define HASH shifting
precision highp float;
precision highp int;

// Moves one point, whose state is x, y, and the shares of red and green in its light.
uniform highp sampler2D state;
uniform uint seed, pass;
// An even number.
uniform int moves;
// A column for each of the four transforms. `variations` are linear, spherical and bubble, and the last of
// `colours` is the fade.
uniform mat4x3 across, down, variations, colours;
// Of each transform or an earlier one.
uniform vec4 chances;
out vec4 next;

// Two generators. The finalisers of PCG and of MurmurHash3 give their constants.
uint shifting(uint bits) {
  bits = bits * 747796405u + 2891336453u;
  bits = (bits ^ (bits >> ((bits >> 28) + 4u))) * 277803737u;
  return bits ^ (bits >> 22);
}

uint folding(uint bits) {
  bits = (bits ^ (bits >> 16)) * 0x85ebca6bu;
  bits = (bits ^ (bits >> 13)) * 0xc2b2ae35u;
  return bits ^ (bits >> 16);
}

vec4 moved(vec4 point, float chosen) {
  // The chances rise, so this is 1 for the chosen transform and 0 for the others.
  vec4 isBefore = vec4(lessThan(vec4(chosen), chances));
  vec4 which = isBefore - vec4(0.0, isBefore.xyz);
  vec3 place = vec3(point.xy, 1.0), shares = variations * which, colour = colours * which;
  vec2 mapped = vec2(dot(across * which, place), dot(down * which, place));
  float squared = dot(mapped, mapped);
  float scale = shares.x + shares.y / (squared + 1e-6) + shares.z * 4.0 / (squared + 4.0);
  return vec4(scale * mapped, mix(point.zw, colour.xy, colour.z));
}

void main() {
  uvec2 index = uvec2(gl_FragCoord.xy);
  uint bits = HASH(HASH(seed * 0x9e3779b9u + pass) ^ (index.y << 16 | index.x));
  next = texelFetch(state, ivec2(index), 0);
  if (pass == 0u) next = vec4(vec2(bits >> 16, bits & 0xffffu) / 32768.0 - 1.0, 0.33, 0.33);
  for (int move = 0; move < moves; move += 2) {
    bits = HASH(bits + 1u);
    next = moved(moved(next, float(bits >> 16) / 65536.0), float(bits & 0xffffu) / 65536.0);
  }
}
