/** Which characters the page shows as an empty box, for want of a font. */

import { quietly } from "../core/hooks.js";

/** No font has this. */
const MISSING = "\u{10ffff}";
const SIDE = 24;

/** @type {(character: string, family: string) => string} */
function picture(character, family) {
  const context = new OffscreenCanvas(SIDE, SIDE).getContext("2d", { willReadFrequently: true });
  if (!context) return character;
  context.font = `16px ${family}`;
  context.fillText(character, 2, 18);
  return context.getImageData(0, 0, SIDE, SIDE).data.join();
}

/** @param {string} characters Only these are tried. */
export function withoutGlyphs(characters) {
  const [untried, found] = [new Set(characters), new Set()];
  const texts = document.createTreeWalker(document, NodeFilter.SHOW_TEXT);
  while (untried.size && texts.nextNode()) {
    const { parentElement, textContent } = texts.currentNode;
    const here = [...(textContent ?? "")].filter((each) => untried.has(each));
    if (!here.length || !parentElement?.checkVisibility()) continue;
    const family = getComputedStyle(parentElement).fontFamily;
    const box = quietly(() => picture(MISSING, family));
    for (const each of here)
      if (untried.delete(each) && quietly(() => picture(each, family)) === box) found.add(each);
  }
  return [...found].join("");
}
