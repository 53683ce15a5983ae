// Hills at dusk, in linear light. The view is 2 high, with 0 at its centre; `blur` is the size of a pixel.

vec3 picture(vec2 at, float blur) {
  float sun = distance(at, vec2(0.55, 0.02));
  vec3 colour = mix(vec3(0.30, 0.075, 0.06), vec3(0.012, 0.018, 0.07), smoothstep(-0.35, 0.6, at.y));
  colour += vec3(0.55, 0.2, 0.05) * exp(-4.0 * sun);
  colour = mix(vec3(1.0, 0.68, 0.32), colour, smoothstep(-blur, blur, sun - 0.17));

  for (float ridge = 0.0; ridge < 5.0; ridge++) {
    float x = at.x * (2.3 - 0.25 * ridge) + 2.4 * ridge;
    float height = -0.1 - 0.16 * ridge + 0.08 * sin(x) + 0.035 * sin(2.7 * x + ridge) + 0.01 * sin(7.1 * x);
    vec3 hill = vec3(0.11, 0.035, 0.07) * pow(vec3(0.42, 0.56, 0.62), vec3(ridge));
    float mist = 1.0 + 2.5 * clamp(height - at.y, 0.0, 0.4);
    colour = mix(hill * mist, colour, smoothstep(-blur, blur, at.y - height));
  }
  return colour;
}
