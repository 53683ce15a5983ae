/** What a browser shows of the page in its tab: the title and the icon. */

/** @import { Label } from "../protocol.js" */
import { quietly } from "../core/hooks.js";
import { maskedElements } from "./dom.js";

/** The pixels across an icon in a tab, on a dense screen. */
const ICON_SIDE = 32;

/** @param {HTMLLinkElement} link */
function misfit({ type, href, sizes }) {
  if (type.includes("svg") || /\.svg(\?|$)/.test(href)) return 0;
  const sides = [...sizes].map((size) => Number.parseInt(size, 10)).filter(Boolean);
  return 1 + Math.min(...(sides.length ? sides : [16]).map((side) => Math.abs(side - ICON_SIDE)));
}

/**
 * `null` if it does not load, or is another host's and may not be read.
 * @param {string} url
 */
async function iconPixels(url) {
  const image = Object.assign(new Image(), { src: url });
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

/** @returns {Promise<Label>} Less what the case masks. */
export async function label() {
  const masked = maskedElements();
  const title = masked.some(({ localName }) => localName === "title") ? "" : document.title.toWellFormed();
  const links = [
    .../** @type {NodeListOf<HTMLLinkElement>} */ (document.querySelectorAll("link[rel~=icon i]")),
  ];
  if (links.some((link) => masked.includes(link))) return { title, icon: null };
  const fitting = links.filter(({ media }) => matchMedia(media || "all").matches).reverse();
  const urls = fitting.sort((a, b) => misfit(a) - misfit(b)).map(({ href }) => href);
  for (const url of urls.length ? urls : [`${location.origin}/favicon.ico`]) {
    const icon = await iconPixels(url);
    if (icon) return { title, icon };
  }
  return { title, icon: null };
}
