import { z } from 'zod/v3';
import { ToolError } from '../../core/errors.ts';
import { joinNotes } from '../../core/text.ts';
import { actionTiming, count, describedSelector, exact, nth, selector, target, verbose } from '../fields.ts';
import { defineTabTool } from '../targeting.ts';
import { act } from './acting.ts';
import { HIDDEN_NOTE } from './action-report.ts';

const click = defineTabTool({
  name: 'click',
  title: 'Click',
  description:
    'Click an element, waiting up to timeout_ms for it to be enabled, visible and uncovered. Reports what followed: changes (with refs), navigated, newTab, dialog, download. settle_ms asks for a quiet period first.',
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
  title: 'Hover',
  description: 'Move the pointer onto an element, and report what appeared.',
  kind: 'act',
  shape: { ...target, verbose, ...actionTiming },
  handler: (args, tab, call) => act(call, tab, 'hover', args, args),
});

function dragEnd(
  name: string,
  selector: string | undefined,
  nth: number,
  x: number | undefined,
  y: number | undefined,
) {
  if (selector !== undefined && x === undefined && y === undefined) return { selector, nth };
  if (selector === undefined && x !== undefined && y !== undefined) return { x, y };
  throw new ToolError('invalid_arguments', `Give either ${name}_selector, or both ${name}_x and ${name}_y.`);
}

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

function dragEnds(args: z.output<z.ZodObject<typeof dragShape>>) {
  const from = dragEnd('from', args.from_selector, args.from_nth, args.from_x, args.from_y);
  const to = dragEnd('to', args.to_selector, args.to_nth, args.to_x, args.to_y);
  return { from: { ...from, exact: args.exact }, to: { ...to, exact: args.exact } };
}

const drag = defineTabTool({
  name: 'drag',
  title: 'Drag',
  description: 'Drag from an element or a viewport point to another: sliders, sortable lists, HTML drag and drop.',
  kind: 'act',
  shape: dragShape,
  check: dragEnds,
  handler: (args, tab, call) => act(call, tab, 'drag', { ...dragEnds(args), steps: args.steps }, args),
});

const scroll = defineTabTool({
  name: 'scroll',
  title: 'Scroll',
  description:
    'Scroll the pane that really scrolls by amount pixels, or bring selector into view. A selector that names a pane, with a direction, scrolls that pane. Actions scroll to their targets by themselves.',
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
    const hasCourse = 'direction' in call.given || 'amount' in call.given;
    const report = await act(call, tab, 'scroll', { ...args, hasCourse }, args);
    const hidden = tab.page?.hidden || undefined;
    return { ...report, hidden, note: joinNotes(report.note, hidden && HIDDEN_NOTE) };
  },
});

export const POINTER_TOOLS = [click, hover, drag, scroll];
