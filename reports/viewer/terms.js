/** Explains the gate's own words, under the pane that uses them. The definitions are in page.html. */

import { el, find, textOf } from "./dom.js";

/** @param {HTMLElement} pane */
export function termsIn(pane) {
  const { content } = /** @type {HTMLTemplateElement} */ (find("#terms"));
  // The viewer names a pixel's difference only once its samples have loaded.
  const text = `${textOf(pane, " ")} ${pane.querySelector(".viewer") ? "drift flip ULP16 level" : ""}`;
  const used = [...content.querySelectorAll("div")].filter((term) =>
    new RegExp(`\\b(${term.dataset.words})\\b`, "i").test(text),
  );
  const terms = el("dl", {}, ...used.map((term) => document.importNode(term, true)));
  return el("section", { className: "terms", hidden: used.length === 0 }, el("h3", {}, "Terms"), terms);
}
