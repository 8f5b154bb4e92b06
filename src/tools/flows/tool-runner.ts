import { hasCode, messageOf, ToolError } from '../../core/errors.ts';
import { parseSelector } from '../../core/selectors.ts';
import { problemsIn } from '../../flows/documents.ts';
import { BASE_URL, type Environment } from '../../flows/environment.ts';
import type { Step } from '../../flows/format.ts';
import type { ToolRunner } from '../../flows/runner/tool-runner.ts';
import { selectorsOf } from '../../flows/steps.ts';
import type { Host } from '../../session/host.ts';
import { parseArguments } from '../arguments.ts';
import { parseAddress } from '../browser/address.ts';
import { emulate } from '../devtools/emulate.ts';
import type { Registry } from '../registry.ts';
import { PipelineStepCaller } from './step-caller.ts';

export function baseUrlFrom(typed: string | undefined): string | undefined {
  if (typed === undefined) return undefined;
  const parsed = BASE_URL.safeParse(parseAddress(typed));
  if (!parsed.success) throw new ToolError('invalid_arguments', `The base URL: ${problemsIn(parsed.error)}.`);
  return parsed.data.replace(/\/$/, '');
}

export function findInvalidStep(steps: Step[], registry: Registry, places: string[] = []): string | undefined {
  for (const [index, step] of steps.entries()) {
    try {
      parseArguments(registry.requireForStep(step.tool), step.args);
      selectorsOf(step).forEach(parseSelector);
    } catch (error) {
      if (!hasCode(error, 'invalid_arguments', 'invalid_selector')) throw error;
      const place = places[index] ?? `steps[${index}]`;
      return `${place}: ${error.message}`;
    }
  }
  return undefined;
}

async function findInvalidSchema(steps: Step[], places: string[] = []): Promise<string | undefined> {
  for (const [index, { args }] of steps.entries()) {
    if (typeof args.schema !== 'object') continue;
    const { compileSchema } = await import('../testing/http/schema.ts');
    try {
      compileSchema({ ...args.schema });
    } catch (error) {
      return `${places[index] ?? `steps[${index}]`}: ${messageOf(error)}`;
    }
  }
  return undefined;
}

export async function checkEmulation(emulation: Environment['emulate'] = {}): Promise<void> {
  const { device } = emulation;
  parseArguments(emulate, emulation);
  if (typeof device !== 'string') return;
  // The tool's arguments take any name for a device, since the list of devices is loaded only for use.
  const { resolveEmulation } = await import('../../drivers/devtools/overrides/emulation.ts');
  await resolveEmulation({ device }).catch((error: unknown) => {
    throw hasCode(error, 'invalid_arguments') ? new ToolError(error.code, `emulate.${error.message}`) : error;
  });
}

export function toolRunnerFor(host: Host, registry: Registry): ToolRunner {
  return {
    host,
    callerFor: (session, options) => new PipelineStepCaller(registry, session, options),
    storeBug: async (...args) => (await import('../../bugs/runs.ts')).storeBugOfRun(...args),
    findInvalidStep: (steps, places) => findInvalidStep(steps, registry, places),
    findInvalidSchema,
    checkEmulation,
  };
}
