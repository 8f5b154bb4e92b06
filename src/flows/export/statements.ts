import { parseChord } from '../../tab/keyboard.ts';
import type { Step } from '../format.ts';
import { pathBelow } from '../variables.ts';
import { assertionsOf, type Expected, timeoutOf } from './expectations.ts';
import { enter, pickOption } from './list-helpers.ts';
import { type Aim, oneOf } from './locators.ts';
import { method, optionsOf, type Source } from './source.ts';

/** Further than any page is long. */
const ALL_THE_WAY = 10_000_000;
const WAIT_MS = 10_000;

/** The arguments of any step, once its tool has checked them. */
type Args = Expected & Step['args'];

/** Thrown for a step that Playwright has no way to do. */
export class NotExportable extends Error {}

function chordOf(typed: string): string {
  const { key, modifiers } = parseChord(typed, false);
  const control = /controlormeta/i.test(typed) ? 'ControlOrMeta' : 'Control';
  return [...modifiers.map((modifier) => (modifier === 'Control' ? control : modifier)), key].join('+');
}

/** The statements that do what a step does, on the variable `page`. */
export function statementsOf(source: Source, tool: string, args: Args, start: URL | undefined): string[] {
  const timeout = timeoutOf(args);
  const one = (aim: object = args, mayBeHidden = false) => oneOf(source, aim as Aim, { mayBeHidden });
  const act = (subject: string, name: string, first?: string, more = {}) =>
    `await ${method(subject, name, first, optionsOf({ ...more, timeout }))};`;
  const address = (text: unknown) => {
    const path = start && pathBelow(start, String(text));
    return path === undefined ? source.text(text) : `BASE_URL + ${source.text(path)}`;
  };
  const urlPart = args.url_contains === undefined ? undefined : address(args.url_contains);
  const fill = (field: Step['args']) => `await ${source.call(enter, one(field), source.text(field.value))};`;
  const loading = { waitUntil: args.wait_until_loaded === false ? '"commit"' : undefined };

  switch (tool) {
    case 'open_url':
      return [act('page', 'goto', address(args.url), loading)];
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
    case 'click': {
      const button = args.button === undefined ? undefined : source.text(args.button);
      return [act(one(), 'click', undefined, { button, clickCount: args.click_count })];
    }
    case 'hover':
      return [act(one(), 'hover')];
    case 'fill':
      return [fill(args), ...(args.submit ? [act(one(), 'press', '"Enter"')] : [])];
    case 'fill_form':
      return (args.fields as Step['args'][]).map(fill);
    case 'select_option':
      return [`await ${source.call(pickOption, one(), source.text(args.option))};`];
    case 'type':
      return [
        args.clear ? act(one(), 'clear') : act(one(), 'press', '"End"'),
        act(one(), 'pressSequentially', source.text(args.text), { delay: args.delay_ms }),
      ];
    case 'press_key': {
      const chord = source.text(chordOf(String(args.key)));
      return [args.selector ? act(one(), 'press', chord) : `await page.keyboard.press(${chord});`];
    }
    case 'upload_file': {
      const paths = (args.paths as string[]).map((path) => source.text(path));
      return [act(one(args, true), 'setInputFiles', `[${paths.join(', ')}]`)];
    }
    case 'drag': {
      if (!args.from_selector || !args.to_selector) throw new NotExportable('its points depend on the window’s size');
      const end = (name: string) => one({ ...args, selector: args[`${name}_selector`], nth: args[`${name}_nth`] });
      return [act(end('from'), 'dragTo', end('to'))];
    }
    case 'scroll': {
      const { selector, direction = 'down', amount = 800 } = args;
      if (selector && (args.direction ?? args.amount) === undefined) return [act(one(), 'scrollIntoViewIfNeeded')];
      const distance = direction === 'top' || direction === 'bottom' ? ALL_THE_WAY : amount;
      const wheel = `await page.mouse.wheel(0, ${direction === 'up' || direction === 'top' ? '-' : ''}${distance});`;
      return selector ? [act(one(), 'hover'), wheel] : [wheel];
    }
    case 'expect':
      return assertionsOf(source, args, urlPart);
    case 'wait_for_selector':
      return assertionsOf(source, { state: 'visible', timeout_ms: WAIT_MS, ...args });
    case 'wait_for_load':
      return [
        urlPart
          ? act('page', 'waitForURL', `(url) => url.href.includes(${urlPart})`)
          : act('page', 'waitForLoadState', '"load"'),
      ];
    case 'execute_javascript':
      if (/\bA\.\w|\bawait\b|^\s*return\b/m.test(String(args.code))) {
        throw new NotExportable('its script uses the A helpers, await or return');
      }
      return [`await page.evaluate(${JSON.stringify(args.code)});`];
    default:
      throw new NotExportable('Playwright has no such step');
  }
}
