import { excerpt } from '../../core/excerpt.ts';
import { foldSpace } from '../../core/text.ts';
import { copiedTextOf, isEditor, mayDrawInPart } from '../dom/editors.ts';
import { checkedStateOf, disabledReasonOf, fieldKindOf, isReadOnly, maskedValueOf } from '../dom/fields.ts';
import { shownNameOf } from '../dom/icons.ts';
import { nameOf } from '../dom/names.ts';
import { attribute, is, matches, parentOf, selectAll, tagOf } from '../dom/nodes.ts';
import { roleOf, TOGGLE_ROLES } from '../dom/roles.ts';
import { isDrawnOnCanvas, isTerminal } from '../dom/surfaces.ts';
import { visibleTextOf } from '../dom/text.ts';
import { virtualRowsStateOf } from './grids.ts';
import { refFor } from './refs.ts';
import { isSemanticRow, neighboursOf } from './rows.ts';

const MAX_VALUE_CHARS = 300;
/** An editor's copied text stands for all the lines that it draws. */
const MAX_DOCUMENT_CHARS = 4_000;
const MAX_OPTIONS = 12;
const HAS_STATE = ':not(a), [aria-expanded], [aria-pressed], [aria-selected], [aria-current]';

export interface Line {
  depth: number;
  /** The element that the line stands for, or that holds its text. */
  element: Element;
  /** Plain text has none. */
  role?: string;
  name: string;
  /** The value and the states, ready to append. */
  detail: string;
  isActionable: boolean;
  /** It shows no words, although the line may have a name. */
  isIcon?: boolean;
  parent?: Line;
  /** The lines of the row that this one is in, itself included. */
  row?: Line[];
}

/** A value that is another option's label is shown, because a call that gives that label would choose this option. */
function optionsOf(select: HTMLSelectElement): string {
  const options = [...select.options].map(({ label, value }) => ({ label: foldSpace(label), value }));
  const allLabels = new Set(options.map(({ label }) => label));
  const labels = options
    .slice(0, MAX_OPTIONS)
    .map(({ label, value }) =>
      value && value !== label && allLabels.has(value) ? `${label} (value ${value})` : label,
    );
  const rest = select.options.length - labels.length;
  return `options: ${labels.join(' | ')}${rest > 0 ? ` | +${rest} more` : ''}`;
}

/** A drop-down that holds its own list does not have that list as its value while it is open. */
function textBesideList(combobox: Element): string {
  const [list] = selectAll(combobox, '[role=listbox]');
  const listText = list ? foldSpace(visibleTextOf(list)) : '';
  return foldSpace(foldSpace(visibleTextOf(combobox)).replace(listText, ''));
}

function displayedValueOf(element: Element, role: string): string | null {
  if (is(element, 'select')) return [...element.selectedOptions].map((option) => option.label).join(', ');
  if (is(element, 'input') && element.type === 'file') {
    return [...(element.files ?? [])].map((file) => file.name).join(', ');
  }
  if (role === 'button' || role === 'option' || role === 'link' || TOGGLE_ROLES.has(role)) return null;
  const showsItsText = role === 'combobox' && fieldKindOf(element) === undefined;
  return showsItsText ? textBesideList(element) : maskedValueOf(element);
}

function expandedStateOf(element: Element): string | null {
  const details = is(element, 'summary') ? parentOf(element) : undefined;
  return details && is(details, 'details') ? String(details.open) : attribute(element, 'aria-expanded');
}

/** A title outranks the placeholder as a field's name, although it is the placeholder that a person reads. */
function hidesPlaceholder(field: Element, placeholder: string): boolean {
  return nameOf(field) === attribute(field, 'title') && nameOf(field) !== placeholder;
}

