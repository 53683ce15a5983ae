/** Plays the chaos game on the GPU. Each point keeps its place and colour, and adds its light to a density. */

import { canvas, gl, program, target } from "./gl.js";

/**
 * @typedef {object} Transform
 * @property {number} weight
 * @property {number[]} colour Shares of red, green and blue.
 * @property {number} fade How far a point's colour moves towards this one's.
 * @property {number[]} affine
 * @property {number} [linear]
 * @property {number} [spherical]
 * @property {number} [bubble]
 */
/**
 * @typedef {object} View
 * @property {[number, number]} centre
 * @property {number} radius Half its height.
 * @property {number} exposure
 * @property {number} plots In each frame. It is even, so that a share ends in the state that it began in.
 */

/** How many points there are, and the light of each. */
const [POINTS_PER_PIXEL, LIGHT] = [1, 1];
/** The first phase moves every point so many times, unseen, to bring it onto the flame. */
const FILLING = 48;
/** After it, each frame takes one of so many shares of the points, and plots them after every few moves. */
const [SHARES, MOVES] = [4, 4];
/** By then the picture is smooth. */
const FRAMES = 600;

/** @type {[{ transforms: Transform[], views: Record<string, View> }, ...Awaited<ReturnType<typeof program>>[]]} */
const [{ transforms, views }, step, plot, show] = await Promise.all([
  fetch("flame.json").then((response) => response.json()),
  program("screen", "step"),
  program("plot", "plot"),
  program("screen", "show"),
]);
const query = new URLSearchParams(location.search);
const view = views[query.get("view") ?? ""] ?? views.whole;
const seed = Number(query.get("seed") ?? Math.random() * 2 ** 32);

const [width, height] = [innerWidth, innerHeight].map((side) => Math.round(side * devicePixelRatio));
Object.assign(canvas, { width, height });
/** In one share. A multiple of four before the factor, so that a quarter of the points is exact. */
const rows = Math.ceil(height / SHARES / 4) * 4 * POINTS_PER_PIXEL;
/** A pixel of these is a point. They take turns to be read and written. */
const states = [0, 1].map(() => target(gl.RGBA32F, width, rows * SHARES));
const density = target(gl.RGBA32F, width, height);
let [passes, plotted] = [0, 0];

function setUp() {
  const inStep = step();
  /** @type {Record<string, (transform: Transform) => number[]>} */
  const columns = {
    across: ({ affine }) => affine.slice(0, 3),
    down: ({ affine }) => affine.slice(3),
    variations: ({ linear = 0, spherical = 0, bubble = 0 }) => [linear, spherical, bubble],
    colours: ({ colour: [red, green], fade }) => [red, green, fade],
  };
  for (const [name, column] of Object.entries(columns)) {
    gl.uniformMatrix4x3fv(inStep(name), false, transforms.flatMap(column));
  }
  const upTo = (/** @type {number} */ last) =>
    transforms.slice(0, last + 1).reduce((sum, it) => sum + it.weight, 0);
  gl.uniform4fv(
    inStep("chances"),
    transforms.map((_, at) => upTo(at) / upTo(3)),
  );
  gl.uniform1ui(inStep("seed"), seed);
  const inPlot = plot();
  gl.uniform4f(inPlot("view"), ...view.centre, height / width / view.radius, 1 / view.radius);
  gl.uniform1f(inPlot("light"), LIGHT);
  gl.blendFunc(gl.ONE, gl.ONE);
}

/**
 * Moves the points of some rows from one state to the other.
 * @param {number} from
 * @param {number} first
 * @param {number} count
 * @param {number} moves
 */
function move(from, first, count, moves) {
  const inStep = step();
  gl.uniform1ui(inStep("pass"), passes++);
  gl.uniform1i(inStep("moves"), moves);
  gl.disable(gl.BLEND);
  gl.bindTexture(gl.TEXTURE_2D, states[from].texture);
  gl.bindFramebuffer(gl.FRAMEBUFFER, states[1 - from].framebuffer);
  gl.viewport(0, first, width, count);
  gl.drawArrays(gl.TRIANGLES, 0, 3);
}

/** @param {number} share */
function advance(share) {
  for (let turn = 0; turn < view.plots; turn++) {
    move(turn % 2, share * rows, rows, MOVES);
    plot();
    gl.enable(gl.BLEND);
    gl.bindTexture(gl.TEXTURE_2D, states[1 - (turn % 2)].texture);
    gl.bindFramebuffer(gl.FRAMEBUFFER, density.framebuffer);
    gl.viewport(0, 0, width, height);
    gl.drawArrays(gl.POINTS, share * rows * width, rows * width);
    plotted++;
  }
}

function draw(frame = 0) {
  advance(frame % SHARES);
  gl.uniform1f(show()("exposure"), (view.exposure * SHARES) / plotted);
  gl.disable(gl.BLEND);
  gl.bindTexture(gl.TEXTURE_2D, density.texture);
  gl.bindFramebuffer(gl.FRAMEBUFFER, null);
  gl.drawArrays(gl.TRIANGLES, 0, 3);
  if (frame < FRAMES) requestAnimationFrame(() => draw(frame + 1));
}

setUp();
move(1, 0, rows * SHARES, FILLING);
requestAnimationFrame(() => draw());
