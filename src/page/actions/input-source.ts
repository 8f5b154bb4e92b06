import { PERSON_BINDING } from '../../core/dialogs.ts';
import { OUR_PRESSURE } from '../../core/gestures.ts';
import type { Key } from '../../core/keys.ts';
import type { Gesture } from '../protocol.ts';
import type { Activity } from './activity.ts';

/** Tells an action's own input from that of the person, who may use the page at any moment. */
export class InputSource {
  /** Who last pressed a button or a key since the action's latest gesture began. */
  #lastPressBy: 'us' | 'person' | undefined;
  #gesture: Gesture | undefined;

  constructor(
    activity: Activity,
    private readonly isNative: boolean,
  ) {
    activity.on('pointerdown', (event) => this.#notePress(event, event.pressure === OUR_PRESSURE));
    activity.on('keydown', (event) => this.#notePress(event, this.#isOurKey(event)));
  }

  #notePress(event: Event, isOurs: boolean): void {
    if (!event.isTrusted) return;
    this.#lastPressBy = isOurs ? 'us' : 'person';
    if (!isOurs && this.isNative) Reflect.get(globalThis, PERSON_BINDING)?.('');
  }

  #isOurKey(event: KeyboardEvent): boolean {
    const { keys, modifiers: held } = (this.#gesture ?? {}) as { keys?: Key[]; modifiers?: Key[] };
    if (!this.isNative) return false;
    return (keys ?? held ?? []).some(
      ({ keyCode, modifiers }) => keyCode === event.keyCode || modifiers.some((modifier) => modifier === event.key),
    );
  }

  /** The action is about to give input: a gesture, or with none a change by script. */
  begin(gesture?: Gesture): void {
    this.#gesture = gesture;
    this.#lastPressBy = undefined;
  }

  end(): void {
    this.#gesture = undefined;
  }

  /** What the page does now is the person's doing, and must not be held back. */
  get isPersonActing(): boolean {
    return this.#lastPressBy === 'person';
  }

  /** Whether a mouse event belongs to the gesture in progress. */
  isOurs(event: Event): boolean {
    return this.isNative ? event.isTrusted && this.#lastPressBy === 'us' : !event.isTrusted;
  }
}
