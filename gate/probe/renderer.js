/** Asks a blank page what it can draw with. The gate evaluates this file as an expression. */
(() => {
  const modern = new OffscreenCanvas(1, 1).getContext("webgl2");
  const gl = modern ?? new OffscreenCanvas(1, 1).getContext("webgl");
  const names = gl?.getExtension("WEBGL_debug_renderer_info");
  return {
    renderer: gl?.getParameter(names?.UNMASKED_RENDERER_WEBGL ?? gl.RENDERER) ?? "",
    webgl2: modern !== null,
    extensions: gl?.getSupportedExtensions() ?? [],
  };
})();
