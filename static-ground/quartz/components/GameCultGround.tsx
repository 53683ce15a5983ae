/** The Quartz component that puts the ground's canvas on every page. */

// @ts-expect-error Quartz's bundler gives an inline script as its text.
import applyCachedWash from "./scripts/ground-cache.inline.js";
import type { QuartzComponent, QuartzComponentConstructor } from "./types";

// biome-ignore lint/a11y/noAriaHiddenOnFocusable: a canvas takes no focus, and this one is decoration
const GameCultGround: QuartzComponent = () => <canvas id="gamecult-ground" aria-hidden="true" />;

GameCultGround.beforeDOMLoaded = applyCachedWash;
GameCultGround.afterDOMLoaded = 'import("/static/ground/ground.js")';

export default (() => GameCultGround) satisfies QuartzComponentConstructor;
