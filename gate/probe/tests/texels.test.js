import assert from "node:assert/strict";
import { test } from "node:test";
import { fromSnorm, fromTenBits } from "../gpu/texels.js";

test("ten-bit channels keep their order and every level", () => {
  const word = (1023 | (512 << 20) | (1 << 30)) >>> 0;
  assert.deepEqual([...fromTenBits(Uint32Array.of(word))], [65535, 0, 32800, 21845]);
  const reds = fromTenBits(Uint32Array.from({ length: 1024 }, (_, level) => level));
  assert.equal(new Set(reds).size, 1024);
});

test("signed normalised values read as a shader reads them, from either kind of array", () => {
  assert.deepEqual([...fromSnorm(Int8Array.of(127, 0, -127, -128), 8)], [1, 0, -1, -1]);
  assert.deepEqual(
    [...fromSnorm(Uint16Array.of(0x7fff, 0x8001, 0xffff), 16)],
    [1, -1, Math.fround(-1 / 32767)],
  );
});
