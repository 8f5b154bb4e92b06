export const MODIFIERS = ['Alt', 'Control', 'Meta', 'Shift'] as const;
export type Modifier = (typeof MODIFIERS)[number];

/** One key press, with the modifiers held during it. */
export interface Key {
  key: string;
  code: string;
  keyCode: number;
  /** What the press types, if anything. */
  text?: string;
  modifiers: Modifier[];
  /** The editing command that the platform binds to the press, if any. */
  command?: string;
}
