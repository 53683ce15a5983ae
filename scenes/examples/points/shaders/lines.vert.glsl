// A ribbon from `place` along `reach`, never much thinner than a pixel.

uniform float lineWidthScale;

void main() {
  vec4 start = projection * view * vec4(place.xyz, 1.0);
  vec4 end = projection * view * vec4(place.xyz + reach, 1.0);
  vec2 along = normalize((end.xy / end.w - start.xy / start.w) * viewport);
  vec4 clip = corner().x < 0.0 ? start : end;
  float width = place.w * lineWidthScale / clip.w;
  float widened = length(vec2(width, 1.2));
  emit(clip, vec2(-along.y, along.x) * corner().y * widened, vec2(0.0, corner().y), width / widened);
}
