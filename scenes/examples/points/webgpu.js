/** The WebGPU backend: a pick pass, a half-float scene pass, and a tone-map to the canvas. */

import { ATTRIBUTES, KINDS } from "./scene.js";
import { shaderSource } from "./shaders.js";

/** @typedef {import("./scene.js").SceneNode} SceneNode */

/** @type {Record<import("./main.js").Frame["blend"], GPUBlendComponent>} */
const BLENDS = {
  additive: { operation: "add", srcFactor: "one", dstFactor: "one" },
  normal: { operation: "add", srcFactor: "one", dstFactor: "one-minus-src-alpha" },
  max: { operation: "max", srcFactor: "one", dstFactor: "one" },
};

/** @type {GPUVertexBufferLayout} */
const VERTEX = {
  arrayStride: 16 * ATTRIBUTES,
  attributes: Array.from({ length: ATTRIBUTES }, (_, index) => ({
    shaderLocation: index,
    offset: 16 * index,
    format: "float32x4",
  })),
};

/** The size of `Camera` in elements.wgsl. */
const CAMERA_BYTES = 160;

/**
 * For the pick pass and for each way of blending, one pipeline for each kind of element.
 * @param {GPUDevice} device
 * @param {GPUShaderModule} module
 * @param {GPUBindGroupLayout} bindings
 */
function elementPipelines(device, module, bindings) {
  const layout = device.createPipelineLayout({ bindGroupLayouts: [bindings] });
  /** @type {(entryPoint: string, target: GPUColorTargetState, depthStencil?: GPUDepthStencilState) => Record<string, GPURenderPipeline>} */
  const forKinds = (entryPoint, target, depthStencil) =>
    Object.fromEntries(
      KINDS.map((kind) => [
        kind,
        device.createRenderPipeline({
          layout,
          vertex: { module, entryPoint: kind, buffers: [VERTEX] },
          fragment: { module, entryPoint, targets: [target] },
          depthStencil,
        }),
      ]),
    );
  const blended = (/** @type {GPUBlendComponent} */ blend) =>
    forKinds("scene", { format: "rgba16float", blend: { color: blend, alpha: blend } });
  return {
    pick: forKinds(
      "pick",
      { format: "rgba32uint" },
      { format: "depth32float", depthWriteEnabled: true, depthCompare: "less" },
    ),
    additive: blended(BLENDS.additive),
    normal: blended(BLENDS.normal),
    max: blended(BLENDS.max),
  };
}

/**
 * @param {GPUDevice} device
 * @param {number} usage
 * @param {ArrayBufferView<ArrayBuffer>} data
 */
function upload(device, usage, data) {
  const buffer = device.createBuffer({ size: data.byteLength, usage: usage | GPUBufferUsage.COPY_DST });
  device.queue.writeBuffer(buffer, 0, data);
  return buffer;
}

/**
 * @param {GPUDevice} device
 * @param {HTMLCanvasElement} canvas
 * @param {GPURenderPipeline} toneMap
 */
function createTargets(device, { width, height }, toneMap) {
  /** @type {(label: string, format: GPUTextureFormat, usage: number) => GPUTexture} */
  const target = (label, format, usage) =>
    device.createTexture({
      label,
      format,
      size: [width, height],
      usage: usage | GPUTextureUsage.RENDER_ATTACHMENT,
    });
  const textures = {
    scene: target("scene", "rgba16float", GPUTextureUsage.TEXTURE_BINDING),
    pick: target("pick", "rgba32uint", GPUTextureUsage.COPY_SRC),
    depth: target("depth", "depth32float", 0),
  };
  const toneMapGroup = device.createBindGroup({
    layout: toneMap.getBindGroupLayout(0),
    entries: [{ binding: 0, resource: textures.scene.createView() }],
  });
  return { textures, toneMapGroup };
}

/** @type {(texture: GPUTexture) => GPURenderPassColorAttachment[]} */
const cleared = (texture) => [{ view: texture.createView(), loadOp: "clear", storeOp: "store" }];

/**
 * @param {HTMLCanvasElement} canvas
 * @param {SceneNode[]} nodes
 * @returns {Promise<import("./main.js").Renderer>}
 */
