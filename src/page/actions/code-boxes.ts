import { isSensitive, isTextField, markSensitive } from '../dom/fields.ts';
import { is, parentOf, rectOf, selectAll } from '../dom/nodes.ts';
import { withoutSeparators } from './compare-values.ts';

const MAX_BOXES = 16;
const MAX_WRAPPERS = 3;
const MAX_BOX_WIDTH_PX = 100;

/** The text input and those that follow it in its group, over which a page may spread one code. */
function boxesFrom(field: Element): HTMLInputElement[] {
  let group = is(field, 'input') && isTextField(field) ? parentOf(field) : undefined;
  for (let level = 0; group && level < MAX_WRAPPERS; level++, group = parentOf(group)) {
    const inputs = selectAll<HTMLInputElement>(group, 'input:not([type=hidden])');
    const start = inputs.indexOf(field as HTMLInputElement);
    if (start >= 0 && inputs.length > 1) return inputs.slice(start, start + MAX_BOXES).filter(isTextField);
  }
  return [];
}

/** Whether the input is made for a few characters. */
export function isBox(element: Element): boolean {
  return is(element, 'input') && (element.maxLength === 1 || rectOf(element).width <= MAX_BOX_WIDTH_PX);
}

/** Whether the input is one of several boxes that stand side by side. */
export function isNextBox(field: Element, next: Element): boolean {
  return isBox(field) && isBox(next) && boxesFrom(field)[1] === next;
}

/** Sees what became of a value that was entered into the first of several boxes. */
export class CodeBoxes {
  readonly #before: Map<HTMLInputElement, string>;
  readonly #code: string;

  constructor(
    private readonly first: Element,
    private readonly wanted: string,
  ) {
    this.#before = new Map(boxesFrom(first).map((box) => [box, box.value]));
    this.#code = withoutSeparators(wanted);
  }

  /** The boxes that hold the start of the code between them, if the page has changed more than the first. */
  #holders(): HTMLInputElement[] {
    const holders: HTMLInputElement[] = [];
    let held = '';
    for (const box of this.#before.keys()) {
      const part = withoutSeparators(box.value);
      if (!part || !this.#code.startsWith(part, held.length)) break;
      held += part;
      holders.push(box);
    }
    const isSpread = holders.slice(1).some((box) => box.value !== this.#before.get(box) || isBox(box));
    if (isSpread && isSensitive(this.first)) holders.forEach(markSensitive);
    return isSpread ? holders : [];
  }

  /** How many boxes hold the whole code between them, or 0 if they do not. */
  get spreadCount(): number {
    const holders = this.#holders();
    return withoutSeparators(holders.map((box) => box.value).join('')) === this.#code ? holders.length : 0;
  }

  /** A character for each box, if the first took only one and there are just as many boxes as characters. */
  get singleCharacters(): [HTMLInputElement, string][] {
    const boxes = [...this.#before.keys()];
    const end = boxes.findIndex((box) => !isBox(box));
    const row = end < 0 ? boxes : boxes.slice(0, end);
    const characters = [...this.wanted.replace(/[\s-]/g, '')];
    if (row.length < 2 || row[0]?.value.length !== 1 || row.length !== characters.length) return [];
    if (isSensitive(this.first)) row.forEach(markSensitive);
    return row.map((box, index) => [box, characters[index] ?? '']);
  }

  /** The other boxes that got a part of the code, with what each held before. */
  get spilled(): [HTMLInputElement, string][] {
    const holders = this.#holders().slice(1);
    return [...this.#before].filter(([box, before]) => holders.includes(box) && box.value !== before);
  }
}
