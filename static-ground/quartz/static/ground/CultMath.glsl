// The part of CultMath that the ground calls, written for ground-gate under CultLib's names. Not vendored.
// An interval is (lo, hi). static-ground/src/maths.rs is this file in Rust, operation for operation.

// x mod m for whole numbers. The half keeps a rounded quotient on the right side of every multiple of m.
vec4 cultmath_wrap(vec4 x, float m) {
  return x - m * floor((x + 0.5) * (1.0 / m));
}

// (34 v + 10) v mod 289 for v in 0..578. Centring v first keeps the product exact.
vec4 cultmath_permute(vec4 v) {
  v -= 289.0;
  return cultmath_wrap((34.0 * v + 10.0) * v, 289.0);
}

// 3D simplex noise in -1..1, after McEwan and Gustavson. Each vec4 holds one number for each of the four corners.
float cultmath_snoise(vec3 p) {
  vec3 cell = floor(p + (p.x + p.y + p.z) * (1.0 / 3.0));
  vec3 d = p - cell + (cell.x + cell.y + cell.z) * (1.0 / 6.0);

  // The corners step along the axes in the order of d's components, largest first.
  vec3 ahead = vec3(d.x >= d.y, d.y >= d.z, d.z > d.x);
  vec3 second = min(ahead, 1.0 - ahead.zxy);
  vec3 third = max(ahead, 1.0 - ahead.zxy);
  vec4 stepX = vec4(0.0, second.x, third.x, 1.0);
  vec4 stepY = vec4(0.0, second.y, third.y, 1.0);
  vec4 stepZ = vec4(0.0, second.z, third.z, 1.0);
  vec4 unskew = vec4(0.0, 1.0 / 6.0, 1.0 / 3.0, 0.5);
  vec4 dx = d.x - stepX + unskew;
  vec4 dy = d.y - stepY + unskew;
  vec4 dz = d.z - stepZ + unskew;

  vec4 lattice = cultmath_wrap(vec4(cell, 0.0), 289.0);
  vec4 mixed = cultmath_permute(lattice.z + stepZ);
  mixed = cultmath_permute(mixed + lattice.y + stepY);
  mixed = cultmath_permute(mixed + lattice.x + stepX);

  // Gradients in fourteenths, so that whole numbers decide which ones fold. On the rim, those with x > 0 do.
  vec4 j = cultmath_wrap(mixed, 49.0);
  vec4 row = floor((j + 0.5) * (1.0 / 7.0));
  vec4 gx = 4.0 * row - 13.0;
  vec4 gy = 4.0 * (j - 7.0 * row) - 13.0;
  vec4 gz = 14.0 - abs(gx) - abs(gy);
  vec4 fold = 14.0 * step(gz, 0.5 * sign(gx));
  gx -= fold * sign(gx);
  gy -= fold * sign(gy);
  vec4 scale = 1.79284291400159 - (0.85373472095314 / 196.0) * (gx * gx + gy * gy + gz * gz);

  vec4 falloff = max(0.5 - (dx * dx + dy * dy + dz * dz), 0.0);
  falloff *= falloff;
  vec4 part = falloff * falloff * scale * (gx * dx + gy * dy + gz * dz);
  return (105.0 / 14.0) * (part.x + part.y + part.z + part.w);
}

vec2 cultmath_iv_add(vec2 a, vec2 b) {
  return a + b;
}

vec2 cultmath_iv_scale(vec2 a, float s) {
  vec2 ends = a * s;
  return vec2(min(ends.x, ends.y), max(ends.x, ends.y));
}

// Encloses the noise within `radius` of `centre`. 7.964 bounds its slope, as CultLib measured it.
vec2 cultmath_iv_snoise_ball(vec3 centre, float radius) {
  float reach = 7.964 * radius;
  return clamp(cultmath_snoise(centre) + vec2(-reach, reach), -1.0, 1.0);
}
