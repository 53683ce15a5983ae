#version 300 es
#define SHADER_NAME step
#define HASH shifting
precision highp float;
precision highp int;

// One move of one point. Its state is x, y, and the shares of red and green in its light.
const int TRANSFORMS = 4;
uniform highp sampler2D state;
uniform uint seed, move;
uniform vec3 across[TRANSFORMS], down[TRANSFORMS];
// The shares of linear, spherical and bubble; then the chance of this transform or an earlier one.
uniform vec4 variations[TRANSFORMS];
uniform vec4 colours[TRANSFORMS];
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

float unit(uint bits) {
  return float(bits >> 8) / 16777216.0;
}

void main() {
  uvec2 index = uvec2(gl_FragCoord.xy);
  uint bits = HASH(HASH(HASH(seed) + move) ^ HASH(index.y << 16 | index.x));
  vec4 point = texelFetch(state, ivec2(index), 0);
  vec3 p = vec3(point.xy, 1.0);
  vec2 moved = vec2(0.0);
  vec4 shares = vec4(0.0), colour = vec4(0.0);
  for (int at = TRANSFORMS - 1; at >= 0; at--) {
    if (at == TRANSFORMS - 1 || unit(bits) < variations[at].w) {
      moved = vec2(dot(across[at], p), dot(down[at], p));
      shares = variations[at];
      colour = colours[at];
    }
  }
  float squared = dot(moved, moved);
  moved *= shares.x + shares.y / (squared + 1e-6) + shares.z * 4.0 / (squared + 4.0);
  next = vec4(moved, mix(point.zw, colour.xy, colour.w));
  if (move < 2u) next = vec4(unit(bits) * 2.0 - 1.0, unit(HASH(bits + 1u)) * 2.0 - 1.0, 0.33, 0.33);
}
