import { z } from 'zod/v3';
import { ToolError } from '../../core/errors.ts';
import { joinNotes } from '../../core/text.ts';
import { actionTiming, count, describedSelector, exact, nth, selector, target, verbose } from '../fields.ts';
import { defineTabTool } from '../targeting.ts';
import type { ArgsOf } from '../tool.ts';
import { act } from './acting.ts';
import { hiddenNote } from './hidden-note.ts';

const click = defineTabTool({
  name: 'click',
  description:
    'Click an element, waiting up to timeout_ms for it to be enabled, visible and uncovered. Reports what followed: changes (with refs), navigated, newTab, dialog, download. settle_ms asks for a quiet period first. On any action, dialog answers the alerts, confirms and prompts it raises.',
  kind: 'act',
  shape: {
    ...target,
    selector: describedSelector,
    button: z.enum(['left', 'right', 'middle']).default('left'),
    click_count: count(1).max(3).default(1),
    verbose,
    ...actionTiming,
  },
  async handler(args, tab, call) {
    const report = await act(call, tab, 'click', { ...args, count: args.click_count }, args);
    return { ...report, urlBefore: call.urlBefore };
  },
});

const hover = defineTabTool({
  name: 'hover',
  description: 'Move the pointer onto an element, and report what appeared.',
  kind: 'act',
  shape: { ...target, verbose, ...actionTiming },
  handler: (args, tab, call) => act(call, tab, 'hover', args, args),
});

const coordinate = z.number().optional();
const dragShape = {
  from_selector: selector.optional(),
  from_nth: nth,
  from_x: coordinate,
  from_y: coordinate,
  to_selector: selector.optional(),
  to_nth: nth,
  to_x: coordinate,
  to_y: coordinate,
  steps: count(1).max(100).default(12),
  exact,
  ...actionTiming,
};

function dragEnd(args: ArgsOf<typeof dragShape>, end: 'from' | 'to') {
  const [selector, x, y] = [args[`${end}_selector`], args[`${end}_x`], args[`${end}_y`]];
  const isPoint = x !== undefined && y !== undefined;
  if (selector === undefined && isPoint) return { x, y };
  if (selector !== undefined && (x ?? y) === undefined) return { selector, nth: args[`${end}_nth`], exact: args.exact };
  throw new ToolError('invalid_arguments', `Give either ${end}_selector, or both ${end}_x and ${end}_y.`);
}

const dragEnds = (args: ArgsOf<typeof dragShape>) => ({ from: dragEnd(args, 'from'), to: dragEnd(args, 'to') });

const drag = defineTabTool({
  name: 'drag',
  description:
    'Drag from an element or a viewport point to another: sliders, sortable lists, HTML drag and drop, text to select. Fails if nothing moved.',
  kind: 'act',
  shape: dragShape,
  check: dragEnds,
  handler: (args, tab, call) => act(call, tab, 'drag', { ...dragEnds(args), steps: args.steps }, args),
});

const scroll = defineTabTool({
  name: 'scroll',
  description:
    'Scroll the pane that really scrolls by amount pixels, or bring selector into view. A selector that names a pane, with a direction, scrolls that pane; over a map or a canvas it turns the wheel. Actions scroll to their targets by themselves.',
  kind: 'act',
  shape: {
    ...target,
    selector: selector.optional(),
    direction: z.enum(['down', 'up', 'top', 'bottom']).default('down'),
    amount: z.number().min(0).default(800),
    verbose,
    ...actionTiming,
  },
  async handler(args, tab, call) {
    const hasDirectionOrAmount = 'direction' in call.given || 'amount' in call.given;
    const report = await act(call, tab, 'scroll', { ...args, hasDirectionOrAmount }, args);
    const hidden = tab.page?.hidden || undefined;
    return { ...report, hidden, note: joinNotes(report.note, hiddenNote(tab)) };
  },
});

export const POINTER_TOOLS = [click, hover, drag, scroll];
