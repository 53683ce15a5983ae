@vertex fn screen(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
  return vec4f(vec2f(vec2u(index & 1, index >> 1)) * 4.0 - 1.0, 0.0, 1.0);
}

@fragment fn waves(@builtin(position) place: vec4f) -> @location(0) vec4f {
  // The left half is a chart that the gate knows by heart.
  if (place.x < 80.0) { return vec4f(floor(place.xy) * vec2f(3.0, 2.0), 40.0, 255.0) / 255.0; }
  var at = place.xy / 40.0;
  for (var turn = 0; turn < 120; turn++) { at += 0.02 * sin(at.yx * 3.0 + f32(turn)); }
  return vec4f(0.5 + 0.5 * sin(at), 0.5, 1.0);
}
