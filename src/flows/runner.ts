import { Deadline } from '../core/deadline.ts';
import { type Failure, ignore, ToolError, toFailure } from '../core/errors.ts';
import { rewriteStrings } from '../core/json.ts';
import type { ComparedPictures } from '../core/result.ts';
import { joinNotes, MASK } from '../core/text.ts';
import { type BrowserState, requireCapability } from '../drivers/capabilities.ts';
import type { Host } from '../session/host.ts';
import { Session } from '../session/session.ts';
import { fingerprintOf } from './fingerprint.ts';
import type { Flow, Step } from './format.ts';
import { type HintedStep, hintsSeenBy, mergeHints } from './hints.ts';
import { credentialsAt, seemsToBePassword } from './passwords.ts';
import { comparedPicturesIn, gatherEvidence, noEvidence, suggestSelector } from './runner/evidence.ts';
import { type Healing, performStep } from './runner/healing.ts';
import type { FailedFlow, Inheritance, Outcome, StepResult } from './runner/outcome.ts';
import { failureFor } from './runner/page-errors.ts';
import { SavedValues } from './runner/saved-values.ts';
import { FlowTabs } from './runner/tabs.ts';
import type { CallerOptions, StepCaller, ToolRunner } from './runner/tool-runner.ts';
import { describeStep, entriesOf, isVisualCheck, targetsOf } from './steps.ts';
import { rewriteStep, UNIQUE, unknownBuiltInNote } from './variables.ts';

/** A report has no candidates and its reader takes no snapshots, so these sentences are dropped from it. */
const ADVICE_FOR_AGENTS = / (?:The nearest are in candidates|Take a snapshot to see what is there)\./;
/** These say nothing of the application, so they fail no flow. */
const BROKEN_SET_UP = new Set(['browser_unavailable', 'permission_denied']);
const STATE_READ_MS = 3_000;

export interface RunnerOptions
  extends Pick<CallerOptions, 'signal' | 'emulate' | 'prepareFirstTab' | 'pictureUpdates'> {
  /** The session ends with the flow, and its tabs are closed. By default it is a new one with cookies of its own. */
  session?: Session;
  heal?: boolean;
  failOnPageErrors?: boolean;
  /** The value of `{{$unique}}`. By default it is a new one. */
  unique?: string;
  /** What the flow's setup left. */
  inherited?: Inheritance;
  /** Other flows start with what this one leaves. */
  isSetup?: boolean;
  onFailure?(failed: FailedFlow): Promise<void>;
}

export function sharesCookies({ driver, settings }: Host): boolean {
  return !driver.isolatesSessions || settings.profile !== undefined;
}

/** A flow that was written by hand may hold a password in clear, which must not reach a report. */
function maskedStep({ tool, args }: Step, session: Session): Step {
  const step = { tool, args: structuredClone(args) };
  for (const { holder, selector, valueKey = '' } of targetsOf(step)) {
    const value = String(holder[valueKey] ?? '');
    if (!value.startsWith('{{') && seemsToBePassword(selector, value)) holder[valueKey] = MASK;
  }
  if (tool === 'http_request') {
    // A schema can be longer than all the rest of a report.
    delete step.args.schema;
    for (const { holder, key } of entriesOf(step)) {
      const text = String(holder[key]);
      holder[key] = credentialsAt(key, text).reduce((rest, found) => rest.replaceAll(found, MASK), text);
    }
  }
  return rewriteStep(step, (text) => session.passwords.maskAnywhere(session.mask(text)));
}

interface Performed {
  problem?: Failure;
  healed: Healing[];
  note?: string;
  pictures?: ComparedPictures;
}

class Attempt {
  readonly #session: Session;
  readonly #caller: StepCaller;
  readonly #tabs: FlowTabs;
  readonly #values: SavedValues;
  readonly #steps: StepResult[] = [];
  readonly #hinted: HintedStep[] = [];

  constructor(
    private readonly flow: Flow,
    tools: ToolRunner,
    private readonly options: RunnerOptions,
  ) {
    const { state, values, credentials = [] } = options.inherited ?? {};
    const restore: CallerOptions['prepareFirstTab'] =
      state && ((tab) => requireCapability(tab.link, 'debugging').restoreState(state, tab.deadline));
    this.#session = options.session ?? new Session(tools.host, true);
    this.#caller = tools.callerFor(this.#session, { prepareFirstTab: restore, ...options });
    this.#tabs = new FlowTabs(this.#caller, this.#session.host.driver.logsFromStart);
    this.#session.keepPrivate(credentials);
    this.#values = new SavedValues(values, options.unique);
  }

  async #perform(step: Step): Promise<Performed> {
    if (step.tab !== undefined && !this.#tabs.switchTo(step.tab)) {
      return { problem: { code: 'tab_not_found', error: `The flow has not opened a tab ${step.tab}.` }, healed: [] };
    }
    const { heal = true } = this.options;
    const { result, attachments, healed, unmasked } = await performStep(this.#tabs, this.#values.fill(step), heal);
    if (!result.ok) return { problem: result, healed, pictures: comparedPicturesIn(attachments) };
    const entry = this.#session.journal.entries.at(-1);
    if (entry?.tool === step.tool && healed.length === 0) this.#hinted.push({ step, hints: hintsSeenBy(entry) });
    if (step.opensTab && !result.newTab) {
      return { problem: { code: 'expectation_failed', error: 'The action did not open a new tab.' }, healed };
    }
    try {
      this.#values.saveFrom(result, step, this.#session, unmasked);
      return { healed, note: isVisualCheck(step) ? (result.note as string | undefined) : undefined };
    } catch (error) {
      return { problem: toFailure(error), healed };
    }
  }

