// The twin of the GLSL shaders for points, lines, splats, the scene and the picks, which explain the maths.

struct Camera {
  view: mat4x4f,
  projection: mat4x4f,
  viewport: vec2f,
  pointSizeFactor: f32,
  lineWidthScale: f32,
  splatFocal: f32,
}

@group(0) @binding(0) var<uniform> camera: Camera;
@group(0) @binding(1) var<uniform> node: u32;

struct Vertex {
  @builtin(vertex_index) index: u32,
  @location(0) place: vec4f,
  @location(1) reach: vec3f,
  @location(2) tint: vec4f,
}

struct Fragment {
  @builtin(position) position: vec4f,
  @location(0) local: vec2f,
  @location(1) colour: vec4f,
  @location(2) @interpolate(flat) element: u32,
}

fn corner(in: Vertex) -> vec2f {
  const corners = array(vec2f(-1, -1), vec2f(1, -1), vec2f(1, 1), vec2f(-1, -1), vec2f(1, 1), vec2f(-1, 1));
  return corners[in.index % 6];
}

fn emit(in: Vertex, clip: vec4f, pixels: vec2f, within: vec2f, gain: f32) -> Fragment {
  let position = clip + vec4f(2.0 * pixels / camera.viewport * clip.w, 0.0, 0.0);
  return Fragment(position, within, vec4f(in.tint.rgb, in.tint.a * gain), in.index / 6);
}

@vertex fn points(in: Vertex) -> Fragment {
  let clip = camera.projection * camera.view * vec4f(in.place.xyz, 1.0);
  let radius = in.place.w * camera.pointSizeFactor / clip.w;
  let widened = length(vec2f(radius, 1.2));
  return emit(in, clip, corner(in) * widened, corner(in), (radius * radius) / (widened * widened));
}

@vertex fn lines(in: Vertex) -> Fragment {
  let start = camera.projection * camera.view * vec4f(in.place.xyz, 1.0);
  let end = camera.projection * camera.view * vec4f(in.place.xyz + in.reach, 1.0);
  let along = normalize((end.xy / end.w - start.xy / start.w) * camera.viewport);
  let side = corner(in).y;
  let clip = select(end, start, corner(in).x < 0.0);
  let width = in.place.w * camera.lineWidthScale / clip.w;
  let widened = length(vec2f(width, 1.2));
  return emit(in, clip, vec2f(-along.y, along.x) * side * widened, vec2f(0.0, side), width / widened);
}

@vertex fn splats(in: Vertex) -> Fragment {
  let eye = camera.view * vec4f(in.place.xyz, 1.0);
  let clip = camera.projection * eye;
  let recede = -eye.xy * camera.projection[2][3] / clip.w;
  let jacobian = mat3x2f(vec2f(1, 0), vec2f(0, 1), recede) * (camera.splatFocal / clip.w);
  let axis = jacobian * (camera.view * vec4f(in.reach, 0.0)).xyz;
  let ball = in.place.w * in.place.w * (jacobian * transpose(jacobian));
  let covariance = ball + mat2x2f(axis * axis.x, axis * axis.y);

  let across = sqrt(covariance[0][0]);
  let shear = covariance[0][1] / across;
  let factor = mat2x2f(across, shear, 0.0, sqrt(covariance[1][1] - shear * shear));
  return emit(in, clip, 3.0 * (factor * corner(in)), corner(in), 1.0);
}

@fragment fn scene(in: Fragment) -> @location(0) vec4f {
  let distance2 = dot(in.local, in.local);
  if distance2 > 1.0 {
    discard;
  }
  return vec4f(in.colour.rgb, 1.0) * in.colour.a * exp(-4.5 * distance2);
}

@fragment fn pick(in: Fragment) -> @location(0) vec4u {
  if dot(in.local, in.local) > 0.4 {
    discard;
  }
  let element = in.element;
  return vec4u(node, element, 0, 0);
}
