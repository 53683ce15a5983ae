/** What a browser shows of the page in its tab: the title and the icon. */

/** @import { Label } from "../protocol.js" */
import { quietly, scope } from "../core/hooks.js";
import { maskedElements } from "./dom.js";

/** The pixels across an icon in a tab, on a dense screen. */
const ICON_SIDE = 32;

/** @param {HTMLLinkElement} link */
function misfit({ type, href, sizes }) {
  if (type.includes("svg") || /\.svg(\?|$)/.test(href)) return 0;
  const sides = [...sizes].map((size) => Number.parseInt(size, 10)).filter(Boolean);
  return 1 + Math.min(...(sides.length ? sides : [16]).map((side) => Math.abs(side - ICON_SIDE)));
}

/** @type {HTMLImageElement[]} The best first. */
let icons = [];

/**
 * Begins to load the icons, unless the case masks one. Says whether a service worker may take the requests, which it
 * can answer only while the gate settles the page.
 */
export function requestIcons() {
  const links = [
    .../** @type {NodeListOf<HTMLLinkElement>} */ (document.querySelectorAll("link[rel~=icon i]")),
  ];
  const fitting = links.filter(({ media }) => matchMedia(media || "all").matches).reverse();
  const urls = fitting.sort((a, b) => misfit(a) - misfit(b)).map(({ href }) => href);
  // The gate does not wait for this URL, since the browser too asks for it when it likes.
  if (!urls.length && !scope.isServed()) urls.push(`${location.origin}/favicon.ico`);
  const isMasked = maskedElements().some((element) => element.matches("link[rel~=icon i]"));
  icons = isMasked ? [] : urls.map((src) => Object.assign(new Image(), { src }));
  return scope.isServed() && icons.length > 0;
}

/**
 * `null` if it does not load, or is another host's and may not be read.
 * @param {HTMLImageElement} image
 */
async function iconPixels(image) {
  if (scope.isServed() && !image.complete) return null;
  try {
    await quietly(() => image.decode());
    return quietly(() => {
      const context = new OffscreenCanvas(ICON_SIDE, ICON_SIDE).getContext("2d", {
        willReadFrequently: true,
      });
      context?.drawImage(image, 0, 0, ICON_SIDE, ICON_SIDE);
      return context && [...context.getImageData(0, 0, ICON_SIDE, ICON_SIDE).data];
    });
  } catch {
    return null;
  }
}

/** @returns {Promise<Label>} */
export async function label() {
  const isMasked = maskedElements().some(({ localName }) => localName === "title");
  const pixels = await Promise.all(icons.map(iconPixels));
  return { title: isMasked ? "" : document.title.toWellFormed(), icon: pixels.find(Boolean) ?? null };
}