export async function createRenderer(canvas, nodes) {
  const device = await (await navigator.gpu?.requestAdapter())?.requestDevice();
  if (!device) throw new Error("This page needs WebGPU: leave out ?backend=webgpu for WebGL2");
  const context = /** @type {GPUCanvasContext} */ (canvas.getContext("webgpu"));
  const format = navigator.gpu.getPreferredCanvasFormat();
  context.configure({ device, format });

  const [elements, screen] = await Promise.all(
    ["elements.wgsl", "tonemap.wgsl"].map(async (label) =>
      device.createShaderModule({ label, code: await shaderSource(label) }),
    ),
  );
  const visibility = GPUShaderStage.VERTEX | GPUShaderStage.FRAGMENT;
  const layout = device.createBindGroupLayout({
    entries: [0, 1].map((binding) => ({ binding, visibility, buffer: {} })),
  });
  const pipelines = elementPipelines(device, elements, layout);
  const toneMap = device.createRenderPipeline({
    layout: "auto",
    vertex: { module: screen },
    fragment: { module: screen, targets: [{ format }] },
  });

  const cameraBuffer = upload(device, GPUBufferUsage.UNIFORM, new Uint8Array(CAMERA_BYTES));
  const uploaded = nodes.map((node) => {
    const buffers = [cameraBuffer, upload(device, GPUBufferUsage.UNIFORM, Uint32Array.of(node.id))];
    const entries = buffers.map((buffer, binding) => ({ binding, resource: { buffer } }));
    const vertices = upload(device, GPUBufferUsage.VERTEX, node.vertices);
    return { node, vertices, group: device.createBindGroup({ layout, entries }) };
  });
  let targets = createTargets(device, canvas, toneMap);

  /** @type {(pass: GPURenderPassEncoder, pipelines: Record<string, GPURenderPipeline>, shown: SceneNode[]) => void} */
  const drawNodes = (pass, pipelines, shown) => {
    for (const { node, vertices, group } of uploaded.filter(({ node }) => shown.includes(node))) {
      pass.setPipeline(pipelines[node.kind]);
      pass.setBindGroup(0, group);
      pass.setVertexBuffer(0, vertices);
      pass.draw(node.vertexCount);
    }
    pass.end();
  };

  return {
    resize() {
      for (const texture of Object.values(targets.textures)) texture.destroy();
      targets = createTargets(device, canvas, toneMap);
    },

    draw({ camera, nodes, blend }) {
      const { view, projection, viewport, pointSizeFactor, lineWidthScale, splatFocal } = camera;
      const values = [...view, ...projection, ...viewport, pointSizeFactor, lineWidthScale, splatFocal];
      device.queue.writeBuffer(cameraBuffer, 0, new Float32Array(values));

      const { scene, pick, depth } = targets.textures;
      const encoder = device.createCommandEncoder();
      const pickPass = encoder.beginRenderPass({
        colorAttachments: cleared(pick),
        depthStencilAttachment: {
          view: depth.createView(),
          depthClearValue: 1,
          depthLoadOp: "clear",
          depthStoreOp: "discard",
        },
      });
      drawNodes(pickPass, pipelines.pick, nodes);
      drawNodes(encoder.beginRenderPass({ colorAttachments: cleared(scene) }), pipelines[blend], nodes);

      const screenPass = encoder.beginRenderPass({ colorAttachments: cleared(context.getCurrentTexture()) });
      screenPass.setPipeline(toneMap);
      screenPass.setBindGroup(0, targets.toneMapGroup);
      screenPass.draw(3);
      screenPass.end();
      device.queue.submit([encoder.finish()]);
    },

    async pick(x, y) {
      const buffer = upload(device, GPUBufferUsage.MAP_READ, new Uint32Array(4));
      const encoder = device.createCommandEncoder();
      encoder.copyTextureToBuffer({ texture: targets.textures.pick, origin: [x, y] }, { buffer }, [1, 1]);
      device.queue.submit([encoder.finish()]);
      await buffer.mapAsync(GPUMapMode.READ);
      return new Uint32Array(buffer.getMappedRange());
    },
  };
}
