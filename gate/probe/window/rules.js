/** Which of the page's style rules match which of its elements. */

/** @import { Rule } from "../protocol.js" */
import { roots } from "./dom.js";

/** @typedef {Map<Element, Map<string, number[]>>} Matches The rules of each element, by pseudo-element or "". */

const PSEUDO_ELEMENT = /::?(before|after)$|::(marker|placeholder|first-line|first-letter|backdrop)$/;

/**
 * A longhand has no text of its own where its shorthand uses a variable, so it takes the shorthand's.
 * @param {CSSStyleDeclaration} style
 */
export function declaredIn(style) {
  /** @param {string} name */
  const shorthand = (name) => {
    const parts = name.split("-");
    const names = [
      parts.slice(0, 2).join("-"),
      `${parts[0]}-${parts.at(-1)}`,
      parts[0],
      "inset",
      "gap",
      "font",
    ];
    return names.map((each) => style.getPropertyValue(each)).find((value) => value.includes("var(")) ?? "";
  };
  return Object.fromEntries(
    Array.from(style, (name) => [name, style.getPropertyValue(name) || shorthand(name)]),
  );
}

/**
 * The rules of a sheet that the page may read, each inside the sheet's own media query.
 * @param {CSSStyleSheet | null} sheet
 */
function readable(sheet) {
  try {
    return sheet && !sheet.disabled ? [{ media: sheet.media, cssRules: sheet.cssRules }] : [];
  } catch {
    return [];
  }
}

/**
 * Each style and font rule that this browser takes, with its whole selector and the at-rules around it.
 * @param {any[]} rules
 * @param {string} outer The selector that they are nested in.
 * @param {string} context
 * @param {string[]} queries
 * @returns {Generator<{ rule: any, selector: string, context: string, queries: string[] }>}
 */
function* flattened(rules, outer = "", context = "", queries = []) {
  for (const rule of rules) {
    const kind = rule.constructor.name;
    if (kind === "CSSKeyframesRule" || (kind === "CSSSupportsRule" && !CSS.supports(rule.conditionText)))
      continue;
    const nest = outer.includes(",") ? `:is(${outer})` : outer || ":scope";
    const selector = rule.selectorText?.replaceAll("&", nest) ?? outer;
    if (rule.style) yield { rule, selector, context, queries };
    const inner = rule.conditionText
      ? `${context}@${kind.slice(3, -4).toLowerCase()} ${rule.conditionText} `
      : context;
    const within = rule.media?.mediaText ? [...queries, rule.media.mediaText] : queries;
    const nested = rule.styleSheet ? readable(rule.styleSheet) : [...(rule.cssRules ?? [])];
    yield* flattened(nested, selector, inner, within);
  }
}

/** @param {Document | ShadowRoot} root */
const rulesOf = (root) => [...flattened([...root.styleSheets, ...root.adoptedStyleSheets].flatMap(readable))];

/** Whatever their media. */
export const allRules = () => roots().flatMap(rulesOf);

/**
 * @param {Document | ShadowRoot} root
 * @param {string} selector
 * @returns {[Element, string][]} With the pseudo-element, or "".
 */
function matching(root, selector) {
  const parts =
    PSEUDO_ELEMENT.test(selector) || selector.includes("::") ? selector.split(/,(?![^(]*\))/) : [selector];
  return parts.flatMap((part) => {
    const pseudo = PSEUDO_ELEMENT.exec(part.trim());
    const own = part.trim().replace(PSEUDO_ELEMENT, "") || "*";
    try {
      const found = own === ":host" && "host" in root ? [root.host] : [...root.querySelectorAll(own)];
      return found.map(
        (element) =>
          /** @type {[Element, string]} */ ([element, pseudo ? `::${pseudo[1] ?? pseudo[2]}` : ""]),
      );
    } catch {
      return [];
    }
  });
}

export function matchRules() {
  /** @type {Rule[]} */
  const rules = [];
  /** @type {Matches} */
  const matches = new Map();
  /** @type {Record<string, string>} */
  const fonts = {};
  const loaded = new Set(
    [...document.fonts].filter((font) => font.status === "loaded").map((font) => font.family),
  );
  for (const root of roots()) {
    for (const { rule, selector, context, queries } of rulesOf(root)) {
      if (!queries.every((query) => matchMedia(query).matches)) continue;
      const href = rule.parentStyleSheet?.href;
      /** @type {(value: string) => string} */
      const absolute = (value) =>
        value.replace(
          /url\("(?!data:|#)([^"]*)"\)/g,
          (all, url) => `url("${URL.parse(url, href ?? root.baseURI) ?? all}")`,
        );
      const declared = () =>
        Object.entries(declaredIn(rule.style)).map(([name, value]) => [name, absolute(value)]);
      if (rule.constructor.name === "CSSFontFaceRule") {
        const { "font-family": family = "", src, ...rest } = Object.fromEntries(declared());
        const name = [family, rest["font-weight"], rest["font-style"]].filter(Boolean).join(" ");
        if (loaded.has(family) || loaded.has(family.replaceAll('"', "")))
          fonts[name] = `${fonts[name] ?? ""}${src} `;
        continue;
      }
      const found = selector && rule.style.length ? matching(root, selector) : [];
      for (const [element, pseudo] of found) {
        const own = matches.get(element) ?? new Map();
        matches.set(element, own.set(pseudo, [...(own.get(pseudo) ?? []), rules.length]));
      }
      const sheet = href?.replace(location.origin, "") ?? "";
      if (found.length)
        rules.push({ selector: context + selector, sheet, declared: Object.fromEntries(declared()) });
    }
  }
  return { rules, matches, fonts };
}
