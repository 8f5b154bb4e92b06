import { setImmediate as nextTurn } from 'node:timers/promises';
import { ToolError } from '../../core/errors.ts';
import { groupBy } from '../../core/group.ts';
import { abbreviate, cut, joinNotes, plural, unusedName, withNotes } from '../../core/text.ts';
import { Composer } from '../../flows/composition.ts';
import { problemsIn } from '../../flows/documents.ts';
import { FLOW_VERSION, SAVED_FLOW, type SavedFlow, type Step } from '../../flows/format.ts';
import { flowStore } from '../../flows/json-store.ts';
import { labelOf, type Operation, operationsOf, UNKNOWN_ORIGIN } from '../../flows/openapi/operations.ts';
import { LeftOut, RequestWriter } from '../../flows/openapi/requests.ts';
import { Specification } from '../../flows/openapi/specification.ts';
import { secretsOf, withSampleValues } from '../../flows/variables.ts';
import { howToSet } from '../../privacy/secrets.ts';
import { invalidArguments } from '../arguments.ts';
import type { Call } from '../call.ts';
import { confirmationFor } from './confirmation.ts';
import type { FlowArgs } from './definitions.ts';
import { findInvalidStep } from './tool-runner.ts';

const MAX_OPERATIONS = 2_000;
/** Leaves room in a flow's name for a number. */
const MAX_NAME_CHARS = 55;
const READING_METHODS = /^(?:GET|HEAD|OPTIONS)$/;
const UNTAGGED = 'untagged';

const tagsOf = ({ tags }: Operation) => (tags.length > 0 ? tags : [UNTAGGED]);

/** Every operation is named, chosen or not, so that its name is the same in any import of the file. */
function namesOf(operations: Operation[], prefix = ''): Map<Operation, string> {
  const taken = new Set<string>();
  const nameOf = ({ id, method, path }: Operation) => {
    const words = `${prefix} ${/[\p{L}\p{N}]/u.test(id ?? '') ? id : method.toLowerCase() + path}`;
    const base = cut(words.replace(/[^\p{L}\p{N}_]+/gu, '-').replace(/^-/, ''), MAX_NAME_CHARS).replace(/-$/, '');
    // Some disks take names that differ only in case for the same file.
    const name = unusedName(base, (each) => taken.has(each.toLowerCase()), '-');
    taken.add(name.toLowerCase());
    return name;
  };
  return new Map(operations.map((operation) => [operation, nameOf(operation)]));
}

function chosenOf(operations: Operation[], { tags, path }: FlowArgs): Operation[] {
  const known = new Set(operations.flatMap(tagsOf));
  const unknown = tags?.find((tag) => !known.has(tag));
  if (unknown) {
    throw invalidArguments(
      'flow',
      `tags: No operation has ${unknown}. There are: ${abbreviate([...known].join(', '), 1_000)}.`,
    );
  }
  const chosen = operations.filter((operation) => tagsOf(operation).some((tag) => tags?.includes(tag) ?? true));
  if (chosen.length <= MAX_OPERATIONS) return chosen;
  const advice = `Choose some with tags: ${abbreviate([...known].join(', '), 1_000)}.`;
  throw new ToolError('invalid_file', `${path} has more than ${MAX_OPERATIONS} operations. ${advice}`);
}

function flowFor(operation: Operation, name: string, step: Step, args: FlowArgs, call: Call): SavedFlow {
  const problem = findInvalidStep([withSampleValues(step)], call.registry);
  if (problem) throw new LeftOut(problem.replace(/^.*?http_request\. |\.$/g, ''));
  const parsed = SAVED_FLOW.safeParse({
    version: FLOW_VERSION,
    name,
    description: args.description ?? cut([labelOf(operation), operation.summary].filter(Boolean).join(': '), 2_000),
    suite: args.suite ?? (cut(operation.tags[0]?.trim() ?? '', 100) || undefined),
    setup: args.setup,
    steps: [step],
  });
  if (!parsed.success) throw invalidArguments('flow', problemsIn(parsed.error));
  return parsed.data;
}

