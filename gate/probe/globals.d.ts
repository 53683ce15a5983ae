/** What the gate hands the probe. */
declare const settings: import("./protocol.js").Settings;

/** The globals of one document: the page's own, or a frame's. */
type Realm = Window & typeof globalThis;

/** What the gate hands the scripts of `firefox`. */
declare const firefox: {
  /** In a window, its line to the gate. */
  send(json: string): void;
  /** The declaration of a function that starts the probe in a worker. */
  worker: string;
  wantsWebgpu: boolean;
};

/** In `firefox/tab.js`, the message manager of the page's process. */
declare const tab: EventTarget & {
  content: Window & {
    windowUtils: { paintingSuppressed: boolean; isMozAfterPaintPending: boolean; lastTransactionId: number };
  };
  refreshListener: object;
  addMessageListener(name: string, listener: () => void): void;
  sendAsyncMessage(name: string): void;
};
