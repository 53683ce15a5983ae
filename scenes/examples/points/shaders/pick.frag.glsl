#define SHADER_NAME pick
// The node and the element, over the bright middle of each element.

uniform uint node;

in vec2 local;
flat in uint element;
out uvec4 ids;

void main() {
  if (dot(local, local) > 0.4) discard;
  ids = uvec4(node, element, 0, 0);
}
