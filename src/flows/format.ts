import { z } from 'zod/v3';
import { validate } from '../core/validation.ts';
import { SECRET_REFERENCE } from '../privacy/secrets.ts';
import { refIn, STEP_TOOLS, selectorsOf, startsFlow } from './steps.ts';
import { VARIABLE } from './variables.ts';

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

const VARIABLE_NAME = z
  .string()
  .regex(/^[A-Za-z_]\w*$/, "A variable's name has letters, digits and _, and starts with no digit");
const SECRET_NAME = /(?:passw(?:or)?d|passphrase|pwd|secret|token|api_?key)(?:_?\d+)?$/i;

export const VARIABLES = z
  .record(VARIABLE_NAME, z.union([z.string().max(10_000), z.number(), z.boolean()]).transform(String))
  .superRefine((variables, context) => {
    for (const [name, value] of Object.entries(variables)) {
      const literal = String(value).replace(SECRET_REFERENCE, '').replace(VARIABLE, '');
      if (!SECRET_NAME.test(name) || literal === '') continue;
      const message = `It is named like a secret. Put its value in ARC_MCP_SECRETS, and give {{secret:${name}}} here`;
      context.addIssue({ code: 'custom', path: [name], message });
    }
  });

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
    /** By variable, the dotted path of a value in the step's result. */
    saveAs: z.record(VARIABLE_NAME, z.string().min(1).max(500)).optional(),
  })
  .strict();

export type Step = z.output<typeof STEP>;

const INCLUSION = z.object({ use: NAME, with: VARIABLES.optional() }).strict();
export type Inclusion = z.output<typeof INCLUSION>;

export const isInclusion = (step: unknown): step is Inclusion => typeof step === 'object' && !!step && 'use' in step;

type StepSchema = z.ZodType<Step, z.ZodTypeDef, unknown>;

/** The key `use` decides which it is. A union would report the faults of both, and so name neither. */
function orInclusion(toolStep: StepSchema) {
  return z.unknown().transform((step, context): Step | Inclusion => {
    const parsed = validate(isInclusion(step) ? INCLUSION : toolStep, step);
    if (parsed.success) return parsed.data;
    for (const { path, message } of parsed.error.issues)
      context.addIssue({ code: 'custom', path, message, fatal: true });
    return z.NEVER;
  });
}

/** The list is counted first, since `validate` cannot give up on faults that are found one step at a time. */
export function stepsOrInclusions(toolStep: StepSchema) {
  const counted = z.array(z.unknown()).min(1).max(MAX_STEPS);
  return counted.pipe(z.array(orInclusion(toolStep)));
}

const PORTABLE_STEP = STEP.superRefine((step, context) => {
  const refuse = (path: string[], message: string) => context.addIssue({ code: 'custom', path, message });
  for (const name of PLACEMENT_ARGUMENTS.filter((each) => each in step.args)) {
    refuse(['args', name], 'A flow runs in a tab of its own, so leave this out');
  }
  for (const selector of selectorsOf(step).filter(refIn)) {
    refuse(['args'], `${selector} is a ref, which lasts only as long as its page. Give a selector such as role=`);
  }
});

export const FIRST_STEP_RULE = 'The first step must be open_url or http_request';
export const hasValidFirstStep = ([first]: (Step | Inclusion)[]) => !first || isInclusion(first) || startsFlow(first);

const PLACEMENT = z
  .object({
    frames: z.array(z.string()).nullable(),
    outerLinks: z.number().int().min(0),
    unique: z.boolean(),
    sharesWording: z.boolean(),
    inOrder: z.boolean(),
    role: z.string(),
    testId: z.string(),
    row: z.string(),
  })
  .partial();
const SIGHTING = PLACEMENT.extend({ selector: z.string() });
const LIST_INPUT = z.union([
  z.object({ kind: z.literal('open') }),
  z.object({ kind: z.literal('type'), text: z.string() }),
  z.object({ kind: z.enum(['click', 'toggle']), on: SIGHTING }),
]);
const TEXTS = z.array(z.string());

/** `TargetHint` explains each key. */
export const HINT = PLACEMENT.extend({
  field: z.enum(['text', 'checkbox', 'select', 'dropdown', 'file']),
  ranked: SIGHTING,
  control: SIGHTING,
  empty: z.boolean(),
  upload: z.enum(['chooser', 'drop']),
  choices: z.array(z.object({ names: TEXTS, values: TEXTS.optional(), inputs: z.array(LIST_INPUT).optional() })),
}).partial();

/** A flow that includes no other, as it is run and as a bug file holds it. */
export const FLOW = z
  .object({
    version: z.literal(FLOW_VERSION),
    name: NAME,
    description: z.string().max(2_000).optional(),
    suite: z.string().trim().min(1).max(100).optional(),
    /** The flow that runs once before this one, and whose cookies and storage this one starts with. */
    setup: NAME.optional(),
    /** As `--fail-on-page-errors`, for this flow alone. */
    failOnPageErrors: z.boolean().optional(),
    steps: z.array(PORTABLE_STEP).min(1).max(MAX_STEPS).refine(hasValidFirstStep, FIRST_STEP_RULE),
    /** By selector, what was seen of an element when the flow was recorded. Only the export uses it. */
    hints: z.record(HINT).optional(),
  })
  .strict();

export type Flow = z.output<typeof FLOW>;

/** One that is only ever included may begin with any step. */
export const SAVED_FLOW = FLOW.extend({ steps: stepsOrInclusions(PORTABLE_STEP) });

export type SavedFlow = z.output<typeof SAVED_FLOW>;