function noteOn(steps: Step[], { guessed, cutSchemas }: RequestWriter, { session }: Call) {
  const missing = session.host.secrets.unsetAmong(secretsOf(steps));
  return joinNotes(
    missing.length > 0 && howToSet(missing),
    steps.some(({ args }) => String(args.url).startsWith(`${UNKNOWN_ORIGIN}/`)) &&
      'The file names no host to send to, so run the flows with a base URL.',
    guessed.size > 0 &&
      `These have no example, so their values are made up: ${abbreviate([...guessed].join(', '), 600)}. Give real ones in values.`,
    cutSchemas > 0 && `Only the outer levels of ${plural(cutSchemas, 'very large schema')} are checked.`,
  );
}

/** Writes a flow for each operation of an OpenAPI file, or with `preview` only lists them. */
export async function importSpecification(path: string, args: FlowArgs, call: Call) {
  const { settings, fileRoots, secrets } = call.session.host;
  if (!settings.toolsets.includes('testing')) {
    throw new ToolError('unsupported', `${path} is an OpenAPI file, which needs ARC_MCP_TOOLSETS=browser,testing.`);
  }
  const specification = await Specification.load(path, (file) => fileRoots.admit(file));
  const { operations, remotePaths } = operationsOf(specification);
  const names = namesOf(operations, args.name);
  const writer = new RequestWriter(specification, {
    values: args.values ?? {},
    isSecretSet: (name) => secrets.byName.has(name),
    hasSetup: args.setup !== undefined,
  });
  const leftOut = remotePaths.map((each) => `${each}: it is described elsewhere, and no remote $ref is fetched.`);
  const made: { operation: Operation; flow: SavedFlow; step: Step }[] = [];
  for (const operation of chosenOf(operations, args)) {
    const name = names.get(operation) as string;
    await nextTurn();
    call.deadline.throwIfCancelled();
    try {
      if (!args.include_writes && !READING_METHODS.test(operation.method)) throw new LeftOut('it changes data');
      const step = writer.stepFor(operation);
      made.push({ operation, step, flow: flowFor(operation, name, step, args, call) });
    } catch (error) {
      if (!(error instanceof LeftOut)) throw error;
      leftOut.push(`${labelOf(operation)}${operation.id ? ` (${name})` : ''}: ${error.message}.`);
    }
  }
  const steps = made.map(({ step }) => step);
  const hasSkippedWrites = leftOut.some((reason) => reason.endsWith('it changes data.'));
  const note = joinNotes(
    hasSkippedWrites && 'Pass include_writes: true for the operations that change data.',
    noteOn(steps, writer, call),
  );
  const rest = { total: made.length, leftOut: leftOut.length > 0 ? leftOut : undefined, note };
  if (args.preview) {
    const byTag = [...groupBy(made, ({ operation }) => tagsOf(operation)[0] as string)];
    const listed = ({ operation, flow }: (typeof made)[number]) => `${labelOf(operation)} (${flow.name})`;
    return { preview: true, tags: byTag.map(([tag, each]) => ({ tag, operations: each.map(listed) })), ...rest };
  }

  const flows = made.map(({ flow }) => flow);
  const [first] = flows;
  if (!first) {
    const why = leftOut[0] ?? 'It has no operations.';
    throw new ToolError('invalid_file', withNotes(`${path} makes no flow.`, why, note), { leftOut });
  }
  const store = flowStore(settings.flowsDir);
  if (flows.some(({ name }) => name === args.setup))
    throw invalidArguments('flow', 'setup: The import would replace it.');
  await new Composer(settings.flowsDir).compose(first, store.pathOf(first.name));
  await store.putAll(flows, confirmationFor(call, args.confirm));
  return { flows: flows.map(({ name }) => name), folder: settings.flowsDir, ...rest };
}
