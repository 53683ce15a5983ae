import assert from "node:assert/strict";
import { test } from "node:test";
import { newRealm } from "./realm.js";

const { clock, governClock, setClock } = await import("../core/clock.js");
const realm = newRealm(governClock);
const performance = new realm.Performance();

test("every way of reading the time gives the virtual one", () => {
  setClock(500);
  assert.equal(performance.now(), 500);
  assert.equal(new realm.Event().timeStamp, 500);
  assert.equal(new realm.Date().toISOString(), "2030-05-06T07:08:10.500Z");
  assert.equal(realm.Date.now(), performance.timeOrigin + 500);
  assert.equal(new realm.Intl.DateTimeFormat("en", { year: "numeric" }).format(), "2030");
  assert.equal(new realm.Date(0).getTime(), 0);
});

test("the clock never goes back", () => {
  const before = clock.now;
  setClock(before - 100);
  assert.equal(performance.now(), before);
});

test("a loop that waits for the clock ends after the same number of reads each time", () => {
  const spin = () => {
    setClock(Math.ceil(clock.now) + 1);
    const end = clock.now + 4.995;
    let reads = 1;
    while (performance.now() < end) reads++;
    return reads;
  };
  assert.deepEqual([spin(), spin()], [20_500, 20_500]);
});
