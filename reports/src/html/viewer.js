/** The viewer of a view's differing buffers: its modes, exposure, keys and files. */

import { el, fileUrl, fill, find } from "./dom.js";
import { inspector } from "./inspector.js";
import { autoStops, expose, loadSamples, worstPixel } from "./samples.js";
import { Stage } from "./stage.js";

/** @import { BufferRow, Samples } from "./types.js" */

const BLINK_MS = 600;
const BASE = /** @type {const} */ ({ caption: "Base", left: "base" });
const CANDIDATE = /** @type {const} */ ({ caption: "Candidate", left: "candidate" });
const HEATMAP = /** @type {const} */ ({ caption: "Heatmap: blue is drift, red a flip", left: "heatmap" });
const SPLIT = /** @type {const} */ ({
  caption: "Base on the left, candidate on the right",
  left: "base",
  right: "candidate",
});

/** One viewer serves every row, so the mode and the zoom carry from one to the next. */
export class Viewer {
  root = find(
    ".viewer",
    document.importNode(/** @type {HTMLTemplateElement} */ (find("#viewer")).content, true),
  );
  /** @type {HTMLInputElement} */
  #exposure = find(".exposure input", this.root);
  /** @type {HTMLInputElement} */
  #split = find(".split", this.root);
  #stage = new Stage(find(".panes", this.root), () => this.#describe());
  /** @type {BufferRow[]} */
  #buffers = [];
  #shown = 0;
  /** @type {(Samples | null)[]} The base's and the candidate's; empty with no sidecar. */
  #samples = [];
  /** @type {(HTMLImageElement | null)[]} What stands in for the samples with no sidecar. */
  #previews = [];
  /** Why there are no samples. */
  #trouble = "";
  #blinking = 0;

  /** @type {Record<string, () => void>} */
  keys = {
    1: () => this.#setMode("side", [BASE, CANDIDATE, HEATMAP]),
    2: () => this.#setMode("slider", [SPLIT]),
    3: () => this.#setMode("blink", [BASE]),
    4: () => this.#setMode("heatmap", [HEATMAP]),
    b: () => this.#open((this.#shown + 1) % this.#buffers.length),
    0: () => this.#stage.fit(),
    "+": () => this.#stage.zoomBy(2),
    "=": () => this.#stage.zoomBy(2),
    "-": () => this.#stage.zoomBy(0.5),
    w: () => {
      this.#pickWorst();
      this.#stage.zoomToPixel();
    },
    "[": () => this.#setExposure(this.#exposure.valueAsNumber - 1),
    "]": () => this.#setExposure(this.#exposure.valueAsNumber + 1),
    a: () => this.#autoExposure(),
    ArrowLeft: () => this.#nudge(-1, 0),
    ArrowRight: () => this.#nudge(1, 0),
    ArrowUp: () => this.#nudge(0, -1),
    ArrowDown: () => this.#nudge(0, 1),
  };

