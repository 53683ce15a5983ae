// What the passes share: the camera, the flow texture's layout and a per-pixel dither.

uniform vec2 resolution;
uniform float VIEW, Z0, Z1;
uniform sampler2D flowMap;

const int FLOW_TEXEL = 4;
const int TILE = 8;

// How far a ray leans for each pixel from the centre. Every shape of screen sees the same area of the slab.
float slopePerPixel() {
  return VIEW * inversesqrt(resolution.x * resolution.y);
}

// The ray through a pixel reaches (slope * z, z).
vec2 slopeAt(vec2 pixel) {
  return (pixel - 0.5 * resolution) * slopePerPixel();
}

float midPlane() {
  return 0.5 * (Z0 + Z1);
}

vec2 flowAt(vec2 pixel) {
  return textureLod(flowMap, pixel / vec2(FLOW_TEXEL * textureSize(flowMap, 0)), 0.0).xy;
}

// Jimenez's interleaved gradient noise: each 3x3 block of pixels spreads evenly over 0..1.
float dither(vec2 pixel) {
  return fract(52.9829189 * fract(dot(pixel, vec2(0.06711056, 0.00583715))));
}
