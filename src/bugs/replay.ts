import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Deadline } from '../core/deadline.ts';
import { ToolError } from '../core/errors.ts';
import { matchingRule, parseOriginRule } from '../core/origins.ts';
import type { Settings } from '../core/settings.ts';
import { abbreviate, joinNotes } from '../core/text.ts';
import type { BrowserState } from '../drivers/capabilities.ts';
import { ChromiumDriver } from '../drivers/chromium/driver.ts';
import { restoreState } from '../drivers/devtools/browser-state.ts';
import { answerRequests, CLOSED_NETWORK_FLAGS } from '../drivers/devtools/playback.ts';
import { applyConditions, type Conditions } from '../drivers/devtools/playback-targets.ts';
import type { DevToolsTab } from '../drivers/devtools/tab.ts';
import type { Evidence } from '../flows/evidence.ts';
import { fingerprintOf } from '../flows/fingerprint.ts';
import type { Step } from '../flows/format.ts';
import type { FailedFlow, Outcome } from '../flows/outcome.ts';
import { summaryOf } from '../flows/page-errors.ts';
import { runFlow } from '../flows/runner.ts';
import { describeStep } from '../flows/steps.ts';
import type { ToolRunner } from '../flows/tool-runner.ts';
import { rebase, secretsOf, startOf, withSampleValues } from '../flows/variables.ts';
import { type Secret, Secrets } from '../privacy/secrets.ts';
import { Host } from '../session/host.ts';
import { Session } from '../session/session.ts';
import { checkAddress, type Tab } from '../tab/tab.ts';
import { allStepsOf, type Bug, type BugMetadata, thisSystem } from './format.ts';
import { failureSummary, LIVE_ONLY_NOTE, versionsOf } from './inspect.ts';
import { liveSetups, liveState, runSetups } from './live.ts';
import { RequestPlayer } from './request-player.ts';
import { socketServerFor } from './socket-player.ts';
import { unpackUploads } from './uploads.ts';
import { differencesBetween, type Observation, observationOf } from './verdict.ts';

const MAX_LISTED = 20;
const UPLOADS_FOLDER = 'uploads';

interface ReplayOptions {
  live?: boolean;
  /** Implies `live`. */
  baseUrl?: string;
  /** The names of the user's secrets that the steps may enter. */
  secrets?: string[];
  signal?: AbortSignal;
}

/** Keeps the user's guardrails and choice of Chromium, but gives the steps no access to their profile or files. */
function replaySettings(userSettings: Settings, folder: string, sharesSecrets: boolean, hasUploads: boolean): Settings {
  return {
    ...userSettings,
    browser: 'chromium',
    profile: undefined,
    cdpUrl: undefined,
    stateDir: folder,
    flowsDir: folder,
    fileRoots: hasUploads ? [join(folder, UPLOADS_FOLDER)] : [],
    toolsets: ['browser'],
    // A script could read a shared secret back out of its field.
    secretsFile: sharesSecrets ? userSettings.secretsFile : undefined,
    secretVariables: sharesSecrets ? userSettings.secretVariables : {},
    allowScripts: userSettings.allowScripts && !sharesSecrets,
  };
}

