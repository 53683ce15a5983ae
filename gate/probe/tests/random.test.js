import assert from "node:assert/strict";
import { test } from "node:test";
import { newRealm } from "./realm.js";

const { governRandom } = await import("../core/random.js");

function draws(count, seed) {
  settings.seed = seed;
  const { Math: own } = newRealm(governRandom);
  return Array.from({ length: count }, () => own.random());
}

test("a seed repeats its numbers, and shares none with another", () => {
  const first = draws(5000, 1);
  assert.deepEqual(draws(5000, 1), first);
  assert.equal(new Set([...first, ...draws(5000, 2), ...draws(5000, 0)]).size, 15_000);
});

test("the numbers fill the range from 0 to 1 evenly", () => {
  const tenths = new Array(10).fill(0);
  for (const number of draws(100_000, 0)) tenths[Math.floor(10 * number)]++;
  assert.ok(tenths.length === 10 && tenths.every((count) => Math.abs(count - 10_000) < 400), `${tenths}`);
});

test("identifiers are well formed, differ from each other and repeat in the next load", () => {
  const two = () => {
    const crypto = new (newRealm(governRandom).Crypto)();
    return [crypto.randomUUID(), crypto.randomUUID()];
  };
  const ids = two();
  assert.match(ids[0], /^[\da-f]{8}-[\da-f]{4}-4[\da-f]{3}-[89ab][\da-f]{3}-[\da-f]{12}$/);
  assert.notEqual(ids[0], ids[1]);
  assert.deepEqual(two(), ids);
});
