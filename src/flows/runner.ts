import { type Failure, ToolError, toFailure } from '../core/errors.ts';
import { rewriteStrings } from '../core/json.ts';
import type { ComparedPictures } from '../core/result.ts';
import { joinNotes, MASK } from '../core/text.ts';
import { requireCapability } from '../drivers/capabilities.ts';
import { Session } from '../session/session.ts';
import { fingerprintOf } from './fingerprint.ts';
import type { Flow, Step } from './format.ts';
import { type HintedStep, hintsSeenBy, mergeHints } from './hints.ts';
import { credentialsAt, seemsToBePassword } from './passwords.ts';
import { comparedPicturesIn, gatherEvidence, noEvidence, suggestSelector } from './runner/evidence.ts';
import { type Healing, performStep } from './runner/healing.ts';
import type { FailedFlow, Inheritance, Outcome, StepResult } from './runner/outcome.ts';
import { failureFor, type PageErrors } from './runner/page-errors.ts';
import { SavedValues } from './runner/saved-values.ts';
import { type SetupRole, SetupState } from './runner/setup-state.ts';
import { FlowTabs } from './runner/tabs.ts';
import type { CallerOptions, StepCaller, ToolRunner } from './runner/tool-runner.ts';
import { describeStep, entriesOf, isVisualCheck, targetsOf } from './steps.ts';
import { rewriteStep, UNIQUE, unknownBuiltInNote } from './variables.ts';

/** A report has no candidates and its reader takes no snapshots, so these sentences are dropped from it. */
const ADVICE_FOR_AGENTS = / (?:The nearest are in candidates|Take a snapshot to see what is there)\./;
/** These say nothing of the application, so they fail no flow. */
const BROKEN_SET_UP = new Set(['browser_unavailable', 'permission_denied']);

export interface RunnerOptions
  extends SetupRole,
    Pick<CallerOptions, 'signal' | 'emulate' | 'prepareFirstTab' | 'pictureUpdates'> {
  /** The session ends with the flow, and its tabs are closed. By default it is a new one with cookies of its own. */
  session?: Session;
  heal?: boolean;
  failOnPageErrors?: boolean;
  /** The value of `{{$unique}}`. By default it is a new one. */
  unique?: string;
  onFailure?(failed: FailedFlow): Promise<void>;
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
  readonly #setupState: SetupState;
  readonly #steps: StepResult[] = [];
  readonly #hinted: HintedStep[] = [];
  #pageErrors: Promise<PageErrors> | undefined;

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
    this.#setupState = new SetupState(this.#session, this.#caller, this.#tabs, options);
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
    await this.#setupState.afterStep(((result.newTab ?? result.tab) as { url?: string } | undefined)?.url);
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
    const pageErrors = await this.#finalPageErrors();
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
    await this.#setupState.afterFailure(evidence.url);
    const statesToMask = this.#setupState.toMask;
    const { flow } = this;
    const { inherited, onFailure } = this.options;
    const unique = this.#values.get(UNIQUE);
    await onFailure?.({ flow, failure, evidence, pictures, session, call: tabs.call, unique, inherited, statesToMask });
    return { status: 'failed', steps, failure, pageErrors, requested: this.#requested(), statesToMask };
  }

  /** Read once, when no more steps will run, so that a report lists the very errors that a flow was judged by. */
  #finalPageErrors(): Promise<PageErrors> {
    this.#pageErrors ??= this.#caller.pageErrors();
    return this.#pageErrors;
  }

  #requested(): string[] {
    return [...new Set([...this.#caller.requested(), ...(this.options.inherited?.requested ?? [])])];
  }

  async #inheritance(): Promise<Inheritance> {
    const { setups = [], passwords = [] } = this.options.inherited ?? {};
    return {
      values: new Map([...this.#values].filter(([name]) => name !== UNIQUE)),
      credentials: this.#session.savedCredentials,
      requested: this.#requested(),
      setups: [...setups, this.flow],
      passwords: [...passwords, ...this.#session.passwords.values],
      state: await this.#setupState.readToHandOver(),
      statesToMask: this.#setupState.toMask,
    };
  }

  /** At which step a late error of the page shows is chance, so the last step answers for all of them. */
  async #afterLastStep(): Promise<Failure | undefined> {
    await this.#caller.settle();
    const judgesPage = this.options.failOnPageErrors || this.flow.failOnPageErrors;
    return judgesPage ? failureFor(await this.#finalPageErrors()) : undefined;
  }

  #record(step: Step, { problem, healed, note }: Performed, startedAt: number): void {
    const isHealed = healed.length > 0;
    const ifPassed = isHealed ? 'healed' : 'passed';
    this.#steps.push({
      step: describeStep(maskedStep(step, this.#session)),
      status: problem ? 'failed' : ifPassed,
      durationMs: Math.round(performance.now() - startedAt),
      healed: isHealed ? rewriteStrings(healed, (text) => this.#session.mask(text)) : undefined,
      note: joinNotes(note, unknownBuiltInNote(step)),
    });
  }

  async #runSteps(): Promise<Outcome> {
    const { flow, options } = this;
    const steps = this.#steps;
    const statesToMask = this.#setupState.toMask;
    for (const [index, step] of flow.steps.entries()) {
      const startedAt = performance.now();
      const performed = await this.#perform(step);
      if (performed.problem && options.signal?.aborted) return { status: 'cancelled', steps, statesToMask };
      if (index === flow.steps.length - 1) performed.problem ??= await this.#afterLastStep();
      this.#record(step, performed, startedAt);
      if (performed.problem) return this.#fail(step, performed.problem, performed.pictures);
    }
    return {
      status: 'passed',
      steps,
      pageErrors: await this.#finalPageErrors(),
      requested: this.#requested(),
      hints: mergeHints(this.#hinted, this.#session),
      inheritance: options.isSetup ? await this.#inheritance() : undefined,
      statesToMask,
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
