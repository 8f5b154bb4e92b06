import { resolve } from 'node:path';
import { bugOf, writeCapture } from '../bugs/capture.ts';
import type { Scene } from '../bugs/scene.ts';
import { readSigningKey } from '../bugs/signing.ts';
import { sceneOfFlow } from '../bugs/sources.ts';
import { readSettings } from '../core/settings.ts';
import type { Flow } from '../flows/format.ts';
import { runFlow } from '../flows/runner.ts';
import { planRun } from '../flows/runs/plan.ts';
import { Session } from '../session/session.ts';
import { toolboxFor } from '../tools/flows/toolbox.ts';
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
  const scene = await withRuntime(async ({ host, registry }) => {
    const toolbox = toolboxFor(host, registry);
    const flow = (await planRun(toolbox, selectionOf([target], flags))).flows[0]?.flow as Flow;
    host.recordsTraffic = true;
    const session = new Session(host, true);
    const callTool = toolbox.callToolIn(session);
    let found: Scene | undefined;
    await runFlow(flow, {
      callTool,
      needsRecorder: !host.driver.logsFromStart,
      async onFailure(outcome, tabId) {
        found = await sceneOfFlow(session, callTool, flow, outcome, tabId);
      },
    });
    return found;
  }, settings);
  if (!scene) return { captured: false as const };
  return { captured: true as const, ...(await writeCapture(resolve(flags.output), await bugOf(scene), signingKey)) };
}
