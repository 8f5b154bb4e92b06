import type { Cause } from '../../core/cause.ts';
import type { ErrorCode } from '../../core/errors.ts';
import type { ComparedPictures } from '../../core/result.ts';
import type { BrowserState } from '../../drivers/capabilities.ts';
import type { Session } from '../../session/session.ts';
import type { Flow, Step } from '../format.ts';
import type { CallInTab, Evidence } from './evidence.ts';
import type { Healing } from './healing.ts';
import type { PageErrors } from './page-errors.ts';

export interface StepResult {
  /** One line that says what the step is. */
  step: string;
  status: 'passed' | 'healed' | 'failed';
  durationMs: number;
  healed?: Healing[];
  /** A warning, such as what a visual check that passed could not see. */
  note?: string;
}

export interface FlowFailure {
  /** The step's index, from 0. */
  failedIndex: number;
  step: Pick<Step, 'tool' | 'args'>;
  code: ErrorCode;
  error: string;
  /** Missing from the runs that version 0.5.0 stored. */
  cause?: Cause;
  expected?: unknown;
  actual?: unknown;
  /** A working selector for the most similar control. */
  suggestion?: string;
  fingerprint: string;
}

/** What a setup leaves to the flows that name it. It is kept in memory alone. */
export interface Inheritance {
  values: ReadonlyMap<string, string>;
  /** Those of the values that must be masked. */
  credentials: readonly string[];
  requested: string[];
  /** The setups that have run, the first one first, and what they typed into password fields. */
  setups?: Flow[];
  passwords?: string[];
  /** Unset where all tabs share their cookies anyway. */
  state?: BrowserState;
  /** The cookies and storage of all the setups, which must not reach the disk. */
  statesToMask?: BrowserState[];
}

export interface Outcome extends Pick<Inheritance, 'statesToMask'> {
  status: 'passed' | 'failed' | 'cancelled';
  /** The steps that ran. */
  steps: StepResult[];
  failure?: FlowFailure;
  pageErrors?: PageErrors;
  /** Methods and paths, those of its setups included. */
  requested?: string[];
  /** What a flow that passed saw of its elements. */
  hints?: Flow['hints'];
  /** Of a setup that passed. */
  inheritance?: Inheritance;
}

/** A flow that has just failed. Its tab is still as the failure left it. */
export interface FailedFlow extends Pick<Outcome, 'statesToMask'> {
  flow: Flow;
  failure: FlowFailure;
  evidence: Evidence;
  pictures?: ComparedPictures;
  session: Session;
  call: CallInTab;
  /** The value of `{{$unique}}`. */
  unique?: string;
  inherited?: Inheritance;
}
