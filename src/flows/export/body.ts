import { sep } from 'node:path';
import { ToolError } from '../../core/errors.ts';
import { filesOf } from '../composition.ts';
import type { Step } from '../format.ts';
import { EXPECTATIONS, READS } from '../steps.ts';
import { refuseUnknownParts } from './arguments.ts';
import { indented, NotExportable, stringLiteral, textCode, withoutMarks } from './code.ts';
import { StepContext, type TestContext } from './context.ts';
import { answeringDialogs } from './helpers.ts';
import { Pages } from './pages.ts';
import { savedValueCode, statementsOf } from './statements.ts';
import { Variables } from './variables.ts';

export interface ExportOptions {
  flowsDir: string;
  /** Parses a step's arguments as its tool would. Numbers and booleans go into code as they are, so they must be real. */
  parse(step: Step): Step['args'];
}

/** These wait longer in a flow than Playwright does by default. */
const DEFAULT_TIMEOUTS: Record<string, number> = { wait_for_selector: 10_000 };

const opensNoDialog = ({ tool }: Step) => EXPECTATIONS.has(tool) || READS.has(tool) || tool === 'http_request';

/** Playwright accepts a prompt with no text unless it is given some. */
function answerCode(action: unknown, promptText: unknown): string {
  const text = promptText === undefined ? 'dialog.defaultValue()' : textCode(promptText);
  return `(dialog) => dialog.${action === 'accept' ? `accept(${text})` : 'dismiss()'}`;
}

/** Writes the statements of a test, step by step. */
export class TestBody {
  readonly lines: string[] = [];
  readonly leftOut: string[] = [];
  readonly variables: Variables;
  /** How long the steps may wait by their own arguments. */
  waitMs = 0;
  readonly #pages: Pages;
  readonly #answered = new Set<Step>();
  #index = 0;

  constructor(
    private readonly test: TestContext,
    private readonly options: ExportOptions,
  ) {
    this.variables = new Variables(test.names);
    this.#pages = new Pages(test.names);
  }

  #prepare(written: Step): Step {
    const marked = this.variables.mark(written);
    const args = { timeout_ms: DEFAULT_TIMEOUTS[written.tool], ...this.options.parse(marked) };
    const { flowsDir } = this.options;
    const paths = filesOf(marked).map((path) =>
      path.startsWith(flowsDir + sep) ? this.variables.folder(flowsDir) + path.slice(flowsDir.length) : path,
    );
    return { ...marked, args: paths.length > 0 ? { ...args, paths } : args };
  }

  /** Playwright dismisses a dialog that nothing waits for, so the wait starts before the step that opens the dialog. */
  #withDialogAnswers(statements: string[], { tool, args }: Step, later: Step[]): string[] {
    const page = this.#pages.current;
    if (args.dialog && tool !== 'close_tab') {
      const heading = `await ${answeringDialogs.name}(${page}, ${answerCode(args.dialog, args.prompt_text)}, async () => {`;
      return [heading, ...indented(statements), '});'];
    }
    const before: string[] = [];
    const after: string[] = [];
    let opening = `${page}.waitForEvent('dialog')`;
    for (const step of later.filter((each) => !opensNoDialog(each))) {
      if (step.tool !== 'handle_dialog') break;
      const { action, prompt_text } = this.#prepare(step).args;
      const [dialog, answered] = ['opened', 'answered'].map((name) => this.test.names.take(name));
      before.push(
        `const ${dialog} = ${opening};`,
        `const ${answered} = ${dialog}.then(${answerCode(action, prompt_text)});`,
      );
      after.push(`await ${answered};`);
      opening = `${dialog}.then(() => ${page}.waitForEvent('dialog'))`;
      this.#answered.add(step);
    }
    return [...before, ...statements, ...after];
  }

  #linesOf(written: Step, later: Step[]): string[] {
    const { tool, saveAs, opensTab, tab } = written;
    if (READS.has(tool) && !saveAs) {
      this.leftOut.push(`steps[${this.#index}] (${tool}): it only reads, so the test does without it.`);
      return [`// Step ${this.#index} (${tool}) only reads.`];
    }
    refuseUnknownParts(written);
    if (tab !== undefined && !this.#pages.has(tab)) throw new NotExportable(`no earlier step opens a tab ${tab}`);
    if (tool === 'handle_dialog') {
      if (this.#answered.has(written) && !saveAs) return [];
      throw new NotExportable('no step that the test has opens its dialog');
    }
    const step = this.#prepare(written);
    const page = this.#pages.current;
    const statements = statementsOf(step, new StepContext(step.args, page, this.test));
    const lines = opensNoDialog(step) ? statements.lines : this.#withDialogAnswers(statements.lines, step, later);
    this.waitMs += Number(step.args.timeout_ms ?? 0) + Number(step.args.settle_ms ?? 0);
    for (const [name, path] of Object.entries(saveAs ?? {})) {
      lines.push(`const ${this.variables.save(name)} = ${savedValueCode(path, statements, page)};`);
    }
    if (!opensTab) return lines;
    const opening = this.test.names.take('newPage');
    return [
      `const ${opening} = context.waitForEvent('page');`,
      ...lines,
      `const ${this.#pages.add()} = await ${opening};`,
    ];
  }

  /** A step that cannot be exported becomes a `throw`, so that the test cannot pass without it. */
  #refuse(step: Step, { message }: Error): string {
    const reason = `steps[${this.#index}] (${step.tool}): ${withoutMarks(message).replace(/\.$/, '')}.`;
    this.leftOut.push(reason);
    // The later steps stay as they would be, for whoever writes this one.
    for (const name of Object.keys(step.saveAs ?? {})) this.variables.save(name);
    if (step.opensTab) this.#pages.add();
    return `throw new Error(${stringLiteral(`Write this by hand. ${reason}`)});`;
  }

  add(steps: Step[]): void {
    this.variables.beginFlow();
    for (const [position, step] of steps.entries()) {
      this.lines.push(...this.#pages.enter(step));
      try {
        this.lines.push(...this.#linesOf(step, steps.slice(position + 1)));
      } catch (error) {
        if (!(error instanceof NotExportable || error instanceof ToolError)) throw error;
        this.lines.push(this.#refuse(step, error));
      }
      if (step.tool === 'close_tab') this.#pages.closeCurrent();
      this.#index++;
    }
  }
}
