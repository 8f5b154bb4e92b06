import { z } from 'zod/v3';
import { quote } from '../core/selectors.ts';
import { parseDocument, readJsonFile } from './documents.ts';
import type { Step } from './format.ts';
import { escapeVariables } from './variables.ts';

const MAX_FALLBACKS = 4;
const MODIFIERS = ['Control', 'Alt', 'Meta', 'Shift'];
/** Chrome also records roles that only its accessibility tree has, which a `role=` selector cannot find. */
const ARIA_ROLES = /^(?:button|link|textbox|searchbox|checkbox|radio|combobox|option|tab|menuitem|switch|heading)$/;
const BUTTONS: Record<string, string> = { auxiliary: 'middle', secondary: 'right' };

const RECORDED_STEP = z.object({
  type: z.string(),
  selectors: z.array(z.union([z.string(), z.array(z.string())])).optional(),
  url: z.string().optional(),
  value: z.string().optional(),
  key: z.string().optional(),
  button: z.string().optional(),
  y: z.number().optional(),
  x: z.number().optional(),
  operator: z.string().optional(),
  count: z.number().optional(),
  visible: z.boolean().optional(),
  timeout: z.number().optional(),
  attributes: z.unknown(),
  properties: z.unknown(),
  assertedEvents: z.array(z.object({ type: z.string() })).optional(),
});
const RECORDING = z.object({ title: z.string(), steps: z.array(RECORDED_STEP) });

type RecordedStep = z.output<typeof RECORDED_STEP>;

/** Lower ranks are preferred. A name with no role could be a label or a text, so it ranks after the recorded CSS. */
function translate(recorded: string): { selector: string; rank: number }[] {
  const [, engine, rest = ''] = /^(?:(aria|text|xpath|pierce)\/)?(.*)$/s.exec(recorded) ?? [];
  if (engine === 'xpath') return [];
  if (engine === 'text') return [{ selector: `text=${quote(rest)}`, rank: 4 }];
  if (engine !== 'aria') return [{ selector: rest, rank: rest.includes('[data-test') ? 0 : 2 }];
  const [, name = '', role] = /^(.*?)(?:\[role="([^"]*)"\])?$/s.exec(rest) ?? [];
  if (!name.trim()) return [];
  if (role && ARIA_ROLES.test(role)) return [{ selector: `role=${role}[name=${quote(name)}]`, rank: 1 }];
  return ['label', 'text'].map((guess) => ({ selector: `${guess}=${quote(name)}`, rank: 3 }));
}

function selectorsFor({ selectors = [] }: RecordedStep): string[] {
  const ranked = selectors.flatMap((alternative) => {
    const links = [alternative].flat().map(translate);
    if (links.length === 1) return links.flat();
    const chain = links.flatMap((options) => options.slice(0, 1));
    if (chain.length === 0 || chain.length < links.length) return [];
    const selector = chain.map((link) => link.selector).join(' >> ');
    return [{ selector, rank: Math.max(...chain.map((link) => link.rank)) }];
  });
  return [...new Set(ranked.sort((a, b) => a.rank - b.rank).map(({ selector }) => selector))];
}

function stepWithSelector(tool: string, recorded: RecordedStep, args: object = {}): Step[] | string {
  const [selector, ...others] = selectorsFor(recorded);
  if (selector === undefined) return 'it has no selector but XPath';
  const fallbacks = tool === 'expect' || others.length === 0 ? undefined : others.slice(0, MAX_FALLBACKS);
  return [{ tool, args: { selector, ...args }, fallbacks }];
}

function expectation(recorded: RecordedStep): Step[] | string {
  const { operator = '>=', count = 1, visible = true, attributes, properties, timeout } = recorded;
  if (attributes || properties) return 'attributes and properties cannot be expected';
  if (operator === '<=' || (!visible && count !== 1)) return `a count that is ${operator} ${count} cannot be expected`;
  const atLeast = { state: 'visible', nth: count > 1 ? count - 1 : undefined };
  const wanted = !visible ? { state: 'hidden' } : operator === '==' ? { count } : atLeast;
  return stepWithSelector('expect', recorded, { ...wanted, timeout_ms: timeout });
}

/** The steps that do what a recorded one did, or the reason why there are none. */
function convert(recorded: RecordedStep, held: Set<string>, isFirst: boolean): Step[] | string {
  const { type, key = '', url = '', button = 'primary' } = recorded;
  switch (type) {
    case 'navigate':
      if (!/^(?:https?|file):/.test(url)) return 'only http, https and file addresses open';
      return [{ tool: 'open_url', args: { url, new_tab: isFirst ? undefined : false } }];
    case 'click':
    case 'doubleClick':
      if (held.size > 0) return `a click cannot be made with ${[...held].join('+')} held`;
      if (button !== 'primary' && !Object.hasOwn(BUTTONS, button)) return `the ${button} button cannot be pressed`;
      return stepWithSelector('click', recorded, {
        button: BUTTONS[button],
        click_count: type === 'click' ? undefined : 2,
      });
    case 'hover':
      return stepWithSelector('hover', recorded);
    case 'change':
      return stepWithSelector('fill', recorded, { value: recorded.value ?? '' });
    case 'keyDown':
      if (!MODIFIERS.includes(key)) return [{ tool: 'press_key', args: { key: [...held, key].join('+') } }];
      held.add(key);
      return [];
    case 'keyUp':
      held.delete(key);
      return [];
    case 'scroll': {
      if (recorded.x) return 'a page cannot be scrolled sideways';
      const [selector] = selectorsFor(recorded);
      const moves = [{ direction: 'top' }, ...(recorded.y ? [{ direction: 'down', amount: recorded.y }] : [])];
      return moves.map((move) => ({ tool: 'scroll', args: { selector, ...move } }));
    }
    case 'waitForElement':
      return expectation(recorded);
    case 'close':
      return [{ tool: 'close_tab', args: {} }];
    default:
      return 'flows have no such step';
  }
}

/** Reads what the Recorder panel of Chrome DevTools exports as JSON. */
export async function readRecording(path: string): Promise<{ title: string; steps: Step[]; leftOut: string[] }> {
  const recording = parseDocument(RECORDING, await readJsonFile(path), `${path}, as a Chrome DevTools recording,`);
  const held = new Set<string>();
  const steps: Step[] = [];
  const leftOut: string[] = [];
  for (const [index, recorded] of recording.steps.entries()) {
    const converted = convert(recorded, held, steps.length === 0);
    if (typeof converted === 'string') {
      leftOut.push(`steps[${index}] (${recorded.type}): ${converted}.`);
      continue;
    }
    steps.push(...converted.map(escapeVariables));
    const navigates =
      recorded.type !== 'navigate' && recorded.assertedEvents?.some(({ type }) => type === 'navigation');
    if (navigates) steps.push({ tool: 'wait_for_load', args: {} });
  }
  return { title: recording.title, steps, leftOut };
}
