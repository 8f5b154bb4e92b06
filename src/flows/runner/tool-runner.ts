import type { Host } from '../../session/host.ts';
import type { Session } from '../../session/session.ts';
import type { Tab } from '../../tab/tab.ts';
import type { Environment } from '../environment.ts';
import type { Step } from '../format.ts';
import type { CallInTab } from './evidence.ts';
import type { FailedFlow } from './outcome.ts';
import type { PageErrors } from './page-errors.ts';
import type { PictureUpdates } from './picture-updates.ts';

export interface CallerOptions extends Pick<Environment, 'emulate'> {
  signal?: AbortSignal;
  pictureUpdates?: PictureUpdates;
  /** Called with the flow's first tab, while that is still blank. */
  prepareFirstTab?(tab: Tab): Promise<void>;
}

/** Makes the calls of one attempt at a flow, and follows every tab that they use. */
export interface StepCaller {
  /** Throws only if a tab could not be prepared. */
  call: CallInTab;
  /** For what no tool does. Guardrails hold, but the value is not masked. */
  inTab<Value>(tabId: string, work: (tab: Tab) => Promise<Value>): Promise<Value>;
  /** After the last step: waits briefly for requests under way, and reads every tab once more. */
  settle(): Promise<void>;
  pageErrors(): Promise<PageErrors>;
  /** The method and path of what the pages and the steps have requested. */
  requested(): string[];
  /** The origins of the documents that the tabs have loaded. */
  visitedOrigins(): string[];
  /** Closes the tabs and ends the session, also after a cancellation. */
  end(): Promise<void>;
}

/** What flows need from the tools, which are a layer above them. */
export interface ToolRunner {
  host: Host;
  callerFor(session: Session, options: CallerOptions): StepCaller;
  /** Describes the first step whose arguments its tool would refuse. `places` says where each is written. */
  findInvalidStep(steps: Step[], places?: string[]): string | undefined;
  /** Like `findInvalidStep`, for the JSON Schemas, which take longer to check. */
  findInvalidSchema(steps: Step[], places?: string[]): Promise<string | undefined>;
  /** Rejects if the emulate tool would refuse these arguments. */
  checkEmulation(emulate: Environment['emulate']): Promise<void>;
  storeBug(failed: FailedFlow, runId: string, index: number): Promise<void>;
}
