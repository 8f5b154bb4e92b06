import { resolve } from 'node:path';
import { ToolError } from '../../core/errors.ts';
import type { Host } from '../../session/host.ts';
import { type ComposedFlow, Composer } from '../composition.ts';
import { flowStore, type InvalidFile } from '../json-store.ts';
import type { FlowResult } from './record.ts';
import { RunStore } from './store.ts';

/** A saved flow, or one in a file of its own. A file is named by its path until it has been read. */
type Source = { name: string; file?: string };

export interface Selection {
  /** The default is every saved flow. */
  sources?: Source[];
  suite?: string;
  failedOnly?: boolean;
  environment?: string;
  /** Overrides the environment's base URL. */
  baseUrl?: string;
  /** Only every `total`th flow, from the `index`th on, counted from 1. */
  shard?: { index: number; total: number };
}

interface ChosenFlow extends ComposedFlow {
  /** Only for a flow that was given as a file. */
  file?: string;
  /** Another flow includes it, and nobody asked for it by name. */
  isOnlyIncluded: boolean;
}

/** The flows whose latest finished run failed. */
async function lastFailed(stateDir: string): Promise<FlowResult[]> {
  const results = (await new RunStore(stateDir).all()).flatMap((run) => run.results);
  const oldestFirst = results.filter(({ status }) => status !== 'cancelled').reverse();
  const latest = new Map(oldestFirst.map((result) => [result.file ?? result.name, result]));
  return [...latest.values()].filter(({ status }) => status === 'failed');
}

export async function chooseFlows({ settings }: Host, { sources, suite, failedOnly }: Selection) {
  const store = flowStore(settings.flowsDir);
  const failed = failedOnly ? await lastFailed(settings.stateDir) : undefined;
  const hasFailed = (key: string) => failed?.some(({ name, file }) => (file ?? name) === key) ?? true;

  const composer = new Composer(settings.flowsDir);
  const loaded: Omit<ChosenFlow, 'isOnlyIncluded'>[] = [];
  const invalid: InvalidFile[] = [];
  const wanted: Source[] = sources ?? failed ?? (await store.names()).map((name) => ({ name }));
  for (const { name, file } of wanted) {
    try {
      loaded.push({ ...(await composer.load({ name, file })), file: file && resolve(file) });
    } catch (error) {
      // A flow that was asked for must load. One that failed earlier may have been deleted since.
      if (sources || !(error instanceof ToolError) || error.details.isCircle) throw error;
      if (!failed || error.code !== 'not_found') invalid.push({ name, error: error.message });
    }
  }

  const suites = [...new Set(loaded.flatMap(({ flow }) => flow.suite ?? []))];
  const flows = loaded
    .filter(({ flow, file }) => (suite ?? flow.suite) === flow.suite && hasFailed(file ?? flow.name))
    .map((each) => ({ ...each, isOnlyIncluded: !sources && composer.included.has(each.path) }));
  if (flows.length > 0 || failedOnly || invalid.length > 0) return { flows, invalid };
  if (suite === undefined) throw new ToolError('not_found', `There is no flow in ${settings.flowsDir}.`);
  throw new ToolError('not_found', `No flow is in the suite ${suite}. The suites are: ${suites.join(', ') || 'none'}.`);
}