function statesOf(element: Element, role: string, mayBeDisabled: boolean): string[] {
  const states: string[] = [];
  const add = (state: string, applies: unknown) => applies && states.push(state);
  const isField = fieldKindOf(element) !== undefined;
  const placeholder = isField ? foldSpace(attribute(element, 'placeholder') ?? '') : '';
  if (is(element, 'input')) {
    add(element.type, /^(?:password|file|date|time|datetime-local|month|week|color)$/.test(element.type));
  }
  if (TOGGLE_ROLES.has(role)) {
    const isMixed = matches(element, '[type=checkbox]:indeterminate, [aria-checked=mixed]');
    states.push(isMixed ? 'mixed' : checkedStateOf(element) ? 'checked' : 'unchecked');
  }
  const expanded = expandedStateOf(element);
  add(expanded === 'true' ? 'expanded' : 'collapsed', expanded);
  add('pressed', attribute(element, 'aria-pressed') === 'true');
  add('selected', attribute(element, 'aria-selected') === 'true');
  add('current', (attribute(element, 'aria-current') ?? 'false') !== 'false');
  add('disabled', mayBeDisabled && disabledReasonOf(element));
  if (isField) {
    add('readonly', isReadOnly(element));
    add('required', matches(element, '[required], [aria-required=true]'));
    add('invalid', matches(element, '[aria-invalid=true], :user-invalid'));
  }
  if (placeholder && hidesPlaceholder(element, placeholder)) states.push(`placeholder: ${excerpt(placeholder, 60)}`);
  add('multiple', role === 'listbox' && matches(element, '[multiple], [aria-multiselectable=true]'));
  if (is(element, 'select')) states.push(optionsOf(element));
  return states;
}

/** Says what an editor's line leaves out. */
function extentOf(editor: Element, value: string, maxChars: number): string[] {
  if (isTerminal(editor))
    return isDrawnOnCanvas(editor) ? ['terminal', 'drawn on a canvas: screenshot shows it'] : ['terminal'];
  if (copiedTextOf(editor) === undefined && mayDrawInPart(editor)) return ['only the part that it draws is shown'];
  if (value.length <= maxChars) return [];
  return [`the start of ${value.split('\n').length} lines; get_page_content reads all`];
}

export function controlDetailOf(element: Element, role: string, mayBeDisabled = true): string {
  // Most controls are links, and most links have no state to look for.
  if (role === 'link' && !mayBeDisabled && !matches(element, HAS_STATE)) return '';
  const value = displayedValueOf(element, role);
  const states = statesOf(element, role, mayBeDisabled);
  const maxChars = copiedTextOf(element) === undefined ? MAX_VALUE_CHARS : MAX_DOCUMENT_CHARS;
  if (role === 'textbox' && (isEditor(element) || maxChars > MAX_VALUE_CHARS))
    states.push(...extentOf(element, value ?? '', maxChars));
  const shownValue = value ? ` = ${excerpt(value, maxChars).replace(/\r?\n|[\r\u2028\u2029]/g, '\\n')}` : '';
  return states.length > 0 ? `${shownValue} (${states.join(', ')})` : shownValue;
}

export function containerDetailOf(element: Element, role: string): string {
  if (role === 'heading') return ` (h${attribute(element, 'aria-level') ?? /\d/.exec(tagOf(element))?.[0] ?? 2})`;
  if (role === 'progressbar' || role === 'meter') return controlDetailOf(element, role, false);
  if (attribute(element, 'aria-selected') === 'true') return ' (selected)';
  const state = virtualRowsStateOf(element, role);
  return state ? ` (${state})` : '';
}

/** A line without its indent and ref. Page text such as `[e1]` becomes `(e1)`, so that it cannot pose as a ref. */
export function textOfLine({ role, name, detail }: Line): string {
  const wording = `${role ?? ''}${role && name ? ' ' : ''}${name}${detail}`;
  return wording.includes('[e') ? wording.replace(/\[(e\d+)\]/g, '($1)') : wording;
}

/** The named elements that look clickable but have no role. */
export function clickablesIn(lines: Line[]): Element[] {
  return lines.filter((line) => line.role === 'clickable' && line.name && !line.isIcon).map((line) => line.element);
}

export function render(line: Line): string {
  return line.isActionable ? `[${refFor(line.element)}] ${textOfLine(line)}` : textOfLine(line);
}

/** The line of one control, outside any outline. */
export function renderControl(element: Element): string {
  const role = roleOf(element) ?? 'clickable';
  const name = excerpt(shownNameOf(element), 100);
  return render({ depth: 0, element, role, name, detail: controlDetailOf(element, role), isActionable: true });
}

/** Marks lines that only make sense together, such as a name and the Delete button beside it. */
export function groupAsRow(element: Element, lines: Line[]): void {
  const isMixed = lines.some((line) => line.isActionable) && lines.some((line) => !line.isActionable);
  if (!isSemanticRow(element) && !(isMixed && parentOf(element) && neighboursOf(element).length > 0)) return;
  for (const line of lines) line.row ??= lines;
}
