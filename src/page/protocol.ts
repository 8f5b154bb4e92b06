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

/** What an exported test needs to know about an element in order to use plain Playwright calls on it. */
export interface TargetHint {
  /** `select` is a native list that has the option under that very value or label; `dropdown` is any other list. */
  field?: 'text' | 'checkbox' | 'select' | 'dropdown' | 'file';
  /** No other element matched the selector. */
  unique?: boolean;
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
  /** By selector, the fields that an action wrote to. */
  fieldHints?: Record<string, TargetHint>;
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
