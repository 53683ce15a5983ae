// Made from ../src/browser/protocol.rs, which says how to update it.

export type Settings = { hidden: boolean, phone: boolean, still_svg: string, without: string[], gpu_frame_ms: number | null, local_storage: { [key in string]: string }, session_storage: { [key in string]: string }, date: string | null, 
/**
 * How long after `date` this scope began.
 */
elapsed_ms: number, random_by_site: boolean, seed: number, explains: boolean, live: boolean, weighs: boolean, 
/**
 * The gate added this view, and opens no other window in it.
 */
explores: boolean, masks: Array<string>, hide: Array<string>, remove: Array<string>, buffers: Array<WantedBuffer>, 
/**
 * Buffers will be captured, so each drawn canvas is kept.
 */
pictures: boolean, time_passes: boolean, 
/**
 * A busy-wait on the clock takes real time.
 */
real_spin: boolean, 
/**
 * List the shader values that the page uses.
 */
survey: boolean, scaling: Scaling | null, };

export type WantedBuffer = { name: string, pass: string, pick: boolean, };

export type Scaling = { value: ShaderValue, factor: number, };

export type ShaderValue = { uniform: string, } | { line: string, nth: number, literal: string, };

export type Told = { "kind": "problem", problem: Problem, text: string, } | { "kind": "gap", gap: Gap, } | { "kind": "gave-up", wait: Wait, } | { "kind": "console-full" } | { "kind": "foreign-frame" } | { "kind": "parked", parked: boolean, } | { "kind": "gpu-call", call: string, } | { "kind": "svg-animation" } | { "kind": "view-transition" } | { "kind": "milestone", milestone: Milestone, };

export type Milestone = { "kind": "document", at: number, } | { "kind": "request", url: string, at: number, answered: number, ended: number, bytes: number, } | { "kind": "first-paint", at: number, } | { "kind": "largest-paint", at: number, } | { "kind": "first-frame", at: number, } | { "kind": "long-task", ms: number, } | { "kind": "worker-busy", ms: number, } | { "kind": "response", ms: number, } | { "kind": "shift", value: number, };

export type WorkTime = { script_ms: number, gpu_ms: number | null, canvas_ms: number | null, };

export type Mark = { colour: [number, number, number], epoch_ms: number, };

export type Idle = { 
/**
 * Sorts the scopes of a load the same way every time.
 */
order: string, 
/**
 * Messages sent to and received from other scopes.
 */
traffic: number, 
/**
 * Over all scopes, the messages that are on their way between processes.
 */
owed: number, 
/**
 * It has messages that wait to be handed over.
 */
held: boolean, 
/**
 * For a service worker, the URLs of the requests that it has yet to answer.
 */
serving: Array<string>, 
/**
 * It has asked for a frame, or has an animation or a video running.
 */
moving: boolean, next_timer_ms: number | null, };

export type Stepped = { frames: number, idle: Idle, };

export type Listing = { canvases: Array<ListedCanvas>, buffers: Array<ListedBuffer>, passes: number, ungoverned: Gap[], 
/**
 * How many canvases have been numbered, in this scope and those before it.
 */
numbered: number, 
/**
 * The tags of the canvases and frames that other scopes draw, and that a visitor can see in this one.
 */
shown: Array<string>, animating: boolean, 
/**
 * Only the page itself has this.
 */
scrolling: Scrolling | null, timers_pending: boolean, random_calls: number, };

export type ListedCanvas = { name: string, 
/**
 * Its element's, if it has one.
 */
id: string, 
/**
 * Its box with nothing scrolled, if it is in the page.
 */
place: Rect | null, api: Api | null, 
/**
 * For an element whose canvas went to a worker, what the worker knows it by.
 */
tag: string | null, adapter: string | null, 
/**
 * Its colour space and tone mapping, unless it is plain sRGB.
 */
colour_space: string | null, visible: boolean, 
/**
 * It is visible, or is copied into a canvas that feeds the picture.
 */
feeds: boolean, drawn: boolean, 
/**
 * It is not drawn, and nothing says that it should have been before a visitor did something.
 */
awaits_visitor: boolean, elements: Elements, 
/**
 * See `BufferFacts::behind`.
 */
behind: Elements | null, };

export type ListedBuffer = { name: string, role: Role, 
/**
 * The place of its canvas in the listing.
 */
canvas: number | null, width: number, height: number, layers: number, format: Format, elements: Elements, 
/**
 * Buffers with the same pixels have the same number.
 */
image: number, };

export type Role = "page" | "icon" | "canvas" | "float" | "named" | "pick" | "pass";

export type Held = { wire: Format, bottom_up: boolean, bytes: number, };

