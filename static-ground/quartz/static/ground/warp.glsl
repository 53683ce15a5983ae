// The two-phase warp, as the march samples it and the tile pre-pass bounds it.

uniform vec2 shifts;  // (phase - 0.5) * PERIOD for each phase, in seconds
uniform vec2 weights; // their triangle weights, which sum to 1
uniform vec3 ORIGIN;
uniform float F0, CUTOFF;
uniform int cells;    // slices of the slab's depth, at most 8: each has a bit in a tile's mask

// Where in the noise a point of the slab lies during one phase.
vec3 warped(vec3 point, vec2 flow, float shift) {
  return F0 * vec3(point.xy + flow * shift, point.z - midPlane()) + ORIGIN;
}
