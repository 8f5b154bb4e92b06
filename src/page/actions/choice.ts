import { foldSpace } from '../../core/text.ts';
import { rawValueOf } from '../dom/fields.ts';
import { iconOf } from '../dom/icons.ts';
import {
  ancestorOf,
  flatChildrenOf,
  is,
  isAttached,
  isElement,
  matches,
  renderedTextOf,
  selectAll,
  textContentOf,
} from '../dom/nodes.ts';
import { isVisible } from '../dom/visibility.ts';
import { describeOption } from './options.ts';

/** A drop-down shows its choice in itself, or in what is at most this many levels around it. */
const LEVELS = 3;
const MARKED = '[aria-selected=true], [aria-checked=true]';
const TICK = /^(?:check|check ?mark|tick)$/;

/** A chip is often its name and a cross. */
const plain = (text: string) => foldSpace(text.replace(/[×✕✖]/g, '')).toLowerCase();

/** Each text below a node, and each value that a form would send from there. */
function piecesIn(node: Node, skipped: Set<Element>): string[] {
  if (!isElement(node)) return node.nodeType === Node.TEXT_NODE ? [plain(textContentOf(node))] : [];
  if (skipped.has(node) || matches(node, '[role=listbox], [role=option], [aria-live], script, style')) return [];
  if (is(node, 'select')) return [...node.selectedOptions].flatMap(({ value, label }) => [value, label].map(plain));
  if (is(node, 'input')) return node.type === 'hidden' ? node.value.split(',').map(plain) : [];
  return flatChildrenOf(node).flatMap((child) => piecesIn(child, skipped));
}

export function isMarked(option: Element): boolean {
  return matches(option, MARKED) || selectAll(option, ':checked, [aria-checked=true]').length > 0;
}

/** Only a tick that comes or goes is proof, since one may be the picture of an option such as "Done". */
function showsTick(option: Element): boolean {
  return selectAll(option, 'svg, i').some((icon) => TICK.test(iconOf(icon)) && isVisible(icon));
}

/** Judges a click on an option by what the drop-down shows of that option before and after it. */
export class Choice {
  readonly #text: string;
  /** The option's label and value, and each part of its label that no other option has. */
  readonly #names: Set<string>;
  readonly #otherLabels: string[];
  readonly #options: Set<Element>;
  readonly #wasMarked: boolean;
  readonly #hadTick: boolean;
  readonly #mentionsBefore: number;

  constructor(
    widget: Element,
    private readonly option: Element,
    options: Element[],
  ) {
    const partsOf = (each: Element) => flatChildrenOf(each).flatMap((child) => piecesIn(child, new Set()));
    const others = options.filter((other) => other !== option);
    const shared = new Set(others.flatMap(partsOf));
    const { text, value } = describeOption(option);
    const names = [plain(text), plain(value), ...partsOf(option).filter((part) => !shared.has(part))];
    this.#text = text;
    this.#names = new Set(names.filter(Boolean));
    this.#otherLabels = others.map((other) => plain(describeOption(other).text));
    this.#options = new Set(options);
    this.#wasMarked = isMarked(option);
    this.#hadTick = showsTick(option);
    this.#mentionsBefore = this.#shownAround(widget).mentions;
  }

  #shownAround(widget: Element) {
    const holder = ancestorOf(widget, LEVELS);
    const pieces = piecesIn(holder, this.#options);
    return { mentions: pieces.filter((piece) => this.#names.has(piece)).length, text: pieces.join(' ') };
  }

  /** "JavaScript" contains "Java", but is no sign of it where the list has both. */
  #isNamedIn(shown: string): boolean {
    const label = plain(this.#text);
    const longer = this.#otherLabels.filter((other) => other !== label && other.includes(label));
    return longer.reduce((rest, other) => rest.replaceAll(other, ''), plain(shown)).includes(label);
  }

  /** A field may hold only the start of a label, such as a name without its description. */
  #isHeldAs(value: string): boolean {
    if (this.#names.has(plain(value)) || this.#isNamedIn(value)) return true;
    return this.#text.startsWith(value) && !this.#otherLabels.includes(plain(value));
  }

  /**
   * `cleared` means that the option had been chosen already, and that the click undid that. `unproven` means that its
   * name is shown near the drop-down, but was before too, or is part of a sentence, which may as well be a refusal.
   */
  verdict(widget: Element, wasTyped: boolean): 'chosen' | 'cleared' | 'unproven' | 'refused' {
    const { option } = this;
    if (isAttached(option) && isMarked(option)) return 'chosen';
    const isStillOpen = isAttached(option) && isVisible(option);
    if (isStillOpen && showsTick(option) !== this.#hadTick) return this.#hadTick ? 'cleared' : 'chosen';
    const after = this.#shownAround(widget);
    if (after.mentions > this.#mentionsBefore) return 'chosen';
    if (after.mentions < this.#mentionsBefore) return 'cleared';
    if (matches(widget, '[role=listbox]')) return 'refused';

    const value = foldSpace(rawValueOf(widget) ?? '');
    if (value && this.#isHeldAs(value)) return wasTyped && isStillOpen ? 'refused' : 'chosen';
    if (isStillOpen) return after.mentions > 0 ? 'unproven' : 'refused';
    if (this.#isNamedIn(renderedTextOf(widget))) return 'chosen';
    if (!is(widget, 'input') || !this.#isNamedIn(after.text)) return 'refused';
    return this.#wasMarked ? 'chosen' : 'unproven';
  }
}
