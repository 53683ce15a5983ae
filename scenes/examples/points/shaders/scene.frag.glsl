#define SHADER_NAME scene
// Premultiplied light with a Gaussian profile.

in vec2 local;
in vec4 colour;
out vec4 light;

void main() {
  float distance2 = dot(local, local);
  if (distance2 > 1.0) discard;
  light = vec4(colour.rgb, 1.0) * colour.a * exp(-4.5 * distance2);
}
