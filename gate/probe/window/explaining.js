/** The probe's entry in a load that explains a difference. No other load parses the recorder. */

/** @import { ExplainingProbe } from "../protocol.js" */
import "./main.js";
import { PROBE } from "../core/hooks.js";
import { gpuTrace, startRecorder } from "../trace/main.js";
import { snapshot } from "./snapshot.js";

// A frame that shares the probe above it has none of its own.
if (Object.hasOwn(window, PROBE)) {
  Object.assign(Reflect.get(window, PROBE), /** @satisfies {ExplainingProbe} */ ({ gpuTrace, snapshot }));
  startRecorder();
}
