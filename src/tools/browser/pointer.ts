import { z } from 'zod/v3';
import { ToolError } from '../../core/errors.ts';
import { MODIFIERS } from '../../core/keys.ts';
import { joinNotes } from '../../core/text.ts';
import type { Point } from '../../page/protocol.ts';
import { keysToHold } from '../../tab/keyboard.ts';
import { actionOptions, count, describedSelector, exact, nth, selector, target, verbose } from '../fields.ts';
import { defineTabTool } from '../targeting.ts';
import type { ArgsOf } from '../tool.ts';
import { act } from './acting.ts';
import { hiddenNote } from './hidden-note.ts';

const MAX_PATH_POINTS = 200;

const coordinate = z.number().optional();
const aimShape = {
  ...target,
  selector: selector.optional(),
  x: coordinate,
  y: coordinate,
  modifiers: z.array(z.enum([...MODIFIERS, 'ControlOrMeta'])).optional(),
};

function aimOf({ selector, nth, exact, x, y, modifiers = [] }: ArgsOf<typeof aimShape>) {
  const point = x === undefined || y === undefined ? undefined : { x, y };
  if (!point && (x ?? y) !== undefined) throw new ToolError('invalid_arguments', 'Give both x and y, or neither.');
  if (!point && selector === undefined) {
    throw new ToolError(
      'invalid_arguments',
      'selector: Invalid input: expected string, received undefined. Give it, or x and y.',
    );
  }
  return { selector, nth, exact, point, modifiers: keysToHold(modifiers) };
}

const click = defineTabTool({
  name: 'click',
  description:
    'Click an element once it is enabled, visible and uncovered, or a point: x and y count from the top left of the viewport, or of selector. The result has changes (with refs; truncated counts the lines left out), navigated, newTab, dialog and download. In any action, settle_ms waits until the page has been still that long, and dialog: "accept" says OK to a confirm. Pass it up front when you mean to delete.',
  kind: 'act',
  shape: {
    ...aimShape,
    selector: describedSelector.optional(),
    button: z.enum(['left', 'right', 'middle']).default('left'),
    click_count: count(1).max(3).default(1),
    verbose,
    ...actionOptions,
  },
  check: aimOf,
  async handler(args, tab, call) {
    const { button, click_count, verbose } = args;
    const report = await act(call, tab, 'click', { ...aimOf(args), button, count: click_count, verbose }, args);
    return { ...report, urlBefore: call.urlBefore };
  },
});

const hover = defineTabTool({
  name: 'hover',
  description: 'Move the pointer onto an element or a point, as in click, and report what appeared.',
  kind: 'act',
  shape: { ...aimShape, verbose, ...actionOptions },
  check: aimOf,
  handler: (args, tab, call) => act(call, tab, 'hover', { ...aimOf(args), verbose: args.verbose }, args),
});

const dragShape = {
  from_selector: selector.optional(),
  from_nth: nth,
  from_x: coordinate,
  from_y: coordinate,
  to_selector: selector.optional(),
  to_nth: nth,
  to_x: coordinate,
  to_y: coordinate,
  path: z
    .array(z.object({ x: z.number(), y: z.number() }).strict())
    .max(MAX_PATH_POINTS)
    .optional(),
  steps: count(1).max(100).default(12),
  exact,
  ...actionOptions,
};

/** An end that is not given is taken from that end of `path`. */
function dragEnd(args: ArgsOf<typeof dragShape>, end: 'from' | 'to', path: Point[]) {
  const [selector, x, y] = [args[`${end}_selector`], args[`${end}_x`], args[`${end}_y`]];
  const isPoint = x !== undefined && y !== undefined;
  if (selector === undefined && isPoint) return { x, y };
  if (selector !== undefined && (x ?? y) === undefined) return { selector, nth: args[`${end}_nth`], exact: args.exact };
  const ofPath = (selector ?? x ?? y) === undefined && (end === 'from' ? path.shift() : path.pop());
  if (ofPath) return ofPath;
  throw new ToolError('invalid_arguments', `Give either ${end}_selector, or both ${end}_x and ${end}_y, or a path.`);
}

function routeOf(args: ArgsOf<typeof dragShape>) {
  const via = [...(args.path ?? [])];
  return { from: dragEnd(args, 'from', via), to: dragEnd(args, 'to', via), via };
}

const drag = defineTabTool({
  name: 'drag',
  description:
    'Drag from one element or viewport point to another, to slide, sort, drop or select text. path lists points on the way, or the whole stroke. Fails if nothing moved.',
  kind: 'act',
  shape: dragShape,
  check: routeOf,
  handler: (args, tab, call) =>
    act(call, tab, 'drag', { ...routeOf(args), steps: args.steps, isOwnTab: call.session.tabs.has(tab.id) }, args),
});

const scroll = defineTabTool({
  name: 'scroll',
  description:
    'Scroll the page or its main pane by amount pixels. selector alone is brought into view. With a direction it scrolls that pane, or turns the wheel over a map or canvas. Other actions scroll to their targets by themselves.',
  kind: 'act',
  shape: {
    ...target,
    selector: selector.optional(),
    direction: z.enum(['down', 'up', 'top', 'bottom']).default('down'),
    amount: z.number().min(0).default(800),
    verbose,
    ...actionOptions,
  },
  async handler(args, tab, call) {
    const hasDirectionOrAmount = 'direction' in call.given || 'amount' in call.given;
    const report = await act(call, tab, 'scroll', { ...args, hasDirectionOrAmount }, args);
    const hidden = tab.page?.hidden || undefined;
    return { ...report, hidden, note: joinNotes(report.note, hiddenNote(tab)) };
  },
});

export const POINTER_TOOLS = [click, hover, drag, scroll];
