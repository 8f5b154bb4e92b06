import type { Key } from './keys.ts';

/**
 * The pressure of a mouse button that we hold down through DevTools. A mouse reports exactly 0.5, so this tells our
 * press from the person's, wherever on the page it lands.
 */
export const OUR_PRESSURE = 0.5 + 2 ** -12;

const MS_PER_STEP = 40;
const INSERTED_CHARS_PER_MS = 25;

type GestureParts = { kind: string; keys?: Key[]; path?: unknown[]; text?: string };

/** How much longer than a click a gesture of real input may take. */
export function extraTimeFor({ keys = [], path = [], text = '' }: GestureParts): number {
  return (keys.length + path.length) * MS_PER_STEP + text.length / INSERTED_CHARS_PER_MS;
}
