import type { CauseCode } from '../../core/cause.ts';
import { ToolError } from '../../core/errors.ts';
import { clearDomCaches } from '../dom/cache.ts';
import { describe } from '../dom/describe.ts';
import { disabledReasonOf, fieldKindOf, isReadOnly } from '../dom/fields.ts';
import { centerOf, inTopViewport } from '../dom/geometry.ts';
import { type Root, rectOf } from '../dom/nodes.ts';
import { isVisible } from '../dom/visibility.ts';
import { REASONS } from '../errors.ts';
import { matchesOf } from '../selectors/locate.ts';
import { commitChange, setValue } from '../synthetic/editing.ts';
import { focus } from '../synthetic/focus.ts';
import { fireKey } from '../synthetic/keyboard.ts';
import { dispatchClick } from '../synthetic/mouse.ts';

const KEY_CODES: Record<string, number> = {
  Backspace: 8,
  Tab: 9,
  Enter: 13,
  Escape: 27,
  Space: 32,
  PageUp: 33,
  PageDown: 34,
  End: 35,
  Home: 36,
  ArrowLeft: 37,
  ArrowUp: 38,
  ArrowRight: 39,
  ArrowDown: 40,
  Delete: 46,
};

/** A script may change the page between two helper calls, so each call clears the DOM caches first. */
function uncached<Args extends unknown[], Value>(helper: (...args: Args) => Value): (...args: Args) => Value {
  return (...args) => {
    clearDomCaches();
    return helper(...args);
  };
}

type Options = { exact?: boolean };

/** Scripts index into the matches of CSS, so those stay in document order. */
function all(selector: string, root?: Root | Element | null, options?: Options): Element[] {
  return matchesOf(selector, options?.exact, root ?? document, false);
}

function center(element: Element) {
  element.scrollIntoView({ block: 'center', inline: 'center', behavior: 'instant' });
  return centerOf(inTopViewport(element, rectOf(element)));
}

function requireSettable(element: Element): void {
  const failure = (code: CauseCode, why: string) =>
    new ToolError('not_actionable', `The element is ${why}.`).because({ code });
  const kind = fieldKindOf(element);
  if (kind === 'select') throw failure('wrong_kind', 'a select: call select_option');
  if (kind !== 'text' && kind !== 'picker' && kind !== 'editor') throw failure('wrong_kind', 'not a text field');
  const disabled = disabledReasonOf(element);
  if (disabled) throw failure(disabled, REASONS[disabled]);
  if (isReadOnly(element)) throw failure('read_only', REASONS.read_only);
}

/** The object that scripts of `execute_javascript` get as `A`. */
export const HELPERS = {
  all: uncached(all),
  one: uncached((selector: string, nth?: number, options?: Options) => all(selector, null, options)[nth ?? 0] ?? null),
  visible: uncached((element: Element | null) => Boolean(element && isVisible(element))),
  describe: uncached((element: Element | null, verbose?: boolean) => (element ? describe(element, verbose) : null)),
  center: uncached(center),
  click: uncached((element: Element) => {
    dispatchClick(element, center(element), 'left', 1);
    return true;
  }),
  setValue: uncached((element: Element, value: unknown) => {
    requireSettable(element);
    focus(element);
    setValue(element, String(value));
    commitChange(element);
    return true;
  }),
  key: uncached((element: Element, name: string) => {
    const keyCode = KEY_CODES[name] ?? name.toUpperCase().charCodeAt(0);
    const key = { key: name === 'Space' ? ' ' : name, code: name in KEY_CODES ? name : '', keyCode, modifiers: [] };
    for (const type of ['keydown', 'keypress', 'keyup']) fireKey(element, type, key);
    return true;
  }),
};
