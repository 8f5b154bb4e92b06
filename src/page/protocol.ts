import type { Failure } from '../core/errors.ts';
import type { Key } from '../core/keys.ts';
import type { OriginPolicy, OriginRule } from '../core/origins.ts';
import type { RecorderReport, RecordingRequest } from './diagnosis/recording.ts';
import type { Notices } from './interception/notices.ts';

export interface Point {
  x: number;
  y: number;
}

export interface Target {
  selector: string;
  nth?: number;
  exact?: boolean;
}

/** Text to enter into a field. */
export interface TextEntry {
  text: string;
  /** The secrets in it, each with the origins that it may be given to. */
  secrets?: { name: string; origins?: OriginRule[] }[];
}

export interface PageRequest {
  command: string;
  args: unknown;
  /** Epoch milliseconds after which the request must do nothing, because the host has given up on it. */
  expires: number;
  /** The lowest ref number that no document has used yet. */
  nextRef: number;
  origins?: OriginPolicy;
  /** The `file:` address that the host has found to be inside the file roots. */
  approvedFile?: string;
  /** Set if the tab is being recorded, so that a new document starts recording too. */
  recording?: RecordingRequest;
  /** Set in a session's own tab that nothing else keeps drawing. */
  suppliesFrames?: boolean;
}

/**
 * How far a hidden tab is given what the browser withholds. `late` misses what the page's scripts asked for before the
 * shims were in place, and `blocked` has only the ends of animations, as the page's policy keeps the shims out.
 */
export type FrameSupply = 'full' | 'late' | 'blocked';

/** The state of the document, which every answer includes. */
export interface PageState {
  url: string;
  /** The earlier URL, if the command itself changed it. */
  urlBefore?: string;
  title: string;
  /** Differs for every document that the tab loads. */
  documentId: string;
  /** Left out once the document has loaded. */
  readyState?: 'loading' | 'interactive';
  hidden: boolean;
  frames?: FrameSupply;
  nextRef: number;
}

/** How an element stood among the others that a selector could mean. */
export interface Placement {
  /** The CSS of each frame around it, outermost first. Null if the selector was used in different frames. */
  frames?: string[] | null;
  /** How many of the selector's first links are outside the innermost of those frames. */
  outerLinks?: number;
  /** No other element matched the selector. */
  unique?: boolean;
  /** The selector's wording is also a part of another element's. It is set whenever the element was seen. */
  sharesWording?: boolean;
  /** Its `nth` also counts it among the visible matches in document order. */
  inOrder?: boolean;
  /** Its role, if its label wraps text of its own, which Playwright takes for a part of the label. */
  role?: string;
  /** The attribute that has the selector's test id. */
  testId?: string;
  /** CSS for the row that `row=` found, and for nothing around or inside that. */
  row?: string;
}

/** An element, by a selector that matched it alone. */
export interface Sighting extends Placement {
  selector: string;
}

/** One input that went into choosing in a list that the page draws. `toggle` is a click that keeps the other choices. */
export type ListInput = { kind: 'open' } | { kind: 'type'; text: string } | { kind: 'click' | 'toggle'; on: Sighting };

/** What an exported test needs to know about an element in order to use plain Playwright calls on it. */
export interface TargetHint extends Placement {
  /** `select` is a native list, and `dropdown` is any other. */
  field?: 'text' | 'checkbox' | 'select' | 'dropdown' | 'file';
  /** The element, if only the ranking of the matches picked it. */
  ranked?: Sighting;
  /** What took the input, if the selector names a wrapper or a part of that. */
  control?: Sighting;
  /** The field had no text when it was typed into. */
  empty?: boolean;
  /** How files got in, if no input was given them. */
  upload?: 'chooser' | 'drop';
  /** How the options with these names were chosen. A native list has `values`, and any other has `inputs`. */
  choices?: { names: string[]; values?: string[]; inputs?: ListInput[] }[];
}

export interface Envelope<Value = unknown> {
  page: PageState;
  value?: Value;
  failure?: Failure;
  /** The command did not run. */
  declined?: 'expired' | 'unapproved-file' | 'not-drawn';
  /** A selector matched nothing here; this many cross-origin frames were not searched. */
  unsearchedFrames?: number;
  /** For each `ref=` selector that an action used, selectors that outlive the document, best first. */
  durableSelectors?: Record<string, string[]>;
  /** The selectors of the password fields that an action wrote to. */
  passwordSelectors?: string[];
  /** By selector, what was seen of the elements that an action or an expectation used. */
  hints?: Record<string, TargetHint>;
  /** For each of the frames that were not searched, its CSS and that of the frames around it. */
  framePaths?: string[][];
  recorded?: RecorderReport;
  notices?: Notices;
}

export type MouseButton = 'left' | 'right' | 'middle';

export interface UploadedFile {
  path: string;
  name: string;
  type: string;
  size: number;
  /** Set only if the page has to build the file itself. */
  base64?: string;
}

/** One stage of a drag that begins `at` a point. The button stays down until a `release` at the path's end, or a `cancel`. */
export interface DragGesture {
  kind: 'drag';
  stage: 'press' | 'move' | 'release' | 'cancel';
  at: Point;
  path: Point[];
}

/** One unit of input. The host sends it as real input if it can, and otherwise the page fires synthetic events. */
export type Gesture =
  | { kind: 'click'; at: Point; button: MouseButton; count: number; modifiers?: Key[] }
  | { kind: 'move'; at: Point; modifiers?: Key[] }
  | { kind: 'wheel'; at: Point; deltaY: number }
  | DragGesture
  | { kind: 'insert'; text: string }
  | { kind: 'keys'; keys: Key[] }
  | { kind: 'fileDrag'; phase: 'dragEnter' | 'dragOver' | 'drop' | 'dragCancel'; at: Point; files: UploadedFile[] }
  | { kind: 'files'; files: UploadedFile[] };
