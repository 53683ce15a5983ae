// Kinds of page that the gate must repeat, and in which it must see one pixel change by one level.

const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
/** The test's slow server answers after a time of its own choosing. */
const late = (file) => `${new URLSearchParams(location.search).get("slow")}/${file}`;

/** Draws `body` into a target of `formats`, and shows it too coarsely for the change to reach the canvas. */
function throughTarget(formats, body, outputs) {
  const gl = addCanvas().getContext("webgl2");
  const floats = target(gl, ...formats.map((format) => gl[format]));
  const draw = painter(gl, body, outputs);
  const show = painter(gl, "colour = vec4(floor(4.0 * texture(image, uv).rgb) / 4.0, 1);");
  loop(() => {
    draw(floats);
    show();
  });
}

async function webgpu(inFloat, onCanvas) {
  const device = await (await navigator.gpu.requestAdapter()).requestDevice();
  const context = addCanvas().getContext("webgpu");
  context.configure({ device, format: "rgba8unorm" });
  const floats = device.createTexture({ size: [32, 32], format: "rgba16float", usage: 0x14 });
  const uniforms = device.createBuffer({ size: 4, usage: 0x48 });
  const pass = (format, red, step) => {
    const module = device.createShaderModule({
      code: `@group(0) @binding(0) var<uniform> t: f32;
      @vertex fn corner(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
        return vec4f(f32(i & 1) * 4 - 1, f32(i & 2) * 2 - 1, 0, 1);
      }
      @fragment fn paint(@builtin(position) at: vec4f) -> @location(0) vec4f {
        return vec4f(${red} + select(0.0, ${step}, all(floor(at.xy) == vec2f(5))), at.x / 32, t, 1);
      }`,
    });
    const stages = { vertex: { module }, fragment: { module, targets: [{ format }] } };
    const pipeline = device.createRenderPipeline({ layout: "auto", ...stages });
    const entries = [{ binding: 0, resource: { buffer: uniforms } }];
    const group = device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries });
    return (encoder, texture) => {
      const colorAttachments = [{ view: texture.createView(), loadOp: "clear", storeOp: "store" }];
      const drawing = encoder.beginRenderPass({ colorAttachments });
      drawing.setPipeline(pipeline);
      drawing.setBindGroup(0, group);
      drawing.draw(3);
      drawing.end();
    };
  };
  const [first, second] = [pass("rgba16float", 0.5, inFloat / 2048), pass("rgba8unorm", 0.4, onCanvas / 255)];
  loop(() => {
    device.queue.writeBuffer(uniforms, 0, new Float32Array([wobble()]));
    const encoder = device.createCommandEncoder();
    first(encoder, floats);
    second(encoder, context.getCurrentTexture());
    device.queue.submit([encoder.finish()]);
  });
}

