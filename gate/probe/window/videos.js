/**
 * Videos and sounds on the virtual clock. To the browser each plays at a rate of zero, and the probe seeks it to each frame's time.
 * The page sees the rate that it asked for, and none of the events of those seeks.
 */

import { clock } from "../core/clock.js";
import { after, around, giveUp, quietly, real } from "../core/hooks.js";
import { idleTask, otherWork } from "../core/pending.js";
import { requestFrame } from "../core/timers.js";
import { roots } from "./dom.js";

/**
 * @typedef {object} Playback
 * @property {number} playbackRate
 * @property {number} defaultPlaybackRate
 * @property {boolean} seeking Whether the probe is seeking it.
 * @property {{ time: number, loop: boolean } | null} tail Where it is and whether it loops, while it is near its end.
 * @property {boolean} hasEnded Whether the probe has told the page of its end.
 * @property {boolean} stalled Set when a wait for it ran out, until it has data again.
 * @property {boolean} unpresented Whether it has a frame that its callbacks have not been told of.
 * @property {number} presented
 * @property {Map<number, VideoFrameRequestCallback>} callbacks
 */

/** Real milliseconds that a video gets to load or seek. One that the page feeds may be waiting on a timer. */
const [LOAD_TIMEOUT, FED_TIMEOUT] = [10_000, 500];
/** Real milliseconds for a decoded frame to reach the compositor. */
const PRESENT_TIMEOUT = 200;
/**
 * Seconds. Sought into its last frame, a video ends or loops by itself in real time. So within this much of its end,
 * the probe turns its loop off, hides its end, and answers for its state.
 */
const TAIL = 1;
const EVENTS_OF_A_SEEK = [
  "seeking",
  "seeked",
  "waiting",
  "canplay",
  "canplaythrough",
  "playing",
  "play",
  "pause",
  "ended",
];
const RATES = /** @type {const} */ (["playbackRate", "defaultPlaybackRate"]);

/** @type {Map<HTMLVideoElement, Playback>} */
const playbacks = new Map();
const nativeRates = RATES.map((name) => Object.getOwnPropertyDescriptor(HTMLMediaElement.prototype, name));
let lastVideoCallback = 0;

/** @param {any} video */
function adopt(video) {
  if (!["video", "audio"].includes(video?.localName) || playbacks.has(video)) return;
  const { playbackRate, defaultPlaybackRate } = video;
  /** @type {Playback} */
  const playback = {
    playbackRate,
    defaultPlaybackRate,
    seeking: false,
    tail: null,
    hasEnded: false,
    stalled: false,
    unpresented: true,
    presented: 0,
    callbacks: new Map(),
  };
  playbacks.set(video, playback);
  for (const rate of nativeRates) rate?.set?.call(video, 0);
  for (const type of [...EVENTS_OF_A_SEEK, "ratechange"]) {
    /** @param {Event} event */
    const hide = (event) => {
      if (
        event.isTrusted &&
        (playback.seeking ||
          playback.tail ||
          type === "ratechange" ||
          (type === "ended" && playback.hasEnded))
      )
        event.stopImmediatePropagation();
    };
    video.addEventListener(type, hide, true);
  }
  video.addEventListener("emptied", () => leaveTail(video));
  for (const type of ["seeked", "loadeddata"]) {
    video.addEventListener(type, () => Object.assign(playback, { unpresented: true, stalled: false }));
  }
}

/** Those that can be sought: a live stream cannot. */
function governedVideos() {
  for (const root of roots()) root.querySelectorAll("video, audio").forEach(adopt);
  return [...playbacks].filter(([video]) => !video.srcObject && video.ownerDocument.defaultView);
}

/**
 * Once a video has begun it needs only its present frame: near its end it never has "enough".
 * @param {HTMLVideoElement} video
 */
function isLoading(video) {
  if (video.error || video.networkState === video.NETWORK_NO_SOURCE) return false;
  const wanted =
    video.paused && !video.autoplay ? video.networkState === video.NETWORK_LOADING : video.currentSrc !== "";
  const enough = video.currentTime > 0 ? video.HAVE_CURRENT_DATA : video.HAVE_ENOUGH_DATA;
  return video.seeking || (wanted && video.readyState < enough && !video.ended);
}

/**
 * Waits until a video has its frame, and the compositor has too.
 * @param {HTMLVideoElement} video
 * @param {Playback} playback
 */
async function loaded(video, playback) {
  const presented = new Promise((resolve) =>
    video.localName === "audio" ? resolve(null) : quietly(() => video.requestVideoFrameCallback(resolve)),
  );
  const end = real.now() + (video.currentSrc.startsWith("blob:") ? FED_TIMEOUT : LOAD_TIMEOUT);
  while (isLoading(video) && real.now() < end) await new Promise((resolve) => real.timeout(resolve, 1));
  playback.stalled = isLoading(video);
  if (playback.stalled) giveUp("video");
  await Promise.race([presented, new Promise((resolve) => real.timeout(resolve, PRESENT_TIMEOUT))]);
}

