/** The outline as report.html receives it. The Rust types in outline/ and model/ are the source of these. */

export type Status =
  | "fail"
  | "incomplete"
  | "intended"
  | "content"
  | "within"
  | "equivalent"
  | "added"
  | "removed"
  | "not-applicable"
  | "pass";
export type Format = "u8" | "u16" | "f16" | "f32" | "u32";
export type Arm = "base" | "candidate" | "control";
export type Layer = "base" | "candidate" | "heatmap" | "signed";
export type Table = { head: string[]; rows: string[][] };
export type Plot = {
  name: string;
  samples: Record<Arm, number[]>;
  centre: number;
  candidate: number | null;
  floor: number | null;
};

export type Pictures = Partial<
  Record<Layer | "sheet" | "base_exr" | "candidate_exr" | "raw", string | null>
> & { of_means?: boolean };

export interface BufferRow {
  name: string;
  judged: boolean;
  score: { picks: object | null } | null;
  pictures?: Pictures | null;
}

export interface Entry {
  suite: "exact" | "checks" | "perf" | "load";
  name: string;
  /** Its case. */
  group: string;
  /** The other rows that show nothing more than this one. Each of those `is_folded`. */
  alike: string[];
  is_folded: boolean;
  is_excusable: boolean;
  is_random: boolean;
  headline: string;
  place: string;
  sources: string[];
  close_ups: string[];
  first_diverged: string | null;
  status: Status;
  gist: string;
  opening: string | null;
  /** `null` if the gate did not look for any. */
  causes: { line: string; diff: string[] }[] | null;
  thumbnail: string | null;
  reasons: string[];
  notes: string[];
  tables: Table[];
  buffers: BufferRow[];
  plots: Plot[];
  rerun: string;
  /** For a view that the gate added, the `[[case]]` that keeps it. */
  keep: string | null;
}

export interface Outline {
  verdict: string;
  label: string;
  id: string;
  is_whole_run: boolean;
  tally: string;
  facts: { name: string; text: string; log: string | null }[];
  warnings: string[];
  gaps: string[];
  edits: Table;
  entries: Entry[];
  sweeps: { title: string; sheet: string; legend: Table }[];
  not_verified: string[];
  blocked: string[];
  manual: string[];
}

/** One build's buffer in a sidecar. */
export type Packed = { width: number; height: number; format: Format; deflated: string };
export type Sidecar = { path: string; base: Packed | null; candidate: Packed | null };
export type Samples = { width: number; height: number; format: Format; data: ArrayLike<number> };
