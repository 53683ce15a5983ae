// A disc, never much thinner than a pixel.

uniform float pointSizeFactor;

void main() {
  vec4 clip = projection * view * vec4(place.xyz, 1.0);
  float radius = place.w * pointSizeFactor / clip.w;
  float widened = length(vec2(radius, 1.2));
  emit(clip, corner() * widened, corner(), (radius * radius) / (widened * widened));
}
