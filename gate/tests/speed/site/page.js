// Each kind of page costs more at level 1.

const canvas = document.querySelector("canvas");

function texture(gl, side) {
  gl.bindTexture(gl.TEXTURE_2D, gl.createTexture());
  gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, side, side, 0, gl.RGBA, gl.UNSIGNED_BYTE, null);
  return gl.getParameter(gl.TEXTURE_BINDING_2D);
}

/** Lays glass over the page, which the compositor blurs. */
function frost() {
  const blur = level ? "blur(9px) blur(8px) blur(7px)" : "none";
  document.querySelector("div").style.cssText = `position: fixed; inset: 0; backdrop-filter: ${blur}`;
}

/** Gives a function that changes a filter, which is then rasterised again. */
function noise() {
  canvas.outerHTML = `<svg><filter id="noise"><feTurbulence baseFrequency="0.03" numOctaves="${1 + 8 * level}"/></filter>
    ${'<rect width="128" height="96" filter="url(#noise)"/>'.repeat(8)}</svg>`;
  return (seed) => document.querySelector("feTurbulence").setAttribute("seed", seed);
}

// An image with HTML in it, from a blob, taints a canvas.
const FOREIGN = '<svg xmlns="http://www.w3.org/2000/svg" width="8" height="8"><foreignObject/></svg>';
const SVG_TYPE = { type: "image/svg+xml" };

const kinds = {
  steady() {
    const [gl, draw] = gradient(canvas);
    loop(() => draw(gl.deleteTexture(texture(gl, 16))));
  },
  wasteful() {
    if (level) document.write('<script src="blocking.js"></script>');
    document.write("<script>kinds.leaking()</script>");
  },
  leaking() {
    const [gl, draw] = gradient(canvas);
    const kept = [texture(gl, 256 << level)];
    loop((frame) => {
      if (level) kept.push(texture(gl, 16), new Uint8Array(100_000));
      if (level || frame < 8) draw();
    });
  },
  async webgpuLeak() {
    const device = await (await navigator.gpu.requestAdapter()).requestDevice();
    canvas.remove();
    loop(() => {
      const buffer = device.createBuffer({ size: 64, usage: GPUBufferUsage.UNIFORM });
      if (!level) buffer.destroy();
    });
  },
  slowShader() {
    const turns = level ? 4000 : 40;
    loop(
      gradient(
        canvas,
        `for (int turn = 0; turn < ${turns}; turn++) colour.b += 1e-9 * sin(colour.r + colour.b);`,
      )[1],
    );
  },
  lateContent() {
    canvas.remove();
    const show = () => document.body.insertAdjacentHTML("beforeend", "<h1>The main content</h1>");
    setTimeout(show, level ? 900 : 50);
  },
  slowStart() {
    burn(level * 600);
    gradient(canvas)[1]();
  },
  slowClick() {
    canvas.remove();
    document.querySelector("button").onclick = () => burn(level * 400);
  },
  slowWorker() {
    canvas.remove();
    const worker = new Worker("worker.js");
    worker.onmessage = () => worker.terminate();
    worker.postMessage(600);
  },
  shifting() {
    setTimeout(() => level && Object.assign(document.body.style, { marginTop: "40px" }), 100);
    gradient(canvas)[1]();
  },
  instanced() {
    const [gl, draw] = gradient(canvas);
    if (level) gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
    if (level) gl.bufferData(gl.ARRAY_BUFFER, new Uint8Array(768), gl.STATIC_DRAW);
    if (level) gradient(canvas);
    loop(() => (level ? gl.drawArraysInstanced(gl.TRIANGLES, 0, 3, 3) : [draw(), draw(), draw()]));
  },
  stutter() {
    const [, draw] = gradient(canvas);
    loop((frame) => draw(burn(frame === 9 ? level * 60 : 0)));
  },
  glError() {
    const [gl, draw] = gradient(canvas);
    loop((frame) => draw(level && frame === 9 && gl.enable(12345)));
  },
  drawnInWorker() {
    const offscreen = canvas.transferControlToOffscreen();
    new Worker("worker.js").postMessage(offscreen, [offscreen]);
  },
  messagedWorker() {
    canvas.remove();
    const worker = new Worker("worker.js");
    loop(() => worker.postMessage(8));
  },
  plainCanvas() {
    const context = canvas.getContext("2d");
    // The same calls, so that the script takes no longer.
    context.filter = level ? "blur(9px) blur(8px) blur(7px)" : "none";
    loop(() => {
      for (let at = 0; at < 40; at++) context.fillRect(at, at, 30, 30);
    });
  },
  shadowedCanvas() {
    loop(shadows(canvas));
  },
  draggedCanvas() {
    const draw = shadows(canvas);
    draw(0);
    canvas.onpointermove = ({ clientX }) => draw(clientX);
  },
  taintedCanvas() {
    const image = Object.assign(new Image(), { src: URL.createObjectURL(new Blob([FOREIGN], SVG_TYPE)) });
    const draw = shadows(canvas);
    image.onload = () => loop((frame) => [canvas.getContext("2d").drawImage(image, 0, 0), draw(frame)]);
  },
  shadowedInWorker() {
    const offscreen = canvas.transferControlToOffscreen();
    new Worker("worker.js?shadows").postMessage(offscreen, [offscreen]);
  },
  backdrop() {
    frost();
    loop(gradient(canvas)[1]);
  },
  stillBackdrop() {
    frost();
    shadows(canvas)(0);
  },
  filtered() {
    loop(noise());
  },
  filteredLate() {
    const [{ port1, port2 }, change] = [new MessageChannel(), noise()];
    port1.onmessage = ({ data }) => change(data);
    loop((frame) => port2.postMessage(frame));
  },
  filteredByDrag() {
    const change = noise();
    addEventListener("pointermove", ({ clientX }) => change(clientX));
  },
  underDialog() {
    const [change, dialog] = [noise(), document.body.appendChild(document.createElement("dialog"))];
    document.head.innerHTML += "<style>div { display: none } ::backdrop { background: #000c }</style>";
    loop((frame) => [change(frame), dialog.close(), dialog.showModal()]);
  },
  transition() {
    canvas.remove();
    loop((frame) => frame === 8 && document.startViewTransition(() => document.body.append("Next")));
  },
  hiddenRoot() {
    canvas.remove();
    document.documentElement.hidden = true;
    loop(() => {});
  },
  layout() {
    canvas.remove();
    const box = document.querySelector("div");
    box.innerHTML = "<span>word </span>".repeat(level ? 4000 : 1);
    loop((frame) => Object.assign(box.style, { fontSize: `${10 + frame / 4}px` }));
  },
  dragged() {
    const [, draw] = gradient(canvas);
    draw();
    canvas.onpointermove = ({ buttons }) => buttons && draw();
  },
};
kinds[location.search.slice(1)]();
