// What the tests of report.html look at the page with.

/** @type {string[]} */
const thrown = [];
addEventListener("error", (event) => thrown.push(event.message));
addEventListener("unhandledrejection", (event) => thrown.push(String(event.reason)));

globalThis.one = (selector) => document.querySelector(selector);
globalThis.all = (selector) => [...document.querySelectorAll(selector)];
globalThis.count = (selector) => all(selector).length;
// biome-ignore lint/performance/useDomNodeTextContent: hidden text must not count
globalThis.text = (selector) => one(selector).innerText;
globalThis.settled = () => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));

/** Nothing once `holds` does, and otherwise what went wrong. */
globalThis.unless = async (holds) => {
  for (let tries = 0; tries < 1000 && thrown.length === 0; tries++) {
    try {
      if (holds()) return "";
    } catch {}
    await new Promise((resolve) => setTimeout(resolve, 20));
  }
  return `${thrown.join(" ")} The page shows: ${text("body")}`;
};

globalThis.follow = (hash) =>
  new Promise((resolve) => {
    addEventListener("hashchange", () => resolve(), { once: true });
    location.hash = hash;
  });

/** A point of an element, in the window. */
globalThis.place = async (selector, [across, down]) => {
  // A swipe goes on scrolling for a while.
  for (let was; was !== scrollY; await settled()) {
    one(selector).scrollIntoView({ block: "center" });
    was = scrollY;
  }
  const { left, top, width, height } = one(selector).getBoundingClientRect();
  return [left + across * width, top + down * height];
};

/** The boxes of each match of `pattern` in the text of an element: one for each line that the match lies on. */
globalThis.boxesOf = (selector, pattern) => {
  const [walker, found] = [document.createTreeWalker(one(selector), NodeFilter.SHOW_TEXT), []];
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    for (const { index, 0: match } of node.data.matchAll(pattern)) {
      const range = new Range();
      range.setStart(node, index);
      range.setEnd(node, index + match.length);
      found.push([...range.getClientRects()]);
    }
  }
  return found;
};

/** Whether the element is what the window shows at the right end of a box. */
globalThis.shows = (selector, { right, top, bottom }) =>
  one(selector).contains(document.elementFromPoint(right - 1, (top + bottom) / 2));
