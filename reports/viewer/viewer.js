/** The viewer of a view's differing buffers: its modes, exposure, keys and files. */

import { copyButton } from "./copy.js";
import { el, fileUrl, fill, find, missingFiles } from "./dom.js";
import { inspector } from "./inspector.js";
import { brightened, loadLayers, NO_LAYERS } from "./layers.js";
import { autoStops, expose, worstPixel } from "./samples.js";
import { Stage } from "./stage.js";

/** @import { BufferRow, Entry } from "./types.js" */

const BLINK_MS = 600;
const BASE = /** @type {const} */ ({ caption: "Base", left: "base" });
const CANDIDATE = /** @type {const} */ ({ caption: "Candidate", left: "candidate" });
const HEATMAP = /** @type {const} */ ({
  caption: "Heatmap: blue is drift, red a flip",
  ofMeans: "Significant changes: orange is brighter, blue darker",
  left: "heatmap",
});
const SIGNED = /** @type {const} */ ({
  caption: "Signed difference: orange where the candidate is brighter, blue where darker",
  left: "signed",
});
const SPLIT = /** @type {const} */ ({
  caption: "Base on the left, candidate on the right",
  left: "base",
  right: "candidate",
});

/** One viewer serves every row, so the mode, the buffer and its exposure carry from one to the next. */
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
  /** @type {Entry | undefined} */
  #entry;
  #layers = NO_LAYERS;
  /** The name of the buffer that the reviewer last chose or exposed. */
  #preferred = "";
  /** @type {Map<string, number>} The exposures set by hand, by buffer: a screenshot needs another than a dark target. */
  #stops = new Map();
  #blinking = 0;

  /** @type {Record<string, () => void>} */
  keys = {
    1: () => this.#setMode("side", [BASE, CANDIDATE, HEATMAP]),
    2: () => this.#setMode("slider", [SPLIT]),
    3: () => this.#setMode("blink", [BASE]),
    4: () => this.#setMode("heatmap", [HEATMAP]),
    5: () => this.#setMode("signed", [SIGNED]),
    b: () => this.#choose((this.#shown + 1) % this.#buffers.length),
    0: () => this.#stage.fit(),
    "+": () => this.#stage.zoomBy(2),
    "=": () => this.#stage.zoomBy(2),
    "-": () => this.#stage.zoomBy(0.5),
    w: () => {
      this.#pickWorst(true);
      this.#stage.zoomToPixel();
    },
    p: () => this.#stage.pixel && this.#stage.pick(this.#stage.pixel, !this.#stage.pinned),
    "[": () => this.#setExposure(this.#exposure.valueAsNumber - 1),
    "]": () => this.#setExposure(this.#exposure.valueAsNumber + 1),
    a: () => this.#setExposure(null),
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
    const line = (/** @type {HTMLTableRowElement} */ { cells }) =>
      Array.from(cells, (cell) => cell.textContent).join("\t");
    const values = () => Array.from(this.root.querySelectorAll("tr"), line).join("\n");
    find(".pixel-tools", this.root).append(copyButton("Copy values", values));
    this.keys[1]();
  }

  get isPinned() {
    return this.#stage.pinned;
  }

  /**
   * @param {Entry} entry
   * @param {BufferRow[]} buffers Those that have pictures.
   */
  show(entry, buffers) {
    [this.#entry, this.#buffers] = [entry, buffers];
    this.#stage.reset();
    this.#open(
      Math.max(
        0,
        buffers.findIndex(({ name }) => name === this.#preferred),
      ),
    );
    return this.root;
  }

  get #ofMeans() {
    return Boolean(this.#buffers[this.#shown]?.pictures?.of_means);
  }

  get #identifiers() {
    return Boolean(this.#buffers[this.#shown]?.score?.picks) || this.#layers.samples[0]?.format === "u32";
  }

  /** @param {number} index */
  #choose(index) {
    this.#preferred = this.#buffers[index].name;
    this.#open(index);
  }

  /** @param {number} index */
  async #open(index) {
    const buffer = this.#buffers[index];
    this.#shown = index;
    this.#label(buffer);
    // The last buffer must not be seen under this one's name.
    this.root.ariaBusy = "true";
    [this.#layers, this.#stage.pictures] = [NO_LAYERS, {}];
    fill(find(".lost", this.root));
    this.#stage.ofMeans = this.#ofMeans;
    find(".random", this.root).hidden = !this.#ofMeans;
    find("[data-key=w]", this.root).hidden = this.#ofMeans;

    const layers = await loadLayers(buffer.pictures ?? {});
    if (buffer !== this.#buffers[this.#shown]) return;

    this.#layers = layers;
    this.root.ariaBusy = "false";
    const { samples, previews, heatmap, signed, missing } = layers;
    const sized = [...samples, ...previews, heatmap].filter((it) => it !== null);
    fill(find(".lost", this.root), missing.length > 0 && missingFiles(missing));
    find(".panes", this.root).hidden = sized.length === 0;
    find(".exposure", this.root).hidden = this.#identifiers;
    find(".ids", this.root).hidden = !this.#identifiers;
    this.#stage.pictures = { heatmap, signed };
    this.#stage.resize(
      Math.max(1, ...sized.map((it) => it.width)),
      Math.max(1, ...sized.map((it) => it.height)),
    );
    if (!this.#stage.pinned) this.#pickWorst(false);
    this.#expose();
  }

  /** @param {BufferRow} shown */
  #label(shown) {
    const tab = (/** @type {BufferRow} */ buffer) => {
      const title =
        buffer.name === this.#entry?.first_diverged ? `${buffer.name} (first to diverge)` : buffer.name;
      const onclick = () => this.#choose(this.#buffers.indexOf(buffer));
      return el("button", { ariaPressed: String(buffer === shown), onclick }, title);
    };
    const isPass = (/** @type {BufferRow} */ { judged, name, pictures }) =>
      !judged && !pictures?.of_means && name !== "page, aligned";
    const passes = this.#buffers.filter(isPass);
    fill(find(".buffers", this.root), ...this.#buffers.filter((it) => !isPass(it)).map(tab));
    const label = el("span", { className: "quiet" }, "The passes that differ, in the order drawn:");
    fill(find(".passes", this.root), label, ...passes.map(tab)).hidden = passes.length === 0;
    const { sheet, base_exr, candidate_exr } = shown.pictures ?? {};
    const files = Object.entries({
      "Contact sheet": sheet,
      "Base EXR": base_exr,
      "Candidate EXR": candidate_exr,
    });
    const links = files.map(([title, path]) => (path ? el("a", { href: fileUrl(path) }, title) : null));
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

  /** @param {number | null} stops Null for automatic. */
  #setExposure(stops) {
    this.#preferred = this.#buffers[this.#shown].name;
    if (stops === null) this.#stops.delete(this.#preferred);
    else this.#stops.set(this.#preferred, stops);
    this.#expose();
  }

  /** Both builds get one exposure, or it would hide a change in brightness. */
  #expose() {
    const { samples, previews } = this.#layers;
    const byHand = this.#stops.get(this.#buffers[this.#shown].name);
    const present = samples.filter((it) => it !== null);
    const isScreenshot = /^page\b/.test(this.#buffers[this.#shown].name);
    const wanted = byHand ?? (present.length > 0 && !isScreenshot ? Math.min(...present.map(autoStops)) : 0);
    this.#exposure.valueAsNumber = this.#identifiers ? 0 : wanted;
    const stops = this.#exposure.valueAsNumber;
    fill(find("output", this.root), `${stops < 0 ? "" : "+"}${stops} EV`);
    find("[data-key=a]", this.root).ariaPressed = String(byHand === undefined);
    [this.#stage.pictures.base, this.#stage.pictures.candidate] = [0, 1].map((side) => {
      const [own, preview] = [samples[side], previews[side]];
      return own ? expose(own, stops, this.#identifiers) : preview && brightened(preview, stops);
    });
    this.#stage.draw();
  }

  /** @param {boolean} pinned */
  #pickWorst(pinned) {
    const [base, candidate] = this.#layers.samples;
    if (base && candidate) this.#stage.pick(worstPixel(base, candidate, this.#identifiers), pinned);
  }

  /**
   * @param {number} right
   * @param {number} down
   */
  #nudge(right, down) {
    const { x, y } = this.#stage.pixel ?? { x: 0, y: 0 };
    this.#stage.pick({ x: x + right, y: y + down }, true);
  }

  #describe() {
    const { pixel, pinned, scale, split } = this.#stage;
    const { samples } = this.#layers;
    this.#split.valueAsNumber = split;
    fill(find(".zoom", this.root), scale > 0 && scale < Infinity ? `${Math.round(scale * 100)}%` : "Fit");
    find(".pixel-tools", this.root).hidden = samples.length === 0;
    fill(find("[data-key=p]", this.root), pinned ? "Pinned" : "Pin").ariaPressed = String(pinned);
    const without =
      this.root.ariaBusy === "true"
        ? "Loading…"
        : "Raw values are kept only where a change is too faint to see.";
    const content =
      samples.length > 0
        ? inspector(
            samples,
            pixel ?? { x: 0, y: 0 },
            this.#identifiers ? "ids" : this.#ofMeans ? "means" : "light",
          )
        : el("p", { className: "quiet" }, without);
    // Blinking redraws twice a second, which must not clear a selection in the table.
    const table = find(".inspector", this.root);
    if (table.textContent !== content.textContent) fill(table, content);
  }
}
