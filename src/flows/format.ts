import { z } from 'zod/v3';
import { parseDocument, readJsonFile, refuseNewer } from './documents.ts';
import { refIn, STEP_TOOLS, selectorsOf } from './steps.ts';

export const FLOW_VERSION = 1;
export const FLOW_SUFFIX = '.flow.json';
export const MAX_STEPS = 500;

/** They would take a step out of the flow's own tabs, or bring those before the person. */
export const PLACEMENT_ARGUMENTS = ['tab_id', 'space', 'little_arc', 'activate'];

/** A name becomes a file's, so it has nothing that a path could be made of. */
export const NAME = z
  .string()
  .regex(
    /^[\p{L}\p{N}_][\p{L}\p{M}\p{N}_. -]{0,59}(?<![. ])$/u,
    'A name has up to 60 letters, digits, spaces, dots, - and _, and starts with a letter or a digit',
  );

const SELECTORS = z.array(z.string().min(1)).max(10);

export const STEP = z
  .object({
    tool: z.string().refine(
      (tool) => STEP_TOOLS.has(tool),
      (tool) => ({ message: `${tool} cannot be a step of a flow. These can: ${[...STEP_TOOLS].join(', ')}` }),
    ),
    args: z.record(z.unknown()).default({}),
    /** Other selectors for `args.selector`; or, in a step with several selectors, for each by its text. */
    fallbacks: z.union([SELECTORS, z.record(SELECTORS)]).optional(),
    /** Goes back to the flow's nth tab, counted from 1 in the order of opening. */
    tab: z.number().int().min(1).optional(),
    /** The action makes the page open a tab, in which the flow goes on. */
    opensTab: z.boolean().optional(),
  })
  .strict();

export type Step = z.output<typeof STEP>;

const PORTABLE_STEP = STEP.superRefine((step, context) => {
  const object = (path: string[], message: string) => context.addIssue({ code: 'custom', path, message });
  for (const name of PLACEMENT_ARGUMENTS.filter((each) => each in step.args)) {
    object(['args', name], 'A flow runs in a tab of its own, so leave this out');
  }
  for (const selector of selectorsOf(step).filter(refIn)) {
    object(['args'], `${selector} is a ref, which lasts only as long as its page. Give a selector such as role=`);
  }
});

const HINT = z.object({
  field: z.enum(['text', 'checkbox', 'select', 'dropdown']).optional(),
  unique: z.boolean().optional(),
});

export const FLOW = z
  .object({
    version: z.literal(FLOW_VERSION),
    name: NAME,
    description: z.string().max(2_000).optional(),
    suite: z.string().trim().min(1).max(100).optional(),
    steps: z
      .array(PORTABLE_STEP)
      .min(1)
      .max(MAX_STEPS)
      .refine(([first]) => (first?.tool ?? 'open_url') === 'open_url', 'The first step must be open_url'),
    /** By selector, what was seen of an element when the flow was recorded. Only the export uses it. */
    hints: z.record(HINT).optional(),
  })
  .strict();

export type Flow = z.output<typeof FLOW>;

/** `source` names the content in an `invalid_file`. */
export function parseFlow(content: unknown, source: string): Flow {
  refuseNewer(content, FLOW_VERSION, source);
  return parseDocument(FLOW, content, source);
}

export async function readFlowFile(path: string): Promise<Flow> {
  return parseFlow(await readJsonFile(path), path);
}
