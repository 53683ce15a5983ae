/** Notices the first frame that a GPU draws to a canvas, and then gets out of the way. */

import { real } from "../core/hooks.js";
import { onWall, see } from "./milestones.js";

export const firstFrame = {
  drawn: false,
  /** Those with a GPU context. */ canvases: /** @type {any[]} */ ([]),
};
/** @type {(() => void)[]} */
const unhooks = [];

/**
 * @param {any} owner
 * @param {string[]} names
 * @param {(self: any, result: any, args: any[]) => void} hook
 */
function untilDrawn(owner, names, hook) {
  for (const name of names.filter((name) => owner && name in owner)) {
    const native = owner[name];
    const hooked = new Proxy(native, {
      apply(method, self, args) {
        const result = Reflect.apply(method, self, args);
        if (unhooks.length) hook(self, result, args);
        return result;
      },
    });
    owner[name] = hooked;
    // The page may have wrapped it since.
    unhooks.push(() => owner[name] === hooked && Reflect.set(owner, name, native));
  }
}

/** @type {(canvas: any) => boolean} A test of features is not in the document. */
export const isOnPage = (canvas) => canvas.isConnected ?? true;

/** @param {() => unknown} gpuDone */
async function drawn(gpuDone) {
  for (const unhook of unhooks.splice(0)) unhook();
  await real.postTask(gpuDone, { priority: "user-blocking" }).catch(() => {});
  firstFrame.drawn = true;
  see({ kind: "first-frame", at: onWall() });
}

/** @param {WebGL2RenderingContext} gl WebGL 1 has no fence, so there the frame counts once it is sent. */
async function passFence(gl) {
  const fence = gl.fenceSync?.(gl.SYNC_GPU_COMMANDS_COMPLETE, 0);
  if (!fence) return;
  gl.flush();
  while (gl.getSyncParameter(fence, gl.SYNC_STATUS) === gl.UNSIGNALED)
    await new Promise((resolve) => real.timeout(resolve, 2));
  gl.deleteSync(fence);
}

export function watchFirstFrame() {
  for (const canvas of [globalThis.HTMLCanvasElement, OffscreenCanvas]) {
    untilDrawn(canvas?.prototype, ["getContext"], (self, context, [kind]) => {
      if (context && /webg/.test(kind)) firstFrame.canvases.push(self);
    });
  }
  for (const { prototype } of [WebGLRenderingContext, WebGL2RenderingContext]) {
    const draws = Object.keys(prototype).filter((name) => /^(draw(Arrays|.*Elements)|blitFrame)/.test(name));
    untilDrawn(prototype, draws, (gl) => {
      if (isOnPage(gl.canvas) && !gl.getParameter(gl.FRAMEBUFFER_BINDING)) drawn(() => passFence(gl));
    });
  }
  untilDrawn(globalThis.GPUCanvasContext?.prototype, ["getCurrentTexture"], (context) => {
    if (isOnPage(context.canvas)) drawn(() => context.getConfiguration().device.queue.onSubmittedWorkDone());
  });
}
