/** The probe's entry in a worker, in a load that explains a difference. */

import "./main.js";
import { PROBE } from "../core/hooks.js";
import { gpuTrace, startRecorder } from "../trace/main.js";

Object.assign(Reflect.get(globalThis, PROBE), { gpuTrace });
startRecorder();
