/** Finding elements across frames and shadow roots, closed ones included. */

import { after } from "../core/hooks.js";
import { otherWork } from "../core/pending.js";

/** @type {Realm[]} */
const realms = [];
/** @type {WeakMap<Element, ShadowRoot>} */
const shadows = new WeakMap();
/** @type {WeakRef<ShadowRoot>[]} */
const shadowRefs = [];

/** @param {Realm} realm */
export function watchDom(realm) {
  if (!realms.includes(realm)) realms.push(realm);
  after(realm.Element.prototype, "attachShadow", (_, __, root) => noteShadow(root));
  after(realm.HTMLElement.prototype, "attachInternals", (_, __, { shadowRoot }) => noteShadow(shadowRoot));
}

/**
 * A root that the markup declares is attached by no call, and is noted when a search first meets it.
 * @param {ShadowRoot | null} root
 */
export function noteShadow(root) {
  if (!root || shadows.has(root.host)) return;
  shadows.set(root.host, root);
  shadowRefs.push(new WeakRef(root));
}

/** The documents of the page and of the frames that it can reach. */
export function documents() {
  /** @param {Realm} realm */
  const reachable = (realm) => !realm.closed && Object.getPrototypeOf(realm) !== null;
  return realms.filter(reachable).map((realm) => realm.document);
}

otherWork.push(() => documents().flatMap(({ fonts }) => (fonts.status === "loading" ? [fonts.ready] : [])));

/** Those documents, and the shadow roots in them. */
export function roots() {
  return [
    ...documents(),
    ...shadowRefs.flatMap((ref) => ref.deref() ?? []).filter((root) => root.isConnected),
  ];
}

/** @type {Map<string, WeakMap<Document, CSSStyleSheet>>} */
const sheets = new Map();

/**
 * Has each of those roots take a style sheet, unless it has it.
 * @param {string} css
 */
export function adoptEverywhere(css) {
  const byDocument = sheets.get(css) ?? new WeakMap();
  sheets.set(css, byDocument);
  for (const root of roots()) {
    const doc = root.ownerDocument ?? /** @type {Document} */ (root);
    if (!doc.defaultView) continue;
    const sheet = byDocument.get(doc) ?? new doc.defaultView.CSSStyleSheet();
    if (!byDocument.has(doc)) sheet.replaceSync(css);
    byDocument.set(doc, sheet);
    if (!root.adoptedStyleSheets.includes(sheet)) root.adoptedStyleSheets.push(sheet);
  }
}

/**
 * Its shadow root, or a frame's document.
 * @param {Element} element
 */
export function innerRoot(element) {
  noteShadow(element.shadowRoot);
  return shadows.get(element) ?? /** @type {HTMLIFrameElement} */ (element).contentDocument;
}

/**
 * Every match, in the order of the flattened page.
 * @param {string} selector
 * @param {Document | ShadowRoot} [root]
 * @returns {Element[]}
 */
export function findAll(selector, root = document) {
  return [...root.querySelectorAll("*")].flatMap((element) => {
    const inner = innerRoot(element);
    return [...(element.matches(selector) ? [element] : []), ...(inner ? findAll(selector, inner) : [])];
  });
}

/**
 * An element's box in CSS pixels from the top left of the page's viewport.
 * @param {Element} element
 * @returns {{ x: number, y: number, width: number, height: number }}
 */
export function boxOf(element) {
  const { x, y, width, height } = element.getBoundingClientRect();
  const frame = element.ownerDocument.defaultView?.frameElement;
  if (!frame) return { x, y, width, height };
  const outer = boxOf(frame);
  return { x: x + outer.x + frame.clientLeft, y: y + outer.y + frame.clientTop, width, height };
}

/** @param {string} selector */
export function findVisible(selector) {
  return findAllVisible(selector).at(0);
}

/** @param {Element} element */
export function hasVisibleBox(element) {
  const { width, height } = element.getBoundingClientRect();
  return width > 0 && height > 0 && element.checkVisibility({ visibilityProperty: true });
}

/** @param {string} selector */
export function findAllVisible(selector) {
  return findAll(selector).filter(hasVisibleBox);
}

/**
 * Scrolls a visible match into view, and gives its centre. To take the pointer it must be enabled and uncovered.
 * @param {string} selector
 * @param {boolean} forPointer
 * @returns {[number, number] | null}
 */
export function locate(selector, forPointer) {
  const element = findVisible(selector);
  if (!element) return null;
  element.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
  const root = /** @type {Document} */ (element.getRootNode());
  // The middle of a link that wraps is on neither of its lines.
  const uncovered = () =>
    [element.getBoundingClientRect(), ...element.getClientRects()]
      .map(({ x, y, width, height }) => [x + width / 2, y + height / 2])
      .find(([x, y]) => !forPointer || element.contains(root.elementFromPoint(x, y)));
  // At the screen's edge it may be under a sticky bar.
  if (!uncovered()) element.scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" });
  const [point, own, inPage] = [uncovered(), element.getBoundingClientRect(), boxOf(element)];
  if (!point || (forPointer && element.matches(":disabled"))) return null;
  return [point[0] + inPage.x - own.x, point[1] + inPage.y - own.y];
}

/** Elements that the case masks, hides or removes. */
export function maskedElements() {
  return [...settings.masks, ...settings.hide, ...settings.remove].flatMap((selector) => findAll(selector));
}

/**
 * Whether `node` is one of `ancestors` or inside one, through shadow roots and frames.
 * @param {Element} node
 * @param {Element[]} ancestors
 * @returns {boolean}
 */
export function isWithin(node, ancestors) {
  return lineage(node).some((each) => ancestors.includes(each));
}

/**
 * An element and its ancestors, through shadow roots and frames.
 * @param {Element} element
 * @returns {Element[]}
 */
export function lineage(element) {
  const root = /** @type {{ host?: Element, defaultView?: Window }} */ (element.getRootNode());
  const outer = element.parentElement ?? root.host ?? root.defaultView?.frameElement;
  return outer?.nodeType === 1 ? [element, ...lineage(outer)] : [element];
}

/**
 * Styles an element by an animation, which changes no attribute that the page could see. Paused, it is off the clock.
 * @param {Element} element
 * @param {Keyframe} style
 */
export function holdStyle(element, style) {
  const animation = element.animate([style, style], { duration: 1, fill: "both" });
  animation.pause();
  return animation;
}
