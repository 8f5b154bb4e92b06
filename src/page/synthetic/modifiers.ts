import type { Key, Modifier } from '../../core/keys.ts';

let held: Modifier[] = [];

export function modifierInit(modifiers = held): EventModifierInit {
  return {
    altKey: modifiers.includes('Alt'),
    ctrlKey: modifiers.includes('Control'),
    metaKey: modifiers.includes('Meta'),
    shiftKey: modifiers.includes('Shift'),
  };
}

/** Some pages read a mouse event's flags, and others follow the keys themselves, so both are given. */
export function whileHolding(keys: Key[], fireKey: (type: string, key: Key) => void, gesture: () => void): void {
  for (const key of keys) fireKey('keydown', key);
  held = keys.at(-1)?.modifiers ?? [];
  try {
    gesture();
  } finally {
    held = [];
    for (const key of keys.toReversed()) fireKey('keyup', { ...key, modifiers: key.modifiers.slice(0, -1) });
  }
}
