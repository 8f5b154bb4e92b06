import { ToolError } from '../../core/errors.ts';
import { SECRET_REFERENCE } from '../../privacy/secrets.ts';
import type { Flow, Step } from '../format.ts';
import { ACTION_TIMEOUT_MS } from '../healing.ts';
import { EXPECTATIONS, READS, targetsOf } from '../steps.ts';
import { fillVariables, startOf } from '../variables.ts';
import { answerDialogs } from './helpers.ts';
import { marked, optionsOf, Source } from './source.ts';
import { NotExportable, statementsOf } from './statements.ts';

export interface Exported {
  code: string;
  /** Each step that the test does not do, and why. */
  leftOut: string[];
}

function withMarks(written: Step): Step {
  const step = fillVariables(written, marked);
  for (const { holder, entryKey } of targetsOf(step)) {
    if (entryKey) holder[entryKey] = String(holder[entryKey]).replace(SECRET_REFERENCE, (_, name) => marked(name));
  }
  return step;
}

const onlyLooks = ({ tool }: Step) => EXPECTATIONS.has(tool) || READS.has(tool);

/** Playwright must know its answers before the step that opens the dialogs. */
function answersAfter(source: Source, later: Step[]): string[] {
  const end = later.findIndex((step) => step.tool !== 'handle_dialog' && !onlyLooks(step));
  const answers = later.slice(0, end < 0 ? undefined : end).filter(({ tool }) => tool === 'handle_dialog');
  return answers.map(({ args: { action, prompt_text } }) => {
    const text = prompt_text === undefined ? undefined : source.text(prompt_text);
    return optionsOf({ accept: action === 'accept', text }) as string;
  });
}

function bodyOf(source: Source, steps: Step[], leftOut: string[]): string[] {
  const start = startOf(steps);
  const goesBack = steps.some((step) => step.tab !== undefined);
  const enterTab = (promise: string) => [`page = await ${promise};`, ...(goesBack ? ['tabs.push(page);'] : [])];

  const linesOf = (step: Step, index: number): string[] => {
    const { tool, args } = step;
    if (tool === 'handle_dialog') return [];
    if (READS.has(tool)) {
      leftOut.push(`steps[${index}] (${tool}): it only reads, so the test does without it.`);
      return [`// Step ${index} (${tool}) only reads.`];
    }
    const lines = statementsOf(source, tool, args, start);
    const answers = onlyLooks(step) ? [] : answersAfter(source, steps.slice(index + 1));
    if (answers.length > 0) {
      lines.unshift(`const answered${index} = ${source.call(answerDialogs, 'page', `[${answers.join(', ')}]`)};`);
      lines.push(`await answered${index};`);
    }
    if (step.opensTab) {
      lines.unshift(`const opened${index} = context.waitForEvent("page");`);
      lines.push(...enterTab(`opened${index}`));
    }
    if (tool === 'open_url' && index > 0 && args.new_tab !== false) lines.unshift(...enterTab('context.newPage()'));
    return lines;
  };

  const body = steps.flatMap((step, index) => {
    const turn = step.tab === undefined ? [] : [`page = tabs[${step.tab - 1}];`];
    try {
      return [...turn, ...linesOf(step, index)];
    } catch (error) {
      if (!(error instanceof NotExportable || error instanceof ToolError)) throw error;
      const reason = `steps[${index}] (${step.tool}): ${error.message.replace(/\.$/, '')}.`;
      leftOut.push(reason);
      return [...turn, `throw new Error(${JSON.stringify(`Write this by hand. ${reason}`)});`];
    }
  });
  return goesBack ? ['const tabs = [page];', ...body] : body;
}

/**
 * A Playwright Test file, in JavaScript. The steps' arguments must have been checked by their tools. One that
 * cannot be carried over becomes a `throw`, so that the test never passes without it.
 */
export function exportFlow(flow: Flow): Exported {
  const source = new Source();
  const leftOut: string[] = [];
  const steps = flow.steps.map(withMarks);
  const start = startOf(steps);
  const body = bodyOf(source, steps, leftOut);
  const details = optionsOf({
    tag: flow.suite && JSON.stringify(`@${flow.suite}`),
    annotation: flow.description && optionsOf({ type: '"description"', description: JSON.stringify(flow.description) }),
  });
  const heading = [JSON.stringify(flow.name), details, 'async ({ page, context }) => {'].filter(Boolean).join(', ');
  const blocks = [
    'import { expect, test } from "@playwright/test";',
    start && `const BASE_URL = (process.env.BASE_URL ?? ${JSON.stringify(start.origin)}).replace(/\\/+$/, "");`,
    `test.use({ actionTimeout: ${ACTION_TIMEOUT_MS} });`,
    [`test(${heading}`, ...body.map((line) => `  ${line}`), '});'].join('\n'),
    ...[...source.helpers].map(String),
  ];
  return { code: `${blocks.filter(Boolean).join('\n\n')}\n`, leftOut };
}
