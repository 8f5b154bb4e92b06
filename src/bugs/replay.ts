import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Deadline } from '../core/deadline.ts';
import { ToolError } from '../core/errors.ts';
import type { Settings } from '../core/settings.ts';
import { abbreviate, joinNotes } from '../core/text.ts';
import { ChromiumDriver } from '../drivers/chromium/driver.ts';
import { answerRequests, CLOSED_NETWORK_FLAGS } from '../drivers/devtools/playback.ts';
import { fingerprintOf } from '../flows/fingerprint.ts';
import type { Flow, Step } from '../flows/format.ts';
import { type Outcome, runFlow } from '../flows/runner.ts';
import { faultIn, type Toolbox } from '../flows/runs/plan.ts';
import { describeStep } from '../flows/steps.ts';
import { resolveFlow, startOf } from '../flows/variables.ts';
import { Host } from '../session/host.ts';
import { Session } from '../session/session.ts';
import { checkAddress } from '../tab/tab.ts';
import { type About, type Bug, fingerprintOfBug, type State, thisSystem } from './format.ts';
import { describeBrowser, describeSystem, failureSummary, LIVE_ONLY } from './inspect.ts';
import { secretsFor } from './lending.ts';
import { Player } from './player.ts';
import { liveState, setUp } from './starting-state.ts';

const MAX_LISTED = 20;
const SET_UP_MS = 30_000;

export interface ReplayOptions {
  live?: boolean;
  /** Implies `live`. */
  baseUrl?: string;
  /** Names of the reader's secrets. */
  secrets?: string[];
  signal?: AbortSignal;
  toolboxOf(host: Host): Toolbox;
}

/** Of the reader's settings only the choice of Chromium and the guardrails hold: nothing of theirs is within reach. */
function throwAwaySettings(readers: Settings, folder: string, lendsSecrets: boolean): Settings {
  return {
    ...readers,
    browser: 'chromium',
    profile: undefined,
    cdpUrl: undefined,
    stateDir: folder,
    flowsDir: folder,
    fileRoots: [],
    toolsets: ['browser'],
    // A script could read a lent secret back out of its field.
    secretsFile: lendsSecrets ? readers.secretsFile : undefined,
    allowScripts: readers.allowScripts && !lendsSecrets,
  };
}

function judge(bug: Bug, { failure }: Outcome) {
  if (!failure) return { verdict: 'passed' as const };
  const { failedIndex, code, error, expected, actual } = failure;
  const step = resolveFlow(bug.flow).steps[failedIndex] as Step;
  const fingerprint = fingerprintOf(step, failure);
  const isSame = failedIndex === bug.failure.failedIndex && fingerprint === fingerprintOfBug(bug);
  return {
    verdict: isSame ? ('reproduced' as const) : ('different_failure' as const),
    failure: {
      failedIndex,
      step: describeStep(step),
      code,
      error,
      expected,
      actual,
      fingerprint: isSame ? bug.failure.fingerprint : fingerprint,
    },
    recordedFailure: isSame ? undefined : failureSummary(bug),
  };
}

function differencesFrom(about: About, version: string) {
  const pairs = [
    { what: 'browser', recorded: describeBrowser(about.browser), now: describeBrowser({ name: 'chromium', version }) },
    { what: 'os', recorded: describeSystem(about.os), now: describeSystem(thisSystem()) },
  ];
  return pairs.filter(({ recorded, now }) => recorded !== now);
}

interface Performance {
  flow: Flow;
  state: State;
  /** None in a live replay. */
  player?: Player;
  signal?: AbortSignal;
}

async function play(bug: Bug, { host, callToolIn, checkStep }: Toolbox, { flow, state, player, signal }: Performance) {
  const fault = faultIn(flow.steps, checkStep);
  if (fault) throw new ToolError('invalid_file', `The file's flow cannot be run. ${fault}`);
  const session = new Session(host);
  const driver = host.driver as ChromiumDriver;
  const browser = await driver.browser();
  if (player) await answerRequests(browser.connection, player.answerTo);
  const { product } = await browser.connection.send('Browser.getVersion');
  const beforeStart = async (tabId: string) => {
    const deadline = new Deadline(SET_UP_MS, signal);
    const storage = state.storage.filter(({ origin }) => !session.isRefused(origin));
    await setUp(await browser.attach(tabId, true, deadline), bug.about, { ...state, storage }, deadline);
  };
  const outcome = await runFlow(flow, { callTool: callToolIn(session), signal, beforeStart });
  new Deadline(0, signal).throwIfCancelled();
  return { ...judge(bug, outcome), differences: differencesFrom(bug.about, product) };
}

/** Runs a bug file's steps in a Chromium that is started for them and gone afterwards. */
export async function replay(bug: Bug, reader: Host, options: ReplayOptions) {
  const { baseUrl, secrets: lent = [] } = options;
  const isLive = Boolean(options.live) || baseUrl !== undefined;
  if (!isLive && lent.length > 0) {
    throw new ToolError('invalid_arguments', 'A secret is lent only to a live replay. Offline, none is needed.');
  }
  if (!isLive && bug.about.replay === 'live') {
    throw new ToolError('unsupported', `${LIVE_ONLY} Ask for that, or give a base URL.`);
  }
  const flow = resolveFlow(bug.flow, { baseUrl });
  const start = startOf(flow.steps);
  if (start) await checkAddress(reader.rules, start.href);
  const { secrets, notLent } = secretsFor(bug, reader.secrets, lent, start?.origin);
  const state = isLive ? liveState(bug.state, startOf(bug.flow.steps), start) : bug.state;
  const player = isLive ? undefined : new Player(bug.exchanges);

  const folder = await mkdtemp(join(tmpdir(), 'arc-control-replay-'));
  const settings = throwAwaySettings(reader.settings, folder, lent.length > 0);
  const host = new Host(
    settings,
    new ChromiumDriver(settings, isLive ? [] : CLOSED_NETWORK_FLAGS),
    secrets,
    reader.audit,
  );
  try {
    const judged = await play(bug, options.toolboxOf(host), { flow, state, player, signal: options.signal });
    const unrecorded = [...(player?.unrecorded.values() ?? [])];
    return {
      ...judged,
      mode: isLive ? 'live' : 'offline',
      origin: start?.origin,
      answered: player?.answered,
      unrecorded: unrecorded.slice(0, MAX_LISTED).map(({ method, url }) => ({ method, url: abbreviate(url, 300) })),
      note: joinNotes(
        unrecorded.length > MAX_LISTED && `${unrecorded.length - MAX_LISTED} more requests had no recording.`,
        isLive && notLent.length > 0 && `Not lent, so a stand-in was entered for: ${notLent.join(', ')}.`,
      ),
    };
  } finally {
    await host.close();
    await rm(folder, { recursive: true, force: true });
  }
}
