/** Installs the recorder, and writes out the part of its record that reaches the picture. */

/** @import { Fact, Program, ScopeTrace, TracedDraw, TracedPass } from "../protocol.js" */
/** @import { Code, Given, Givens, Place, Run, Step } from "./record.js" */
import { laterParts } from "../core/scope.js";
import { feedsPicture } from "../gpu/canvases.js";
import { surfaces } from "../gpu/surfaces.js";
import { bytesOf } from "./bytes.js";
import { traceWebgl } from "./gl/draws.js";
import { decodedUrls, tracePictures } from "./images.js";
import { namedStores, recording, remembered, safely, storeOf } from "./record.js";
import { traceWebgpu } from "./webgpu/commands.js";

/** Passes beyond these many draws, or characters of values, are left out, the oldest first. */
const MOST_TRACED = { draws: 110_000, characters: 40_000_000 };

/** @param {Realm} realm */
function traceRealm(realm) {
  safely(() => {
    for (const part of [tracePictures, traceWebgl, traceWebgpu]) part(realm);
  });
}

/** Records in this scope's own realm, and in those of the frames that it comes to govern. */
export function startRecorder() {
  traceRealm(/** @type {Realm} */ (globalThis));
  laterParts.push(traceRealm);
}

/** The runs that the canvases of the picture and the named buffers were made from, the latest first. */
function runsInPicture() {
  const canvases = [...surfaces.keys()].filter((canvas) => feedsPicture(canvas));
  const judged = [...canvases.map(storeOf), ...namedStores];
  const runs = new Set(judged.flatMap(({ writers }) => [...writers.values()]));
  for (const run of runs) for (const source of run.from) runs.add(source);
  return [...runs].sort((a, b) => b.serial - a.serial);
}

/** Numbers each fact, program and stack once, however many draws have it. */
class TraceTables {
  /** @type {Fact[]} */
  facts = [];
  /** @type {Program[]} */
  programs = [];
  /** @type {string[][]} */
  stacks = [];
  characters = 0;
  /** @type {Map<string | Given | Code | Place, number>} */
  #numbers = new Map();
  /** @type {Map<Givens, number[]>} */
  #lists = new Map();

  /** @param {Place | undefined} place */
  #stack(place) {
    if (!place) return undefined;
    return remembered(this.#numbers, place, () => {
      const calls = String(place.stack).match(/https?:\/\/\S+:\d+:\d+/g) ?? [];
      return remembered(this.#numbers, calls.join(), () => this.stacks.push(calls) - 1);
    });
  }

  /** @param {Given} given */
  #fact(given) {
    return remembered(this.#numbers, given, () => {
      const { kind, name, value: raw, width, label, place } = given;
      const value = typeof raw === "string" ? raw : raw.constructor.name[0] + inBase64(bytesOf(raw));
      const number = remembered(this.#numbers, `${kind} ${name} ${value} ${label}`, () => {
        this.characters += name.length + value.length + 50;
        return this.facts.push({ kind, name, value, width, label }) - 1;
      });
      this.facts[number].stack ??= this.#stack(place);
      return number;
    });
  }

  /**
   * @param {Step} step
   * @param {number[]} before The facts of the draw before it, which this replaces with its own.
   * @returns {TracedDraw}
   */
  draw({ code, call, givens, place }, before) {
    /** @type {number[]} */
    const facts = [];
    for (const each of givens) {
      const list = () => (typeof each === "function" ? each() : [each].flat()).map((one) => this.#fact(one));
      for (const fact of remembered(this.#lists, each, list)) {
        const at = facts.length;
        facts.push(before[at] === fact ? 0 : fact + 1);
        before[at] = fact;
      }
    }
    before.length = facts.length;
    this.characters += 2 * facts.length;
    const describe = () => ({ name: code.name, stages: code.stages, stack: this.#stack(code.place) });
    const program = remembered(this.#numbers, code, () => this.programs.push(describe()) - 1);
    return { program, call, facts, stack: this.#stack(place) };
  }
}

/** @param {Uint8Array} bytes */
function inBase64(bytes) {
  let text = "";
  for (let at = 0; at < bytes.length; at += 4096)
    text += Reflect.apply(String.fromCharCode, null, bytes.subarray(at, at + 4096));
  return btoa(text);
}

/** @returns {ScopeTrace} */
function writtenTrace() {
  const tables = new TraceTables();
  let room = MOST_TRACED.draws;
  /** @type {TracedPass[]} */
  const passes = runsInPicture().map(({ name, frame, steps, whole }) => {
    /** @type {[TracedDraw[], number[]]} */
    const [draws, before] = [[], []];
    for (const step of steps) {
      if (room-- <= 0 || tables.characters > MOST_TRACED.characters) break;
      draws.push(tables.draw(step, before));
    }
    return { name: name || "canvas", frame, whole: whole && draws.length === steps.length, draws };
  });
  const { facts, programs, stacks } = tables;
  return { passes: passes.reverse(), facts, programs, stacks, decoded: decodedUrls };
}

/** As JSON, which crosses to the gate much faster than an object. Null if the recorder failed. */
export function gpuTrace() {
  /** @type {string | null} */
  let text = null;
  safely(() => {
    text = JSON.stringify(writtenTrace());
  });
  return recording.broken ? null : text;
}
