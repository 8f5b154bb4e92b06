import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Deadline } from '../core/deadline.ts';
import { ToolError } from '../core/errors.ts';
import { abbreviate, joinNotes } from '../core/text.ts';
import type { BrowserState } from '../drivers/capabilities.ts';
import { ChromiumDriver } from '../drivers/chromium/driver.ts';
import { restoreState } from '../drivers/devtools/browser-state.ts';
import { answerRequests, CLOSED_NETWORK_FLAGS } from '../drivers/devtools/playback.ts';
import { applyConditions, type Conditions } from '../drivers/devtools/playback-targets.ts';
import type { DevToolsTab } from '../drivers/devtools/tab.ts';
import type { Flow } from '../flows/format.ts';
import type { Evidence } from '../flows/runner/evidence.ts';
import type { Inheritance } from '../flows/runner/outcome.ts';
import type { ToolRunner } from '../flows/runner/tool-runner.ts';
import { runFlow } from '../flows/runner.ts';
import { rebase, secretsOf, startOf, withSampleValues } from '../flows/variables.ts';
import type { Secrets } from '../privacy/secrets.ts';
import { Host } from '../session/host.ts';
import { Session } from '../session/session.ts';
import { checkAddress } from '../tab/tab.ts';
import { allStepsOf, type Bug, type BugMetadata } from './format.ts';
import { LIVE_ONLY_NOTE } from './inspect.ts';
import { replaySecrets, replaySettings, UPLOADS_FOLDER } from './replay/guardrails.ts';
import { differencesFrom, judge } from './replay/judge.ts';
import { liveSetups, liveState, runSetups } from './replay/live.ts';
import { RequestPlayer } from './replay/request-player.ts';
import { socketServerFor } from './replay/socket-player.ts';
import { unpackUploads } from './uploads.ts';

const MAX_LISTED = 20;

interface ReplayOptions {
  live?: boolean;
  /** Implies `live`. */
  baseUrl?: string;
  /** The names of the user's secrets that the steps may enter. */
  secrets?: string[];
  signal?: AbortSignal;
}

const hasOwnScreen = ({ emulation }: BugMetadata) =>
  Boolean(emulation?.device ?? emulation?.width ?? emulation?.height);

/** Gives a blank tab the size, cookies and storage that the captured one began with. */
async function prepare(tab: DevToolsTab, about: BugMetadata, state: BrowserState, deadline: Deadline) {
  const metrics = about.viewport && { ...about.viewport, deviceScaleFactor: 1, mobile: false };
  if (metrics && !hasOwnScreen(about)) await tab.session.send('Emulation.setDeviceMetricsOverride', metrics);
  await restoreState(tab, state, deadline);
}

/** The recorded answers already take as long as they did on the emulated network. */
function offlineConditions({ about: { emulation, startedAt }, exchanges }: Bug, player: RequestPlayer): Conditions {
  return {
    emulation: emulation && { ...emulation, network: undefined },
    clockOffsetMs: startedAt === undefined ? undefined : Date.parse(startedAt) - Date.now(),
    connect: exchanges.some(({ socket }) => socket) ? socketServerFor(player) : undefined,
  };
}

function requireRunnable(flows: Flow[], tools: ToolRunner): void {
  for (const { name, steps } of flows) {
    const problem = tools.findInvalidStep(steps.map(withSampleValues));
    if (problem) throw new ToolError('invalid_file', `The file's flow ${name} cannot be run. ${problem}`);
  }
}

/** In place of setups that do not run, the values that they had saved. */
function recordedInheritance({ state }: Bug): Inheritance {
  return { values: new Map(Object.entries(state.values ?? {})), credentials: [], requested: [] };
}

/** What a replay will do, decided before any browser starts. */
interface ReplayPlan {
  /** The flow and the setups that run before it, moved to the base URL. */
  flow: Flow;
  setups: Flow[];
  start?: URL;
  secrets: Secrets;
  secretsNote?: string;
  /** Answers the requests of an offline replay. A live one has none. */
  player?: RequestPlayer;
}

function notLentNote(bug: Bug, lent: string[]): string | undefined {
  const names = secretsOf(allStepsOf(bug)).filter((name) => !lent.includes(name));
  if (names.length === 0) return undefined;
  return `These secrets were not lent to the replay, so it entered placeholders for them: ${names.join(', ')}.`;
}

