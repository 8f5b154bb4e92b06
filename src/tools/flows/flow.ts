import { z } from 'zod/v3';
import { ToolError } from '../../core/errors.ts';
import { pageOfText } from '../../core/paging.ts';
import { cut, joinNotes, MASK } from '../../core/text.ts';
import { validate } from '../../core/validation.ts';
import { type ComposedFlow, Composer, withRelativeFiles } from '../../flows/composition.ts';
import { problemsIn } from '../../flows/documents.ts';
import {
  FIRST_STEP_RULE,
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
import { describeStep, EXPECTATIONS } from '../../flows/steps.ts';
import { secretsOf, withSampleValues } from '../../flows/variables.ts';
import { howToSet } from '../../privacy/secrets.ts';
import { whatTookEffect } from '../../session/journal.ts';
import type { Session } from '../../session/session.ts';
import { invalidArguments, parseArguments } from '../arguments.ts';
import type { Call } from '../call.ts';
import { confirmationFor } from './confirmation.ts';
import type { FlowArgs } from './definitions.ts';
import { findInvalidStep } from './tool-runner.ts';

/** Code is of no use with a part left out, so a long export comes in pages that each fit a reply. */
const MAX_EXPORT_CHARS = 80_000;

/** How many journal entries each session had at its last save. */
const savedUpTo = new WeakMap<Session, number>();

const storeOf = ({ session }: Call) => flowStore(session.host.settings.flowsDir);

/** Includes the flows that this one names, and checks every step as its tool would. */
async function composeAndCheck(saved: SavedFlow, call: Call) {
  const composer = new Composer(call.session.host.settings.flowsDir);
  const composed = await composer.compose(saved, storeOf(call).pathOf(saved.name));
  const { steps } = composed.flow;
  const problem = hasValidFirstStep(steps)
    ? findInvalidStep(steps.map(withSampleValues), call.registry, composed.places)
    : `steps: ${FIRST_STEP_RULE}`;
  return { composed, problem };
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
  const error = 'There is nothing to save: no action has succeeded since the last save. Do something, or give steps.';
  throw new ToolError('not_found', error, { leftOut: recorded.leftOut });
}

function parseDraft(steps: unknown): SavedFlow['steps'] {
  const parsed = validate(z.object({ steps: stepsOrInclusions(STEP) }), { steps });
  if (!parsed.success) throw invalidArguments('flow', problemsIn(parsed.error));
  return parsed.data.steps;
}

async function storeFlow(
  name: string,
  { hints, leftOut, ...recorded }: Recorded<Step | Inclusion>,
  args: FlowArgs,
  call: Call,
) {
  const { description, suite, setup, action } = args;
  const { flowsDir } = call.session.host.settings;
  const steps = recorded.steps.map((step) => (isInclusion(step) ? step : withRelativeFiles(step, flowsDir)));
  const refuse = (problem: string) =>
    action === 'import'
      ? new ToolError('invalid_file', `${args.path} makes no flow. ${problem}`, { leftOut })
      : invalidArguments('flow', problem);
  const parsed = validate(SAVED_FLOW, { version: FLOW_VERSION, name, description, suite, setup, steps, hints });
  if (!parsed.success) throw refuse(problemsIn(parsed.error));
  const { composed, problem } = await composeAndCheck(parsed.data, call);
  if (problem) throw refuse(problem);

  const path = await storeOf(call).put(parsed.data, confirmationFor(call, args.confirm));
  const missing = call.session.host.secrets.unsetAmong(secretsOf(composed.flow.steps));
  const hidden = steps.flatMap((step, index) => (JSON.stringify(step).includes(MASK) ? [index] : []));
  const note = joinNotes(
    missing.length > 0 && howToSet(missing),
    hidden.length > 0 && `A secret in step ${hidden.join(', ')} was saved as ${MASK}, so it needs mending.`,
    !composed.flow.steps.some(({ tool }) => EXPECTATIONS.has(tool) || tool === 'http_request') &&
      'It expects nothing, so it shows only that its actions work.',
  );
  const described = steps.map((step) => (isInclusion(step) ? `use ${step.use}` : describeStep(step)));
  return { name, path, steps: described, leftOut: leftOut.length > 0 ? leftOut : undefined, note };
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
  const { composed, problem } = await composeAndCheck(await storeOf(call).get(name), call);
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
    code: text,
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
