import { readFileSync } from 'node:fs';
import type { PageInspector } from './browser.ts';

type Control = { names: string[]; html: string };
export type Visible = { texts: string[]; controls: Control[] };

const SCRIPT = readFileSync(new URL('visible.js', import.meta.url), 'utf8');

/** Drops spacing and case, which depend on the page's CSS. */
const normalize = (text: string) => text.replace(/[\s\p{Cf}]/gu, '').toLowerCase();

export const readVisible = (inspector: PageInspector): Promise<Visible> => inspector.read(SCRIPT);

/** Text that the page shows more often than the snapshot holds it. */
export function missingTexts({ texts }: Visible, snapshot: string) {
  const held = normalize(snapshot);
  const searchFrom = new Map<string, number>();
  return texts.filter((text) => {
    const wanted = normalize(text);
    const index = held.indexOf(wanted, searchFrom.get(wanted));
    if (index >= 0) searchFrom.set(wanted, index + wanted.length);
    return index < 0;
  });
}

/** Controls that have no line of their own, with a ref and one of their names, in a snapshot of ours. */
export function missingControls({ controls }: Visible, snapshot: string) {
  const lines = [...snapshot.matchAll(/\[e\d+\] \w+(.*)/g)].map(([, wording]) => normalize(wording));
  function claim(isMatch: (line: string) => boolean) {
    const index = lines.findIndex(isMatch);
    if (index >= 0) lines.splice(index, 1);
    return index >= 0;
  }
  // The surest matches come first, so that a short name cannot take the line of a longer one.
  const inexact = controls.filter(({ names }) => !claim((line) => names.some((name) => line === normalize(name))));
  const longestName = ({ names }: Control) => Math.max(0, ...names.map((name) => name.length));
  return inexact
    .toSorted((a, b) => longestName(b) - longestName(a))
    .filter(({ names }) => !claim((line) => names.length === 0 || names.some((name) => line.includes(normalize(name)))))
    .map(({ html }) => html);
}
