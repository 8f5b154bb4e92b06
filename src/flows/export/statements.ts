import { parseChord } from '../../tab/keyboard.ts';
import type { Flow, Step } from '../format.ts';
import { pathBelow } from '../variables.ts';
import { callCode, objectCode, stringLiteral, textCode } from './code.ts';
import { downloadFrom, uploadFiles } from './dialog-helpers.ts';
import { chooseOption, chooseOptions, setField } from './dropdown-helpers.ts';
import { assertionsOf, type Expected, timeoutOf } from './expectations.ts';
import { locateOne, type Query } from './locators.ts';
import { pointerStatements, strokeStatements } from './pointer.ts';

/** Longer than any page. */
const FULL_SCROLL_PIXELS = 10_000_000;
const WAIT_MS = 10_000;

/** The arguments of any step, once its tool has checked them. */
type Args = Expected & Step['args'];

/** Thrown for a step that has no equivalent in Playwright. */
export class NotExportable extends Error {}

function chordOf(typed: string): string {
  const { key, modifiers } = parseChord(typed, false);
  const control = /controlormeta/i.test(typed) ? 'ControlOrMeta' : 'Control';
  return [...modifiers.map((modifier) => (modifier === 'Control' ? control : modifier)), key].join('+');
}

/** The statements that do what a step does, on the variable `page`. `start` is the flow's first web address. */
export function statementsOf(tool: string, args: Args, start: URL | undefined, hints: Flow['hints'] = {}): string[] {
  const timeout = timeoutOf(args);
  const hintFor = ({ selector }: Args) => hints[selector ?? ''];
  const one = (query = args, mayBeHidden = false) => locateOne(query as Query, hintFor(query), { mayBeHidden });
  const act = (subject: string, name: string, first?: string, more = {}) =>
    `await ${callCode(`${subject}.${name}`, first, objectCode({ ...more, timeout }))};`;
  const choose = (target: Args, option: unknown) => {
    const by = target.by as string | undefined;
    const names = [option].flat().map(textCode);
    const codeOf = (items: string[]) => (Array.isArray(option) ? `[${items.join(', ')}]` : items[0]);
    const isNative = hintFor(target)?.field === 'select';
    if (isNative)
      return act(one(target), 'selectOption', codeOf(by ? names.map((name) => `{ ${by}: ${name} }`) : names));
    const helper = Array.isArray(option) ? chooseOptions : chooseOption;
    return `await ${callCode(helper.name, one(target), codeOf(names), by && stringLiteral(by))};`;
  };
  const fill = (target: Args) => {
    const kind = hintFor(target)?.field;
    const value = String(target.value);
    if (kind === 'text') return act(one(target), 'fill', textCode(value));
    if (kind === 'select' || kind === 'dropdown') return choose(target, value);
    if (kind === 'checkbox' && value === 'true') return act(one(target), 'check');
    if (kind === 'checkbox' && value === 'false') return act(one(target), 'uncheck');
    return `await ${callCode(setField.name, one(target), textCode(value))};`;
  };
  const address = (text: unknown) => {
    const path = start && pathBelow(start, String(text));
    return path === undefined ? textCode(text) : `BASE_URL + ${textCode(path)}`;
  };
  const urlPart = args.url_contains === undefined ? undefined : address(args.url_contains);
  const loading = { waitUntil: args.wait_until_loaded === false ? "'commit'" : undefined };

  switch (tool) {
    case 'open_url':
      return [act('page', 'goto', address(args.url), loading)];
    case 'download':
      return [`await ${callCode(downloadFrom.name, 'page', address(args.url))};`];
    case 'go_back':
      return [act('page', 'goBack', undefined, loading)];
    case 'go_forward':
      return [act('page', 'goForward', undefined, loading)];
    case 'reload_tab':
      return [act('page', 'reload', undefined, loading)];
    case 'stop_loading':
      return ['await page.evaluate(() => window.stop());'];
    case 'close_tab':
      return ['await page.close();', 'page = context.pages().at(-1);'];
    case 'click':
    case 'hover':
      return pointerStatements(tool, args, (method, options) => act(one(), method, undefined, options));
    case 'fill':
      return [fill(args), ...(args.submit ? [act(one(), 'press', "'Enter'")] : [])];
    case 'fill_form':
      return (args.fields as Args[]).map(fill);
    case 'select_option':
      return [choose(args, args.options ?? args.option)];
    case 'type':
      if (!args.selector) {
        const typing = callCode(
          'page.keyboard.type',
          textCode(args.text),
          objectCode({ delay: args.delay_ms as number }),
        );
        return [...(args.clear ? [act("page.locator(':focus')", 'clear')] : []), `await ${typing};`];
      }
      return [
        args.clear ? act(one(), 'clear') : act(one(), 'press', "'End'"),
        act(one(), 'pressSequentially', textCode(args.text), { delay: args.delay_ms }),
      ];
    case 'press_key': {
      const chord = textCode(chordOf(String(args.key)));
      return [args.selector ? act(one(), 'press', chord) : `await page.keyboard.press(${chord});`];
    }
    case 'upload_file': {
      const paths = (args.paths as string[]).map((path) => textCode(path));
      const list = `[${paths.join(', ')}]`;
      if (hintFor(args)?.field === 'file') return [act(one(args, true), 'setInputFiles', list)];
      return [`await ${callCode(uploadFiles.name, one(args, true), list)};`];
    }
    case 'drag': {
      const end = (name: string) =>
        one({ ...args, selector: args[`${name}_selector`], nth: args[`${name}_nth`] } as Args);
      if (args.from_selector && args.to_selector && !args.path) return [act(end('from'), 'dragTo', end('to'))];
      return strokeStatements(args, (name) => act(end(name), 'hover'));
    }
    case 'scroll': {
      const { selector, direction = 'down', amount = 800 } = args;
      if (selector && (args.direction ?? args.amount) === undefined) return [act(one(), 'scrollIntoViewIfNeeded')];
      const distance = direction === 'top' || direction === 'bottom' ? FULL_SCROLL_PIXELS : amount;
      const wheel = `await page.mouse.wheel(0, ${direction === 'up' || direction === 'top' ? '-' : ''}${distance});`;
      return selector ? [act(one(), 'hover'), wheel] : [wheel];
    }
    case 'expect':
      if (args.accessible) throw new NotExportable('Playwright needs @axe-core/playwright for accessible');
      if (args.screenshot) throw new NotExportable("Playwright's toHaveScreenshot keeps pictures of its own");
      return assertionsOf(args, hintFor(args), urlPart);
    case 'wait_for_selector':
      return assertionsOf({ state: 'visible', timeout_ms: WAIT_MS, ...args }, hintFor(args));
    case 'wait_for_load':
      return [
        urlPart ? act('page', 'waitForURL', `(url) => url.href.includes(${urlPart})`) : act('page', 'waitForLoadState'),
      ];
    case 'execute_javascript':
      if (/\bA\.\w|\bawait\b|^\s*return\b/m.test(String(args.code))) {
        throw new NotExportable('its script uses the A helpers, await or return');
      }
      return [`await page.evaluate(${stringLiteral(String(args.code))});`];
    default:
      throw new NotExportable('Playwright has no such step');
  }
}
