/** Tokens in: the four nebula colours and the wash's strength, as the stylesheet sets them on the body. */

const COLOURS = ["0", "1", "2", "base"].map((name) => `--gamecult-nebula-${name}`);

/** The top level of an 8-bit channel. */
export const FULL = 0xff;

/** @param {number} share An sRGB channel, from 0 to 1. */
export const toLinear = (share) => (share <= 0.04045 ? share / 12.92 : ((share + 0.055) / 1.055) ** 2.4);

/** @param {string} text */
export const numbersIn = (text) => (text.match(/-?[\d.]+(e[-+]?\d+)?/g) ?? []).map(Number);

/**
 * A token's colour in linear light. It is a bare triple of levels, or any CSS colour.
 * @param {HTMLElement} scratch
 * @param {string} name
 * @param {string} value
 */
function parseColour(scratch, name, value) {
  if (/^[\d.]+([\s,]+[\d.]+){2}$/.test(value)) return numbersIn(value).map((level) => toLinear(level / FULL));
  // Minifiers respell colours. Whatever the spelling, a mix in sRGB computes to three plain shares.
  const mixed = `color-mix(in srgb, ${value}, ${value})`;
  if (!CSS.supports("color", mixed)) {
    throw new Error(`ground: ${name} is "${value}", not a colour. Set it on body, as ground.scss does.`);
  }
  scratch.style.color = mixed;
  return numbersIn(getComputedStyle(scratch).color).slice(0, 3).map(toLinear);
}

/** @param {HTMLElement} scratch An element of the page whose text colour does not matter. */
export function readPalette(scratch) {
  const style = getComputedStyle(document.body);
  const values = COLOURS.map((name) => style.getPropertyValue(name).trim());
  const [nebula0, nebula1, nebula2, base] = values.map((value, i) => parseColour(scratch, COLOURS[i], value));
  const wash = style.getPropertyValue("--gamecult-wash").trim();
  const intensity = Number(wash);
  if (!wash || !(intensity >= 0)) {
    throw new Error(`ground: --gamecult-wash is "${wash}". Set it on body to a number, such as 1.`);
  }
  return { id: values.join("|"), uniforms: { nebula0, nebula1, nebula2, base, intensity } };
}
