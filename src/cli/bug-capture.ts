import { resolve } from 'node:path';
import { writeCapture } from '../bugs/capture.ts';
import type { Bug } from '../bugs/format.ts';
import { readSigningKey } from '../bugs/signing.ts';
import { bugFromFlow } from '../bugs/sources.ts';
import { readSettings } from '../core/settings.ts';
import { type FailedFlow, runFlow } from '../flows/runner.ts';
import { planRun } from '../flows/runs/plan.ts';
import { toolRunnerFor } from '../tools/flows/tool-runner.ts';
import { selectionOf } from './run.ts';
import { withRuntime } from './runtime.ts';

export interface CaptureFlags {
  output: string;
  sign?: boolean;
  env?: string;
  baseUrl?: string;
}

/** Runs the flow once, and writes the file only if it fails. */
export async function captureFlow(target: string, flags: CaptureFlags) {
  const settings = readSettings();
  const signingKey = flags.sign ? await readSigningKey(settings.stateDir) : undefined;
  let bug: Bug | undefined;
  const onFailure = async (failed: FailedFlow) => {
    bug = await bugFromFlow(failed);
  };
  await withRuntime(async ({ host, registry }) => {
    const tools = toolRunnerFor(host, registry);
    const { flows } = await planRun(tools, selectionOf([target], flags));
    host.recordsTraffic = true;
    for (const { flow } of flows) await runFlow(flow, tools, { onFailure });
  }, settings);
  if (!bug) return { captured: false as const };
  return { captured: true as const, ...(await writeCapture(resolve(flags.output), bug, signingKey)) };
}
