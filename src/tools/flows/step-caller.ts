import { ToolError } from '../../core/errors.ts';
import { originOf } from '../../core/origins.ts';
import { hasFailed, isUncaught, type RequestEntry, type TabLog } from '../../drivers/log.ts';
import type { PageErrors } from '../../flows/runner/page-errors.ts';
import type { CallerOptions, StepCaller } from '../../flows/runner/tool-runner.ts';
import { requestedBy } from '../../flows/runs/requested.ts';
import { ACTIONS } from '../../flows/steps.ts';
import type { Session } from '../../session/session.ts';
import { waitForScripts } from '../../tab/pending-scripts.ts';
import type { Tab } from '../../tab/tab.ts';
import { parseArguments } from '../arguments.ts';
import { observe, presentMessages, startLog, visibleMessages } from '../browser/observing.ts';
import { presentRequests, visibleRequests } from '../browser/requests.ts';
import type { Call } from '../call.ts';
import { applyEmulation, emulate } from '../devtools/emulate.ts';
import { callTool } from '../pipeline.ts';
import type { Registry } from '../registry.ts';
import { defineTabTool } from '../targeting.ts';

const NEEDS_SCRIPTS = new Set(['expect', 'wait_for_selector', 'execute_javascript']);
const UNSEEN_WITHOUT_DEVTOOLS = 'Without DevTools: exceptions, and requests that got no answer, while a page loaded.';
const UNSEEN_IN_POPUP = "Some requests that a tab opened by a page made before the flow's first step in it.";
const UNANSWERED = 'The outcome of requests that were still unanswered when the flow ended.';
/** A request that has taken longer may be a long poll, which no flow should wait for. */
const MAX_AWAITED_MS = 3_000;
const UNSEEN_WITHOUT_RECORDER = 'All exceptions of a page whose Content Security Policy blocks the recorder.';

const isUnanswered = ({ type, durationMs }: RequestEntry) => /^(?:fetch|xhr)$/.test(type) && durationMs === undefined;

function awaitsAnswer({ link }: Tab, log: TabLog): boolean {
  const isAwaited = (request: RequestEntry) => isUnanswered(request) && Date.now() - request.time < MAX_AWAITED_MS;
  return Boolean(link.events?.hasPendingRequests) && log.requests.some(isAwaited);
}

/** Every step goes through the pipeline, so guardrails, masking and the audit log hold for flows too. */
export class PipelineStepCaller implements StepCaller {
  /** By tab id. A log outlives its tab, which may close itself. */
  readonly #logs = new Map<string, TabLog>();
  readonly #missing = new Set<string>();
  #preparationError: unknown;
  #lastActionAt = 0;

  constructor(
    private readonly registry: Registry,
    private readonly session: Session,
    private readonly options: CallerOptions,
  ) {}

  async #prepare(tab: Tab, call: Call): Promise<void> {
    const { emulate: emulation, prepareFirstTab } = this.options;
    try {
      if (this.#logs.size === 0) await prepareFirstTab?.(tab);
      if (emulation) await applyEmulation(parseArguments(emulate, emulation).args, tab, call);
    } catch (error) {
      this.#preparationError = error;
      throw error;
    }
  }

