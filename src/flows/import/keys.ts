import { MODIFIERS } from '../../core/keys.ts';
import { parseChord } from '../../tab/keyboard.ts';
import type { Step } from '../format.ts';
import { NotImportable, type RecordedStep } from './format.ts';

const isModifier = (key: string) => MODIFIERS.some((modifier) => modifier === key);
const isKeyStep = ({ type }: RecordedStep) => type === 'keyDown' || type === 'keyUp';

/** Turns the Recorder's separate `keyDown` and `keyUp` steps into whole presses. */
export class RecordedKeys {
  readonly #down = new Set<string>();

  constructor(private readonly steps: RecordedStep[]) {}

  get heldModifiers(): string[] {
    return [...this.#down].filter(isModifier);
  }

  press(index: number, key: string, leaveOut: (reason: string) => void): Step[] {
    const later = this.steps.slice(index + 1);
    const distance = later.findIndex((step) => isKeyStep(step) && step.key === key);
    const isReleased = later[distance]?.type === 'keyUp';
    const chord = [...this.heldModifiers.filter((held) => held !== key), key].join('+');
    const pressing = [{ tool: 'press_key', args: { key: chord } }];
    if (isModifier(key)) {
      // A key that is held repeats its keyDown.
      if (distance === 0 && !isReleased) return [];
      if (!isReleased) throw new NotImportable(`${key} is never released, as after a switch of windows`);
      this.#down.add(key);
      return distance === 0 ? pressing : [];
    }
    this.#down.add(key);
    parseChord(chord, false);
    const spansOthers = isReleased && later.slice(0, distance).some(({ type }) => /click|hover|scroll/i.test(type));
    if (spansOthers) leaveOut(`${key} is pressed, but not held during the steps that follow`);
    return pressing;
  }

  release(index: number, key: string): Step[] {
    // The Recorder folds typing into a `change`, and leaves the keyUp of its letters behind.
    const endsTyping = this.steps.slice(0, index).findLast(({ type }) => type !== 'keyUp')?.type === 'change';
    if (this.#down.delete(key) || endsTyping) return [];
    throw new NotImportable('a key that was not pressed cannot be released');
  }
}
