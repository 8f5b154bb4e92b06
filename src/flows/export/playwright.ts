import { ToolError } from '../../core/errors.ts';
import { SECRET_REFERENCE } from '../../privacy/secrets.ts';
import type { Flow, Step } from '../format.ts';
import { ACTION_TIMEOUT_MS } from '../healing.ts';
import { EXPECTATIONS, entriesOf, READS } from '../steps.ts';
import { fillVariables, startOf } from '../variables.ts';
import { markVariable, objectCode, stringLiteral, textCode, variableCode } from './code.ts';
import { answeringDialogs, downloadFrom, uploadFiles } from './dialog-helpers.ts';
import { DROPDOWN_HELPERS } from './dropdown-helpers.ts';
import { bestMatch, getByWholeLabel, getRowByText, wholeText } from './helpers.ts';
import { NotExportable, statementsOf } from './statements.ts';

const HELPERS = [
  ...DROPDOWN_HELPERS,
  bestMatch,
  getByWholeLabel,
  getRowByText,
  wholeText,
  answeringDialogs,
  downloadFrom,
  uploadFiles,
];

/** Marks the variables and secrets in a step, and adds their names to `names`. */
function withMarkedVariables(written: Step, names: Set<string>): Step {
  const mark = (name: string) => {
    names.add(name);
    return markVariable(name);
  };
  const step = fillVariables(written, mark);
  for (const { holder, key } of entriesOf(step)) {
    holder[key] = String(holder[key]).replace(SECRET_REFERENCE, (_, name) => mark(name));
  }
  return step;
}

const isReadOnly = ({ tool }: Step) => EXPECTATIONS.has(tool) || READS.has(tool);

/** Playwright accepts a prompt with no text unless it is given some. */
function answerCode(action: unknown, promptText: unknown): string {
  const text = promptText === undefined ? 'dialog.defaultValue()' : textCode(promptText);
  return `(dialog) => dialog.${action === 'accept' ? `accept(${text})` : 'dismiss()'}`;
}

/** Playwright dismisses a dialog that nothing waits for, so the wait starts before the step that opens the dialog. */
function withDialogAnswers(statements: string[], steps: Step[], index: number): string[] {
  const before: string[] = [];
  const after: string[] = [];
  let opening = "page.waitForEvent('dialog')";
  for (const [later, step] of [...steps.entries()].slice(index + 1)) {
    if (isReadOnly(step)) continue;
    if (step.tool !== 'handle_dialog') break;
    const answer = answerCode(step.args.action, step.args.prompt_text);
    before.push(`const dialog${later} = ${opening};`);
    before.push(`const answered${later} = dialog${later}.then(${answer});`);
    after.push(`await answered${later};`);
    opening = `dialog${later}.then(() => page.waitForEvent('dialog'))`;
  }
  return [...before, ...statements, ...after];
}

function bodyOf({ steps, hints }: Flow, leftOut: string[]): string[] {
  const start = startOf(steps);
  const switchesTabs = steps.some((step) => step.tab !== undefined);
  const enterTab = (promise: string) => [`page = await ${promise};`, ...(switchesTabs ? ['tabs.push(page);'] : [])];

  const linesOf = (step: Step, index: number): string[] => {
    const { tool, args } = step;
    if (tool === 'handle_dialog') return [];
    if (READS.has(tool)) {
      leftOut.push(`steps[${index}] (${tool}): it only reads, so the test does without it.`);
      return [`// Step ${index} (${tool}) only reads.`];
    }
    const statements = statementsOf(step.downloads ? 'download' : tool, args, start, hints);
    const answer = answerCode(args.dialog, args.prompt_text);
    const answering = [
      `await ${answeringDialogs.name}(page, ${answer}, async () => {`,
      ...statements.map((line) => `  ${line}`),
      '});',
    ];
    const lines = isReadOnly(step) ? statements : withDialogAnswers(args.dialog ? answering : statements, steps, index);
    if (step.opensTab) {
      lines.unshift(`const opened${index} = context.waitForEvent('page');`);
      lines.push(...enterTab(`opened${index}`));
    }
    const opensPage = tool === 'open_url' && args.new_tab !== false && !step.downloads;
    if (opensPage && index > 0) lines.unshift(...enterTab('context.newPage()'));
    return lines;
  };

  const body = steps.flatMap((step, index) => {
    const tabSwitch = step.tab === undefined ? [] : [`page = tabs[${step.tab - 1}];`];
    try {
      return [...tabSwitch, ...linesOf(step, index)];
    } catch (error) {
      if (!(error instanceof NotExportable || error instanceof ToolError)) throw error;
      const reason = `steps[${index}] (${step.tool}): ${error.message.replace(/\.$/, '')}.`;
      leftOut.push(reason);
      return [...tabSwitch, `throw new Error(${JSON.stringify(`Write this by hand. ${reason}`)});`];
    }
  });
  return switchesTabs ? ['const tabs = [page];', ...body] : body;
}

/** The source of the helpers that the code calls, and of those that they call in turn. */
function helpersFor(code: string): string[] {
  const sources = new Set([code]);
  for (const source of sources) {
    for (const helper of HELPERS) if (source.includes(`${helper.name}(`)) sources.add(String(helper));
  }
  return [...sources].slice(1);
}

/**
 * Writes a Playwright Test file in JavaScript. The steps' arguments must already have been checked by their tools.
 * A step that cannot be exported becomes a `throw`, so that the test cannot pass without it, and is listed in `leftOut`.
 */
export function exportFlow(flow: Flow): { code: string; leftOut: string[] } {
  const variables = new Set<string>();
  const leftOut: string[] = [];
  const steps = flow.steps.map((step) => withMarkedVariables(step, variables));
  const start = startOf(steps);
  const checks = [...variables].map(
    (name) => `expect(${variableCode(name)}, ${stringLiteral(`Set the environment variable ${name}.`)}).toBeDefined();`,
  );
  const body = [...checks, ...bodyOf({ ...flow, steps }, leftOut)].map((line) => `  ${line}`).join('\n');
  const details = objectCode({
    tag: flow.suite && stringLiteral(`@${flow.suite}`),
    annotation: flow.description && objectCode({ type: "'description'", description: stringLiteral(flow.description) }),
  });
  const fixtures = body.includes('context.') ? 'page, context' : 'page';
  const heading = [stringLiteral(flow.name), details, `async ({ ${fixtures} }) => {`].filter(Boolean).join(', ');
  const blocks = [
    "import { expect, test } from '@playwright/test';",
    start && `const BASE_URL = (process.env.BASE_URL ?? ${stringLiteral(start.origin)}).replace(/\\/+$/, '');`,
    `test.use({ actionTimeout: ${ACTION_TIMEOUT_MS} });`,
    `test(${heading}\n${body}\n});`,
    ...helpersFor(body),
  ];
  return { code: `${blocks.filter(Boolean).join('\n\n')}\n`, leftOut };
}