export const kinds = {
  webgl1: () => loop(scene(addCanvas(), "webgl")),
  webgl2: () => loop(scene()),
  "half-float": () => throughTarget(["RGBA16F"], `colour = vec4(0.5 + ${SPOT} / 2048.0, uv.x, t, 1);`),
  float32: () => throughTarget(["RGBA32F"], `colour = vec4(0.5 + ${SPOT} / 16777216.0, uv.x, t, 1);`),
  attachments: () =>
    throughTarget(
      ["RGBA16F", "RGBA16F"],
      `colour = vec4(uv, t, 1); more = vec4(0.5 + ${SPOT} / 2048.0, uv.x, t, 1);`,
      "layout(location = 0) out vec4 colour; layout(location = 1) out vec4 more;",
    ),
  multisampled() {
    const gl = addCanvas().getContext("webgl2");
    const [resolved, samples] = [target(gl, gl.RGBA16F), gl.createFramebuffer()];
    const storage = gl.createRenderbuffer();
    gl.bindFramebuffer(gl.FRAMEBUFFER, samples);
    gl.bindRenderbuffer(gl.RENDERBUFFER, storage);
    gl.renderbufferStorageMultisample(gl.RENDERBUFFER, 4, gl.RGBA16F, 32, 32);
    gl.framebufferRenderbuffer(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.RENDERBUFFER, storage);
    const draw = painter(gl, `colour = vec4(0.5 + ${SPOT} / 2048.0, uv.x, t, 1);`);
    const show = painter(gl, "colour = vec4(floor(4.0 * texture(image, uv).rgb) / 4.0, 1);");
    loop(() => {
      draw(samples);
      gl.bindFramebuffer(gl.DRAW_FRAMEBUFFER, resolved);
      gl.blitFramebuffer(0, 0, 32, 32, 0, 0, 32, 32, gl.COLOR_BUFFER_BIT, gl.NEAREST);
      show();
    });
  },
  "2d"() {
    const pen = addCanvas().getContext("2d");
    loop(() => {
      pen.fillStyle = `rgb(0 ${255 * wobble()} 0)`;
      pen.fillRect(0, 0, 20, 20);
      pen.fillStyle = `rgb(${100 + level} 0 0)`;
      pen.fillRect(5, 5, 1, 1);
    });
  },
  // The change is in the third, which is out of the screenshot.
  "several-canvases"() {
    const canvases = [addCanvas(), addCanvas(), addCanvas()];
    canvases[2].style.cssText = "position: absolute; top: 900px";
    for (const canvas of canvases) loop(scene(canvas, "webgl2", canvas === canvases[2] ? SPOT : "0.0"));
  },
  iframe: () => html('<iframe src="?page=half-float" style="border: 0"></iframe>'),
  "shadow-root"() {
    const host = document.body.appendChild(document.createElement("div"));
    loop(scene(addCanvas(host.attachShadow({ mode: "closed" }))));
  },
  "drawn-once": () => scene()(),
  "webgpu-canvas": () => webgpu(0, level),
  "webgpu-float": () => webgpu(level, 0),
  timers() {
    const draw = scene();
    setInterval(draw, 7);
    const again = () => setTimeout(again, 1 + 20 * wobble());
    again();
  },
  async "awaited-start"() {
    await sleep(1500);
    await new Promise(requestAnimationFrame);
    await import("./level.js");
    await (await fetch(late("texture.png"))).arrayBuffer();
    loop(scene());
  },
  async "import-chain"() {
    // The network is quiet for an instant after each link.
    for (let link = 0; link < 40; link++) await import(`./level.js?${link}`);
    loop(scene());
  },
  "late-texture"() {
    const gl = addCanvas().getContext("webgl2");
    const draw = painter(gl, `colour = vec4((100.0 + ${SPOT}) / 255.0, texture(image, uv).g, t, 1);`);
    let frames = 0;
    loop(() => {
      if (++frames === 2) image.src = late("texture.png");
      // The picture shows the frame in which the texture came, and the change only once it has.
      if (arrived) draw(null, arrived / 16);
    });
    let arrived = 0;
    const image = Object.assign(new Image(), { crossOrigin: "" });
    image.onload = () => {
      arrived = frames;
      gl.bindTexture(gl.TEXTURE_2D, gl.createTexture());
      gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, gl.RGBA, gl.UNSIGNED_BYTE, image);
      gl.generateMipmap(gl.TEXTURE_2D);
    };
  },
  async "late-font"() {
    await sleep(30);
    html(`<style>@font-face { font-family: Late; src: url(${late("font.ttf")}); font-display: swap }</style>
      <p style="font-family: Late; margin: 0">Words</p>`);
    document.fonts.onloadingdone = ({ fontfaces }) => fontfaces.length && addSpot();
  },
  async css() {
    addSpot();
    html(`<style>@keyframes turn { to { rotate: 1turn } }
      p { width: 20px; height: 20px; margin: 4px; background: blue; transition: translate 1s linear }</style>
      <p style="animation: turn 0.7s infinite"></p><p id="moved"></p>`);
    await sleep(40);
    document.getElementById("moved").style.translate = "60px";
  },
  "focused-input"() {
    addSpot();
    html('<input value="text" style="margin: 8px; width: 60px">');
    document.querySelector("input").focus();
  },
  async "smooth-scroll"() {
    html('<div style="height: 900px; background: linear-gradient(red, blue)"></div>');
    addSpot().style.cssText += "; position: fixed; top: 3px";
    await sleep(40);
    scrollTo({ top: 600, behavior: "smooth" });
  },
  dates() {
    addSpot();
    const line = document.body.appendChild(document.createElement("small"));
    const format = new Intl.DateTimeFormat(undefined, { second: "2-digit", fractionalSecondDigits: 3 });
    loop(() => {
      line.textContent = `${format.format()} ${Date.now() % 1e5} ${new Date().toLocaleString()}`;
    });
  },
  async three() {
    const THREE = await import("three");
    const addon = async (name) => (await import(`/three/examples/jsm/postprocessing/${name}.js`))[name];
    const names = ["EffectComposer", "RenderPass", "ShaderPass", "OutputPass"];
    const [EffectComposer, RenderPass, ShaderPass, OutputPass] = await Promise.all(names.map(addon));
    const renderer = new THREE.WebGLRenderer({ canvas: addCanvas() });
    const [world, camera] = [new THREE.Scene(), new THREE.PerspectiveCamera()];
    const box = new THREE.Mesh(new THREE.BoxGeometry(), new THREE.MeshNormalMaterial());
    world.add(box);
    camera.position.z = 3;
    const grade = new ShaderPass({
      uniforms: { tDiffuse: { value: null } },
      vertexShader: "void main() { gl_Position = vec4(position, 1); }",
      fragmentShader: `uniform sampler2D tDiffuse; void main() {
        gl_FragColor = vec4(0.5 + ${SPOT} / 2048.0, texture2D(tDiffuse, gl_FragCoord.xy / 32.0).gb, 1); }`,
    });
    const composer = new EffectComposer(renderer);
    for (const pass of [new RenderPass(world, camera), grade, new OutputPass()]) composer.addPass(pass);
    renderer.setAnimationLoop((time) => {
      box.rotation.set(time / 100, Math.random(), 0);
      composer.render();
    });
  },
};
