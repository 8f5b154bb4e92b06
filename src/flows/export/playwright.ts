import { abbreviate } from '../../core/text.ts';
import type { TargetHint } from '../../page/protocol.ts';
import { afterSetup } from '../composition.ts';
import type { Flow, Step } from '../format.ts';
import { type Hints, hintKeysOf, wasSeen } from '../hints.ts';
import { ACTION_TIMEOUT_MS } from '../runner/healing.ts';
import { ACTIONS, selectorsOf } from '../steps.ts';
import { startOf } from '../variables.ts';
import { type ExportOptions, TestBody } from './body.ts';
import {
  escapeRegExp,
  hasVariable,
  indented,
  literalPartsOf,
  objectCode,
  stringLiteral,
  withoutMarks,
} from './code.ts';
import { HELPERS } from './helpers.ts';
import { Names } from './variables.ts';

/** Playwright's limit for a whole test, and how much of it the steps' own waits may take. */
const TEST_TIMEOUT_MS = 30_000;
const SPARE_WAIT_MS = 10_000;

const WATCH_FOR_ERRORS = [
  'const pageErrors = [];',
  "context.on('weberror', (problem) => pageErrors.push(problem.error().message));",
  "context.on('response', (response) => response.status() >= 400 && pageErrors.push(response.url()));",
  "context.on('requestfailed', (request) => /ABORTED/.test(request.failure().errorText) || pageErrors.push(request.url()));",
];

/** A run has filled the variables of a selector, so its hint is the only one that fits and is no other step's. */
function findHint(selector: string, hints: Hints, written: Set<string>): TargetHint | undefined {
  if (!hasVariable(selector)) return Object.hasOwn(hints, selector) ? hints[selector] : undefined;
  const pattern = new RegExp(`^${literalPartsOf(selector).map(escapeRegExp).join('.*')}$`, 's');
  const fitting = Object.keys(hints).filter((key) => pattern.test(key) && (!written.has(key) || key.includes('{{')));
  const seen = fitting.filter((each) => wasSeen(hints[each]));
  const [key, other] = seen.length > 0 ? seen : fitting;
  if (key === undefined || other) return undefined;
  // Another value of the variable leads to other elements, which may have other neighbours.
  return { ...hints[key], ranked: undefined, control: undefined, sharesWording: wasSeen(hints[key]) || undefined };
}

/** The source of the helpers that the code calls, and of those that they call in turn. */
function helpersFor(code: string): string[] {
  const sources = new Set([code]);
  for (const source of sources) {
    for (const helper of HELPERS) if (source.includes(`${helper.name}(`)) sources.add(String(helper));
  }
  return [...sources].slice(1);
}

function headingOf({ name, suite, description }: Flow, fixtures: string): string {
  const details = objectCode({
    tag: suite && stringLiteral(`@${suite}`),
    annotation: description && objectCode({ type: "'description'", description: stringLiteral(description) }),
  });
  return [stringLiteral(name), details, `async ({ ${fixtures} }) => {`].filter(Boolean).join(', ');
}

function unseenNote(unseen: string[]): string | undefined {
  if (unseen.length === 0) return undefined;
  const list = abbreviate(unseen.map(withoutMarks).join(', '), 300);
  return `The export has to guess at ${list}. After a run of the flow that passes, it knows their kinds and frames.`;
}

/** Writes a Playwright Test file in JavaScript. A test stands alone, so it begins with the steps of the flow's setups. */
export function exportFlow(flow: Flow, setups: Flow[], options: ExportOptions) {
  const flows = [...setups, flow];
  const allSteps = flows.flatMap(({ steps }) => steps);
  const written = new Set(allSteps.flatMap(hintKeysOf));
  const actedOn = new Set(allSteps.filter(({ tool }) => ACTIONS.has(tool)).flatMap(selectorsOf));
  const unseen = new Set<string>();
  let hints: Hints = {};
  const hintFor = (selector: string) => {
    const hint = findHint(selector, hints, written);
    if (!wasSeen(hint) && actedOn.has(selector)) unseen.add(selector);
    return hint;
  };
  const start = startOf(allSteps);
  const body = new TestBody({ start, names: new Names(), hintFor }, options);
  const earlier: Step[] = [];
  for (const each of flows) {
    const steps = afterSetup(earlier, each.steps);
    hints = each.hints ?? {};
    if (each === flow && flow.failOnPageErrors) body.lines.push(...WATCH_FOR_ERRORS);
    body.add(steps);
    earlier.push(...steps);
  }
  if (flow.failOnPageErrors) body.lines.push('expect(pageErrors).toEqual([]);');

  const limit = body.waitMs > SPARE_WAIT_MS ? [`test.setTimeout(${TEST_TIMEOUT_MS + body.waitMs});`] : [];
  const statements = indented([...limit, ...body.variables.declarations, ...body.lines]).join('\n');
  const blocks = [
    "import { expect, test } from '@playwright/test';",
    start && `const BASE_URL = (process.env.BASE_URL ?? ${stringLiteral(start.origin)}).replace(/\\/+$/, '');`,
    `test.use({ actionTimeout: ${ACTION_TIMEOUT_MS} });`,
    `test(${headingOf(flow, statements.includes('context.') ? 'page, context' : 'page')}\n${statements}\n});`,
    ...helpersFor(statements),
  ];
  return { code: `${blocks.filter(Boolean).join('\n\n')}\n`, leftOut: body.leftOut, note: unseenNote([...unseen]) };
}