  constructor() {
    for (const button of this.root.querySelectorAll("button")) {
      button.title ||= `Key: ${button.dataset.key}`;
      button.onclick = this.keys[button.dataset.key ?? ""];
    }
    this.#exposure.oninput = () => this.#setExposure(this.#exposure.valueAsNumber);
    this.#split.oninput = () => {
      this.#stage.split = this.#split.valueAsNumber;
      this.#stage.draw();
    };
    this.keys[1]();
  }

  /** @param {BufferRow[]} buffers */
  show(buffers) {
    this.#buffers = buffers;
    this.#open(0);
    return this.root;
  }

  get #identifiers() {
    return Boolean(this.#buffers[this.#shown].score?.picks) || this.#samples[0]?.format === "u32";
  }

  /** @param {number} index */
  async #open(index) {
    const buffer = this.#buffers[index];
    const { base, candidate, heatmap, raw } = buffer.pictures;
    this.#shown = index;
    this.#label(buffer);
    // The last buffer must not be seen under this one's name.
    this.root.ariaBusy = "true";
    [this.#samples, this.#previews, this.#trouble, this.#stage.pictures] = [[], [], "Loading…", {}];
    this.#stage.draw();

    let trouble = "This report has no raw values for this buffer.";
    const loading = raw ? loadSamples(raw) : Promise.resolve([]);
    const [samples, heat] = await Promise.all([
      loading.catch((error) => {
        trouble = `No raw values: ${error.message}.`;
        return [];
      }),
      loadPicture(heatmap),
    ]);
    const previews = samples.length > 0 ? [] : await Promise.all([base, candidate].map(loadPicture));
    if (buffer !== this.#buffers[this.#shown]) return;

    [this.#samples, this.#previews, this.#trouble] = [samples, previews, trouble];
    const sized = [...samples, ...previews, heat].filter((it) => it !== null);
    this.#stage.pictures.heatmap = heat;
    this.#stage.resize(
      Math.max(1, ...sized.map((it) => it.width)),
      Math.max(1, ...sized.map((it) => it.height)),
    );
    if (!this.#stage.pixel) this.#pickWorst();
    this.#autoExposure();
    this.root.ariaBusy = "false";
  }

  /** @param {BufferRow} shown */
  #label(shown) {
    const tab = (/** @type {BufferRow} */ buffer, /** @type {number} */ at) =>
      el("button", { ariaPressed: String(buffer === shown), onclick: () => this.#open(at) }, buffer.name);
    fill(find(".buffers", this.root), ...this.#buffers.map(tab));
    const { sheet, base_exr, candidate_exr } = shown.pictures;
    const files = Object.entries({
      "Contact sheet": sheet,
      "Base EXR": base_exr,
      "Candidate EXR": candidate_exr,
    });
    const links = files.map(([title, path]) => path !== null && el("a", { href: fileUrl(path) }, title));
    fill(find(".files", this.root), ...links);
  }

  /**
   * @param {string} mode
   * @param {import("./stage.js").Pane[]} panes
   */
  #setMode(mode, panes) {
    for (const button of this.root.querySelectorAll("button")) {
      if (button.dataset.mode) button.ariaPressed = String(button.dataset.mode === mode);
    }
    this.#split.hidden = mode !== "slider";
    this.#stage.show(panes);
    clearInterval(this.#blinking);
    if (mode !== "blink") return;
    let blinks = 0;
    this.#blinking = setInterval(() => this.#stage.show([++blinks % 2 ? CANDIDATE : BASE]), BLINK_MS);
  }

  /** Both builds get one exposure, or it would hide a change in brightness. */
  #autoExposure() {
    const stops = this.#samples.filter((it) => it !== null).map(autoStops);
    this.#setExposure(stops.length > 0 && !this.#identifiers ? Math.min(...stops) : 0);
  }

  /** @param {number} wanted */
  #setExposure(wanted) {
    this.#exposure.valueAsNumber = wanted;
    const stops = this.#exposure.valueAsNumber;
    fill(find("output", this.root), `${stops < 0 ? "" : "+"}${stops} EV`);
    [this.#stage.pictures.base, this.#stage.pictures.candidate] = [0, 1].map((side) => {
      const [samples, preview] = [this.#samples[side], this.#previews[side]];
      return samples ? expose(samples, stops, this.#identifiers) : preview && brightened(preview, stops);
    });
    this.#stage.draw();
  }

  #pickWorst() {
    const [base, candidate] = this.#samples;
    if (base && candidate) this.#stage.pick(worstPixel(base, candidate));
  }

  /**
   * @param {number} right
   * @param {number} down
   */
  #nudge(right, down) {
    const { x, y } = this.#stage.pixel ?? { x: 0, y: 0 };
    this.#stage.pick({ x: x + right, y: y + down });
  }

  #describe() {
    const { pixel, scale, split } = this.#stage;
    this.#split.valueAsNumber = split;
    fill(find(".zoom", this.root), Number.isFinite(scale) ? `${Math.round(scale * 100)}%` : "Fit");
    const content =
      this.#samples.length > 0
        ? inspector(this.#samples, pixel ?? { x: 0, y: 0 }, this.#identifiers)
        : el("p", { className: "quiet" }, this.#trouble);
    fill(find(".inspector", this.root), content);
  }
}

/**
 * Null for a picture that the report does not have, or has lost.
 * @param {string | null} path
 */
async function loadPicture(path) {
  if (path === null) return null;
  const picture = el("img", { src: fileUrl(path) });
  return picture.decode().then(
    () => picture,
    () => null,
  );
}

/**
 * @param {HTMLImageElement} picture
 * @param {number} stops
 */
function brightened(picture, stops) {
  const canvas = el("canvas", { width: picture.width, height: picture.height });
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.filter = `brightness(${2 ** (stops / 2.2)})`;
  context.drawImage(picture, 0, 0);
  return canvas;
}
