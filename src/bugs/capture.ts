import type { KeyObject } from 'node:crypto';
import { execa } from 'execa';
import { PACKAGE } from '../core/package.ts';
import { abbreviate, joinNotes } from '../core/text.ts';
import { writeBugFile } from './file.ts';
import { type Bug, type BugMetadata, fingerprintOfBug, thisSystem, type UnredactedBug } from './format.ts';
import { failureSummary, LIVE_ONLY_NOTE, maskedSummary, unmaskedNote } from './inspect.ts';
import { redact } from './redaction/redact.ts';
import { pictureGaps } from './uploads.ts';

export const PRIVACY_NOTE =
  'Page content and the screenshot may still be private: inspect the file before you share it.';

async function gitCommit(): Promise<string | undefined> {
  const { stdout, failed } = await execa('git', ['rev-parse', '--verify', 'HEAD'], { reject: false, timeout: 3_000 });
  return failed ? undefined : stdout;
}

/** Redacts a bug. Nothing else makes a `Bug` from captured data, so no unredacted data can be written. */
export async function bugOf(unredacted: UnredactedBug): Promise<Bug> {
  const { content, missing, ...masking } = await redact(unredacted);
  content.failure.fingerprint = fingerprintOfBug(content);
  const gaps = [...missing, ...pictureGaps(content.flow, { ...unredacted.about, ...masking })];
  const about: BugMetadata = {
    generator: { name: PACKAGE.name, version: PACKAGE.version },
    os: thisSystem(),
    createdAt: new Date().toISOString(),
    gitCommit: await gitCommit(),
    ...unredacted.about,
    missing: gaps.map((gap) => abbreviate(gap, 1_000)),
    ...masking,
  };
  return { ...content, about };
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
    note: joinNotes(PRIVACY_NOTE, unmaskedNote(about), about.replay === 'live' && LIVE_ONLY_NOTE),
  };
}
