// The light that the pane reflects: a rectangular lamp above the viewer's left shoulder.

const vec2 LAMP_CENTRE = vec2(-0.2, 0.1);
const vec2 LAMP_HALF_SIZE = vec2(0.16, 0.09);

// `n` is the normal, `v` points at the eye, and `edge` runs from 0 at the centre to 1 at the rim.
float reflection(vec3 n, vec3 v, float edge) {
  vec3 ray = reflect(-v, n);
  vec2 offset = abs(ray.xy / max(ray.z, 0.01) - LAMP_CENTRE) / LAMP_HALF_SIZE;
  float reach = max(offset.x, offset.y);
  float sharp = 0.12 * (1.0 - smoothstep(0.45, 1.15, reach));
  return sharp;
}
