import { parseChord } from '../../tab/keyboard.ts';
import { compileScript } from '../../tab/script-source.ts';
import type { Step } from '../format.ts';
import { keysOfPath } from '../runner/saved-values.ts';
import {
  awaited,
  callCode,
  hasVariable,
  NotExportable,
  objectCode,
  propertyCode,
  stringLiteral,
  textCode,
} from './code.ts';
import type { Args, StepContext } from './context.ts';
import { assertionsOf, urlCondition } from './expectations.ts';
import { choiceStatements, fillStatements, typeStatements, uploadStatements } from './fields.ts';
import { dragStatements, pointerStatements, scrollStatements } from './pointer.ts';
import { requestStatements } from './requests.ts';

export interface Statements {
  lines: string[];
  /** By key, the code for each part of the step's result that a flow can save from. */
  results?: Record<string, string>;
  /** The same for the parts that are saved whole, as text. */
  texts?: Record<string, string>;
}

const HISTORY_METHODS: Record<string, string> = { go_back: 'goBack', go_forward: 'goForward', reload_tab: 'reload' };

function chordOf(typed: string): string {
  if (hasVariable(typed)) return typed;
  const { key, modifiers } = parseChord(typed, false);
  const control = /controlormeta/i.test(typed) ? 'ControlOrMeta' : 'Control';
  return [...modifiers.map((modifier) => (modifier === 'Control' ? control : modifier)), key].join('+');
}

function scriptStatements({ args, page, test }: StepContext, isSaved: boolean): Statements {
  const code = String(args.code);
  if (/\bA\.\w/.test(code)) throw new NotExportable('its script uses the A helpers');
  const needsFunction = /\b(?:await|return)\b|^\s*\{/.test(code);
  const evaluation = awaited(
    `${page}.evaluate`,
    stringLiteral(needsFunction ? `(${compileScript(code).source})()` : code),
  );
  if (!isSaved) return { lines: [evaluation] };
  const result = test.names.take('result');
  return { lines: [`const ${result} = ${evaluation}`], results: { result } };
}

function linesOf({ tool, downloads }: Step, context: StepContext): string[] {
  const { args, page } = context;
  const loading = { waitUntil: args.wait_until_loaded === false ? "'commit'" : undefined };
  switch (tool) {
    case 'open_url': {
      if (!downloads) return [context.act(page, 'goto', context.address(args.url), loading)];
      // Playwright takes a navigation that turns into a download for a failure.
      const download = callCode(`${page}.waitForEvent`, "'download'", objectCode({ timeout: context.timeout }));
      return [`await Promise.all([${download}, ${page}.goto(${context.address(args.url)}).catch(() => {})]);`];
    }
    case 'go_back':
    case 'go_forward':
    case 'reload_tab':
      return [context.act(page, HISTORY_METHODS[tool] as string, undefined, loading)];
    case 'stop_loading':
      return [awaited(`${page}.evaluate`, '() => window.stop()')];
    case 'close_tab':
      if (args.dialog === 'dismiss') throw new NotExportable('Playwright closes a tab without asking its page');
      return [awaited(`${page}.close`)];
    case 'click':
    case 'hover':
      return pointerStatements(tool, context);
    case 'drag':
      return dragStatements(context);
    case 'scroll':
      return scrollStatements(context);
    case 'fill': {
      const submitting = args.submit ? [...context.settling(), context.act(context.control(), 'press', "'Enter'")] : [];
      return [...fillStatements(context, args), ...submitting];
    }
    case 'fill_form':
      return (args.fields as Args[]).flatMap((field) => fillStatements(context, field));
    case 'select_option':
      return choiceStatements(context, args, args.options ?? args.option);
    case 'type':
      return typeStatements(context);
    case 'upload_file':
      return uploadStatements(context);
    case 'press_key': {
      const chord = textCode(chordOf(String(args.key)));
      return [args.selector ? context.act(context.one(), 'press', chord) : awaited(`${page}.keyboard.press`, chord)];
    }
    case 'expect':
      return assertionsOf(context, args);
    case 'wait_for_selector':
      return assertionsOf(context, { state: 'visible', ...args });
    case 'wait_for_load':
      if (args.url_contains !== undefined) return [context.act(page, 'waitForURL', urlCondition(context))];
      return [context.act(page, 'waitForLoadState', context.timeout === undefined ? undefined : "'load'")];
    default:
      throw new NotExportable('Playwright has no such step');
  }
}

export function statementsOf(step: Step, context: StepContext): Statements {
  if (step.tool === 'execute_javascript') return scriptStatements(context, step.saveAs !== undefined);
  if (step.tool === 'http_request') return requestStatements(context);
  if (step.tool === 'get_page_content') {
    const element = context.one({ selector: 'body', ...context.args });
    return { lines: [], texts: { text: `(await ${element}.innerText()).trim()` } };
  }
  return { lines: [...linesOf(step, context), ...context.settling()] };
}

/** The code for the text that `saveAs` takes from a step's result. */
export function savedValueCode(path: string, { results = {}, texts = {} }: Statements, page: string): string {
  if (path === 'tab.url') return `${page}.url()`;
  if (path === 'tab.title') return `await ${page}.title()`;
  if (Object.hasOwn(texts, path)) return texts[path] as string;
  const [first = '', ...keys] = keysOfPath(path);
  const result = Object.hasOwn(results, first) && results[first];
  if (!result) throw new NotExportable(`Playwright gives no ${path} to save`);
  // Unlike String(), this fails the test where the value is missing.
  return `${keys.reduce(propertyCode, result)}.toString()`;
}
