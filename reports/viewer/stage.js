/** The panes of the viewer: one shared zoom and pan, with square pixels and a mark on the picked one. */

import { el, fill } from "./dom.js";

/** @import { Layer } from "./types.js" */

const MAX_SCALE = 96;
/** A press that moves further than this many CSS pixels is a drag, and not a click. */
const CLICK_SLOP = 4;

/** @typedef {{caption: string, ofMeans?: string, left: Layer, right?: Layer}} Pane */

export class Stage {
  /** @type {Partial<Record<Layer, HTMLCanvasElement | HTMLImageElement | null>>} Null where there is none. */
  pictures = {};
  /** Whether the picked pixel stays while the pointer moves over the picture. */
  pinned = false;
  /** @type {{x: number, y: number} | null} */
  #picked = null;
  /** @type {{x: number, y: number} | null} */
  #hovered = null;
  /** Where a pane's right layer starts, as a share of its width. */
  split = 0.5;
  /** @type {Pane[]} */
  #panes = [];
  #ofMeans = false;
  #size = { width: 0, height: 0 };
  #centre = { x: 0, y: 0 };
  /** @type {number | null} CSS pixels to a pixel of the buffer, or null to fit. */
  #zoom = null;
  #root;
  #onChange;

  /**
   * @param {HTMLElement} root
   * @param {() => void} onChange Called after every draw.
   */
  constructor(root, onChange) {
    this.#root = root;
    this.#onChange = onChange;
    new ResizeObserver(() => requestAnimationFrame(() => this.draw())).observe(root);
  }

  /** The pixel under the pointer, or else the picked one. */
  get pixel() {
    return this.pinned ? this.#picked : (this.#hovered ?? this.#picked);
  }

  get scale() {
    return this.#zoom ?? this.#fitScale;
  }

  get #fitScale() {
    const { clientWidth, clientHeight } = this.#root.querySelector("canvas") ?? this.#root;
    return Math.min(clientWidth / this.#size.width, clientHeight / this.#size.height);
  }

