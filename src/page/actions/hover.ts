import type { Key } from '../../core/keys.ts';
import { describe } from '../dom/describe.ts';
import { closest, rootOf } from '../dom/nodes.ts';
import { needsDevTools } from '../errors.ts';
import { hasSelector } from '../selectors/locate.ts';
import type { Action } from './action.ts';
import { type Aim, aim } from './aim.ts';

const REVEALING = /\b(?:display|visibility|opacity|height|transform|clip|clip-path|left|top|content):/;

function* styleRulesOf(holder: CSSStyleSheet | CSSGroupingRule): Generator<CSSStyleRule> {
  for (const rule of holder.cssRules) {
    if ('selectorText' in rule) yield rule as CSSStyleRule;
    if ('cssRules' in rule) yield* styleRulesOf(rule as CSSGroupingRule);
  }
}

/** Whether a style sheet shows or moves something when the pointer is on this element. */
function hasHoverRule(element: Element): boolean {
  const applies = (selector: string) => {
    const hovered = selector.split(':hover');
    try {
      return hovered.length > 1 && closest(element, hovered[0] || '*') !== undefined;
    } catch {
      return false;
    }
  };
  const root = rootOf(element);
  return [...root.styleSheets, ...root.adoptedStyleSheets].some((sheet) => {
    try {
      return [...styleRulesOf(sheet)].some(
        (rule) => REVEALING.test(rule.style.cssText) && rule.selectorText.split(',').some(applies),
      );
    } catch {
      // A cross-origin style sheet cannot be read.
      return false;
    }
  });
}

export function* hover(action: Action, args: Aim & { modifiers?: Key[]; verbose: boolean }) {
  const { element, matched, at } = yield* aim(action, args, false);
  const activity = action.beforeInput(element, hasSelector(args) ? args : undefined);
  const result = () => ({ hovered: describe(element, args.verbose), matched });
  action.partialResult = result();
  yield* action.perform({ kind: 'move', at, modifiers: args.modifiers }, element);
  yield* action.settle();
  if (action.options.isNative) return result();

  if (activity.changedElements.size === 0 && hasHoverRule(element)) {
    throw needsDevTools('This element reacts through CSS :hover, which needs a real pointer.').with({ matched });
  }
  action.notes.add('Mouse events were sent; CSS :hover does not apply without DevTools.');
  return result();
}
