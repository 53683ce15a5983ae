/** Starts the backend that `?backend=` names, and draws the scene on every frame. */

import { cameraFor } from "./camera.js";
import { attachControls } from "./controls.js";
import { seededNodes } from "./scene.js";

/**
 * @typedef {object} Frame
 * @property {import("./camera.js").Camera} camera
 * @property {import("./scene.js").SceneNode[]} nodes Those to draw, back to front.
 * @property {"additive" | "normal" | "max"} blend
 *
 * @typedef {object} Renderer
 * @property {() => void} resize Makes the targets as large as the canvas.
 * @property {(frame: Frame) => void} draw
 * @property {(x: number, y: number) => Promise<Uint32Array>} pick The node and the element at a pixel.
 */

const canvas = /** @type {HTMLCanvasElement} */ (document.querySelector("canvas"));
const caption = /** @type {HTMLOutputElement} */ (document.querySelector("output"));
const query = new URLSearchParams(location.search);

const nodes = seededNodes();
const backend = await (query.get("backend") === "webgpu" ? import("./webgpu.js") : import("./webgl.js"));
const renderer = await backend.createRenderer(canvas, nodes);
const controls = attachControls(canvas, query);

function resize() {
  canvas.width = Math.round(canvas.clientWidth * devicePixelRatio);
  canvas.height = Math.round(canvas.clientHeight * devicePixelRatio);
  renderer.resize();
}

function draw() {
  const { kind, blend, projection } = controls.choices();
  renderer.draw({
    camera: cameraFor(controls.orbit, projection === "orthographic", canvas),
    nodes: nodes.filter((node) => kind === "all" || node.kind === kind),
    blend: /** @type {Frame["blend"]} */ (blend),
  });
  requestAnimationFrame(draw);
}

canvas.addEventListener("click", async ({ offsetX, offsetY }) => {
  const [x, y] = [offsetX, offsetY].map((offset) => Math.floor(offset * devicePixelRatio));
  const [id, element] = await renderer.pick(x, y);
  const node = nodes.find((node) => node.id === id);
  caption.value = node ? `Picked ${node.name}, element ${element}.` : "Nothing there.";
});
addEventListener("resize", resize);
resize();
requestAnimationFrame(draw);
