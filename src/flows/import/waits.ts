import { quote } from '../../core/selectors.ts';
import { compileScript } from '../../tab/script-source.ts';
import type { Step } from '../format.ts';
import { NotImportable, type RecordedStep, type StepContext } from './format.ts';
import { selectorsIn } from './selectors.ts';

/** The Recorder waits this long unless it is told otherwise. */
const EXPRESSION_TIMEOUT_MS = 5_000;

type Args = Step['args'];

/** To the Recorder, `visible: false` means the opposite of the rest of the step. */
function countExpectation({ operator = '>=', count = 1, visible = true }: RecordedStep): Args {
  const atLeast = (least: number, state: string) => ({ state, nth: least > 1 ? least - 1 : undefined });
  if (operator === '<=') return atLeast(count + 1, visible ? 'absent' : 'present');
  if (operator === '>=' && count > 0) return atLeast(count, visible ? 'visible' : 'hidden');
  if (operator === '==' && visible) return { count };
  if (operator === '==' && count === 0) return { state: 'present' };
  throw new NotImportable(`a count that is ${visible ? '' : 'not '}${operator} ${count} cannot be expected`);
}

function propertyExpectation(name: string, value: unknown): Args | undefined {
  if (typeof value === 'boolean' && name === 'checked') return { state: value ? 'checked' : 'unchecked' };
  if (typeof value === 'boolean' && name === 'disabled') return { state: value ? 'disabled' : 'enabled' };
  if (typeof value === 'string' && name === 'value') return { value };
  if (typeof value === 'string' && name === 'innerText') return { text: value, exact: true };
  return undefined;
}

/** Every match must have the attributes, so none may lack one. */
function attributeExpectations(context: StepContext): Args[] {
  const attributes = Object.entries(context.recorded.attributes ?? {});
  if (attributes.length === 0) return [];
  const selectors = context.selectors.filter(({ selector, isCss }) => isCss && !selector.includes(','));
  if (selectors.length === 0 || attributes.some(([name]) => !/^[a-z_][\w-]*$/i.test(name))) {
    context.leaveOut('its attributes are not checked, which needs a CSS selector and plain names');
    return [];
  }
  const [css] = selectorsIn({ ...context, selectors });
  const wanted = attributes.map(([name, value]) => `[${name}=${quote(value).replaceAll('\n', '\\a ')}]`).join('');
  return [
    { selector: css + wanted, state: 'present' },
    { selector: `${css}:not(${wanted})`, state: 'absent' },
  ];
}

export function waitForElement(context: StepContext): Step[] {
  const { visible = true, operator, count = 1, attributes, properties = {} } = context.recorded;
  const hasDetails = Object.keys({ ...attributes, ...properties }).length > 0;
  if (hasDetails && (!visible || operator === '<=' || count === 0)) {
    throw new NotImportable('attributes and properties can be expected only of elements that must be there');
  }
  const [selector] = selectorsIn(context);
  const expectations = [countExpectation(context.recorded), ...attributeExpectations(context)];
  for (const [name, value] of Object.entries(properties)) {
    const expectation = propertyExpectation(name, value);
    if (expectation) expectations.push(expectation);
    else context.leaveOut(`its property ${name} is not checked`);
    if (expectation && count > 1) context.leaveOut(`its property ${name} is checked on one element only`);
  }
  return expectations.map((args) => ({ tool: 'expect', args: { selector, ...args } }));
}

export function waitForExpression({ recorded, frame }: StepContext): Step[] {
  if (frame) throw new NotImportable('a script cannot run in a frame');
  const expression = (recorded.expression ?? '').trim().replace(/;$/, '');
  if (compileScript(expression).form !== 'expression') throw new NotImportable('its script is not an expression');
  const code = `while (!(await (${expression}\n))) await new Promise((resolve) => setTimeout(resolve, 100));`;
  return [{ tool: 'execute_javascript', args: { code, world: 'main', timeout_ms: EXPRESSION_TIMEOUT_MS } }];
}
