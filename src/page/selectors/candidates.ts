import { distance } from 'fastest-levenshtein';
import { parseSelector } from '../../core/selectors.ts';
import { cut } from '../../core/text.ts';
import { shownNameOf } from '../dom/icons.ts';
import { isShown } from '../dom/names.ts';
import { attribute } from '../dom/nodes.ts';
import { isControl, roleOf } from '../dom/roles.ts';
import { selectEverywhere } from '../dom/roots.ts';
import { renderControl } from '../outline/lines.ts';

const MAX_CANDIDATES = 5;
const MAX_COMPARED = 1_500;
const MIN_SIMILARITY = 0.3;

const lettersOf = (text: string) =>
  cut(text, 80)
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, '');

function similarity(wanted: string, found: string): number {
  if (!wanted || !found) return 0;
  const byEdits = 1 - distance(wanted, found) / Math.max(wanted.length, found.length);
  const isPart = found.length > 2 && (wanted.includes(found) || found.includes(wanted));
  return isPart ? Math.max(byEdits, 0.7) : byEdits;
}

export function shownControls(top: Document | Element, limit?: number): Element[] {
  return selectEverywhere('a[href], button, input, select, textarea, summary, [role], [contenteditable]', top)
    .slice(0, limit)
    .filter((element) => isControl(element) && isShown(element));
}

/** Outline lines of the controls that come closest to what a selector asked for. */
export function nearestCandidates(selector: string): string[] {
  const part = parseSelector(selector).at(-1);
  const wanted = lettersOf((part?.engine === 'role' ? part.name : part?.value) ?? '');
  const controls = shownControls(document, MAX_COMPARED);

  const scoreOf = (element: Element) => {
    const attributes = ['id', 'name', 'placeholder', 'data-testid', 'class'].map(
      (name) => attribute(element, name) ?? '',
    );
    const best = Math.max(...[shownNameOf(element), ...attributes].map((text) => similarity(wanted, lettersOf(text))));
    return part?.engine === 'role' && roleOf(element) === part.value ? best + MIN_SIMILARITY : best;
  };
  return controls
    .map((element) => ({ element, score: scoreOf(element) }))
    .filter(({ score }) => score >= MIN_SIMILARITY || controls.length <= MAX_CANDIDATES)
    .sort((a, b) => b.score - a.score)
    .slice(0, MAX_CANDIDATES)
    .map(({ element }) => renderControl(element));
}
