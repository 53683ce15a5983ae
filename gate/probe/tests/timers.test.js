import assert from "node:assert/strict";
import { test } from "node:test";
import { newRealm } from "./realm.js";

const { clock } = await import("../core/clock.js");
const { governTimers, hasTimeouts, nextDue, takeTimer } = await import("../core/timers.js");
const realm = newRealm(governTimers);

/** Lets `ms` pass once `begin` has set its timers. Gives what they logged, each with its time. */
function run(ms, begin) {
  const [start, logged] = [clock.now, []];
  begin((name) => logged.push(`${name}@${clock.now - start}`));
  for (let timer = takeTimer(start + ms); timer; timer = takeTimer(start + ms)) timer();
  return logged.join(" ");
}

test("timers fire by their time, then in the order that they were set", () => {
  const logged = run(100, (log) => {
    realm.setTimeout(log, 20, "c");
    realm.setTimeout(log, "10", "a");
    realm.setTimeout(log, 10.9, "b");
    realm.setTimeout(log, -5, "now");
    realm.clearTimeout(realm.setTimeout(log, 5, "cleared"));
  });
  assert.equal(logged, "now@0 a@10 b@10 c@20");
  assert.equal(nextDue(), Number.POSITIVE_INFINITY);
});

test("an interval of zero is held to 4 ms once it is deeply nested, so a frame ends", () => {
  let id;
  const logged = run(8, (log) => {
    id = realm.setInterval(log, 0, "i");
  });
  assert.equal(logged, "i@0 i@0 i@0 i@0 i@0 i@4 i@8");
  assert.equal(hasTimeouts(), false);
  realm.clearTimeout(id);
});

test("a timer past the limit waits, and counts as still to fire", () => {
  assert.equal(
    run(50, (log) => realm.setTimeout(log, 51, "late")),
    "",
  );
  assert.equal(hasTimeouts(), true);
});
