import type { Dialog } from '../../core/dialogs.ts';
import { onMessage } from '../scripts/main-world.ts';

/** What the page has asked of the browser. It goes with the next reply, since the page may be gone by a later one. */
export interface Notices {
  dialogs: Dialog[];
  notes: string[];
  /** What the page is still waiting for the browser to grant. */
  awaited: string[];
}

const MAX_NOTES = 5;

let dialogs: Dialog[] = [];
const notes = new Set<string>();
const awaited = new Map<string, string>();

export function noteDialog(dialog: Dialog): void {
  dialogs.push(dialog);
}

export function addNotice(note: string): void {
  if (notes.size < MAX_NOTES) notes.add(note);
}

export function noteAwaited(subject: string, answeredEvent: string): void {
  awaited.set(answeredEvent, subject);
  onMessage(answeredEvent, () => awaited.delete(answeredEvent), true);
}

export function takeNotices(): Notices | undefined {
  if (dialogs.length + notes.size + awaited.size === 0) return undefined;
  const taken = { dialogs, notes: [...notes], awaited: [...new Set(awaited.values())] };
  dialogs = [];
  notes.clear();
  return taken;
}
