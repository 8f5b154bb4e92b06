import { ToolError } from '../../core/errors.ts';
import type { Result } from '../../core/result.ts';
import { abbreviate, cut } from '../../core/text.ts';
import type { TabInfo } from '../../drivers/driver.ts';

export const MAX_BATCH_CHARS = 60_000;
/** Clients cut a long error in the middle. */
const MAX_FAILED_CHARS = 10_000;
const SUMMARY_CHARS = 300;

type TabKey = TabInfo & { mine: boolean };

interface StepReport {
  index: number;
  tool: string;
  ok: boolean;
  code?: ToolError['code'];
  error?: string;
  result?: object;
  truncated?: true;
  tab?: TabKey;
}

const sizeOf = (value: unknown) => JSON.stringify(value).length;
const keyOf = (tab: TabKey | undefined) => tab && `${tab.id} ${tab.url} ${tab.title}`;

/** The step with as much of its result as fits: its longest value is cut first. */
function shrink(step: StepReport, maxChars: number): StepReport {
  const result: Record<string, unknown> = { ...step.result };
  const smaller = { ...step, error: step.error && abbreviate(step.error, 1_000), result, truncated: true as const };
  while (sizeOf(smaller) > maxChars) {
    const [longest] = Object.keys(result).sort((a, b) => sizeOf(result[b] ?? 0) - sizeOf(result[a] ?? 0));
    if (longest === undefined) break;
    const value = result[longest];
    const room = typeof value === 'string' ? value.length - (sizeOf(smaller) - maxChars) : 0;
    if (typeof value === 'string' && room > 0) result[longest] = cut(value, room);
    else delete result[longest];
    // These two described the value before it was cut.
    delete result.nextOffset;
    if ('truncated' in result) result.truncated = true;
  }
  return smaller;
}

/** Fits the steps into `room`: small ones stay whole, large ones share the rest, and the one that failed has half. */
function fitSteps(steps: StepReport[], room: number, failed?: StepReport): StepReport[] {
  if (sizeOf(steps) <= room) return steps;
  const within = (step: StepReport, maxChars: number) => (sizeOf(step) <= maxChars ? step : shrink(step, maxChars));
  const kept = failed ? [within(failed, room / 2)] : [];
  const smallestFirst = steps.filter((step) => step !== failed).sort((a, b) => sizeOf(a) - sizeOf(b));
  let left = room - sizeOf(kept);
  for (const [place, step] of smallestFirst.entries()) {
    const smaller = within(step, left / (smallestFirst.length - place) - 1);
    if (sizeOf(smaller) >= left) continue;
    left -= sizeOf(smaller) + 1;
    kept.push(smaller);
  }
  return kept.sort((a, b) => a.index - b.index);
}

/** Gathers the steps' results into one that stays within a client's limits. */
export class BatchReport {
  readonly #steps: StepReport[] = [];

  constructor(private readonly total: number) {}

  get ran(): number {
    return this.#steps.length;
  }

  add(tool: string, outcome: Result): void {
    const { tab, code, error, ...result } = outcome as Record<string, unknown> &
      Pick<StepReport, 'tab' | 'code' | 'error'>;
    const step = { index: this.ran, tool, ok: outcome.ok, code, error, result, tab: tab ?? undefined };
    this.#steps.push(sizeOf(step) > MAX_BATCH_CHARS ? shrink(step, MAX_BATCH_CHARS) : step);
  }

  /** The tab that most steps were on; between equals, the later. */
  #mostUsedTab(): TabKey | undefined {
    const countOf = (tab: TabKey) => this.#steps.filter((step) => keyOf(step.tab) === keyOf(tab)).length;
    const tabs = this.#steps.flatMap((step) => step.tab ?? []);
    return tabs.sort((a, b) => countOf(a) - countOf(b)).at(-1);
  }

  toResult() {
    const { ran, total } = this;
    const tab = this.#mostUsedTab();
    const steps = this.#steps.map((step) => (keyOf(step.tab) === keyOf(tab) ? { ...step, tab: undefined } : step));
    const failed = steps.find((step) => !step.ok);
    const outOfTime =
      ran < total ? `Time ran out after ${ran} of ${total} steps. Send the rest in another batch.` : undefined;
    const error = failed
      ? `Step ${failed.index} (${failed.tool}) failed: ${abbreviate(failed.error ?? '', 1_000)}`
      : outOfTime;

    const room = (error ? MAX_FAILED_CHARS : MAX_BATCH_CHARS) - sizeOf({ error, tab }) - SUMMARY_CHARS;
    const results = fitSteps(steps, room, failed);
    const truncated = results !== steps || steps.some((step) => step.truncated) || undefined;
    const note = truncated && 'Results were cut to fit. To get a whole result, repeat that read outside a batch.';
    const report = { ran, total, truncated, note, tab, results };
    if (error) {
      throw new ToolError(failed?.code ?? 'timed_out', error, { failedIndex: failed?.index ?? ran, ...report });
    }
    return report;
  }
}
