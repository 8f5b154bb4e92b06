import { attribute, flatChildrenOf, is, isElement, isText, matches, selfAndAncestorsOf } from '../dom/nodes.ts';
import { library } from './library.ts';

const NATIVE_TOGGLE = 'input[type=checkbox], input[type=radio]';
const FIELD = 'input, select, textarea, [role=checkbox], [role=switch], [role=radio]';
const MAX_DEPTH = 50;

function tidy(text: string): string {
  const lines = text.replaceAll('\u00a0', ' ').split('\n');
  return lines
    .map((line) => line.trimEnd())
    .filter(Boolean)
    .join('\n')
    .trim();
}

/** A page draws its own box over a transparent native one. */
function isShownToggle(element: Element): boolean {
  if (!matches(element, NATIVE_TOGGLE)) return false;
  const { display, visibility } = library.styleOf(element);
  return display !== 'none' && visibility === 'visible';
}

function valueOfField(field: Element): string {
  if (!library.isVisible(field) && !isShownToggle(field)) return '';
  if (is(field, 'select')) return [...field.selectedOptions].map((option) => option.label).join(', ');
  const isChecked = library.checkedStateOf(field);
  if (isChecked === null) return library.maskedValueOf(field) ?? '';
  return `${isChecked} ${library.visibleTextOf(field)}`;
}

/** Reads the cells under one element, as the page is at this moment. */
export class CellReader {
  /** The elements that have a field in them. Only these need to be taken apart. */
  readonly #holders = new Set<Element>();

  constructor(top: Element) {
    for (const field of library.selectEverywhere(FIELD, top)) {
      for (const holder of selfAndAncestorsOf(field)) {
        if (this.#holders.has(holder)) break;
        this.#holders.add(holder);
      }
    }
  }

  /** What a person reads in the element, with each field's value in its place. */
  textOf(element: Element): string {
    return tidy(this.#rawTextOf(element, 0));
  }

  /** A cell that shows only a picture, such as a tick or a flag, is known by the picture's description. */
  textOrPictureOf(cell: Element): string {
    const text = this.textOf(cell);
    if (text) return text;
    const pictures = library.selectEverywhere('img[alt], [role=img][aria-label]', cell).filter(library.isVisible);
    const names = pictures.map((picture) => attribute(picture, 'alt') ?? attribute(picture, 'aria-label'));
    return library.withoutPasswords(tidy(names.join(' ')));
  }

  /** The drawn children, or none for a field, whose value is read whole. */
  childrenOf(element: Element): Node[] {
    const drawn = [...library.drawnChildrenOf(element)];
    if (!this.#holders.has(element)) return drawn;
    if (matches(element, FIELD)) return [];
    const toggles = flatChildrenOf(element).filter((child) => isElement(child) && isShownToggle(child));
    const isOpen = !matches(element, 'details:not([open])');
    return [...toggles.filter((toggle) => isOpen && !drawn.includes(toggle)), ...drawn];
  }

  #rawTextOf(element: Element, depth: number): string {
    if (!this.#holders.has(element) || depth > MAX_DEPTH) return library.visibleTextOf(element);
    if (matches(element, FIELD)) return valueOfField(element);
    if (library.isInHiddenSubtree(element)) return '';
    const pieces = this.childrenOf(element).map((child) =>
      isText(child)
        ? library.shownTextOf(child, element).replace(/\s+/g, ' ')
        : this.#rawTextOf(child as Element, depth + 1),
    );
    const words = pieces.map((piece) => piece.trim()).filter(Boolean);
    return library.withoutPasswords(words.join(' '));
  }
}
