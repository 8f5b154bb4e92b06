import { cached, memoized } from './cache.ts';
import {
  attribute,
  is,
  isLaidOut,
  matches,
  nextElementOf,
  parentOf,
  previousElementOf,
  rectOf,
  renderedTextOf,
  selectAll,
} from './nodes.ts';
import { hasEditContext } from './roles.ts';
import { selectEverywhere } from './roots.ts';
import { isVisible, layoutOf, styleOf } from './visibility.ts';

/*
 * Most code editors and terminals draw their text on a surface, and take their keys through an element that nobody
 * sees: a text area, or an element with an `EditContext`. That element is the field, and its surface is what is shown.
 */

const MIN_SURFACE_PX = 10;
/** A form's traps for robots, and the copies by which text areas are measured, are unseen too. */
const KEY_RECEIVER = 'textarea:not([name], [tabindex="-1"], [aria-hidden=true])';

function hasRoomToDraw(element: Element): boolean {
  const { width, height } = rectOf(element);
  return width >= MIN_SURFACE_PX && height >= MIN_SURFACE_PX;
}

function isKeptOutOfSight(input: Element): boolean {
  if (!/absolute|fixed/.test(layoutOf(input).position) || !isLaidOut(input)) return false;
  const { visibility, zIndex } = styleOf(input);
  return visibility === 'visible' && (!isVisible(input) || Number(zIndex) < 0);
}

/** Where the text is drawn that an unseen element takes. */
export const surfaceOf = memoized((input: Element): Element | undefined => {
  const takesKeys = is(input, 'textarea') ? matches(input, KEY_RECEIVER) : hasEditContext(input);
  if (!takesKeys || !isKeptOutOfSight(input)) return undefined;
  let surface = parentOf(input);
  for (let level = 0; surface && level < 2 && !hasRoomToDraw(surface); level++) surface = parentOf(surface);
  if (surface && matches(surface, 'html, body, form')) {
    surface = [previousElementOf(input), nextElementOf(input)].find((each) => each && is(each, 'canvas')) ?? undefined;
  }
  return surface && hasRoomToDraw(surface) && isVisible(surface) ? surface : undefined;
});

/** The field of every surface in the page. */
export const fieldsBySurface = cached(() => {
  const fields = new Map<Element, Element>();
  for (const field of selectEverywhere('textarea, [role=textbox]')) {
    const surface = surfaceOf(field);
    if (surface) fields.set(surface, field);
  }
  return fields;
});

/** Whether the element is the field of a surface, or a second text area that the editor hides beside it. */
export function isBehindSurface(element: Element): boolean {
  if (surfaceOf(element)) return true;
  const holder = matches(element, 'textarea[aria-hidden=true]') ? parentOf(element) : undefined;
  return holder !== undefined && fieldsBySurface().has(holder);
}

/** A terminal takes the key for "select all" as a command. Only its name tells it from an editor before that is sent. */
export function isTerminal(field: Element): boolean {
  const surface = surfaceOf(field);
  const names = surface && [attribute(field, 'aria-label'), attribute(field, 'class'), attribute(surface, 'class')];
  return names !== undefined && /\b(?:xterm|terminal)\b/i.test(names.join(' '));
}

/** Whether what the field shows is a picture, of which no script can read the text. */
export function isDrawnOnCanvas(field: Element): boolean {
  const surface = surfaceOf(field);
  return surface !== undefined && selectAll(surface, 'canvas').some(isVisible) && !renderedTextOf(surface).trim();
}

/** Whether the field's keys may go to something other than text, such as a game, a remote desktop or a spreadsheet. */
export function mayNotHoldText(field: Element): boolean {
  const surface = surfaceOf(field) ?? field;
  const others = 'canvas, video, table, [role=grid]';
  return matches(surface, others) || selectAll(surface, others).length > 0;
}
