import { ToolError } from '../../core/errors.ts';
import { abbreviate } from '../../core/text.ts';
import { parseDocument, readJsonFile } from '../documents.ts';
import type { Step } from '../format.ts';
import { escapeVariables } from '../variables.ts';
import { NotImportable, RECORDING, type RecordedStep, type StepContext, unknownFieldsOf } from './format.ts';
import { RecordedKeys } from './keys.ts';
import { selectorsIn, translateSelectors } from './selectors.ts';
import { type Place, RecordedTargets } from './targets.ts';
import { waitForElement, waitForExpression } from './waits.ts';

const MAX_FALLBACKS = 4;
const MAX_TIMEOUT_MS = 30_000;
const BUTTONS = new Map([
  ['primary', undefined],
  ['auxiliary', 'middle'],
  ['secondary', 'right'],
]);
/** A click does the same anywhere on these, and their middle is still there when their size changes. */
const PLAIN_CONTROL = /^role=(?!heading)|(?:^|[\s>])(?:a|button|label|select|option|summary)(?:[.#:[][^\s>]*)?$/;

function action(tool: string, context: StepContext, args: object = {}): Step {
  const [selector, ...others] = selectorsIn(context);
  return {
    tool,
    args: { selector, ...args },
    fallbacks: others.length > 0 ? others.slice(0, MAX_FALLBACKS) : undefined,
  };
}

function entersField({ recorded, next }: Pick<StepContext, 'recorded' | 'next'>): boolean {
  const isSameElement = String(next?.selectors?.[0]) === String(recorded.selectors?.[0]);
  return recorded.type === 'change' || (next?.type === 'change' && isSameElement);
}

function pointOf(context: StepContext): object {
  const { offsetX: x, offsetY: y } = context.recorded;
  const isPlain = entersField(context) || context.selectors.some(({ selector }) => PLAIN_CONTROL.test(selector));
  if (x === undefined || y === undefined || isPlain) return {};
  if (x >= 0 && y >= 0) return { x, y };
  context.leaveOut('its offset is outside the element, so the middle is clicked');
  return {};
}

function click(context: StepContext, modifiers: string[]): Step {
  const { type, button = 'primary', deviceType = 'mouse', duration } = context.recorded;
  if (!BUTTONS.has(button)) throw new NotImportable(`the ${button} button cannot be pressed`);
  if (deviceType !== 'mouse') context.leaveOut(`it is made with the mouse, not by ${deviceType}`);
  if (duration) context.leaveOut(`the button is released at once, not after ${duration} ms`);
  return action('click', context, {
    ...pointOf(context),
    button: BUTTONS.get(button),
    click_count: type === 'click' ? undefined : 2,
    modifiers: modifiers.length > 0 ? modifiers : undefined,
  });
}

/** The Recorder keeps where a scroll ended, and a flow's scroll says how far to go. */
function scroll(context: StepContext): Step[] {
  const { x, y, selectors } = context.recorded;
  if (x) context.leaveOut('a flow cannot scroll sideways');
  const selector = selectors?.length ? selectorsIn(context)[0] : context.frame;
  const moves = [{ direction: 'top' }, ...(y ? [{ direction: 'down', amount: y }] : [])];
  return moves.map((move) => ({ tool: 'scroll', args: { selector, ...move } }));
}

class Importer {
  readonly steps: Step[] = [];
  readonly leftOut: string[] = [];
  readonly #keys: RecordedKeys;
  readonly #targets: RecordedTargets;

  constructor(
    private readonly recording: { steps: RecordedStep[]; timeout?: number; selectorAttribute?: string },
    private readonly settingThatBlocksScripts?: string,
  ) {
    this.#keys = new RecordedKeys(recording.steps);
    this.#targets = new RecordedTargets(recording.steps, this.steps);
  }

  #convert(context: StepContext, index: number, place: Place): Step[] {
    const { type, key = '', url = '', value = '' } = context.recorded;
    switch (type) {
      case 'navigate': {
        if (!/^(?:https?|file):/.test(url)) throw new NotImportable('only http, https and file addresses open');
        const opensTab = this.steps.length === 0 || ('isNew' in place && place.isNew);
        return [{ tool: 'open_url', args: { url, new_tab: opensTab ? undefined : false } }];
      }
      case 'click':
      case 'doubleClick':
        return [click(context, this.#keys.heldModifiers)];
      case 'hover':
        return [action('hover', context)];
      case 'change':
        return [action('fill', context, { value })];
      case 'keyDown':
        return this.#keys.press(index, key, context.leaveOut);
      case 'keyUp':
        return this.#keys.release(index, key);
      case 'scroll':
        return scroll(context);
      case 'waitForElement':
        return waitForElement(context);
      case 'waitForExpression':
        if (!this.settingThatBlocksScripts) return waitForExpression(context);
        throw new NotImportable(`it needs a script, which ${this.settingThatBlocksScripts} rules out`);
      case 'close':
        return [{ tool: 'close_tab', args: {} }];
      default:
        throw new NotImportable('flows have no such step');
    }
  }

  #import(recorded: RecordedStep, index: number, leaveOut: StepContext['leaveOut']): void {
    const { type, assertedEvents = [], timeout = this.recording.timeout } = recorded;
    if (type === 'customStep') throw new NotImportable(`only its own extension can run ${recorded.name}`);
    if (type === 'setViewport' || type === 'emulateNetworkConditions') {
      const wanted = type === 'setViewport' ? `width ${recorded.width} and height ${recorded.height}` : 'a network';
      throw new NotImportable(`run the flow in an environment whose emulate has ${wanted}`);
    }
    const place = this.#targets.placeOf(recorded);
    const next = this.recording.steps[index + 1];
    const frames = [place.frame, recorded.frame?.length && `frame=${recorded.frame.join('.')}`].filter(Boolean);
    const preferences = { attribute: this.recording.selectorAttribute, isField: entersField({ recorded, next }) };
    const selectors = translateSelectors(recorded, preferences);
    const context = { recorded, next, frame: frames.join(' >> ') || undefined, selectors, leaveOut };
    const steps = this.#convert(context, index, place).map(escapeVariables);

    for (const event of assertedEvents) {
      if (event.type !== 'navigation') leaveOut(`its ${event.type} event is not awaited`);
      else if (type !== 'navigate' && type !== 'close') steps.push({ tool: 'wait_for_load', args: {} });
    }
    for (const field of unknownFieldsOf(recorded)) leaveOut(`its field ${field} is not known`);
    if (timeout && timeout > MAX_TIMEOUT_MS) leaveOut(`it waits ${MAX_TIMEOUT_MS} ms at most, not ${timeout}`);
    for (const { tool, args } of steps) {
      if (timeout && tool !== 'close_tab') args.timeout_ms = Math.min(timeout, MAX_TIMEOUT_MS);
    }
    this.#targets.append(steps, place, recorded);
  }

  add(recorded: RecordedStep, index: number): void {
    const leaveOut = (reason: string) => {
      this.leftOut.push(abbreviate(`steps[${index}] (${recorded.type}): ${reason}.`, 300));
    };
    try {
      this.#import(recorded, index, leaveOut);
    } catch (error) {
      if (!(error instanceof NotImportable || error instanceof ToolError)) throw error;
      leaveOut(error.message.split(/\.(?: |$)/)[0] ?? '');
    }
  }
}

/** Reads what the Recorder panel of Chrome DevTools exports as JSON. What a flow cannot do is named in `leftOut`. */
export async function readRecording(path: string, settingThatBlocksScripts?: string) {
  const recording = parseDocument(RECORDING, await readJsonFile(path), `${path}, as a Chrome DevTools recording,`);
  const importer = new Importer(recording, settingThatBlocksScripts);
  for (const [index, recorded] of recording.steps.entries()) importer.add(recorded, index);
  const unknown = Object.keys(recording).filter((field) => !Object.hasOwn(RECORDING.shape, field));
  const leftOut = [...unknown.map((field) => `The field ${abbreviate(field, 100)} is not known.`), ...importer.leftOut];
  return { title: recording.title, steps: importer.steps, leftOut };
}