/** The secrets for a replay: the file's placeholders, and those of the user's own that are `shared`, on one origin. */
function replaySecrets(bug: Bug, own: Secrets, shared: string[], origin: string | undefined): Secrets {
  const byName = new Map<string, Secret>(Object.entries(bug.about.standIns).map(([name, value]) => [name, { value }]));
  for (const name of shared) {
    if (!origin) throw new ToolError('blocked', 'The steps open no web page that a secret could be lent to.');
    const { text: value } = own.entryFor(`{{secret:${name}}}`);
    const origins = own.byName.get(name)?.origins;
    if (origins && !matchingRule(origins, origin)) {
      const message = `The secret ${name} cannot be lent to ${origin}: ${name}_ORIGINS does not allow it.`;
      throw new ToolError('blocked', message);
    }
    byName.set(name, { value, origins: [parseOriginRule(origin)] });
  }
  return new Secrets(byName);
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

function judge(
  bug: Bug,
  { failure, pageErrors }: Outcome,
  seen: Pick<Observation, 'url' | 'outline' | 'base'>,
  unrecorded: string[],
) {
  if (!failure) return { verdict: 'passed' as const, pageErrors: pageErrors && summaryOf(pageErrors) };
  const { failedIndex, code, error, expected, actual } = failure;
  // The step that ran may have another base URL, so the file's own step is used.
  const step = bug.flow.steps[failedIndex] as Step;
  const fingerprint = fingerprintOf(step, failure);
  const shown = { failedIndex, step: describeStep(step), code, error, expected, actual, fingerprint };
  const exceptions = pageErrors?.exceptions.map(({ text }) => text) ?? [];
  // A request that the file cannot answer fails through no fault of the page.
  const isUnrecorded = (url: string) => unrecorded.some((other) => other.startsWith(url.replace(/…$/, '')));
  const failedRequests = pageErrors?.failedRequests.filter(({ url, status }) => status || !isUnrecorded(url)) ?? [];
  const failureDifferences = differencesBetween(observationOf(bug), {
    ...seen,
    step,
    failure,
    exceptions,
    failedRequests,
  });
  if (failureDifferences.length === 0) {
    return { verdict: 'reproduced' as const, failure: { ...shown, fingerprint: bug.failure.fingerprint } };
  }
  return {
    verdict: 'different_failure' as const,
    failureDifferences,
    failure: shown,
    recordedFailure: failureSummary(bug),
  };
}

function differencesFrom(about: BugMetadata, version: string) {
  const recorded = versionsOf(about);
  const now = versionsOf({ ...about, browser: { name: 'chromium', version }, os: thisSystem() });
  const pairs = (['browser', 'os'] as const).map((what) => ({ what, recorded: recorded[what], now: now[what] }));
  return pairs.filter((pair) => pair.recorded !== pair.now);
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
    throw new ToolError('unsupported', `${LIVE_ONLY_NOTE} Ask for that, or give a base URL.`);
  }
  const rebased = { ...bug.flow, steps: rebase(bug.flow.steps, baseUrl) };
  const start = startOf(rebased.steps);
  if (start) await checkAddress(userHost.rules, start.href);
  const secrets = replaySecrets(bug, userHost.secrets, shared, start?.origin);
  const notShared = secretsOf(allStepsOf(bug)).filter((name) => !shared.includes(name));
  const secretsNote =
    isLive && notShared.length > 0 ? `Not lent, so a placeholder was entered for: ${notShared.join(', ')}.` : undefined;
  const player = isLive ? undefined : new RequestPlayer(bug.exchanges);

  const folder = await mkdtemp(join(tmpdir(), `arc-control-replay-${process.pid}-`));
  const settings = replaySettings(userHost.settings, folder, shared.length > 0, bug.uploads !== undefined);
  const driver = new ChromiumDriver(settings, { extraFlags: isLive ? [] : CLOSED_NETWORK_FLAGS });
  const host = new Host(settings, driver, secrets, userHost.audit);
  host.isOffline = !isLive;
  host.answerRequest = player?.answerTo;
  try {
    const toRun = [rebased, ...(isLive ? liveSetups(bug, baseUrl) : [])];
    const flows = await unpackUploads(toRun, bug.uploads ?? [], join(folder, UPLOADS_FOLDER));
    for (const { name, steps } of flows) {
      const problem = tools.findInvalidStep(steps.map(withSampleValues));
      if (problem) throw new ToolError('invalid_file', `The file's flow ${name} cannot be run. ${problem}`);
    }
    const [flow = rebased, ...setups] = flows;
    const browser = await driver.browser();
    if (player) await answerRequests(browser.connection, player.answerTo);
    const { product } = await browser.connection.send('Browser.getVersion');
    await applyConditions(
      browser.connection,
      player ? offlineConditions(bug, player) : { emulation: bug.about.emulation },
    );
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
    const outcome = await runFlow(flow, tools, {
      session,
      signal,
      prepareFirstTab,
      onFailure,
      failOnPageErrors,
      unique,
      inherited: fromSetups ?? {
        values: new Map(Object.entries(bug.state.values ?? {})),
        credentials: [],
        requested: [],
      },
    });
    new Deadline(0, signal).throwIfCancelled();

    const unrecorded = [...(player?.unrecorded.values() ?? [])];
    return {
      ...judge(
        bug,
        outcome,
        { url: evidence?.url, outline: evidence?.outline, base: baseUrl ?? start?.origin },
        unrecorded.map(({ url }) => url),
      ),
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