export type Framing = { 
/**
 * All of the subject. Boxes are in CSS pixels from the top left of the viewport.
 */
extent: Rect, 
/**
 * The part of it that is on the screen.
 */
shown: Rect, 
/**
 * How far the document is scrolled.
 */
scroll: [number, number], 
/**
 * Where in the viewport the screenshot begins, and how much a phone has zoomed it.
 */
origin: [number, number], zoom: number, 
/**
 * The area of the document to capture, if that is more than the screen shows.
 */
clip: Rect | null, 
/**
 * The width of the viewport's upright scrollbar, and the height of its level one.
 */
scrollbars: [number, number], 
/**
 * The boxes of masked elements.
 */
frames: Array<Rect>, 
/**
 * Something fixed or sticky was taken out of the way.
 */
unpinned: boolean, 
/**
 * There is something for `finish_screenshot` to undo.
 */
restyled: boolean, };

export type Subject = "viewport" | "document" | "scroller" | { "element": { selector: string, nth: number, } };

export type Showing = "all" | "unpinned" | "surroundings";

export type Label = { title: string, 
/**
 * A square of RGBA.
 */
icon: Array<number> | null, };

export type Snapshot = { 
/**
 * The root first, and each before its children.
 */
elements: Array<PageElement>, 
/**
 * Those that match an element.
 */
rules: Array<Rule>, 
/**
 * Computed values, shared by the elements that have the same.
 */
styles: Record<string, string>[], 
/**
 * The URLs of each web font that was loaded, by its family, weight and style.
 */
fonts: { [key in string]: string }, 
/**
 * The page has more elements than were taken.
 */
cut_short: boolean, };

export type PageElement = { parent: number | null, 
/**
 * Or a pseudo-element's name.
 */
tag: string, 
/**
 * As a selector.
 */
label: string, 
/**
 * Its own, and not its children's.
 */
text: string, 
/**
 * What its attributes call it, as `alt` does.
 */
called: string, 
/**
 * With nothing scrolled. `None` if it is not laid out.
 */
place: Rect | null, 
/**
 * It moves with something other than the document, so its place does not say where it is in a screenshot.
 */
floats: boolean, 
/**
 * The place of its computed values in `styles`.
 */
style: number, rules: Array<number>, image: string | null, 
/**
 * Those that draw, as an SVG path's `d` does.
 */
attributes: Record<string, string>, };

export type Rule = { 
/**
 * With the at-rules around it.
 */
selector: string, 
/**
 * The path of its style sheet. Empty for one in the page.
 */
sheet: string, 
/**
 * By longhand.
 */
declared: Record<string, string>, };

export type Scrolling = { sideways: number, 
/**
 * In the document, or in its main inner scroller.
 */
down: number, };

export type Rect = { x: number, y: number, width: number, height: number, };

export type StartUp = { 
/**
 * How many canvases that feed the picture have been drawn.
 */
drawn: number, 
/**
 * A visible canvas has not.
 */
waiting: boolean, timers_pending: boolean, };

export type Followed = { error: string | null, };

export type ScopeTrace = { 
/**
 * In the order that they ran, which puts each after those that feed it.
 */
passes: Array<TracedPass>, facts: Array<Fact>, programs: Array<Program>, 
/**
 * Each call as `url:line:column`, the innermost first.
 */
stacks: Array<Array<string>>, 
/**
 * The URLs of the bitmaps that a worker decoded, by checksum.
 */
decoded: Record<string, string>, };

export type TracedPass = { name: string, frame: number, 
/**
 * None of its draws was left out.
 */
whole: boolean, draws: Array<TracedDraw>, };

export type TracedDraw = { program: number, call: string, 
/**
 * Counted from 1. A 0 stands for what the draw before it has in that place.
 */
facts: Array<number>, stack?: number, };

export type Program = { name: string, 
/**
 * Each stage's name, with its entry point in WGSL, and its source. A clear or a copy has none.
 */
stages: Array<[string, string]>, stack?: number, };

export type Fact = { kind: FactKind, name: string, 
/**
 * For a uniform, `F`, `I` or `U` and its bytes in base64. For a texture or buffer, a checksum.
 */
value: string, 
/**
 * The numbers in one element of a uniform.
 */
width?: number, 
/**
 * A URL or a label. `#checksum label` stands for the URL of a bitmap, if a worker decoded it.
 */
label?: string, stack?: number, };

export type FactKind = "uniform" | "texture" | "buffer" | "state";

export type Wanted = { spots: Array<Spot>, characters: string, unshared: Array<string>, 
/**
 * What the case captures.
 */
full_page: boolean, element: string | null, };

export type Spot = { selector: string, 
/**
 * For one element, whose place a script may have changed: a looser selector, and how its text begins.
 */
loosely: [string, string] | null, 
/**
 * It must be this, or inside it.
 */
within: string | null, 
/**
 * The conditions of `@supports`.
 */
supports: Array<string>, 
/**
 * The selector, split at its first combinator.
 */
halves: [string, string] | null, 
/**
 * The edit takes it out of sight, so it is seen where its parent is.
 */
hides: boolean, needs: Needs | null, };

