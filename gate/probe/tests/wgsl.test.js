import assert from "node:assert/strict";
import { test } from "node:test";
import "./realm.js";

const { readWgsl } = await import("../trace/webgpu/wgsl.js");

const SOURCE = `
  const COUNT = 2u;
  alias Colour = vec3<f32>;
  struct Light { colour: Colour, power: f32 }
  struct Scene { time: f32, tint: vec3f, @align(32) turn: mat2x2f, lights: array<Light, COUNT> }
  struct Vertex { @location(0) place: vec3f, @location(2) @interpolate(flat) id: u32 }
  @group(0) @binding(0) var<uniform> scene: Scene;
  @binding(1) @group(1) var<storage, read_write> counts: array<u32>;
  @group(0) @binding(2) var unused: texture_2d<f32>;
  @group(0) @binding(3) var<uniform> odd: array<vec4f, COUNT * 2>;
  fn count() { counts[0] += 1; /* unused */ }
  @vertex fn place(input: Vertex) -> @builtin(position) vec4f { return odd[0]; }
  @fragment fn shade() -> @location(0) vec4f { count(); return vec4f(scene.tint, 1); } // unused
`;

test("an entry point has the bindings that it and its callees use", () => {
  const { entry, bindings } = readWgsl(SOURCE, "fragment");
  const found = bindings.map(({ name, group, binding, writes }) => [name, group, binding, writes]);
  assert.equal(entry, "shade");
  assert.deepEqual(found, [
    ["scene", 0, 0, false],
    ["counts", 1, 1, true],
  ]);
});

test("a uniform is laid out by WGSL's rules of alignment", () => {
  const { size, members } = readWgsl(SOURCE, "fragment").bindings[0].block;
  assert.equal(size, 96);
  assert.deepEqual(Object.fromEntries(members.map(({ name, offset }) => [name, offset])), {
    "scene.time": 0,
    "scene.tint": 16,
    "scene.turn": 32,
    "scene.lights[0].colour": 48,
    "scene.lights[0].power": 60,
    "scene.lights[1].colour": 64,
    "scene.lights[1].power": 76,
  });
});

test("inputs are named through a struct, and a length that is an expression gives no layout", () => {
  const { inputs, bindings } = readWgsl(SOURCE, "vertex");
  assert.deepEqual(Object.fromEntries(inputs), { 0: "place", 2: "id" });
  assert.deepEqual(
    bindings.map(({ name, block }) => [name, block]),
    [["odd", undefined]],
  );
});