  async #follow(tab: Tab, call: Call): Promise<void> {
    await this.#prepare(tab, call);
    const { log } = call.tool.name === 'open_url' ? await startLog(tab, call) : await observe(tab, call, []);
    this.#logs.set(tab.id, log);
    if (!tab.link.events) this.#missing.add(UNSEEN_WITHOUT_DEVTOOLS);
    else if (!tab.link.events.hasCompleteLog && call.tool.name !== 'open_url') this.#missing.add(UNSEEN_IN_POPUP);
  }

  /** An application may fetch its settings before its code, so a document's first action waits for its fetches too. */
  async #waitUntilUsable(tab: Tab): Promise<void> {
    const log = this.#logs.get(tab.id) as TabLog;
    const isFirst = log.requests.some(({ type, time }) => type === 'document' && time > this.#lastActionAt);
    await waitForScripts(tab, () => isFirst && awaitsAnswer(tab, log));
    this.#lastActionAt = Date.now();
  }

  readonly #onTab = async (tab: Tab, call: Call): Promise<void> => {
    if (!this.#logs.has(tab.id)) await this.#follow(tab, call);
    await this.session.trafficRecorders?.record(tab);
    if (ACTIONS.has(call.tool.name)) await this.#waitUntilUsable(tab);
    else if (NEEDS_SCRIPTS.has(call.tool.name)) await waitForScripts(tab);
    if (tab.state.recording?.recorder === 'blocked') this.#missing.add(UNSEEN_WITHOUT_RECORDER);
  };

  readonly call = async (named: Parameters<typeof callTool>[2], args: object) => {
    const tool = typeof named === 'string' ? this.registry.requireForStep(named) : named;
    const { signal, pictureUpdates } = this.options;
    const reply = await callTool(this.registry, this.session, tool, args, {
      signal,
      pictureUpdates,
      onTab: this.#onTab,
    });
    if (this.#preparationError && !signal?.aborted) throw this.#preparationError;
    return reply;
  };

  async inTab<Value>(tabId: string, work: (tab: Tab) => Promise<Value>): Promise<Value> {
    let value: Value | undefined;
    const handler = async (_args: object, tab: Tab) => {
      value = await work(tab);
      return {};
    };
    const unlisted = defineTabTool({ name: 'flow', description: '', kind: 'read', shape: {}, handler });
    const { result } = await this.call(unlisted, { tab_id: tabId });
    if (!result.ok) throw ToolError.from(result);
    return value as Value;
  }

  /** Waits for the answers to what the tab's page has just sent, and for the errors that it has yet to report. */
  async #settleTab(tab: Tab): Promise<void> {
    const { events } = tab.link;
    if (events?.hasPendingRequests) {
      const log = this.#logs.get(tab.id) as TabLog;
      await tab.deadline.within(MAX_AWAITED_MS).until(() => !awaitsAnswer(tab, log), tab.nextEvent);
      if (events.hasPendingRequests && log.requests.some(isUnanswered)) this.#missing.add(UNANSWERED);
    }
    // The page answers only after its queued tasks, and one of those reports a rejection that the last step did not see.
    await tab.mainFrame.call('ping', undefined, { failIfLoading: true });
  }

  async settle(): Promise<void> {
    const settling = this.session.tabs.ids.map((id) => this.inTab(id, (tab) => this.#settleTab(tab)));
    // A tab may have closed itself.
    await Promise.allSettled(settling);
  }

  get #requests() {
    return [...this.#logs.values()].flatMap((log) => visibleRequests(this.session, log));
  }

  /** A page's log also has what `http_request` sent from that page, which its own step has judged. */
  get #failedRequests() {
    const sent = new Set(this.session.sentRequests.exchanges.map(({ url, status }) => `${status} ${url}`));
    const isOurs = ({ url, status, type }: RequestEntry) =>
      type === 'fetch' && (sent.has(`${status} ${url}`) || (sent.size > 0 && url.endsWith('/robots.txt')));
    return this.#requests.filter((request) => hasFailed(request) && !isOurs(request));
  }

  async pageErrors(): Promise<PageErrors> {
    const { session } = this;
    const logs = [...this.#logs.values()];
    const exceptions = await Promise.all(
      logs.map((log) => presentMessages(session, log, visibleMessages(session, log).filter(isUncaught))),
    );
    const hasDropped = logs.some(({ dropped }) => dropped.messages + dropped.requests > 0);
    return {
      exceptions: exceptions.flat().map(({ level, ...shown }) => shown),
      failedRequests: presentRequests(session, this.#failedRequests).map(
        ({ method, url, type, status, error, count }) => ({ method, url, type, status, error, count }),
      ),
      missing: [...this.#missing, ...(hasDropped ? ["The oldest entries of a tab's log, which was full."] : [])],
    };
  }

  requested(): string[] {
    const { exchanges } = this.session.sentRequests;
    // Without DevTools the page's log has these again, without their methods.
    const ofPages = this.#requests.filter(({ url, method }) => method || !exchanges.some((sent) => sent.url === url));
    return requestedBy([...exchanges, ...ofPages], this.session);
  }

  visitedOrigins(): string[] {
    const documents = this.#requests.filter(({ type, url }) => type === 'document' && !this.session.isRefused(url));
    return [...new Set(documents.map(({ url }) => originOf(url)))].filter((origin) => origin.startsWith('http'));
  }

  async end(): Promise<void> {
    await callTool(this.registry, this.session, 'close_own_tabs', {});
    await this.session.end();
  }
}
