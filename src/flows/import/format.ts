import { z } from 'zod/v3';

const TIMEOUT = z.number().min(0).optional();

const RECORDED_STEP = z
  .object({
    type: z.string(),
    target: z.string().optional(),
    frame: z.array(z.number().int().min(0)).optional(),
    timeout: TIMEOUT,
    assertedEvents: z.array(z.object({ type: z.string(), url: z.string().optional() })).optional(),
    selectors: z.array(z.union([z.string(), z.array(z.string())])).optional(),
    url: z.string().optional(),
    value: z.string().optional(),
    key: z.string().optional(),
    button: z.string().optional(),
    deviceType: z.string().optional(),
    duration: z.number().optional(),
    offsetX: z.number().optional(),
    offsetY: z.number().optional(),
    x: z.number().optional(),
    y: z.number().optional(),
    operator: z.enum(['>=', '==', '<=']).optional(),
    count: z.number().int().min(0).optional(),
    visible: z.boolean().optional(),
    attributes: z.record(z.string()).optional(),
    properties: z.record(z.unknown()).optional(),
    expression: z.string().optional(),
  })
  .passthrough();

/** What the Recorder panel of Chrome DevTools exports as JSON. */
export const RECORDING = z
  .object({
    title: z.string(),
    timeout: TIMEOUT,
    selectorAttribute: z.string().optional(),
    steps: z.array(RECORDED_STEP).max(5_000),
  })
  .passthrough();

export type RecordedStep = z.output<typeof RECORDED_STEP>;

const COMMON_FIELDS = ['type', 'target', 'timeout', 'assertedEvents'];
const CLICK_FIELDS = ['frame', 'selectors', 'button', 'deviceType', 'duration', 'offsetX', 'offsetY'];
const FIELDS_BY_TYPE: Record<string, string[]> = {
  close: [],
  navigate: ['url'],
  click: CLICK_FIELDS,
  doubleClick: CLICK_FIELDS,
  hover: ['frame', 'selectors'],
  change: ['frame', 'selectors', 'value'],
  // A key goes to the focus, in whichever frame that is.
  keyDown: ['frame', 'key'],
  keyUp: ['frame', 'key'],
  scroll: ['frame', 'selectors', 'x', 'y'],
  waitForElement: ['frame', 'selectors', 'operator', 'count', 'visible', 'attributes', 'properties'],
  waitForExpression: ['frame', 'expression'],
};

/** The fields of a step that the import does not read. */
export function unknownFieldsOf(step: RecordedStep): string[] {
  const known = [...COMMON_FIELDS, ...(FIELDS_BY_TYPE[step.type] ?? [])];
  return Object.keys(step).filter((field) => !known.includes(field));
}

/** Thrown for a recorded step of which nothing can be carried over. */
export class NotImportable extends Error {}

/** One recorded step, with what the steps around it say about it. */
export interface StepContext {
  recorded: RecordedStep;
  next?: RecordedStep;
  /** The selector of the frame that the step is in. */
  frame?: string;
  /** The element's selectors within its frame, best first. */
  selectors: { selector: string; isCss: boolean }[];
  /** Names a part of the step that is not carried over. */
  leaveOut(reason: string): void;
}
