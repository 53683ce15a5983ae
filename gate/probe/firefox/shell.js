/**
 * Runs in Firefox's own window, with its privileges, and does what WebDriver BiDi has no command for. The window has one
 * page at a time, and shows nothing else.
 */

/** @type {any} */
const shell = window;
const { gBrowser, Services, windowUtils } = shell;

const BARE_WINDOW = `:root { min-width: 0 !important; min-height: 0 !important }
#navigator-toolbox, #statuspanel, .notificationbox-stack, #pointerlock-warning, #fullscreen-warning { display: none !important }`;

/** @type {Record<string, unknown>} Fields of the page's browsing context. */
let overrides = {};

/** @param {any} context */
function override(context) {
  for (const [field, value] of Object.entries(overrides)) {
    if (!(field in context)) throw new Error(`this Firefox has no ${field}`);
    context[field] = value;
  }
}

const nextFrame = () => new Promise(requestAnimationFrame);

/** Resolves once all that the page has changed has reached the compositor. */
async function painted() {
  while (gBrowser._switcher || !gBrowser.selectedBrowser.hasLayers) await nextFrame();
  const { messageManager } = gBrowser.selectedBrowser;
  const { promise, resolve } = Promise.withResolvers();
  const hear = () => resolve(null);
  messageManager.addMessageListener("ground-gate:painted", hear);
  messageManager.sendAsyncMessage("ground-gate:paint");
  await promise;
  messageManager.removeMessageListener("ground-gate:painted", hear);
}

shell.groundGate = {
  /** @param {string} tabScript */
  start(tabScript) {
    windowUtils.loadSheetUsingURIString(
      `data:text/css,${encodeURIComponent(BARE_WINDOW)}`,
      windowUtils.USER_SHEET,
    );
    // An open menu would take the keys.
    shell.document
      .getElementById("contentAreaContextMenu")
      .addEventListener("popupshowing", (/** @type {Event} */ event) => event.preventDefault());
    const source = encodeURIComponent(`((tab) => {\n${tabScript}})(this)`);
    shell.messageManager.loadFrameScript(`data:text/javascript,${source}`, true);
    // A page that isolates itself from other origins gets a new context.
    /** @type {(context: any, topic: string, why: string) => unknown} */
    const onContext = (context, _, why) =>
      why === "replace" && context.isContent && !context.parent && override(context);
    Services.obs.addObserver(onContext, "browsing-context-attached");
  },

  /** @param {Record<string, unknown>} fields */
  override(fields) {
    overrides = { ...overrides, ...fields };
    override(gBrowser.selectedBrowser.browsingContext);
  },

  /**
   * @param {number} width
   * @param {number} height
   */
  async resize(width, height) {
    // A window with a frame is larger than what it shows.
    const [across, down] = [outerWidth - innerWidth, outerHeight - innerHeight];
    resizeTo(width + across, height + down);
    while (innerWidth < width || innerHeight < height) await nextFrame();
  },

  /** Reads the compositor's own picture. BiDi's screenshot is drawn anew, without `backdrop-filter`. */
  async screenshot() {
    await painted();
    // Where a glyph or an image lies in the compositor's cache changes its rounding. This empties that, and collects no garbage.
    Services.obs.notifyObservers(null, "memory-pressure", "low-memory-ongoing");
    await painted();
    const { x, y, width, height } = gBrowser.selectedBrowser.getBoundingClientRect();
    const canvas = document.createElement("canvas");
    [canvas.width, canvas.height] = [width, height].map((side) => Math.round(side * devicePixelRatio));
    /** @type {any} */
    const context = canvas.getContext("2d", { willReadFrequently: true });
    context.scale(devicePixelRatio, devicePixelRatio);
    // Without the first flag it draws the window anew, with no page in it.
    const flags =
      context.DRAWWINDOW_DRAW_CARET | context.DRAWWINDOW_DRAW_VIEW | context.DRAWWINDOW_USE_WIDGET_LAYERS;
    context.drawWindow(window, x, y, width, height, "white", flags);
    gBrowser.selectedBrowser.messageManager.sendAsyncMessage("ground-gate:release");
    const quickly = /** @type {any} */ ("-moz-parse-options:png-zlib-level=1;png-filter=sub");
    return canvas.toDataURL("image/png", quickly).split(",")[1];
  },
};
