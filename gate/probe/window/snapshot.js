/** The page's elements, with their text, style and boxes, for explaining a difference. */

/** @import { PageElement, Snapshot } from "../protocol.js" */
import { boxOf, innerRoot, maskedElements } from "./dom.js";
import { declaredIn, matchRules } from "./rules.js";

const MOST_ELEMENTS = 20000;
const LONGEST_VALUE = 4000;
/** Read of every element, since attributes and the browser's own sheet set them too. */
const ALWAYS_READ = ["display", "color", "background-color", "font-size", "font-weight", "opacity"];
const UNDRAWN_TAGS = ["head", "script", "style", "template", "noscript", "link", "meta", "title"];
const DRAWN_ATTRIBUTES = ["width", "height", "placeholder", "type", "open", "colspan", "rowspan", "dir"];

/** @type {(text: string) => string} */
const kept = (text) => text.slice(0, LONGEST_VALUE).toWellFormed();

/** @param {Element} element */
function labelOf({ localName, id, classList }) {
  return kept(id ? `${localName}#${id}` : [localName, ...[...classList].slice(0, 2)].join("."));
}

/**
 * Whether it holds text that a visitor is not shown.
 * @param {Element} element
 */
const isSecret = (element) =>
  element.matches("input:is([type=password i], [type=hidden i], [autocomplete$=password i])") ||
  /^(disc|circle|square)$/.test(getComputedStyle(element).getPropertyValue("-webkit-text-security"));

/** @param {any} element */
function ownText(element) {
  if (/^(checkbox|radio)$/.test(element.type)) return element.checked ? "checked" : "unchecked";
  if (isSecret(element)) return "•".repeat(String(element.value ?? element.textContent).length);
  if (element.matches("input, textarea, select, progress, meter")) return String(element.value);
  const nodes = [...element.childNodes, ...(innerRoot(element)?.childNodes ?? [])];
  const texts = nodes.filter((node) => node.nodeType === Node.TEXT_NODE).map((node) => node.data);
  return texts.join(" ").replace(/\s+/g, " ").trim();
}

/** @param {Element} element */
function drawnAttributes(element) {
  /** @param {Attr} attribute */
  const draws = ({ name }) =>
    "ownerSVGElement" in element
      ? !/^(id|class|style|role|data-|aria-|xmlns)/.test(name)
      : DRAWN_ATTRIBUTES.includes(name);
  return Object.fromEntries(
    [...element.attributes].filter(draws).map(({ name, value }) => [name, kept(value)]),
  );
}

/** @param {Element} element */
function animatedProperties(element) {
  const frames = element
    .getAnimations()
    .flatMap(({ effect }) => /** @type {KeyframeEffect} */ (effect).getKeyframes());
  const names = frames
    .flatMap(Object.keys)
    .filter((name) => !/^(offset|computedOffset|easing|composite)$/.test(name));
  return names.map((name) => name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`));
}

/** @returns {Snapshot} */
export function snapshot() {
  const { rules, matches, fonts } = matchRules();
  const masked = new Set(maskedElements());
  /** @type {PageElement[]} */
  const elements = [];
  /** @type {Map<string, number>} */
  const styles = new Map();

  /**
   * Values as they are computed, before layout makes a length of `auto` or `50%`.
   * @param {Element} element
   * @param {string} pseudo
   * @param {number[]} own Its rules.
   */
  function styleOf(element, pseudo, own) {
    const declared = own.flatMap((rule) => Object.keys(rules[rule].declared));
    const names = [
      ...new Set([...declared, ...(pseudo ? [] : [...ALWAYS_READ, ...animatedProperties(element)])]),
    ];
    const [used, computed] = [
      getComputedStyle(element, pseudo),
      pseudo ? null : element.computedStyleMap?.(),
    ];
    /** @param {string} name */
    const value = (name) =>
      computed && CSS.supports(name, "initial")
        ? computed.getAll(name).join(", ")
        : used.getPropertyValue(name);
    const text = JSON.stringify(Object.fromEntries(names.map((name) => [name, kept(value(name))])));
    if (!styles.has(text)) styles.set(text, styles.size);
    return styles.get(text) ?? 0;
  }

  /**
   * @param {any} element
   * @param {number | null} parent
   * @param {boolean} inScroller
   */
  function visit(element, parent, inScroller) {
    if (UNDRAWN_TAGS.includes(element.localName) || masked.has(element) || elements.length >= MOST_ELEMENTS)
      return;
    const { display, position, overflow } = getComputedStyle(element);
    const floats = inScroller || position === "fixed" || position === "sticky";
    const box = element.getClientRects().length ? boxOf(element) : null;
    const own = [...(matches.get(element)?.get("") ?? [])];
    if (element.style?.length)
      own.push(rules.push({ selector: "", sheet: "", declared: declaredIn(element.style) }) - 1);
    const [at, label] = [elements.length, labelOf(element)];
    const common = { place: box && { ...box, x: box.x + scrollX, y: box.y + scrollY }, floats };
    elements.push({
      ...common,
      parent,
      tag: element.localName,
      label,
      text: display === "none" ? "" : kept(ownText(element)),
      called: kept(
        ["aria-label", "alt", "title"].map((name) => element.getAttribute(name)).find(Boolean) ?? "",
      ),
      style: styleOf(element, "", own),
      rules: own,
      image:
        element.currentSrc ||
        element.poster ||
        (element.localName === "image" && element.href.baseVal) ||
        null,
      attributes: drawnAttributes(element),
    });
    if (display === "none") return;
    for (const [pseudo, its] of matches.get(element) ?? []) {
      if (!pseudo || (/before|after/.test(pseudo) && getComputedStyle(element, pseudo).content === "none"))
        continue;
      const style = styleOf(element, pseudo, its);
      elements.push({
        ...common,
        parent: at,
        tag: pseudo,
        label: label + pseudo,
        text: "",
        called: "",
        style,
        rules: its,
        image: null,
        attributes: {},
      });
    }
    const scrolls =
      /auto|scroll/.test(overflow) && element.scrollHeight > element.clientHeight && parent !== null;
    for (const child of [...(innerRoot(element)?.children ?? []), ...element.children])
      visit(child, at, floats || scrolls);
  }

  if (document.documentElement) visit(document.documentElement, null, false);
  const cut_short = elements.length >= MOST_ELEMENTS;
  return { elements, rules, styles: [...styles.keys()].map((text) => JSON.parse(text)), fonts, cut_short };
}
