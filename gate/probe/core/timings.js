/** The Performance timeline: marks and measures on the virtual clock, and a load that took no time. */

import { clock, readClock } from "./clock.js";
import { around, constructing, getter } from "./hooks.js";

/** Milliseconds after the start at which each part of the load is said to have happened. Zero would mean "not yet". */
const INSTANT = 1;

/** @param {any[]} args A name, and perhaps options. */
function stampMark(args) {
  args[1] = { ...args[1], startTime: args[1]?.startTime ?? readClock() };
}

/** @param {Realm} realm */
export function governTimings(realm) {
  // A timed load draws no picture that is judged, and its own metrics may read these.
  if (settings.real_spin) return;
  around(realm.Performance.prototype, "mark", (_, args, proceed) => {
    stampMark(args);
    return proceed();
  });
  constructing(realm, "PerformanceMark", (args, construct) => {
    stampMark(args);
    return construct();
  });
  around(realm.Performance.prototype, "measure", ({ timing }, args, proceed) => {
    /** @param {any} point A time, the name of a mark, or the name of a part of the load. */
    const timeOf = (point) =>
      typeof point === "string" && timing?.[point] ? timing[point] - timing.navigationStart : point;
    const options = typeof args[1] === "object" ? { ...args[1] } : { start: args[1] };
    const [start, end] = [options.start, options.end ?? args[2]].map(timeOf);
    const isWhole = start !== undefined && options.duration !== undefined;
    args.splice(1, 2, { ...options, start, end: end ?? (isWhole ? undefined : readClock()) });
    return proceed();
  });

  const old = realm.PerformanceTiming?.prototype;
  for (const name of Object.keys(old ?? {}).filter((name) => name !== "toJSON")) {
    getter(old, name, (_, native) => native() && clock.epoch + (name === "navigationStart" ? 0 : INSTANT));
  }
  for (const type of [realm.PerformanceResourceTiming, realm.PerformanceNavigationTiming]) {
    const times = Object.keys(type?.prototype ?? {}).filter((name) =>
      /(Start|End|Interactive|Complete)$/.test(name),
    );
    for (const name of times) getter(type.prototype, name, (_, native) => native() && INSTANT);
  }
  for (const name of ["startTime", "duration"]) {
    getter(realm.PerformanceEntry.prototype, name, ({ entryType }, native) =>
      entryType === "mark" || entryType === "measure" ? native() : native() && INSTANT,
    );
  }
}
