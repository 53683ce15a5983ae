// Pages that look the same in both builds, or nearly: some must pass, and some must not.

const steady = (canvas) => loop(scene(canvas, "webgl2", "0.0"));
const script = (src) => document.body.append(Object.assign(document.createElement("script"), { src }));

function cleared(canvas = addCanvas()) {
  const gl = canvas.getContext("webgl2");
  gl.clearColor(level, 0, 0, 1);
  gl.clear(gl.COLOR_BUFFER_BIT);
  return gl;
}

async function indirect(vertices) {
  const { device, painter, loop } = await webgpuKit();
  const counts = device.createBuffer({ size: 32, usage: 0x108 });
  device.queue.writeBuffer(counts, 16, new Uint32Array([vertices, 1, 0, 0]));
  const paint = painter("rgba8unorm", "at / 32");
  const draw = (pass) => (level ? pass.drawIndirect(counts, 16) : pass.draw(3));
  loop((encoder, canvas) => paint(encoder, canvas, null, { draw }));
}

/** A 64x64 canvas that rounding moves by a level at two pixels, with `defect` in the candidate. */
function rounded(defect = "") {
  const canvas = Object.assign(addCanvas(), { width: 64, height: 64 });
  const spots = `mod(floor(gl_FragCoord.xy), vec2(32, 64)) == vec2(5) ? ${level}.0 : 0.0`;
  loop(
    painter(
      canvas.getContext("webgl2"),
      `colour = vec4((20.0 + (${spots})) / 255.0, uv / 8.0, 1); ${level ? defect : ""}`,
    ),
  );
}

