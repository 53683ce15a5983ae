// The end of the resolve: from the history to the colour on the screen, for the canvas and its 8x8 sample.

uniform sampler2D history;
uniform vec3 base;
uniform float LUMINANCE_MAX;

// The slot for stardust and depth of field: linear light in and out, after the history and before the clamp.
vec3 compositeStardust(vec3 light, vec2 uv) {
  return light;
}

// In sRGB.
vec3 screenColour(vec2 uv) {
  vec4 cloud = textureLod(history, uv, 0.0);
  vec3 light = compositeStardust(cloud.rgb + base * cloud.a, uv);

  // Dithering can add a level, which is 4% of the luminance here, so the clamp stays 5% short.
  float ceiling = 0.95 * LUMINANCE_MAX;
  light *= ceiling / max(dot(light, vec3(0.2126, 0.7152, 0.0722)), ceiling);

  return mix(12.92 * light, 1.055 * pow(light, vec3(1.0 / 2.4)) - 0.055, greaterThan(light, vec3(0.0031308)));
}
