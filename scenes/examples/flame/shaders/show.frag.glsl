#version 300 es
#define SHADER_NAME show
precision highp float;

uniform highp sampler2D density;
uniform float exposure;
out vec4 colour;

// The mean colour of a pixel's points, as bright as the logarithm of their number. The densest burn to white.
void main() {
  vec3 light = texelFetch(density, ivec2(gl_FragCoord.xy), 0).rgb;
  float points = light.r + light.g + light.b;
  float brightness = 0.3 * log(1.0 + exposure * points);
  vec3 hue = light / max(points, 1e-9);
  colour = vec4(pow(1.0 - exp(-6.0 * brightness * brightness * hue * hue), vec3(0.6)), 1.0);
}