async function planReplay(bug: Bug, userHost: Host, options: ReplayOptions): Promise<ReplayPlan> {
  const { baseUrl, secrets: lent = [] } = options;
  const isLive = Boolean(options.live) || baseUrl !== undefined;
  if (!isLive && lent.length > 0) {
    throw new ToolError('invalid_arguments', 'A secret is lent only to a live replay. Offline, none is needed.');
  }
  if (!isLive && bug.about.replay === 'live') {
    const remedy = 'Ask for a live replay (--live, or live: true), or give a base URL.';
    throw new ToolError('unsupported', `${LIVE_ONLY_NOTE} ${remedy}`);
  }
  const flow = { ...bug.flow, steps: rebase(bug.flow.steps, baseUrl) };
  const start = startOf(flow.steps);
  if (start) await checkAddress(userHost.rules, start.href);
  const secrets = replaySecrets(bug, userHost.secrets, lent, start?.origin);
  if (isLive) return { flow, setups: liveSetups(bug, baseUrl), start, secrets, secretsNote: notLentNote(bug, lent) };
  return { flow, setups: [], start, secrets, player: new RequestPlayer(bug.exchanges) };
}

/** Starts the browser under the conditions of the capture. Offline, the player answers all its requests. */
async function startBrowser(driver: ChromiumDriver, bug: Bug, player: RequestPlayer | undefined) {
  const browser = await driver.browser();
  if (player) await answerRequests(browser.connection, player.answerTo);
  const { product } = await browser.connection.send('Browser.getVersion');
  const conditions = player ? offlineConditions(bug, player) : { emulation: bug.about.emulation };
  await applyConditions(browser.connection, conditions);
  return { browser, product };
}

interface ReplayContext {
  tools: ToolRunner;
  host: Host;
  browser: Awaited<ReturnType<ChromiumDriver['browser']>>;
  signal?: AbortSignal;
}

/** Runs the setups, and then the flow from the state that they left or that the file holds. */
async function runSteps(bug: Bug, plan: ReplayPlan, { tools, host, browser, signal }: ReplayContext) {
  const { flow, setups, start, secretsNote, player } = plan;
  const fromSetups = await runSetups(setups, tools, { host, signal, advice: secretsNote });
  const state = fromSetups?.state ?? (player ? bug.state : liveState(bug.state, startOf(bug.flow.steps), start));
  const session = new Session(host);
  let evidence: Evidence | undefined;
  const outcome = await runFlow(flow, tools, {
    session,
    signal,
    inherited: fromSetups ?? recordedInheritance(bug),
    failOnPageErrors: bug.failure.code === 'page_error',
    // A real server has seen the recorded value already.
    unique: player && bug.about.unique,
    async prepareFirstTab({ id, deadline }) {
      const storage = state.storage.filter(({ origin }) => !session.isRefused(origin));
      await prepare(await browser.attach(id, true, deadline), bug.about, { ...state, storage }, deadline);
    },
    async onFailure(failed) {
      evidence = failed.evidence;
    },
  });
  new Deadline(0, signal).throwIfCancelled();
  return { outcome, evidence };
}

function describeReplay({ start, player, secretsNote }: ReplayPlan, unrecorded: { method: string; url: string }[]) {
  const unlisted = unrecorded.length - MAX_LISTED;
  return {
    mode: player ? 'offline' : 'live',
    origin: start?.origin,
    answered: player?.answered,
    unrecorded: unrecorded.slice(0, MAX_LISTED).map(({ method, url }) => ({ method, url: abbreviate(url, 300) })),
    note: joinNotes(unlisted > 0 && `${unlisted} more requests had no recording.`, secretsNote),
  };
}

/** Runs a bug file's steps in a new Chromium, which is closed afterwards. */
export async function replay(bug: Bug, tools: ToolRunner, options: ReplayOptions) {
  const { baseUrl, secrets: lent = [], signal } = options;
  const plan = await planReplay(bug, tools.host, options);
  const { player } = plan;

  const folder = await mkdtemp(join(tmpdir(), `arc-control-replay-${process.pid}-`));
  const settings = replaySettings(tools.host.settings, folder, lent.length > 0, bug.uploads !== undefined);
  const driver = new ChromiumDriver(settings, { extraFlags: player ? CLOSED_NETWORK_FLAGS : [] });
  const host = new Host(settings, driver, plan.secrets, tools.host.audit);
  host.isOffline = player !== undefined;
  host.answerRequest = player?.answerTo;
  try {
    const flows = await unpackUploads([plan.flow, ...plan.setups], bug.uploads ?? [], join(folder, UPLOADS_FOLDER));
    requireRunnable(flows, tools);
    const [flow = plan.flow, ...setups] = flows;
    const { browser, product } = await startBrowser(driver, bug, player);
    const { outcome, evidence } = await runSteps(bug, { ...plan, flow, setups }, { tools, host, browser, signal });

    const unrecorded = [...(player?.unrecorded.values() ?? [])];
    const seen = { url: evidence?.url, outline: evidence?.outline, base: baseUrl ?? plan.start?.origin };
    return {
      ...judge(bug, outcome, seen, unrecorded),
      differences: differencesFrom(bug.about, product),
      ...describeReplay(plan, unrecorded),
    };
  } finally {
    await host.close();
    await rm(folder, { recursive: true, force: true });
  }
}
