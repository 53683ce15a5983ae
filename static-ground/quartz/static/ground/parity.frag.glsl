#define SHADER_NAME parity
// Evaluates one function on the device. A row is a case, and a column is one scalar of its result.
// parity.js defines CALL, which calls the function, and RESULTS, the bits of what it gave.

uniform highp usampler2D cases;

out uvec4 bits;

uint argument(int index) {
  return texelFetch(cases, ivec2(index, gl_FragCoord.y), 0).x;
}

void main() {
  CALL;
  uint results[] = uint[](RESULTS);
  bits = uvec4(results[int(gl_FragCoord.x)]);
}
