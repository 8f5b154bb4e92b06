import { abbreviate, joinNotes } from '../core/text.ts';
import { hasFailed } from '../drivers/log.ts';
import type { Step } from '../flows/format.ts';
import { describeStep } from '../flows/steps.ts';
import type { Bug, BugMetadata } from './format.ts';

const MAX_LISTED = 20;
const MAX_STEPS_LISTED = 50;
const MAX_TEXT_CHARS = 300;
export const LIVE_ONLY_NOTE = 'The file holds no response bodies, so it can only be replayed live.';

export function versionsOf({ generator, browser, os, viewport, gitCommit }: BugMetadata) {
  return {
    generator: `${generator.name} ${generator.version}`,
    browser: browser.version ? `${browser.name} (${browser.version})` : browser.name,
    os: `${os.platform} ${os.release} ${os.arch}`,
    viewport: viewport && `${viewport.width}x${viewport.height}`,
    gitCommit,
  };
}

export function failureSummary({ flow, failure }: Bug) {
  const { failedIndex, error, cause, ...rest } = failure;
  return { failedIndex, step: describeStep(flow.steps[failedIndex] as Step), error: abbreviate(error, 2_000), ...rest };
}

/** Counts what was masked, by kind and name. */
export function maskedSummary({ masked }: BugMetadata) {
  const groups = new Map<string, { kind: string; name: string; count: number }>();
  for (const { kind, name, count } of masked) {
    const key = `${kind} ${name}`;
    groups.set(key, { kind, name: abbreviate(name, 100), count: count + (groups.get(key)?.count ?? 0) });
  }
  return [...groups.values()];
}

export function unmaskedNote({ unmasked = [] }: BugMetadata): string | undefined {
  if (unmasked.length === 0) return undefined;
  const names = [...new Set(unmasked.map(({ kind, name }) => `${kind} ${name}`))].join(', ');
  return `The page's code or data also uses these values as names, so they are still there: ${abbreviate(names, MAX_TEXT_CHARS)}.`;
}

/** Summarises a file. A long list keeps its last items, which are the closest to the failure. */
export function inspect(bug: Bug) {
  const { about, flow, exchanges, state, keyId } = bug;
  const failed = exchanges.filter(hasFailed);
  const errors = bug.console.filter(({ level }) => level === 'error');
  const masked = maskedSummary(about);
  const isCut =
    Math.max(failed.length, errors.length, about.missing.length) > MAX_LISTED ||
    Math.max(flow.steps.length, masked.length) > MAX_STEPS_LISTED;
  return {
    name: flow.name,
    createdAt: about.createdAt,
    ...versionsOf(about),
    replay: about.replay,
    signed: keyId !== undefined,
    keyId,
    failure: failureSummary(bug),
    steps: flow.steps.map((step, index) => `${index} ${describeStep(step)}`).slice(-MAX_STEPS_LISTED),
    setupSteps: bug.setups?.flatMap(({ name, steps }) => steps.map((step) => `${name}: ${describeStep(step)}`)),
    uploads: bug.uploads?.length,
    secrets: Object.keys(about.standIns),
    requests: exchanges.length,
    failedRequests: failed.slice(-MAX_LISTED).map(({ method, url, status, error, body }) => ({
      method,
      url: abbreviate(url, MAX_TEXT_CHARS),
      status,
      error,
      body: body?.length ? abbreviate(body.toString('utf8', 0, 4 * MAX_TEXT_CHARS), MAX_TEXT_CHARS) : undefined,
    })),
    consoleErrors: errors.slice(-MAX_LISTED).map(({ text }) => abbreviate(text, MAX_TEXT_CHARS)),
    cookies: state.cookies.length,
    masked: masked.slice(0, MAX_STEPS_LISTED),
    missing: about.missing.slice(0, MAX_LISTED),
    truncated: isCut || undefined,
    note: joinNotes(
      about.replay === 'live' && LIVE_ONLY_NOTE,
      unmaskedNote(about),
      isCut && 'Long lists are cut. `bug inspect FILE --html OUT` shows them whole.',
    ),
  };
}