otherWork.push(() =>
  governedVideos().flatMap(([video, playback]) =>
    isLoading(video) && !playback.stalled ? [loaded(video, playback)] : [],
  ),
);

/** @param {HTMLVideoElement} video */
const isPlaying = (video) => !video.paused && !video.ended && video.readyState >= video.HAVE_CURRENT_DATA;

export const hasPlayingVideo = () => governedVideos().some(([video]) => isPlaying(video));

/** A camera, or a canvas's stream. */
export const liveVideos = () =>
  [...playbacks.keys()].filter(
    (video) => video.localName === "video" && video.srcObject && (video.autoplay || !video.paused),
  );

/**
 * Gives a video near its end back to the browser, as it would be if it had been left to play.
 * @param {HTMLVideoElement} video
 */
function leaveTail(video) {
  const playback = playbacks.get(video);
  if (!playback?.tail) return;
  const { loop } = playback.tail;
  playback.tail = null;
  video.loop = loop;
  if (video.paused) quietly(() => video.play().catch(() => {}));
}

/**
 * @param {HTMLVideoElement} video
 * @param {Playback} playback
 * @param {number} seconds
 */
async function playOn(video, playback, seconds) {
  const { loop, duration } = video;
  const past = video.currentTime + seconds;
  const time = past < duration ? past : loop ? past % duration : duration;
  Object.assign(playback, { seeking: true, unpresented: true, tail: null, hasEnded: time === duration });
  const nearEnd = time > duration - TAIL;
  if (loop) video.loop = !nearEnd;
  if (time === duration) quietly(() => video.pause());
  video.currentTime = time;
  if (video.paused && !nearEnd) quietly(() => video.play().catch(() => {}));
  playback.tail = nearEnd ? { time, loop } : null;
  await loaded(video, playback);
  await idleTask();
  playback.seeking = false;
  if (time < duration) return;
  playback.tail = null;
  for (const type of ["pause", "ended"]) video.dispatchEvent(new Event(type));
}

/**
 * Moves each playing video on, and has its frame callbacks run in the coming frame.
 * @param {number} elapsed Milliseconds.
 */
export async function advanceVideos(elapsed) {
  for (const [video, playback] of governedVideos()) {
    if (isPlaying(video) && playback.playbackRate > 0) {
      await playOn(video, playback, (elapsed / 1000) * playback.playbackRate);
    }
    if (!playback.unpresented || !playback.callbacks.size || video.readyState < video.HAVE_CURRENT_DATA)
      continue;
    playback.unpresented = false;
    const { videoWidth: width, videoHeight: height, currentTime: mediaTime } = video;
    const facts = { width, height, mediaTime, presentedFrames: ++playback.presented };
    for (const [id, callback] of playback.callbacks) {
      const times = () => ({ presentationTime: clock.now, expectedDisplayTime: clock.now });
      requestFrame((now) => playback.callbacks.delete(id) && callback(now, { ...facts, ...times() }), window);
    }
  }
}

/** @param {Realm} realm */
export function governVideos(realm) {
  const media = realm.HTMLMediaElement.prototype;
  realm.addEventListener("loadstart", ({ target }) => adopt(target), true);
  around(media, "play load", (video, _, proceed) => {
    adopt(video);
    return proceed();
  });
  around(media, "pause load", (video, _, proceed) => {
    leaveTail(video);
    return proceed();
  });
  /** @type {Record<string, (tail: { time: number, loop: boolean }) => unknown>} */
  const inTail = {
    currentTime: ({ time }) => time,
    loop: ({ loop }) => loop,
    paused: () => false,
    ended: () => false,
  };
  for (const [name, answer] of Object.entries(inTail)) {
    const { get, set } = Object.getOwnPropertyDescriptor(media, name) ?? {};
    Object.defineProperty(media, name, {
      get() {
        const tail = playbacks.get(this)?.tail;
        return tail ? answer(tail) : get?.call(this);
      },
      set(value) {
        leaveTail(this);
        set?.call(this, value);
      },
    });
  }
  after(realm.Document.prototype, "createElement", (_, __, element) => adopt(element));
  for (const [at, name] of RATES.entries()) {
    const native = nativeRates[at];
    Object.defineProperty(media, name, {
      ...native,
      get() {
        return playbacks.get(this)?.[name] ?? native?.get?.call(this);
      },
      set(rate) {
        adopt(this);
        const playback = playbacks.get(this);
        if (!playback) return void native?.set?.call(this, rate);
        playback[name] = Number(rate);
        queueMicrotask(() => this.dispatchEvent(new Event("ratechange")));
      },
    });
  }
  const videos = realm.HTMLVideoElement.prototype;
  around(videos, "requestVideoFrameCallback", (video, [callback], proceed) => {
    adopt(video);
    if (video.srcObject) return proceed();
    playbacks.get(video)?.callbacks.set(--lastVideoCallback, callback);
    return lastVideoCallback;
  });
  after(videos, "cancelVideoFrameCallback", (video, [id]) => playbacks.get(video)?.callbacks.delete(id));
}
