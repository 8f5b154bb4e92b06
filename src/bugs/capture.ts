import type { KeyObject } from 'node:crypto';
import { execa } from 'execa';
import { PACKAGE } from '../core/package.ts';
import { abbreviate, joinNotes } from '../core/text.ts';
import { secretsOf } from '../flows/variables.ts';
import { writeBugFile } from './file.ts';
import { type About, type Bug, fingerprintOfBug, thisSystem } from './format.ts';
import { failureSummary, LIVE_ONLY, maskedSummary } from './inspect.ts';
import { redact } from './redaction/redact.ts';
import type { Scene } from './scene.ts';

export const STILL_PRIVATE =
  'Page content and the screenshot may still be private: inspect the file before you share it.';

async function gitCommit(): Promise<string | undefined> {
  const { stdout, failed } = await execa('git', ['rev-parse', '--verify', 'HEAD'], { reject: false, timeout: 3_000 });
  return failed ? undefined : stdout;
}

/** The only way from a scene to something that can be written, and it leads through redaction. */
export async function bugOf(scene: Scene): Promise<Bug> {
  const entered = secretsOf(scene.incident.flow.steps);
  const { incident, missing, ...masking } = await redact(scene.incident, scene.about.missing, scene.known, entered);
  incident.failure.fingerprint = fingerprintOfBug(incident);
  const about: About = {
    generator: { name: PACKAGE.name, version: PACKAGE.version },
    os: thisSystem(),
    createdAt: new Date().toISOString(),
    gitCommit: await gitCommit(),
    ...scene.about,
    missing: missing.map((gap) => abbreviate(gap, 1_000)),
    ...masking,
  };
  return { ...incident, about };
}

export async function writeCapture(path: string, bug: Bug, signingKey?: KeyObject) {
  const { about } = bug;
  return {
    path,
    bytes: await writeBugFile(path, bug, signingKey),
    signed: signingKey !== undefined,
    replay: about.replay,
    steps: bug.flow.steps.length,
    requests: bug.exchanges.length,
    failure: failureSummary(bug),
    masked: maskedSummary(about),
    missing: about.missing.length > 0 ? about.missing : undefined,
    note: joinNotes(STILL_PRIVATE, about.replay === 'live' && LIVE_ONLY),
  };
}
