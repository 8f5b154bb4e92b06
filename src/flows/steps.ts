import { FOCUSED } from '../core/selectors.ts';
import { abbreviate } from '../core/text.ts';
import type { Step } from './format.ts';

type Args = Record<string, unknown>;

/** The steps that act on an element and change the page. Only these may heal. */
export const ACTIONS = new Set([
  'click',
  'hover',
  'drag',
  'scroll',
  'fill',
  'fill_form',
  'select_option',
  'press_key',
  'type',
  'upload_file',
]);
export const EXPECTATIONS = new Set(['expect', 'wait_for_selector', 'wait_for_load']);
export const READS = new Set([
  'snapshot',
  'screenshot',
  'get_page_content',
  'get_html',
  'get_links',
  'get_page_info',
  'query_elements',
  'console_messages',
  'network_requests',
  'diagnose_page',
]);
const NAVIGATIONS = ['open_url', 'go_back', 'go_forward', 'reload_tab', 'stop_loading', 'close_tab'];

/** The tools that can be steps: those that work on one tab only. */
export const STEP_TOOLS = new Set([
  ...NAVIGATIONS,
  ...ACTIONS,
  'handle_dialog',
  ...EXPECTATIONS,
  'execute_javascript',
  'http_request',
  ...READS,
]);

/** Whether the step needs no page to be open. */
export function startsFlow({ tool }: Step): boolean {
  return tool === 'open_url' || tool === 'http_request';
}

/** The path of the picture that a step expects. */
export function pictureOf({ tool, args: { screenshot } }: Step): string | undefined {
  return tool === 'expect' && screenshot && typeof screenshot === 'string' ? screenshot : undefined;
}

export function isVisualCheck(step: Step): boolean {
  return pictureOf(step) !== undefined || (step.tool === 'expect' && Boolean(step.args.accessible));
}

/** A place in a step's arguments that holds a selector. Writing to `holder` changes the step. */
export interface Target {
  holder: Args;
  selector: string;
  key: string;
  nthKey: string;
  /** The key in `holder` of the text to enter, if the step enters any. */
  valueKey?: string;
}

const VALUE_KEYS: Record<string, string> = { fill: 'value', fill_form: 'value', type: 'text' };

export function targetsOf({ tool, args }: Step): Target[] {
  const holders: Args[] = Array.isArray(args.fields) ? args.fields : [args];
  return holders.flatMap((holder) =>
    ['', 'from_', 'to_'].flatMap((prefix) => {
      const key = `${prefix}selector`;
      const selector = holder?.[key] ?? (tool === 'type' && !prefix ? FOCUSED : undefined);
      if (typeof selector !== 'string') return [];
      return [{ holder, selector, key, nthKey: `${prefix}nth`, valueKey: VALUE_KEYS[tool] }];
    }),
  );
}

function textsIn(holder: Args, keys = Object.keys(holder)): { holder: Args; key: string }[] {
  return keys.flatMap((key) => {
    const value = holder[key];
    if (typeof value === 'string') return [{ holder, key }];
    return typeof value === 'object' && value !== null ? textsIn(value as Args) : [];
  });
}

/** Each place in a step's arguments that holds text to enter or to send, and so may name a secret. */
export function entriesOf(step: Step): { holder: Args; key: string; selector?: string }[] {
  if (step.tool === 'http_request') return textsIn(step.args, ['url', 'headers', 'body']);
  const fields = targetsOf(step).flatMap(({ holder, selector, valueKey: key }) =>
    key ? { holder, key, selector } : [],
  );
  return [...fields, { holder: step.args, key: 'prompt_text' }].filter(({ holder, key }) => holder[key] !== undefined);
}

export function selectorsOf(step: Step): string[] {
  return targetsOf(step).map(({ selector }) => selector);
}

export function fallbacksOf({ args, fallbacks = [] }: Step, selector: string): string[] {
  if (Array.isArray(fallbacks)) return selector === args.selector ? fallbacks : [];
  return (Object.hasOwn(fallbacks, selector) && fallbacks[selector]) || [];
}

export function refIn(selector: string): string | undefined {
  return /(?:^|\s>>\s)\s*(?:ref\s*=\s*)?["'[]?(e\d+)["'\]]?\s*(?:$|\s>>\s)/.exec(selector)?.[1];
}

/** One line for a report. It leaves out what is entered, which may be private. */
export function describeStep(step: Step): string {
  const { tool } = step;
  const args: Args = { ...step.args, screenshot: pictureOf(step)?.replace(/^.*[\\/]/, '') };
  const checked = ['text', 'count', 'state', 'url_contains', 'title_contains', 'accessible', 'screenshot']
    .filter((key) => EXPECTATIONS.has(tool) && args[key] !== undefined)
    .map((key) => `${key}: ${JSON.stringify(args[key])}`);
  const subject = args.url ?? args.key ?? args.action;
  const parts = [
    tool,
    args.method,
    subject,
    selectorsOf(step).join(', '),
    checked.length > 0 && `(${checked.join(', ')})`,
  ];
  return abbreviate(parts.filter(Boolean).join(' '), 300);
}
