/** What the gate hands the probe. Its Rust side is `browser::probe::Settings`. */
declare const settings: {
  emulate: {
    hidden: boolean;
    without: string[];
    gpu_frame_ms: number | null;
    local_storage: Record<string, string>;
    session_storage: Record<string, string>;
    date: string | null;
  };
  masks: string[];
  buffers: { name: string; pass: string; pick_node: string | null }[];
  /** Keep each drawn canvas, so that it can be captured later. */
  pictures: boolean;
  time_passes: boolean;
  /** A busy-wait on the clock takes real time, as it must when speed is measured. */
  real_spin: boolean;
  /** Collect the float literals and uniforms that the page uses. */
  survey: boolean;
  scaling: { knob: Knob; factor: number } | null;
};

/** A number that the probe can scale: a uniform, or the nth float literal of a line of shader source. */
type Knob = { uniform: string } | { line: string; nth: number; literal: string };

/** The globals of one document: the page's own, or a frame's. */
type Realm = Window & typeof globalThis;
