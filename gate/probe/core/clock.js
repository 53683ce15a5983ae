/** The virtual clock, and every way that a page can read it. */

import { around, getter, real } from "./hooks.js";

export const clock = {
  now: 0,
  /** The date when `now` was 0. */
  epoch: Date.parse(settings.date ?? "2026-01-01T12:00:00Z") + settings.elapsed_ms,
  /** Whether the page's callbacks for a frame are running. */
  inFrame: false,
  /** Reads since the clock was last set. */
  reads: 0,
  lastRead: 0,
};

/** This many reads of a still clock mean that the page is waiting for it in a loop. */
const SPIN_READS = 20_000;

/** @param {number} ms */
export function setClock(ms) {
  clock.now = Math.max(clock.now, ms);
  clock.reads = 0;
  if (settings.real_spin) clock.lastRead = real.now();
}

export function readClock() {
  if (++clock.reads > SPIN_READS) {
    const at = settings.real_spin ? real.now() : clock.lastRead + 0.01;
    clock.now += at - clock.lastRead;
    clock.lastRead = at;
  }
  return clock.now;
}

export const today = () => Math.floor(clock.epoch + readClock());

/** @param {Realm} realm */
export function governClock(realm) {
  around(realm.Performance.prototype, "now", readClock);
  getter(realm.Performance.prototype, "timeOrigin", () => clock.epoch);
  getter(realm.Event.prototype, "timeStamp", () => clock.now);
  getter(realm.AnimationTimeline?.prototype, "currentTime", (timeline, native) =>
    timeline instanceof realm.DocumentTimeline ? clock.now : native(),
  );
  getter(realm.Document?.prototype, "lastModified", () => "01/01/2026 12:00:00");

  const RealDate = realm.Date;
  around(RealDate, "now", today);
  realm.Date = new Proxy(RealDate, {
    construct: (target, args, child) => Reflect.construct(target, args.length ? args : [today()], child),
    apply: () => new RealDate(today()).toString(),
  });
  RealDate.prototype.constructor = realm.Date;

  const formats = realm.Intl.DateTimeFormat.prototype;
  getter(formats, "format", (_, native) => (/** @type {unknown} */ date) => native()(date ?? today()));
  around(formats, "formatToParts", (_, args, proceed) => {
    args[0] ??= today();
    return proceed();
  });

  /** @type {any} */
  const temporal = Reflect.get(realm, "Temporal");
  const instant = () => temporal.Instant.fromEpochMilliseconds(today());
  /** @param {any[]} args */
  const zoned = ([zone]) => instant().toZonedDateTimeISO(zone ?? temporal.Now.timeZoneId());
  around(temporal?.Now, "instant", instant);
  around(temporal?.Now, "zonedDateTimeISO", (_, args) => zoned(args));
  for (const part of ["DateTime", "Date", "Time"]) {
    around(temporal?.Now, `plain${part}ISO`, (_, args) => zoned(args)[`toPlain${part}`]());
  }
}
