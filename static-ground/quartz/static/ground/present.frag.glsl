#define SHADER_NAME present
// Draws the canvas. Gradients this dark would band in 8 bits without the dither.

uniform bool showMotion;

out vec4 colour;

void main() {
  vec2 uv = gl_FragCoord.xy / resolution;
  vec3 dithered = screenColour(uv) + (dither(gl_FragCoord.xy) - 0.5) / float(0xff);
  colour = vec4(showMotion ? textureLod(history, uv, 0.0).rgb : dithered, 1.0);
}
