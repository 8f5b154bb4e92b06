import { cut } from '../../core/text.ts';
import { documentOf, is } from '../dom/nodes.ts';

/** A browser enters text line by line, and lays the whole field out again for each. */
const MAX_TYPED_LINES = 50;

export const hasManyLines = (text: string) => text.split('\n', MAX_TYPED_LINES + 1).length > MAX_TYPED_LINES;

function blockOf(line: string, owner: Document): Element {
  const block = owner.createElement('div');
  block.append(line || owner.createElement('br'));
  if (/^ |\t| {2}| $/.test(line)) block.style.whiteSpace = 'pre-wrap';
  return block;
}

/** Gives a field, in one step, the content that it would have if the text had been typed over all of it. */
export function writeLines(field: Element, text: string): void {
  if (is(field, 'textarea')) {
    field.setRangeText(field.maxLength < 0 ? text : cut(text, field.maxLength), 0, field.value.length, 'end');
    return;
  }
  const owner = documentOf(field);
  const content = owner.createDocumentFragment();
  if ((field as HTMLElement).contentEditable === 'plaintext-only') content.append(text.replace(/\n$/, '\n\n'));
  else for (const line of text.split('\n')) content.append(blockOf(line, owner));
  owner.getSelection()?.collapse(field, 0);
  field.replaceChildren(content);
  owner.getSelection()?.collapse(field, field.childNodes.length);
}
