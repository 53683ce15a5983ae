#define SHADER_NAME encode
// Converts linear light to sRGB.

uniform highp sampler2D light;

out vec4 pixel;

void main() {
  vec3 linear = texelFetch(light, ivec2(gl_FragCoord.xy), 0).rgb;
  vec3 curve = 1.055 * pow(linear, vec3(1.0 / 2.4)) - 0.055;
  pixel = vec4(mix(curve, 12.92 * linear, lessThan(linear, vec3(0.0031308))), 1.0);
}
