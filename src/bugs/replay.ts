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
import type { FailedFlow, Inheritance } from '../flows/runner/outcome.ts';
import type { ToolRunner } from '../flows/runner/tool-runner.ts';
import { runFlow } from '../flows/runner.ts';
import { rebase, secretsOf, startOf, withSampleValues } from '../flows/variables.ts';
import { Host } from '../session/host.ts';
import { Session } from '../session/session.ts';
import { checkAddress, type Tab } from '../tab/tab.ts';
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

/** Runs a bug file's steps in a new Chromium, which is closed afterwards. */
export async function replay(bug: Bug, tools: ToolRunner, options: ReplayOptions) {
  const userHost = tools.host;
  const { baseUrl, secrets: shared = [], signal } = options;
  const isLive = Boolean(options.live) || baseUrl !== undefined;
  if (!isLive && shared.length > 0) {
    throw new ToolError('invalid_arguments', 'A secret is lent only to a live replay. Offline, none is needed.');
  }
  if (!isLive && bug.about.replay === 'live') {
    throw new ToolError(
      'unsupported',
      `${LIVE_ONLY_NOTE} Ask for a live replay (--live, or live: true), or give a base URL.`,
    );
  }
  const rebased = { ...bug.flow, steps: rebase(bug.flow.steps, baseUrl) };
  const start = startOf(rebased.steps);
  if (start) await checkAddress(userHost.rules, start.href);
  const secrets = replaySecrets(bug, userHost.secrets, shared, start?.origin);
  const notShared = secretsOf(allStepsOf(bug)).filter((name) => !shared.includes(name));
  const secretsNote =
    isLive && notShared.length > 0
      ? `These secrets were not lent to the replay, so it entered placeholders for them: ${notShared.join(', ')}.`
      : undefined;
  const player = isLive ? undefined : new RequestPlayer(bug.exchanges);

  const folder = await mkdtemp(join(tmpdir(), `arc-control-replay-${process.pid}-`));
  const settings = replaySettings(userHost.settings, folder, shared.length > 0, bug.uploads !== undefined);
  const driver = new ChromiumDriver(settings, { extraFlags: isLive ? [] : CLOSED_NETWORK_FLAGS });
  const host = new Host(settings, driver, secrets, userHost.audit);
  host.isOffline = !isLive;
  host.answerRequest = player?.answerTo;
  try {
    const toRun = [rebased, ...(isLive ? liveSetups(bug, baseUrl) : [])];
    const [flow = rebased, ...setups] = await unpackUploads(toRun, bug.uploads ?? [], join(folder, UPLOADS_FOLDER));
    requireRunnable([flow, ...setups], tools);
    const browser = await driver.browser();
    if (player) await answerRequests(browser.connection, player.answerTo);
    const { product } = await browser.connection.send('Browser.getVersion');
    const conditions = player ? offlineConditions(bug, player) : { emulation: bug.about.emulation };
    await applyConditions(browser.connection, conditions);
    const fromSetups = await runSetups(setups, tools, { host, signal, advice: secretsNote });
    const state = fromSetups?.state ?? (isLive ? liveState(bug.state, startOf(bug.flow.steps), start) : bug.state);
    const session = new Session(host);
    const prepareFirstTab = async ({ id, deadline }: Tab) => {
      const storage = state.storage.filter(({ origin }) => !session.isRefused(origin));
      await prepare(await browser.attach(id, true, deadline), bug.about, { ...state, storage }, deadline);
    };
    let evidence: Evidence | undefined;
    const onFailure = async (failed: FailedFlow) => {
      evidence = failed.evidence;
    };
    const failOnPageErrors = bug.failure.code === 'page_error';
    // A real server has seen the recorded value already.
    const unique = isLive ? undefined : bug.about.unique;
    const inherited = fromSetups ?? recordedInheritance(bug);
    const runOptions = { session, signal, prepareFirstTab, onFailure, failOnPageErrors, unique, inherited };
    const outcome = await runFlow(flow, tools, runOptions);
    new Deadline(0, signal).throwIfCancelled();

    const unrecorded = [...(player?.unrecorded.values() ?? [])];
    const seen = { url: evidence?.url, outline: evidence?.outline, base: baseUrl ?? start?.origin };
    return {
      ...judge(bug, outcome, seen, unrecorded),
      differences: differencesFrom(bug.about, product),
      mode: isLive ? 'live' : 'offline',
      origin: start?.origin,
      answered: player?.answered,
      unrecorded: unrecorded.slice(0, MAX_LISTED).map(({ method, url }) => ({ method, url: abbreviate(url, 300) })),
      note: joinNotes(
        unrecorded.length > MAX_LISTED && `${unrecorded.length - MAX_LISTED} more requests had no recording.`,
        secretsNote,
      ),
    };
  } finally {
    await host.close();
    await rm(folder, { recursive: true, force: true });
  }
}
