/** Before the first paint, puts the last page's sampled wash on the root. Anything amiss leaves the seeds. */

(() => {
  /** What each of the sixteen tokens may hold. @type {[string, RegExp][]} */
  const shapes = [["--gamecult-ground-mean", /^#[\da-f]{6}$/]];
  for (const n of [0, 1, 2]) {
    shapes.push(
      [`--gamecult-ground-${n}`, /^#[\da-f]{6}$/],
      [`--gamecult-light-${n}`, /^\d+ \d+ \d+$/],
      [`--gamecult-light-${n}-a`, /^[01]\.\d+$/],
      [`--gamecult-light-${n}-at`, /^-?[\d.]+%? -?[\d.]+%?$/],
      [`--gamecult-light-${n}-r`, /^[\d.]+(%|[a-z]+)$/],
    );
  }

  function apply() {
    try {
      const { palette, tokens } = JSON.parse(sessionStorage.getItem("gamecult-wash-sample") ?? "");
      // A sample of another palette is not this page's ground: an essay keeps its own paper.
      const style = getComputedStyle(document.body);
      const own = [0, 1, 2, "base"].map((name) => style.getPropertyValue(`--gamecult-nebula-${name}`).trim());
      if (palette !== own.join("|") || !shapes.every(([name, shape]) => shape.test(tokens[name]))) return;
      for (const [name] of shapes) document.documentElement.style.setProperty(name, tokens[name]);
    } catch {
      // No entry, a malformed one, or storage is blocked.
    }
  }

  // This runs in the head. The observer fires once the body is parsed, before anything is painted.
  new MutationObserver((_, observer) => {
    if (!document.body) return;
    observer.disconnect();
    apply();
  }).observe(document.documentElement, { childList: true });
})();
