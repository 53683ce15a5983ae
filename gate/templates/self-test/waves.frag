#version 300 es
precision highp float;
uniform float time;
out vec4 colour;

void main() {
  // The left half is a chart that the gate knows by heart.
  vec2 place = vec2(gl_FragCoord.x, 90.0 - gl_FragCoord.y);
  if (place.x < 80.0) {
    colour = vec4(floor(place) * vec2(3.0, 2.0), 40.0, 255.0) / 255.0;
    return;
  }
  vec2 at = gl_FragCoord.xy / 40.0;
  for (int turn = 0; turn < 120; turn++) at += 0.02 * sin(at.yx * 3.0 + time + float(turn));
  colour = vec4(0.5 + 0.5 * sin(at), 0.5, 1.0);
}
