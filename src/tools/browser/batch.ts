import { z } from 'zod/v3';
import { ToolError, toFailure } from '../../core/errors.ts';
import { invalidArguments, parseArguments } from '../arguments.ts';
import type { Call } from '../call.ts';
import { flag, name, tabId } from '../fields.ts';
import { defineTool } from '../tool.ts';
import { BatchReport, MAX_BATCH_CHARS } from './batch-report.ts';

const MAX_STEPS = 200;

const STEP = z.object({ tool: name(), args: z.record(z.unknown()).optional() }).strict();
type Step = z.output<typeof STEP>;

function validate(steps: Step[], { registry }: Call): void {
  for (const [index, step] of steps.entries()) {
    try {
      const tool = registry.require(step.tool);
      if (tool.runsSteps) throw invalidArguments('batch', 'A batch cannot hold another batch.');
      registry.checkPermitted(tool);
      parseArguments(tool, step.args);
    } catch (error) {
      const { code, error: problem } = toFailure(error);
      throw new ToolError(code, `Step ${index}: ${problem} No step was run.`, {
        failedIndex: index,
        ran: 0,
        total: steps.length,
        results: [],
      });
    }
  }
}

/** The batch's tab is the default of each step that takes one, until a step opens another. */
function argsFor(step: Step, defaultTabId: string | undefined, { registry }: Call): unknown {
  const takesTab = 'tab_id' in registry.require(step.tool).schema.shape;
  return takesTab && defaultTabId !== undefined && !step.args?.tab_id
    ? { ...step.args, tab_id: defaultTabId }
    : step.args;
}

export const batch = defineTool({
  name: 'batch',
  description:
    'Run several tools in order in one call, such as fill_form, click, expect. It checks all arguments first, and stops at the first failure. If a step opens a tab, later steps use that tab.',
  kind: 'script',
  runsSteps: true,
  reportsProgress: true,
  meta: { 'anthropic/maxResultSizeChars': MAX_BATCH_CHARS },
  shape: { steps: z.array(STEP).max(MAX_STEPS), continue_on_error: flag(), tab_id: tabId },
  async handler({ steps, continue_on_error, tab_id }, call) {
    const { session, deadline, caller } = call;
    validate(steps, call);
    const report = new BatchReport(steps.length);
    let defaultTabId = tab_id;
    let interruptedIndex: number | undefined;
    for (const [index, step] of steps.entries()) {
      if (deadline.signal.aborted || deadline.expired) break;
      caller.progress?.(index, steps.length, step.tool);
      const ownBefore = session.tabs.ids;
      const result = await call.runStep(step.tool, argsFor(step, defaultTabId, call));
      if (!result.ok && result.code === 'cancelled') {
        interruptedIndex = index;
        break;
      }
      report.add(step.tool, result);
      if (!result.ok && !continue_on_error) break;

      const opened = ((result.newTab ?? result.tab) as { id: string } | null | undefined)?.id;
      if (opened && !ownBefore.includes(opened) && session.tabs.has(opened)) defaultTabId = opened;
      else if (tab_id !== defaultTabId && defaultTabId && !session.tabs.has(defaultTabId)) defaultTabId = tab_id;
    }
    if (caller.signal?.aborted) session.cancelledBatch = { ran: report.ran, total: steps.length, interruptedIndex };
    deadline.throwIfCancelled();
    caller.progress?.(report.ran + Number(report.ran < steps.length), steps.length);
    return report.toResult();
  },
});
