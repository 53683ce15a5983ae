/** Widens the colour formats that the gate has no type for, so that no two stored values become one. */

/**
 * Three 10-bit channels and a 2-bit alpha in each word, as 16-bit levels.
 * @param {Uint32Array} words
 */
export function fromTenBits(words) {
  return Uint16Array.from({ length: words.length * 4 }, (_, at) => {
    const most = at % 4 === 3 ? 3 : 1023;
    return Math.round((((words[at >> 2] >>> (10 * (at % 4))) & most) * 65535) / most);
  });
}

/**
 * Signed normalised values, as the floats that a shader reads.
 * @param {ArrayLike<number>} values Signed, or their bits as unsigned.
 * @param {number} bits
 */
export function fromSnorm(values, bits) {
  const shift = 32 - bits;
  return Float32Array.from(values, (value) =>
    Math.max(-1, ((value << shift) >> shift) / (2 ** (bits - 1) - 1)),
  );
}
