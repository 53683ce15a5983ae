// The twin of screen.vert.glsl and tonemap.frag.glsl.

@group(0) @binding(0) var scene: texture_2d<f32>;

@vertex fn screen(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
  return vec4f(select(-1.0, 3.0, index == 1), select(-1.0, 3.0, index == 2), 0, 1);
}

@fragment fn tonemap(@builtin(position) at: vec4f) -> @location(0) vec4f {
  let light = textureLoad(scene, vec2i(at.xy), 0).rgb + vec3f(0.0002, 0.0003, 0.001);
  return vec4f(pow(1.0 - exp(-1.4 * light), vec3f(1.0 / 2.2)), 1.0);
}
