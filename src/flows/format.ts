import { z } from 'zod/v3';
import { refIn, STEP_TOOLS, selectorsOf } from './steps.ts';

export const FLOW_VERSION = 1;
export const MAX_STEPS = 500;

/** These arguments would send a step to a tab that is not the flow's, or bring the flow's tab to the front. */
export const PLACEMENT_ARGUMENTS = ['tab_id', 'space', 'little_arc', 'activate'];

/** A name becomes a file name, so it cannot contain a path. */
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
    /** Alternatives to `args.selector`. A step with several selectors has a list for each. */
    fallbacks: z.union([SELECTORS, z.record(SELECTORS)]).optional(),
    /** Goes back to the flow's nth tab, counted from 1 in the order of opening. */
    tab: z.number().int().min(1).optional(),
    /** The action makes the page open a tab, in which the flow goes on. */
    opensTab: z.boolean().optional(),
    /** The address that the step opens gives a file, so the flow stays where it is. */
    downloads: z.boolean().optional(),
  })
  .strict();

export type Step = z.output<typeof STEP>;

const PORTABLE_STEP = STEP.superRefine((step, context) => {
  const refuse = (path: string[], message: string) => context.addIssue({ code: 'custom', path, message });
  for (const name of PLACEMENT_ARGUMENTS.filter((each) => each in step.args)) {
    refuse(['args', name], 'A flow runs in a tab of its own, so leave this out');
  }
  for (const selector of selectorsOf(step).filter(refIn)) {
    refuse(['args'], `${selector} is a ref, which lasts only as long as its page. Give a selector such as role=`);
  }
});

const HINT = z.object({
  field: z.enum(['text', 'checkbox', 'select', 'dropdown', 'file']).optional(),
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
