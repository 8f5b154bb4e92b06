import { existsSync } from 'node:fs';
import { unescape as percentDecoded } from 'node:querystring';
import escapeForRegExp from 'escape-string-regexp';
import { ignore } from '../../core/errors.ts';
import type { Settings } from '../../core/settings.ts';
import { joinNotes, plural } from '../../core/text.ts';
import { Composer } from '../composition.ts';
import { flowStore } from '../json-store.ts';
import { ANY_METHOD, MAX_REQUESTED } from '../runs/requested.ts';
import { RunStore } from '../runs/store.ts';
import { type Change, compareSpecifications } from './changes.ts';
import { labelOf, type Operation } from './operations.ts';
import { type Admit, Specification } from './specification.ts';

const MAX_NOT_RUN = 50;
const PARAMETER = /\{[^{}]*\}/;

interface KnownFlow {
  name: string;
  file?: string;
  requested: Set<string>;
  /** A run of it has passed, so older ones add nothing. */
  isComplete: boolean;
  isCut: boolean;
}

/** What each flow that still exists has requested. One that failed stopped early, so its runs count back to a pass. */
async function knownFlows({ stateDir }: Settings, saved: string[]): Promise<KnownFlow[]> {
  const flows = new Map<string, KnownFlow>();
  for (const { results, baseUrl } of await new RunStore(stateDir).all()) {
    const basePath = baseUrl === undefined ? '' : new URL(baseUrl).pathname.replace(/\/$/, '');
    for (const { name, file, status, requested } of results) {
      if (!requested || !(file === undefined ? saved.includes(name) : existsSync(file))) continue;
      const flow = flows.get(file ?? name) ?? { name, file, requested: new Set(), isComplete: false, isCut: false };
      flows.set(file ?? name, flow);
      if (flow.isComplete) continue;
      // The specification may or may not know the path under which this environment serves the application.
      for (const line of requested) flow.requested.add(line).add(line.replace(` ${basePath}/`, ' /'));
      flow.isComplete = status === 'passed' || status === 'flaky';
      flow.isCut ||= requested.length >= MAX_REQUESTED;
    }
  }
  return [...flows.values()].sort((a, b) => a.name.localeCompare(b.name));
}

/** A flow that another one includes has run with that one, and may be unable to run alone. */
async function flowsNotRun({ flowsDir }: Settings, saved: string[], known: KnownFlow[]): Promise<string[]> {
  const unknown = saved.filter((name) => !known.some((flow) => flow.name === name));
  if (unknown.length === 0) return [];
  const composer = new Composer(flowsDir);
  for (const flow of known) await composer.load(flow).catch(ignore);
  return unknown.filter((name) => !composer.included.has(flowStore(flowsDir).pathOf(name)));
}

/** Gives a function that finds the operations which a request may have been. `/users/me` wins over `/users/{id}`. */
function matcherFor(operations: Operation[]): (line: string) => Operation[] {
  const routes = operations.map((operation) => {
    const template = percentDecoded(operation.server.path + operation.path).replace(/\/?(?:[?#].*)?$/s, '');
    const literals = template.split(PARAMETER);
    const pattern = new RegExp(`^${literals.map(escapeForRegExp).join('[^/]+')}/?$`);
    return { operation, pattern, literalChars: literals.join('').length };
  });
  return (line) => {
    const [method, path = ''] = line.split(' ');
    const decoded = percentDecoded(path.replace(/%2f/gi, '%252F'));
    const fitting = routes.filter(
      ({ operation, pattern }) => (method === ANY_METHOD || method === operation.method) && pattern.test(decoded),
    );
    const best = Math.max(...fitting.map(({ literalChars }) => literalChars));
    return fitting.filter(({ literalChars }) => literalChars === best).map(({ operation }) => operation);
  };
}

const labelFor = ({ before, after }: Change) => labelOf((after ?? before) as Operation);

export type Impact = Awaited<ReturnType<typeof impactOf>>;

/** Which flows call the operations that differ between two specifications, and which of those no flow calls. */
export async function impactOf(oldPath: string, newPath: string, settings: Settings, admit: Admit) {
  const [old, current] = [await Specification.load(oldPath, admit), await Specification.load(newPath, admit)];
  const { changes, before, after, remotePaths } = compareSpecifications(old, current);
  const matchers = [matcherFor(before), matcherFor(after)];
  const saved = await flowStore(settings.flowsDir).names();
  const known = await knownFlows(settings, saved);

  const covered = new Set<Change>();
  const flows = known.flatMap(({ name, file, requested }) => {
    const called = new Set<Operation | undefined>(
      [...requested].flatMap((line) => matchers.flatMap((match) => match(line))),
    );
    const touched = changes.filter((change) => called.has(change.before) || called.has(change.after));
    for (const change of touched) covered.add(change);
    return touched.length > 0 ? [{ name, file, operations: touched.map(labelFor) }] : [];
  });
  const notRun = await flowsNotRun(settings, saved, known);
  const cutShort = known.filter(({ isCut }) => isCut).map(({ name }) => name);
  return {
    changes: changes.map((each) => ({ operation: labelFor(each), change: each.change, places: each.places })),
    flows,
    uncovered: changes.filter((change) => !covered.has(change)).map(labelFor),
    notRun: notRun.length > 0 ? notRun.slice(0, MAX_NOT_RUN) : undefined,
    note: joinNotes(
      notRun.length > 0 &&
        `No kept run tells what ${plural(notRun.length, 'flow')} would request. Run the flows first.`,
      cutShort.length > 0 && `Only the first ${MAX_REQUESTED} requests are known of: ${cutShort.join(', ')}.`,
      remotePaths.length > 0 && `Not compared, as no remote $ref is fetched: ${[...new Set(remotePaths)].join(', ')}.`,
    ),
  };
}
