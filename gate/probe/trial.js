/**
 * Fills a new canvas with green, for some frames. The gate evaluates this file as an expression, and calls it.
 * Gives the name of the WebGPU adapter, or null.
 */
async (/** @type {"webgl" | "webgpu"} */ api) => {
  if (document.readyState !== "complete") await new Promise((resolve) => addEventListener("load", resolve));
  const canvas = Object.assign(document.createElement("canvas"), { width: 32, height: 32 });
  document.body.replaceChildren(canvas);
  /** @param {() => void} draw */
  const frames = async (draw) => {
    for (let frame = 0; frame < 5; frame++) await new Promise(requestAnimationFrame).then(draw);
  };
  if (api === "webgl") {
    const gl = canvas.getContext("webgl2") ?? canvas.getContext("webgl");
    gl?.clearColor(0, 1, 0, 1);
    await frames(() => gl?.clear(gl.COLOR_BUFFER_BIT));
    return null;
  }
  const adapter = await navigator.gpu?.requestAdapter();
  if (!adapter) return null;
  const device = await adapter.requestDevice();
  const context = /** @type {GPUCanvasContext} */ (canvas.getContext("webgpu"));
  context.configure({ device, format: navigator.gpu.getPreferredCanvasFormat() });
  await frames(() => {
    const [encoder, view] = [device.createCommandEncoder(), context.getCurrentTexture().createView()];
    const clearValue = [0, 1, 0, 1];
    encoder
      .beginRenderPass({ colorAttachments: [{ view, clearValue, loadOp: "clear", storeOp: "store" }] })
      .end();
    device.queue.submit([encoder.finish()]);
  });
  const { vendor, architecture, description, isFallbackAdapter } = adapter.info;
  return [vendor, architecture, description, isFallbackAdapter && "(software)"].filter(Boolean).join(" ");
};
