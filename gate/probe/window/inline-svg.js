/** Stills the CSS animations of SVG images in `data:` URLs. The gate does the same to those that it serves. */

import { adoptEverywhere, roots } from "./dom.js";

const INLINE_SVG = /data:image\/svg\+xml([^,]*),((?:\\.|[^"])*)/gs;

/** @type {WeakMap<CSSStyleSheet, number>} How many rules each had when it was last read. */
const stilledSheets = new WeakMap();

/**
 * The same URL, if its image has no animation or has been stilled.
 * @param {string} url
 */
function stilledUrl(url) {
  const [, options, data] = /^([^,]*),(.*)$/s.exec(url) ?? [];
  /** @type {(_: string, hex: string) => string} */
  const byte = (_, hex) => String.fromCharCode(Number.parseInt(hex, 16));
  const bytes = encodeURI(data ?? "").replace(/%(?:25)?([\da-f]{2})/gi, byte);
  try {
    const svg = options.endsWith("base64") ? atob(bytes) : bytes;
    if (!svg.includes("@keyframes") || svg.includes(settings.still_svg)) return url;
    const end = svg.lastIndexOf("</svg");
    return `data:image/svg+xml;base64,${btoa(svg.slice(0, end) + settings.still_svg + svg.slice(end))}`;
  } catch {
    return url;
  }
}

/** @param {CSSStyleDeclaration} style */
function stillDeclarations(style) {
  if (!style.cssText.includes("data:image/svg")) return;
  for (const name of [...style]) {
    const value = style.getPropertyValue(name);
    const stilled = value.replace(INLINE_SVG, (escaped) => {
      const url = escaped.replace(/\\(["\\])/g, "$1");
      return stilledUrl(url) === url ? escaped : stilledUrl(url);
    });
    if (stilled !== value) style.setProperty(name, stilled, style.getPropertyPriority(name));
  }
}

/** @param {any} holder A style sheet, or a rule that may hold others. */
function stillRules(holder) {
  for (const rule of holder.cssRules ?? holder.styleSheet?.cssRules ?? []) {
    if (rule.style) stillDeclarations(rule.style);
    stillRules(rule);
  }
}

export function stillInlineSvgs() {
  for (const root of roots()) {
    for (const sheet of [...root.styleSheets, ...root.adoptedStyleSheets]) {
      try {
        if (stilledSheets.get(sheet) !== sheet.cssRules.length) stillRules(sheet);
        stilledSheets.set(sheet, sheet.cssRules.length);
      } catch {
        // Another origin's sheet cannot be read.
      }
    }
    for (const element of root.querySelectorAll('[style*="data:image/svg"]'))
      stillDeclarations(/** @type {HTMLElement} */ (element).style);
    for (const image of root.querySelectorAll('img[src^="data:image/svg"]')) {
      const url = image.getAttribute("src") ?? "";
      if (stilledUrl(url) !== url)
        adoptEverywhere(`img[src="${CSS.escape(url)}"] { content: url("${stilledUrl(url)}") }`);
    }
  }
}
