#define SHADER_NAME tonemap
// Exposes the scene over a night sky, and encodes it for the screen.

uniform highp sampler2D scene;

out vec4 pixel;

void main() {
  vec3 light = texelFetch(scene, ivec2(gl_FragCoord.xy), 0).rgb + vec3(0.0002, 0.0003, 0.001);
  pixel = vec4(pow(1.0 - exp(-1.4 * light), vec3(1.0 / 2.2)), 1.0);
}