  /**
   * Buffers of one size keep the zoom and the picked pixel, so that one place can be followed through them.
   * @param {number} width
   * @param {number} height
   */
  resize(width, height) {
    if (width === this.#size.width && height === this.#size.height) return;
    this.#size = { width, height };
    this.#root.style.setProperty("--shape", `${width} / ${height}`);
    this.reset();
  }

  reset() {
    [this.#picked, this.#hovered, this.pinned, this.split] = [null, null, false, 0.5];
    this.fit();
  }

  /** @param {Pane[]} panes */
  show(panes) {
    // Blinking keeps its canvas, and with it a drag in progress.
    if (panes.length !== this.#panes.length) {
      fill(this.#root, ...panes.map(() => el("figure", {}, el("figcaption"), this.#canvas())));
      this.#hovered = null;
    }
    this.#panes = panes;
    this.#root.querySelectorAll("figcaption").forEach((caption, at) => {
      fill(caption, (this.#ofMeans && panes[at].ofMeans) || panes[at].caption);
    });
    this.draw();
  }

  /** @param {boolean} ofMeans Whether the pictures are means over seeds. */
  set ofMeans(ofMeans) {
    this.#ofMeans = ofMeans;
    this.show(this.#panes);
  }

  fit() {
    this.#zoom = null;
    this.#centre = { x: this.#size.width / 2, y: this.#size.height / 2 };
    this.draw();
  }

  /**
   * @param {number} factor
   * @param {{x: number, y: number}} [about] The point of the buffer that stays where it is.
   */
  zoomBy(factor, about = this.#centre) {
    const [before, after] = [this.scale, Math.min(this.scale * factor, MAX_SCALE)];
    if (after <= this.#fitScale) return this.fit();
    const moved = (/** @type {"x" | "y"} */ axis) =>
      about[axis] + ((this.#centre[axis] - about[axis]) * before) / after;
    this.#zoom = after;
    this.#centre = { x: moved("x"), y: moved("y") };
    this.draw();
  }

  /** Centres the picked pixel, large enough to see. */
  zoomToPixel() {
    if (!this.pixel) return;
    this.#zoom = Math.max(this.scale, 24);
    this.#centre = { x: this.pixel.x + 0.5, y: this.pixel.y + 0.5 };
    this.draw();
  }

  /**
   * Picks the pixel under a point of the buffer, if there is one.
   * @param {{x: number, y: number}} point
   * @param {boolean} pinned
   */
  pick(point, pinned) {
    const pixel = this.#pixelAt(point);
    if (pixel) [this.#picked, this.pinned] = [pixel, pinned];
    this.draw();
  }

  /** @param {{x: number, y: number}} point */
  #pixelAt({ x, y }) {
    const inside = x >= 0 && y >= 0 && x < this.#size.width && y < this.#size.height;
    return inside ? { x: Math.floor(x), y: Math.floor(y) } : null;
  }

  draw() {
    this.#root.classList.toggle("zoomed", this.#zoom !== null);
    this.#root.querySelectorAll("canvas").forEach((canvas, at) => {
      this.#drawPane(canvas, this.#panes[at]);
    });
    this.#onChange();
  }

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Pane} pane
   */
  #drawPane(canvas, { left, right }) {
    const width = Math.round(canvas.clientWidth * devicePixelRatio);
    const height = Math.round(canvas.clientHeight * devicePixelRatio);
    const context = Object.assign(canvas, { width, height }).getContext("2d");
    if (!context) return;
    const scale = this.scale * devicePixelRatio;
    const [x, y] = [width / 2 - this.#centre.x * scale, height / 2 - this.#centre.y * scale];
    context.imageSmoothingEnabled = scale < 1;
    const paint = (/** @type {Layer} */ layer) => {
      const picture = this.pictures[layer];
      if (picture) context.drawImage(picture, x, y, picture.width * scale, picture.height * scale);
    };
    paint(left);
    if (this.pictures[left] === null) {
      Object.assign(context, { font: `${13 * devicePixelRatio}px sans-serif`, textAlign: "center" });
      context.fillStyle = getComputedStyle(canvas).color;
      context.fillText("No such picture of this buffer", width / 2, height / 2);
    }
    if (right) {
      const edge = Math.round(width * this.split);
      context.save();
      context.rect(edge, 0, width, height);
      context.clip();
      context.clearRect(0, 0, width, height);
      paint(right);
      context.restore();
      // White in black shows on any colour.
      for (const [colour, reach] of Object.entries({ "#000": 2.5, "#fff": 1 })) {
        const half = reach * devicePixelRatio;
        context.fillStyle = colour;
        context.fillRect(edge - half, 0, 2 * half, height);
        context.beginPath();
        context.arc(edge, height / 2, 8 * devicePixelRatio + half, 0, 2 * Math.PI);
        context.fill();
      }
    }
    if (!this.pixel) return;
    // Two rings around the pixel show on any colour, and leave the pixel itself clear.
    for (const [colour, gap] of Object.entries({ "#000": 2.5, "#fff": 1.5 })) {
      context.strokeStyle = colour;
      const side = scale + 2 * gap;
      context.strokeRect(x + this.pixel.x * scale - gap, y + this.pixel.y * scale - gap, side, side);
    }
  }

  #canvas() {
    const canvas = el("canvas");
    const under = (/** @type {MouseEvent} */ event) => {
      const box = canvas.getBoundingClientRect();
      return {
        x: this.#centre.x + (event.clientX - box.left - box.width / 2) / this.scale,
        y: this.#centre.y + (event.clientY - box.top - box.height / 2) / this.scale,
      };
    };
    /** @type {{x: number, y: number} | null} The point of the buffer that was pressed. */
    let held = null;
    let [pressed, dragged] = [{ x: 0, y: 0 }, false];
    canvas.onpointerdown = (event) => {
      if (event.button !== 0) return;
      canvas.setPointerCapture(event.pointerId);
      [held, pressed, dragged] = [under(event), { x: event.clientX, y: event.clientY }, false];
    };
    // A swipe that scrolls the page ends with no `pointerup`, and so pins nothing.
    canvas.onpointerup = () => {
      const pixel = held && !dragged && this.#pixelAt(held);
      if (!pixel) return;
      const again = this.pinned && pixel.x === this.#picked?.x && pixel.y === this.#picked.y;
      this.pick(pixel, !again);
    };
    canvas.onlostpointercapture = () => {
      held = null;
    };
    canvas.onpointerleave = () => {
      this.#hovered = null;
      this.draw();
    };
    canvas.onpointermove = (event) => {
      const point = under(event);
      if (!held) {
        this.#hovered = this.#pixelAt(point);
        return this.draw();
      }
      dragged ||= Math.hypot(event.clientX - pressed.x, event.clientY - pressed.y) > CLICK_SLOP;
      if (!dragged) return;
      if (this.#zoom === null) {
        // With nothing to pan, a drag moves the split.
        if (this.#panes[0].right) this.split = Math.min(1, Math.max(0, event.offsetX / canvas.clientWidth));
        return this.draw();
      }
      this.#centre = { x: this.#centre.x + held.x - point.x, y: this.#centre.y + held.y - point.y };
      this.draw();
    };
    canvas.onwheel = (event) => {
      // Alone, it scrolls the page. A pinch on a touchpad comes as the wheel with Ctrl.
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      this.zoomBy(2 ** (-event.deltaY / 200), under(event));
    };
    return canvas;
  }
}
