import type { Point } from '../../page/protocol.ts';
import { awaited, listCode, objectCode, stringLiteral, textCode } from './code.ts';
import type { Args, StepContext } from './context.ts';

const DRAG_STEPS = 12;
/** Longer than any page. */
const FULL_SCROLL_PIXELS = 10_000_000;

/** Without a selector the point is in the viewport, where only the mouse and the keyboard reach it. */
export function pointerStatements(tool: 'click' | 'hover', context: StepContext): string[] {
  const { args, page } = context;
  const { x, y } = args as Partial<Point>;
  const keys = ((args.modifiers ?? []) as string[]).map(stringLiteral);
  const isDouble = args.click_count === 2;
  const method = isDouble ? 'dblclick' : tool;
  const press = {
    button: args.button === undefined ? undefined : textCode(args.button),
    clickCount: isDouble ? undefined : (args.click_count as number),
  };
  if (args.selector !== undefined) {
    const modifiers = keys.length > 0 ? listCode(keys) : undefined;
    return [context.act(context.one(), method, undefined, { ...press, position: objectCode({ x, y }), modifiers })];
  }
  const mouse = awaited(`${page}.mouse.${tool === 'click' ? method : 'move'}`, `${x}, ${y}`, objectCode(press));
  const onKeys = (direction: string) => keys.map((key) => awaited(`${page}.keyboard.${direction}`, key));
  return [...onKeys('down'), mouse, ...onKeys('up')];
}

export function dragStatements(context: StepContext): string[] {
  const { args, page } = context;
  const locatorAt = (end: string) =>
    context.one({ exact: args.exact, selector: args[`${end}_selector`], nth: args[`${end}_nth`] } as Args);
  if (args.from_selector && args.to_selector && !args.path) {
    return [context.act(locatorAt('from'), 'dragTo', locatorAt('to'), { steps: args.steps as number })];
  }
  const path = (args.path ?? []) as Point[];
  const steps = Math.max(1, Math.floor(Number(args.steps ?? DRAG_STEPS) / (path.length + 1)));
  const moveTo = ({ x, y }: Point) =>
    awaited(`${page}.mouse.move`, `${x}, ${y}`, steps > 1 ? objectCode({ steps }) : undefined);
  const movesTo = (end: string) => {
    if (args[`${end}_selector`] !== undefined) return [context.act(locatorAt(end), 'hover')];
    const point = { x: args[`${end}_x`], y: args[`${end}_y`] } as Point;
    return point.x === undefined ? [] : [moveTo(point)];
  };
  const [start = '', ...rest] = [...movesTo('from'), ...path.map(moveTo), ...movesTo('to')];
  return [start, awaited(`${page}.mouse.down`), ...rest, awaited(`${page}.mouse.up`)];
}

export function scrollStatements(context: StepContext): string[] {
  const { args, page } = context;
  const { selector, direction = 'down', amount = 800 } = args;
  if (selector && (args.direction ?? args.amount) === undefined) {
    return [context.act(context.one(), 'scrollIntoViewIfNeeded')];
  }
  const distance = direction === 'top' || direction === 'bottom' ? FULL_SCROLL_PIXELS : amount;
  const wheel = awaited(`${page}.mouse.wheel`, `0, ${direction === 'up' || direction === 'top' ? '-' : ''}${distance}`);
  return selector ? [context.act(context.one(), 'hover'), wheel] : [wheel];
}
