/** What the gate hands the probe. */
declare const settings: import("./protocol.js").Settings;

/** The globals of one document: the page's own, or a frame's. */
type Realm = Window & typeof globalThis;
