import { hash } from 'node:crypto';
import { join, resolve } from 'node:path';
import type { Bug } from '../../bugs/format.ts';
import { regressionSteps, withSetupsInlined } from '../../bugs/regression.ts';
import { unpackUploads, withPicturesIn } from '../../bugs/uploads.ts';
import { ToolError } from '../../core/errors.ts';
import { writeAtomically } from '../../core/files.ts';
import { cut, joinNotes } from '../../core/text.ts';
import { filesOf, withFilesMoved } from '../../flows/composition.ts';
import { parseDocument } from '../../flows/documents.ts';
import { FLOW, FLOW_VERSION, type Step } from '../../flows/format.ts';
import { flowStore } from '../../flows/json-store.ts';
import { admitPicture } from '../../flows/picture-path.ts';
import { secretsOf, startOf, withSampleValues } from '../../flows/variables.ts';
import { howToSet } from '../../privacy/secrets.ts';
import { checkAddress } from '../../tab/tab.ts';
import { findInvalidStep } from '../../tools/flows/tool-runner.ts';
import { type Report, section } from '../report.ts';
import { type Runtime, withRuntime } from '../runtime.ts';
import { bugAt, type SignatureFlags } from './source.ts';

/** `setup` is false for `--no-setup`. */
export type ToFlowFlags = SignatureFlags & { name?: string; suite?: string; setup?: string | false; force?: boolean };

/** Leaves room for `-regression` within the limit of a flow's name. */
const MAX_BASE_NAME_CHARS = 49;
const STATE_NOTE =
  'The capture began with cookies or storage, and this flow begins with none. If it must be signed in, give --setup.';

/** A saved setup is named. One that only the file has becomes the first steps. */
async function withSetup(bug: Bug, flags: ToFlowFlags, flowsDir: string): Promise<Bug> {
  const setup = (flags.setup ?? bug.flow.setup) || undefined;
  const isSaved = setup !== undefined && (await flowStore(flowsDir).names()).includes(setup);
  if (setup === undefined || isSaved) return { ...bug, flow: { ...bug.flow, setup } };
  if (bug.setups && flags.setup === undefined) return withSetupsInlined(bug);
  const advice = 'Name the flow that signs in with --setup, or give --no-setup.';
  throw new ToolError('not_found', `No flow was saved: its setup ${setup} is not in ${flowsDir}. ${advice}`);
}

/** Named after the content, so that the files of one flow never replace those of another. */
function uploadsFolderOf({ uploads = [] }: Bug): string {
  const hashes = uploads.map(({ content }) => hash('sha256', content));
  return `uploads/${hash('sha256', hashes.join()).slice(0, 12)}`;
}

const isUpload = (step: Step) => filesOf(step).length > 0;

function withUploadsIn(folder: string, steps: Step[]): Step[] {
  const intoFolder = (path: string) => path.replace(/^uploads(?=\/\d+\/)/, folder);
  return steps.map((step) => (isUpload(step) ? withFilesMoved(step, intoFolder) : step));
}

function requireRunnable(steps: Step[], { host, registry }: Runtime): void {
  const asRun = steps.map((step) => withFilesMoved(step, (path) => resolve(host.settings.flowsDir, path)));
  const problem = findInvalidStep(asRun.map(withSampleValues), registry);
  if (problem) throw new ToolError('invalid_file', `The file's flow cannot be run. ${problem}`);
}

/** Writes the flow, and beside it the pictures that it expects and the files that it uploads. */
async function writeFlow(bug: Bug, steps: Step[], flags: ToFlowFlags, { host }: Runtime) {
  const { flowsDir } = host.settings;
  const { failedIndex, code, fingerprint } = bug.failure;
  const { setup } = bug.flow;
  const name = flags.name ?? `${cut(bug.flow.name, MAX_BASE_NAME_CHARS)}-regression`;
  if (name === setup) throw new ToolError('invalid_arguments', `--name: ${name} is the name of the flow's setup.`);
  const { steps: withPictures, pictures } = withPicturesIn(`${name}-pictures`, steps, bug.uploads);
  const written = {
    version: FLOW_VERSION,
    name,
    description: `Regression test: step ${failedIndex} failed with ${code} (${fingerprint}) at ${bug.about.createdAt}.`,
    suite: flags.suite ?? bug.flow.suite,
    setup,
    failOnPageErrors: code === 'page_error' || undefined,
    steps: withPictures,
  };
  const store = flowStore(flowsDir);
  const path = await store.put(parseDocument(FLOW, written, 'The new flow'), async () => {
    if (flags.force) return;
    const message = `${store.pathOf(name)} exists. Choose another name with --name, or replace it with --force.`;
    throw new ToolError('confirmation_required', message);
  });
  for (const [picture, content] of pictures) await writeAtomically(await admitPicture(host, picture), content, 0o644);
  const uploading = { ...bug.flow, steps: bug.flow.steps.filter(isUpload) };
  await unpackUploads([uploading], bug.uploads ?? [], join(flowsDir, uploadsFolderOf(bug)));
  return { name, path, pictures: [...pictures.keys()] };
}

async function save(captured: Bug, flags: ToFlowFlags, runtime: Runtime): Promise<Report> {
  const { host } = runtime;
  if (host.settings.readOnly) {
    throw new ToolError('blocked', 'No flow was saved, because ARC_MCP_READ_ONLY is set. Unset it to save one.');
  }
  const bug = await withSetup(captured, flags, host.settings.flowsDir);
  const { steps: named, replaced, variables } = regressionSteps(bug);
  const steps = withUploadsIn(uploadsFolderOf(bug), named);
  const start = startOf(steps);
  if (start) await checkAddress(host.rules, start.href);
  requireRunnable(steps, runtime);
  const { name, path, pictures } = await writeFlow(bug, steps, flags, runtime);

  const { setup } = bug.flow;
  const { failedIndex } = bug.failure;
  const secrets = secretsOf(steps);
  const unset = host.secrets.unsetAmong(secrets);
  const uploads = steps.flatMap(filesOf);
  const note = joinNotes(
    unset.length > 0 && howToSet(unset),
    variables.length > 0 &&
      `Edit the steps that hold ${variables.join(', ')}, or run in an environment that sets them.`,
    !setup && !captured.setups && bug.state.cookies.length + bug.state.storage.length > 0 && STATE_NOTE,
    'Unlike a replay, a flow gets your secrets and files, so read it before you run one from another person.',
  );
  const replacements = replaced.map(({ step, reference, masked }) => `step ${step}: ${reference} for the ${masked}`);
  const lines = [
    `Wrote ${path}. It fails at step ${failedIndex} until the fault is mended.`,
    start && `It starts at ${start.origin}${setup ? `, after the setup ${setup}` : ''}.`,
    ...section('Secrets that it enters', secrets),
    ...section('Files that it uploads', uploads),
    ...section('Pictures written beside it', pictures),
    ...section('In place of masked values', replacements),
    note,
  ];
  const origin = start?.origin;
  return { result: { name, path, origin, setup, failedIndex, secrets, variables, uploads, replaced, note }, lines };
}

/** Saves the file's steps as a flow, and runs nothing. */
export async function toFlow(flags: ToFlowFlags, source: string): Promise<Report> {
  const bug = await bugAt(source, flags);
  return withRuntime((runtime) => save(bug, flags, runtime));
}