  async #fail(step: Step, problem: Failure, pictures?: ComparedPictures): Promise<Outcome> {
    const { code, error, cause = {}, expected, actual, candidates } = problem;
    if (BROKEN_SET_UP.has(code)) throw new ToolError(code, error);
    const [session, steps, tabs] = [this.#session, this.#steps, this.#tabs];
    const evidence = tabs.currentId ? await gatherEvidence(tabs.call) : noEvidence();
    const pageErrors = await this.#caller.pageErrors();
    const failure = {
      failedIndex: steps.length - 1,
      step: maskedStep(step, session),
      code,
      error: error.replace(ADVICE_FOR_AGENTS, ''),
      cause,
      expected,
      actual,
      suggestion: await suggestSelector(tabs.call, candidates),
      fingerprint: fingerprintOf(step, { code, error, cause }),
    };
    const { flow, options } = this;
    const unique = this.#values.get(UNIQUE);
    const { inherited } = options;
    const ownState = await this.#stateOfFailedSetup();
    const failed = { flow, failure, evidence, pictures, session, call: tabs.call, unique, inherited, ownState };
    await options.onFailure?.(failed);
    return { status: 'failed', steps, failure, pageErrors, requested: this.#requested(), ownState };
  }

  /** A setup may fail after it has signed in. The evidence is worth keeping even if this cannot be read. */
  async #stateOfFailedSetup(): Promise<BrowserState | undefined> {
    if (!this.options.isSetup || !this.#tabs.currentId || sharesCookies(this.#session.host)) return undefined;
    return this.#tabs
      .inCurrent((tab) => requireCapability(tab.link, 'debugging').readStateInPlace(new Deadline(STATE_READ_MS)))
      .catch(ignore);
  }

  #requested(): string[] {
    return [...new Set([...this.#caller.requested(), ...(this.options.inherited?.requested ?? [])])];
  }

  async #inheritance(): Promise<Inheritance> {
    const requested = this.#requested();
    const values = new Map([...this.#values].filter(([name]) => name !== UNIQUE));
    const credentials = this.#session.savedCredentials;
    const setups = [...(this.options.inherited?.setups ?? []), this.flow];
    const passwords = [...(this.options.inherited?.passwords ?? []), ...this.#session.passwords.values];
    const left = { values, credentials, requested, setups, passwords };
    if (sharesCookies(this.#session.host)) return left;
    const earlier = this.options.inherited?.state?.storage.map(({ origin }) => origin) ?? [];
    const origins = [...new Set([...earlier, ...this.#caller.visitedOrigins()])];
    if (!this.#tabs.currentId) await this.#tabs.call('open_url', { url: 'about:blank' });
    const state = await this.#tabs.inCurrent((tab) =>
      requireCapability(tab.link, 'debugging').readState(origins, tab.deadline),
    );
    return { ...left, state };
  }

  async #runSteps(): Promise<Outcome> {
    const { flow, options } = this;
    const steps = this.#steps;
    for (const step of flow.steps) {
      const startedAt = performance.now();
      const { problem: ofStep, healed, note, pictures } = await this.#perform(step);
      if (ofStep && options.signal?.aborted) return { status: 'cancelled', steps };
      const isLast = steps.length === flow.steps.length - 1;
      if (isLast && !ofStep) await this.#caller.settle();
      // At which step a late error shows is chance, so the last step answers for all of them.
      const judgesPage = (options.failOnPageErrors || flow.failOnPageErrors) && isLast;
      const problem = ofStep ?? (judgesPage ? failureFor(await this.#caller.pageErrors()) : undefined);
      steps.push({
        step: describeStep(maskedStep(step, this.#session)),
        status: problem ? 'failed' : healed.length > 0 ? 'healed' : 'passed',
        durationMs: Math.round(performance.now() - startedAt),
        healed: healed.length > 0 ? rewriteStrings(healed, (text) => this.#session.mask(text)) : undefined,
        note: joinNotes(note, unknownBuiltInNote(step)),
      });
      if (problem) return this.#fail(step, problem, pictures);
    }
    const pageErrors = await this.#caller.pageErrors();
    return {
      status: 'passed',
      steps,
      pageErrors,
      requested: this.#requested(),
      hints: mergeHints(this.#hinted, this.#session),
      inheritance: options.isSetup ? await this.#inheritance() : undefined,
    };
  }

  run(): Promise<Outcome> {
    return this.#runSteps().finally(() => this.#caller.end());
  }
}

/**
 * Runs a flow that has been through `resolveFlow`, once. A step that fails is the outcome. It throws only if the
 * browser cannot be used.
 */
export function runFlow(flow: Flow, tools: ToolRunner, options: RunnerOptions): Promise<Outcome> {
  return new Attempt(flow, tools, options).run();
}