export type Needs = "selection" | "use" | "text";

export type Scene = { 
/**
 * As media queries have it.
 */
size: [number, number], screens: number, controls: Array<Control>, 
/**
 * To its own origin: a path, and a fragment if that looks like a route.
 */
links: Array<string>, 
/**
 * The media queries of its scripts, and of the styles that are in no file.
 */
queries: Array<string>, 
/**
 * Those of the lookout's characters that it shows as an empty box.
 */
without_glyphs: string, path: string, };

export type Control = { 
/**
 * Equal for controls that most likely do the same.
 */
kind: string, moves: string[], 
/**
 * Another that looks like it comes first.
 */
is_repeat: boolean, };

export type Sighting = { sight: Sight, matches: number, 
/**
 * What might show it, the likeliest first.
 */
ways: Array<Way>, 
/**
 * The element that hides it.
 */
hider: Hider | null, 
/**
 * Whether each half of its selector matches.
 */
halves: [boolean, boolean], };

export type Sight = "shown" | "hidden" | "masked" | "absent";

export type Way = { 
/**
 * A media query, and whether it must hold.
 */
media: [string, boolean] | null, moves: string[], };

export type Hider = { selector: string, 
/**
 * Its id and classes. `None` if it is made to be opened, as a dialog is.
 */
names: Array<string> | null, };

export type Format = "u8" | "u16" | "f16" | "f32" | "u32";

export type Api = "webgl" | "webgl2" | "webgpu" | "2d" | "bitmaprenderer";

export type Problem = "error" | "gpu-error" | "console-error";

export type Wait = "never-idle" | "service-worker" | "video" | "slow-body";

export type Gap = {"kind":"script-never-ran","script":string | null} | {"kind":"video"};

export type Elements = {"points":number,"lines":number,"triangles":number};

export interface ScopeProbe {
  settle(): Idle | Promise<Idle>;
  idle(): Idle | Promise<Idle>;
  release(): Idle | Promise<Idle>;
  catchUp(frames: number, frame_ms: number | null, resting: boolean): Idle | Promise<Idle>;
  startUp(): StartUp | Promise<StartUp>;
  setHidden(hidden: boolean): void | Promise<void>;
  setGpuFrameMs(ms: number): void | Promise<void>;
  list(numbered: number, shown: Array<string>): Listing | Promise<Listing>;
  readBuffer(image: number): Held | Promise<Held>;
  sendBuffer(url: string): boolean | Promise<boolean>;
  holdStill(): void | Promise<void>;
  emptyCanvases(empty: boolean): void | Promise<void>;
  counters(): { [key in string]: number } | Promise<{ [key in string]: number }>;
  takeWorkTime(): WorkTime | Promise<WorkTime>;
  shaderValues(): Array<ShaderValue> | Promise<Array<ShaderValue>>;
}

export interface PageProbe {
  advance(most: number, frame_ms: number | null, resting: boolean): Stepped | Promise<Stepped>;
  isVisible(selector: string): boolean | Promise<boolean>;
  locate(selector: string, for_pointer: boolean): [number, number] | null | Promise<[number, number] | null>;
  focus(selector: string): boolean | Promise<boolean>;
  show(selector: string): boolean | Promise<boolean>;
  survey(wanted: Wanted): [Scene, Array<Sighting | null>] | Promise<[Scene, Array<Sighting | null>]>;
  listEffects(): string | Promise<string>;
  scrollTo(left: number, top: number): void | Promise<void>;
  scrollRested(): void | Promise<void>;
  resized(width: number, height: number): void | Promise<void>;
  loseContext(selector: string): boolean | Promise<boolean>;
  followed(): Followed | null | Promise<Followed | null>;
  prepareScreenshot(subject: Subject, showing: Showing): Framing | null | Promise<Framing | null>;
  finishScreenshot(): void | Promise<void>;
  scrollSubject(subject: Subject, x: number | null, y: number | null): void | Promise<void>;
  scrollToCoveredBar(subject: Subject): boolean | Promise<boolean>;
  scrollToUndrawn(): boolean | Promise<boolean>;
  isEasing(): boolean | Promise<boolean>;
  countVisible(selector: string): number | Promise<number>;
  requestIcons(): boolean | Promise<boolean>;
  label(): Label | Promise<Label>;
  countLargestPaints(): number | Promise<number>;
  countNewAnimations(): number | Promise<number>;
  scrollBack(): void | Promise<void>;
  silence(): void | Promise<void>;
  isAnimating(): boolean | Promise<boolean>;
  setFilming(filming: boolean): number | Promise<number>;
}

export interface ExplainingProbe {
  gpuTrace(): string | null | Promise<string | null>;
  snapshot(): Snapshot | Promise<Snapshot>;
}
