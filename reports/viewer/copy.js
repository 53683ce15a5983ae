/** Buttons that put text on the clipboard. */

import { el, fill, spelt } from "./dom.js";

const CONFIRM_MS = 1500;

/**
 * What is copied is what the page shows: control characters are spelt out, and never reach a terminal.
 * @param {string} title
 * @param {() => string} text
 */
export function copyButton(title, text) {
  const button = el("button", { type: "button", className: "copy", ariaLive: "polite" }, title);
  button.onclick = async () => {
    fill(button, (await copyText(spelt(text()))) ? "Copied" : "The browser refused: select the text");
    setTimeout(() => fill(button, title), CONFIRM_MS);
  };
  return button;
}

/** @param {string} text */
async function copyText(text) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    // A page served over plain HTTP, or in a frame, has only the older way.
    const supply = (/** @type {ClipboardEvent} */ event) => {
      event.clipboardData?.setData("text/plain", text);
      event.preventDefault();
    };
    document.addEventListener("copy", supply);
    const copied = document.execCommand("copy");
    document.removeEventListener("copy", supply);
    return copied;
  }
}