export const certify = {
  async methods() {
    const known = new Set((await (await fetch("methods.txt")).text()).split(/\s+/));
    const drawing =
      /^(WebGL2?RenderingContext|GPU[A-Za-z]*|(HTML|Offscreen)Canvas(Element)?|\w+RenderingContext(2D)?)$/;
    const owners = Object.getOwnPropertyNames(window)
      .filter((name) => drawing.test(name))
      .map((name) => window[name].prototype);
    for (const kind of ["webgl", "webgl2"]) {
      const gl = new OffscreenCanvas(1, 1).getContext(kind);
      owners.push(...gl.getSupportedExtensions().map((name) => Object.getPrototypeOf(gl.getExtension(name))));
    }
    const methods = owners.flatMap((owner) => Object.entries(Object.getOwnPropertyDescriptors(owner ?? {})));
    const names = methods.filter(([, { value }]) => typeof value === "function").map(([name]) => name);
    // These only set or get values.
    const unknown = names.filter((name) => !known.has(name) && !/^(uniform|vertexAttrib|is[A-Z])/.test(name));
    window.unknownMethods = [...new Set(unknown)].sort().join(" ") || "none";
  },
  "flat-under-a-heading"() {
    html("Viewer");
    cleared();
  },
  "undrawn-beside-drawn"() {
    steady();
    addCanvas().getContext("webgl2");
  },
  "resized-after-drawing"() {
    html("Viewer");
    const canvas = addCanvas();
    scene(canvas)();
    setTimeout(() => canvas.setAttribute("width", 40), 40);
  },
  "turns-flat"() {
    html("Viewer");
    if (level) cleared();
    else steady();
  },
  "missing-stylesheet": () => html(`Words${level ? '<link rel="stylesheet" href="gone.css">' : ""}`),
  "missing-sound": () => html(`Words${level ? '<audio src="gone.ogg" preload="auto"></audio>' : ""}`),
  "wrong-integrity": () =>
    html(
      `Words${level ? `<link rel="stylesheet" href="kit.js" integrity="sha256-${"A".repeat(43)}=">` : ""}`,
    ),
  "console-error"() {
    html("Words");
    if (level) console.error(new Error("no menu"));
  },
  "old-errors-renamed"() {
    html(`Words<img hidden src="/assets/logo-${level ? "B_x9kQ2a" : "Dk3s-0Za"}.png">`);
    console.error(`no WebXR (main.${level ? "3f9a1c07" : "77b0e2d4"}.js:${10 + level}:${level})`);
  },
  "error-among-ignored"() {
    html("Words");
    for (let beacon = 0; beacon < 1100; beacon++) console.error(`tracker ${beacon}`);
    if (level) setTimeout(() => script("gone.js"), 40);
  },
  "too-many-errors"() {
    html("Words");
    for (let beacon = 0; beacon < 1100; beacon++) console.error(`beacon ${beacon}`);
  },
  async "scoped-wgsl-error"() {
    html("Words");
    const device = await (await navigator.gpu.requestAdapter()).requestDevice();
    device.pushErrorScope("validation");
    device.createShaderModule({ code: level ? "const a = nonsense;" : "const a = 1;" });
    await device.popErrorScope();
  },
  "falls-back": () => (level ? steady() : indirect(3)),

  "canvases-swapped"() {
    const sides = [0, 40];
    for (const left of level ? sides.reverse() : sides) {
      const canvas = addCanvas();
      canvas.style.cssText = `position: absolute; left: ${left}px`;
      painter(canvas.getContext("webgl2"), `colour = vec4(uv, ${left}.0 / 40.0, 1);`)();
    }
  },
  "helper-canvases-added"() {
    if (level) {
      const styles = [
        "display: none",
        "visibility: hidden",
        "opacity: 0",
        "left: -999px",
        "width: 1px; height: 1px; top: 90px",
      ];
      for (const style of styles) {
        const canvas = addCanvas();
        canvas.style.cssText = `position: absolute; top: 0; ${style}`;
        cleared(canvas).getExtension("WEBGL_lose_context").loseContext();
      }
      const tested = cleared(document.createElement("canvas"));
      tested.readPixels(0, 0, 1, 1, tested.RGBA, tested.UNSIGNED_BYTE, new Uint8Array(4));
      tested.enable(0);
      tested.getError();
      const measuring = addCanvas();
      measuring.style.cssText = "position: absolute; top: 50px";
      measuring.getContext("2d").measureText("Words");
    }
    steady();
  },
  "frames-closed"() {
    html('Words<iframe src="?page=steady"></iframe><iframe src="?page=indirect"></iframe>');
    setTimeout(() => {
      for (const frame of document.querySelectorAll("iframe")) frame.remove();
    }, 50);
  },
  indirect: () => indirect(3),
  async "device-destroyed"() {
    const { device, pass, texture } = await webgpuKit();
    document.body.lastChild.remove();
    const encoder = device.createCommandEncoder();
    pass(encoder, texture("rgba8unorm")).end();
    device.queue.submit([encoder.finish()]);
    device.destroy();
    steady();
  },
  // An extension that this renderer lacks would be needed to read the target.
  "unreadable-pass"() {
    const gl = addCanvas().getContext("webgl2");
    const unreadable = target(gl, gl.RGB32UI);
    gl.bindFramebuffer(gl.FRAMEBUFFER, unreadable);
    gl.clear(gl.DEPTH_BUFFER_BIT);
    steady(gl.canvas);
  },

  "indirect-draws-more": () => indirect(6),
  // The culled triangle has no area, and the scene is two passes from the canvas.
  "culled-behind-a-composer"() {
    const gl = addCanvas().getContext("webgl2");
    const [first, second] = [0, 1].map(() => [target(gl, gl.RGBA8), gl.getParameter(gl.TEXTURE_BINDING_2D)]);
    const [draw, copy] = ["vec4(uv, 0, 1)", "texture(image, uv)"].map((colour) =>
      painter(gl, `colour = ${colour};`),
    );
    loop(() => {
      for (let count = level; count < 2; count++) draw(first[0]);
      gl.bindTexture(gl.TEXTURE_2D, first[1]);
      copy(second[0]);
      gl.bindTexture(gl.TEXTURE_2D, second[1]);
      copy();
    });
  },

  rounding() {
    html('<p style="position: absolute; margin: 8px; color: white">$19</p>');
    rounded();
  },
  "price-over-a-canvas"() {
    html(`<p style="position: absolute; margin: 8px; color: white">${level ? "$91" : "$19"}</p>`);
    rounded();
  },
  "price-alone": () => html(level ? "$91" : "$19"),
  // Within each 4x4 tile the light only moves.
  "patch-in-a-canvas": () =>
    rounded(
      "if (floor(gl_FragCoord.xy / 4.0) == vec2(3)) colour.r += sign(gl_FragCoord.x - 14.0) * 9.0 / 255.0;",
    ),
};
