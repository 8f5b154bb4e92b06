import { z } from 'zod/v3';
import { ToolError } from '../../core/errors.ts';
import { pageOfText } from '../../core/paging.ts';
import { cut, joinNotes, MASK } from '../../core/text.ts';
import { validate } from '../../core/validation.ts';
import { type ComposedFlow, Composer, withRelativeFiles } from '../../flows/composition.ts';
import { problemsIn } from '../../flows/documents.ts';
import {
  FLOW_VERSION,
  type Flow,
  hasValidFirstStep,
  type Inclusion,
  isInclusion,
  SAVED_FLOW,
  type SavedFlow,
  STEP,
  type Step,
  stepsOrInclusions,
} from '../../flows/format.ts';
import { withRunHints } from '../../flows/hints.ts';
import { flowStore } from '../../flows/json-store.ts';
import { isSpecification } from '../../flows/openapi/detect.ts';
import { type Recorded, stepsFromDraft, stepsFromJournal } from '../../flows/recording.ts';
import { findStepProblem } from '../../flows/runs/plan.ts';
import { describeStep, EXPECTATIONS } from '../../flows/steps.ts';
import { secretsOf, withSampleValues } from '../../flows/variables.ts';
import { howToSet } from '../../privacy/secrets.ts';
import { whatTookEffect } from '../../session/journal.ts';
import type { Session } from '../../session/session.ts';
import { invalidArguments, parseArguments } from '../arguments.ts';
import type { Call } from '../call.ts';
import { confirmationFor } from './confirmation.ts';
import type { FlowArgs } from './definitions.ts';
import { toolRunnerFor } from './tool-runner.ts';

/** Code is of no use with a part left out, so a long export comes in pages that each fit a reply. */
const MAX_EXPORT_CHARS = 80_000;

/** How many journal entries each session had at its last save. */
const savedUpTo = new WeakMap<Session, number>();

const storeOf = ({ session }: Call) => flowStore(session.host.settings.flowsDir);

const toolsOf = ({ session, registry }: Call) => toolRunnerFor(session.host, registry);

/** The flow with the steps of those that it uses. */
function compose(saved: SavedFlow, call: Call): Promise<ComposedFlow> {
  return new Composer(call.session.host.settings.flowsDir).compose(saved, storeOf(call).pathOf(saved.name));
}

function recordedSinceSave(session: Session): Recorded {
  const { entries, dropped } = session.journal;
  const lost = dropped - (savedUpTo.get(session) ?? 0);
  const recent = entries.slice(Math.max(0, -lost));
  const recorded = stepsFromJournal(whatTookEffect(recent), session);
  const last = recent.at(-1);
  if (last?.failure && EXPECTATIONS.has(last.tool)) {
    recorded.leftOut.push(`The last ${last.tool}: it failed. To keep it as a failing test, save with steps.`);
  }
  for (const { tool } of recent.filter(({ failure }) => failure?.code === 'outcome_unknown')) {
    recorded.leftOut.push(`A ${tool}: it may have changed the page, but its outcome is not known.`);
  }
  if (lost > 0) recorded.leftOut.unshift(`The first ${lost} calls: the session no longer remembers them.`);
  if (recorded.steps.length > 0) return recorded;
  const error =
    'There is nothing to save: no action has succeeded since the last save. Act on a page first, or pass steps.';
  throw new ToolError('not_found', error, { leftOut: recorded.leftOut });
}

function parseDraft(steps: unknown): SavedFlow['steps'] {
  const parsed = validate(z.object({ steps: stepsOrInclusions(STEP) }), { steps });
  if (!parsed.success) throw invalidArguments('flow', problemsIn(parsed.error));
  return parsed.data.steps;
}

function noteOnSaved(saved: SavedFlow, { flow: { steps } }: ComposedFlow, { session }: Call): string | undefined {
  const missing = session.host.secrets.unsetAmong(secretsOf(steps));
  const masked = saved.steps.flatMap((step, index) => (JSON.stringify(step).includes(MASK) ? [index] : []));
  const isFragment = !hasValidFirstStep(steps);
  const expectsSomething = steps.some(({ tool }) => EXPECTATIONS.has(tool) || tool === 'http_request');
  return joinNotes(
    missing.length > 0 && howToSet(missing),
    masked.length > 0 && `A secret in step ${masked.join(', ')} was saved as ${MASK}. Replace it with {{secret:NAME}}.`,
    isFragment &&
      `It does not begin by opening a page, so it runs only inside another flow, as the step {"use": "${saved.name}"}.`,
    !isFragment && !expectsSomething && 'It expects nothing, so it shows only that its actions work.',
  );
}

