import { abbreviate } from '../../core/text.ts';
import { MAX_KEPT_CHARS } from '../../drivers/log.ts';
import { Detector } from '../../privacy/detect.ts';
import { Masker } from '../../privacy/masker.ts';
import type { Session } from '../../session/session.ts';
import { safeText } from './observing.ts';

/** A credential that the end of the kept text goes through is not recognised, so nothing this near to it is shown. */
const UNSAFE_END_CHARS = 6_000;

export type NamedValue = [name: string, value: string];

/**
 * Finds the credentials in a site's bodies, messages or stored values. Gives a function that masks each of them
 * wherever it appears in a text, and then cuts that text.
 */
export async function presenterOf(session: Session, values: NamedValue[], knownCredentials: string[]) {
  const found = new Set(knownCredentials);
  const detector = new Detector((value) => found.add(value));
  for (const [name, value] of values) detector.pair(name, value.slice(0, MAX_KEPT_CHARS));
  await detector.lint();
  const masker = new Masker([...found]);
  return (whole: string, maxChars: number) => {
    const masked = safeText(session, whole.slice(0, MAX_KEPT_CHARS), (text) => masker.mask(text));
    const safeChars = whole.length < MAX_KEPT_CHARS ? masked.length : Math.max(masked.length - UNSAFE_END_CHARS, 0);
    const shownChars = Math.min(safeChars, maxChars);
    return { text: abbreviate(masked, shownChars), isCut: shownChars < masked.length };
  };
}
