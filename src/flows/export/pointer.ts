import type { Point } from '../../page/protocol.ts';
import type { Step } from '../format.ts';
import { callCode, objectCode, stringLiteral, textCode } from './code.ts';

type Args = Step['args'];
/** Makes the statement that calls a locator's method with these options. */
type OnTarget = (method: string, options: Parameters<typeof objectCode>[0]) => string;

const DRAG_STEPS = 12;

/** Without a selector the point is in the viewport, where only the mouse and the keyboard reach it. */
export function pointerStatements(tool: 'click' | 'hover', args: Args, onTarget: OnTarget): string[] {
  const { x, y } = args as Partial<Point>;
  const keys = ((args.modifiers ?? []) as string[]).map(stringLiteral);
  const press = {
    button: args.button === undefined ? undefined : textCode(args.button),
    clickCount: args.click_count as number,
  };
  if (args.selector !== undefined) {
    const modifiers = keys.length > 0 ? `[${keys.join(', ')}]` : undefined;
    return [onTarget(tool, { ...press, position: objectCode({ x, y }), modifiers })];
  }
  const mouse = callCode(`page.mouse.${tool === 'click' ? 'click' : 'move'}`, `${x}, ${y}`, objectCode(press));
  const onKeys = (method: string) => keys.map((key) => `await page.keyboard.${method}(${key});`);
  return [...onKeys('down'), `await ${mouse};`, ...onKeys('up')];
}

/** For a drag that has a point. `hoverOn` moves to the end that a selector names. */
export function strokeStatements(args: Args, hoverOn: (end: string) => string): string[] {
  const path = (args.path ?? []) as Point[];
  const steps = Math.max(1, Math.floor(Number(args.steps ?? DRAG_STEPS) / (path.length + 1)));
  const moveTo = ({ x, y }: Point) =>
    `await ${callCode('page.mouse.move', `${x}, ${y}`, steps > 1 ? objectCode({ steps }) : undefined)};`;
  const movesTo = (end: string) => {
    if (args[`${end}_selector`] !== undefined) return [hoverOn(end)];
    const point = { x: args[`${end}_x`], y: args[`${end}_y`] } as Point;
    return point.x === undefined ? [] : [moveTo(point)];
  };
  const [start = '', ...rest] = [...movesTo('from'), ...path.map(moveTo), ...movesTo('to')];
  return [start, 'await page.mouse.down();', ...rest, 'await page.mouse.up();'];
}
