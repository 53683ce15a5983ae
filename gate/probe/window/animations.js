/** CSS, Web and SVG animations. The gate freezes the documents' timelines; this moves them with the clock. */

import { tell } from "../core/hooks.js";
import { roots } from "./dom.js";

/** @type {WeakMap<Animation, number>} Where each was last put, free of the browser's rounding. */
const placed = new WeakMap();

/** @type {WeakMap<SVGSVGElement, number>} When each was first seen, which is where its own time begins. */
const svgStarts = new WeakMap();

/** @type {WeakSet<Animation>} */
const counted = new WeakSet();
/** @type {Set<Animation>} Those that the gate has handed over, since no script can list them. */
const handedOver = new Set();

const listedAnimations = () => roots().flatMap((root) => root.getAnimations());

/** How many animations can be listed that were not at the last call. */
export function countNewAnimations() {
  return listedAnimations().filter((animation) => !counted.has(animation) && counted.add(animation)).length;
}

/** @param {Animation} animation */
export function adoptAnimation(animation) {
  if (!counted.has(animation)) handedOver.add(animation);
}

/**
 * A script may play one again that has finished, unless it is a transition or its element has gone.
 * @param {Animation} animation
 */
function hasEnded(animation) {
  const isKept =
    !("transitionProperty" in animation) && Reflect.get(animation.effect ?? {}, "target")?.isConnected;
  return animation.playState === "idle" || (animation.playState === "finished" && !isKept);
}

/** A scroll-driven animation's time is a percentage, and no clock moves it. */
function runningAnimations() {
  for (const animation of handedOver) if (hasEnded(animation)) handedOver.delete(animation);
  return [...new Set([...listedAnimations(), ...handedOver])].filter(
    ({ playState, currentTime }) => playState === "running" && typeof currentTime === "number",
  );
}

/** Each outermost `svg` with an animation in it. */
function animatedSvgs() {
  const animated = roots().flatMap((root) => [
    ...root.querySelectorAll("svg :is(animate, animateMotion, animateTransform, set)"),
  ]);
  /** @type {(element: any) => SVGSVGElement} */
  const outermost = (element) => (element.ownerSVGElement ? outermost(element.ownerSVGElement) : element);
  return [...new Set(animated.map(outermost))];
}

export const isAnimating = () => runningAnimations().length + animatedSvgs().length > 0;

/** Whether an animation that has an end has yet to reach it. */
export function hasUnfinishedAnimation() {
  return runningAnimations().some(({ effect }) => Number.isFinite(effect?.getComputedTiming().endTime));
}

/**
 * Says whether there is any.
 * @param {number} now
 */
export function placeSvgAnimations(now) {
  const svgs = animatedSvgs();
  if (svgs.length) tell({ kind: "svg-animation" });
  for (const svg of svgs) {
    if (!svgStarts.has(svg)) svgStarts.set(svg, now);
    svg.pauseAnimations();
    svg.setCurrentTime((now - (svgStarts.get(svg) ?? 0)) / 1000);
  }
  return svgs.length > 0;
}

/**
 * Says whether anything is moving.
 * @param {number} elapsed Milliseconds since the last call.
 * @param {number} now
 */
export function advanceAnimations(elapsed, now) {
  let moving = false;
  for (const animation of runningAnimations()) {
    const time = Number(animation.currentTime);
    const last = placed.get(animation) ?? time;
    const next = (Math.abs(last - time) < 0.2 ? last : time) + elapsed * animation.playbackRate;
    const end = Number(animation.effect?.getComputedTiming().endTime);
    if (animation.playbackRate > 0 ? next >= end : next < 0) animation.finish();
    else animation.currentTime = next;
    placed.set(animation, next);
    moving = true;
  }
  return placeSvgAnimations(now) || moving;
}
