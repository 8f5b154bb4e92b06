import { diffArrays } from 'diff';
import { errorNameIn } from '../core/cause.ts';
import { abbreviate } from '../core/text.ts';
import type { Exchange } from '../drivers/log.ts';
import { PLACEHOLDER } from '../flows/fingerprint.ts';
import { startOf } from '../flows/variables.ts';
import type { Bug } from './format.ts';
import { failureSummary, versionsOf } from './inspect.ts';
import { looseKey } from './replay/request-player.ts';
import { differencesBetween, observationOf } from './verdict.ts';

const MAX_LISTED = 30;
const MAX_LINE_CHARS = 300;
const EVERY_PLACEHOLDER = new RegExp(PLACEHOLDER, 'g');

/** Two captures of one app differ in their port and their placeholders' numbers, so those are not compared. */
function normaliserFor({ flow }: Bug): (text: string) => string {
  const origin = startOf(flow.steps)?.origin;
  return (text) => (origin ? text.replaceAll(origin, '') : text).replace(EVERY_PLACEHOLDER, 'Masked');
}

/** The items that were removed from the first list and added to the second. Order matters. */
function changesBetween(a: string[], b: string[]) {
  const parts = diffArrays(a, b);
  return {
    removed: parts.filter((part) => part.removed).flatMap((part) => part.value),
    added: parts.filter((part) => part.added).flatMap((part) => part.value),
  };
}

function onlyIn<Item>(these: Iterable<Item>, others: { has(item: Item): boolean }): Item[] {
  return [...these].filter((item) => !others.has(item));
}

function stepsOf(bug: Bug): string[] {
  return bug.flow.steps.map(({ tool, args }) => `${tool} ${JSON.stringify(args)}`).map(normaliserFor(bug));
}

function messagesOf(bug: Bug): Set<string> {
  return new Set(bug.console.map(({ level, text }) => `${level}: ${text}`).map(normaliserFor(bug)));
}

/** An error's text may be ours, so only the browser's name for it is compared. */
function outcomeOf({ status, error }: Exchange): string {
  if (error === undefined) return String(status ?? 'no answer');
  return error.startsWith('net::') ? error : (errorNameIn(error) ?? 'failed');
}

/** The outcomes and bodies of each request's responses, in order. */
function requestsOf(bug: Bug) {
  const normalise = normaliserFor(bug);
  const requests = new Map<string, { outcomes: string[]; bodies: string[] }>();
  for (const exchange of bug.exchanges) {
    const key = normalise(looseKey(exchange));
    const answers = requests.get(key) ?? { outcomes: [], bodies: [] };
    answers.outcomes.push(outcomeOf(exchange));
    answers.bodies.push(normalise(exchange.body?.toString('latin1') ?? ''));
    requests.set(key, answers);
  }
  return requests;
}

function requestChanges(first: Bug, second: Bug) {
  const [a, b] = [requestsOf(first), requestsOf(second)];
  const comparesBodies = first.about.replay === 'offline' && second.about.replay === 'offline';
  const changed = [...a].flatMap(([request, before]) => {
    const after = b.get(request) ?? before;
    const [from, to] = [before.outcomes.join(', '), after.outcomes.join(', ')];
    if (from !== to) return [`${request}: ${from} -> ${to}`];
    return comparesBodies && before.bodies.join() !== after.bodies.join() ? [`${request}: another body`] : [];
  });
  return { removed: onlyIn(a.keys(), b), added: onlyIn(b.keys(), a), changed };
}

/** How the second file differs from the first. A part that is the same is left out. */
export function diff(a: Bug, b: Bug) {
  let truncated: true | undefined;
  const shown = <Key extends string>(lists: Record<Key, string[]>) => {
    const filled = Object.entries<string[]>(lists).filter(([, lines]) => lines.length > 0);
    if (filled.some(([, lines]) => lines.length > MAX_LISTED)) truncated = true;
    const cut = filled.map(([key, lines]) => [
      key,
      lines.slice(0, MAX_LISTED).map((line) => abbreviate(line, MAX_LINE_CHARS)),
    ]);
    return cut.length > 0 ? (Object.fromEntries(cut) as Partial<Record<Key, string[]>>) : undefined;
  };
  const [messagesA, messagesB] = [messagesOf(a), messagesOf(b)];
  const versionsB: Record<string, string | undefined> = versionsOf(b.about);
  const versions = Object.entries(versionsOf(a.about))
    .map(([what, value]) => ({ what, a: value, b: versionsB[what] }))
    .filter((pair) => pair.a !== pair.b);
  // The same failure may come at another position in another flow.
  const second = { ...observationOf(b), failure: { ...b.failure, failedIndex: a.failure.failedIndex } };
  const sameFailure = differencesBetween(observationOf(a), second).length === 0;
  const parts = {
    failure: sameFailure ? undefined : { a: failureSummary(a), b: failureSummary(b) },
    steps: shown(changesBetween(stepsOf(a), stepsOf(b))),
    requests: shown(requestChanges(a, b)),
    console: shown({ removed: onlyIn(messagesA, messagesB), added: onlyIn(messagesB, messagesA) }),
    versions: versions.length > 0 ? versions : undefined,
  };
  return { same: Object.values(parts).every((part) => part === undefined), sameFailure, ...parts, truncated };
}