async function storeFlow(name: string, recorded: Recorded<Step | Inclusion>, args: FlowArgs, call: Call) {
  const { hints, leftOut } = recorded;
  const { description, suite, setup } = args;
  const { flowsDir } = call.session.host.settings;
  const isImport = args.action === 'import';
  const refuse = (problem: string) =>
    isImport
      ? new ToolError('invalid_file', `${args.path} makes no flow. ${problem}`, { leftOut })
      : invalidArguments('flow', problem);

  const steps = recorded.steps.map((step) => (isInclusion(step) ? step : withRelativeFiles(step, flowsDir)));
  const parsed = validate(SAVED_FLOW, { version: FLOW_VERSION, name, description, suite, setup, steps, hints });
  if (!parsed.success) throw refuse(problemsIn(parsed.error));
  const composed = await compose(parsed.data, call);
  // Written steps may be a part for other flows to use, which can begin with any step.
  const problem = isImport
    ? findStepProblem(toolsOf(call), composed)
    : toolsOf(call).findInvalidStep(composed.flow.steps.map(withSampleValues), composed.places);
  if (problem) throw refuse(problem);

  return {
    name,
    path: await storeOf(call).put(parsed.data, confirmationFor(call, args.confirm)),
    /** Each step in words. */
    steps: steps.map((step) => (isInclusion(step) ? `use ${step.use}` : describeStep(step))),
    /** What could not become a step, and why. */
    leftOut: leftOut.length > 0 ? leftOut : undefined,
    note: noteOnSaved(parsed.data, composed, call),
  };
}

async function save(args: FlowArgs, call: Call) {
  const { session } = call;
  const seen = session.journal.dropped + session.journal.entries.length;
  const recorded = args.steps ? stepsFromDraft(parseDraft(args.steps), session) : recordedSinceSave(session);
  const saved = await storeFlow(args.name ?? '', recorded, args, call);
  savedUpTo.set(session, seen);
  return saved;
}

async function importRecording(real: string, args: FlowArgs, call: Call) {
  const { readRecording } = await import('../../flows/import/recorder.ts');
  const { title, steps, leftOut } = await readRecording(real, call.session.host.settingThatBlocksScripts);
  const fromTitle = cut(title.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, '-'), 60).replace(/^-|-$/g, '');
  // The Recorder has one kind of step for every kind of field, so no hint can be assumed.
  const recorded = { ...stepsFromDraft(steps, call.session), hints: undefined, leftOut };
  return storeFlow(args.name ?? fromTitle, recorded, args, call);
}

async function importFile(args: FlowArgs, call: Call) {
  const real = await call.session.host.fileRoots.admit(args.path ?? '');
  const isForOpenApi = args.preview || args.include_writes || args.tags || args.values || (await isSpecification(real));
  if (isForOpenApi) return (await import('./openapi-import.ts')).importSpecification(args.path ?? '', args, call);
  return importRecording(real, args, call);
}

/** The flow with all that is known of its elements, and after it its setups, the first to run last. */
async function hintedChainOf({ flow, path, setup }: ComposedFlow, stateDir: string): Promise<[Flow, ...Flow[]]> {
  const hints = await withRunHints(stateDir, path, flow.hints);
  return [{ ...flow, hints }, ...(setup ? await hintedChainOf(setup, stateDir) : [])];
}

async function exportAsTest({ name = '', offset }: FlowArgs, call: Call) {
  const composed = await compose(await storeOf(call).get(name), call);
  const problem = findStepProblem(toolsOf(call), composed);
  if (problem) throw new ToolError('invalid_file', `${composed.path} cannot be used. ${problem}`);
  const { flowsDir, stateDir } = call.session.host.settings;
  const [flow, ...setups] = await hintedChainOf(composed, stateDir);
  const parse = ({ tool, args }: Step) =>
    parseArguments({ ...call.registry.requireForStep(tool), check: undefined }, args).given;
  const { exportFlow } = await import('../../flows/export/playwright.ts');
  const { code, leftOut, note } = exportFlow(flow, setups.reverse(), { flowsDir, parse });
  const { text, nextOffset } = pageOfText(call.session.mask(code), { offset, maxChars: MAX_EXPORT_CHARS });
  return {
    fileName: `${flow.name}.spec.js`,
    /** A test for Playwright Test. */
    code: text,
    /** What the test does not do as the flow does. */
    leftOut: leftOut.length > 0 ? leftOut : undefined,
    truncated: nextOffset ? true : undefined,
    nextOffset,
    note: joinNotes(nextOffset !== undefined && `Pass offset: ${nextOffset} for the rest of the code.`, note),
  };
}

async function list(args: FlowArgs, call: Call) {
  const { items, ...listing } = await storeOf(call).list(args, ({ suite }) => (args.suite ?? suite) === suite);
  const flows = items.map(({ name, description, suite, setup, steps }) => ({
    name,
    description,
    suite,
    setup,
    /** How many steps it has. */
    steps: steps.length,
  }));
  return { flows, ...listing };
}

async function get({ name = '' }: FlowArgs, call: Call) {
  const store = storeOf(call);
  return { flow: await store.get(name), path: store.pathOf(name) };
}

async function remove({ name = '', confirm }: FlowArgs, call: Call) {
  await storeOf(call).delete(name, confirmationFor(call, confirm));
  return { deleted: name };
}

export const ACTIONS = { save, get, list, delete: remove, import: importFile, export: exportAsTest };
