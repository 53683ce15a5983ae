/** The budget controller: a ladder of quality that measurements only ever step down. */

/** Frames behind each median. */
const WINDOW = 60;
/** A median this many times that of five minutes before means that the device is heating up. */
const RISE = 1.5;
const RISE_SPAN_MS = 5 * 60 * 1000;
/** Below this, a rise is an idle GPU changing its clock. */
const RISE_FLOOR_MS = 1;

/** `S` is noise evaluations for each pixel of a frame. Below the last rung there is no canvas. */
const LADDER = [
  { S: 16, maxScale: Infinity },
  { S: 8, maxScale: Infinity },
  { S: 4, maxScale: Infinity },
  { S: 4, maxScale: 1 },
];

export class Controller {
  #rung = 0;
  /** @type {number[]} */
  #window = [];
  /** This rung's medians, back to the newest that is five minutes old. @type {{ at: number, median: number }[]} */
  #medians = [];
  #onChange;

  /** @param {(why: string) => void} onChange Called after each step, and when the canvas must go. */
  constructor(onChange) {
    this.#onChange = onChange;
  }

  /** @returns {(typeof LADDER)[number] | undefined} */
  get quality() {
    return LADDER[this.#rung];
  }

  /** Drops the measurements, when the work that they measured has changed. */
  forget() {
    this.#window = [];
    this.#medians = [];
  }

  /**
   * Goes straight to the seeds.
   * @param {string} why
   */
  giveUp(why) {
    this.#moveTo(LADDER.length, why);
  }

  /**
   * Takes the cost of one frame.
   * @param {number} ms
   * @param {number} budget
   */
  record(ms, budget) {
    if (this.#window.push(ms) < WINDOW) return;
    const median = this.#window.sort((a, b) => a - b)[WINDOW / 2];
    this.#window = [];
    const at = performance.now();
    const old = this.#medians.findLastIndex((earlier) => at - earlier.at >= RISE_SPAN_MS);
    const risen = old >= 0 && median >= Math.max(RISE * this.#medians[old].median, RISE_FLOOR_MS);
    this.#medians = [...this.#medians.slice(Math.max(old, 0)), { at, median }];
    if (median <= budget && !risen) return;

    let next = this.#rung + 1;
    // On a screen that is at scale 1 already, that rung would change nothing.
    if (LADDER[next]?.maxScale === 1 && devicePixelRatio <= 1) next++;
    this.#moveTo(next, `the median frame ${median > budget ? "took" : "rose to"} ${median.toFixed(2)} ms`);
  }

  /**
   * @param {number} rung
   * @param {string} why
   */
  #moveTo(rung, why) {
    if (!this.quality) return;
    this.#rung = rung;
    this.forget();
    this.#onChange(why);
  }
}
