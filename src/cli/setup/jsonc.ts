// jsonc-parser's own `modify` moves and drops the comments beside a property, so these edits use only its tree.
import { applyEdits, createScanner, type Edit, type Node, parseTree } from 'jsonc-parser';

const endOf = ({ offset, length }: Node) => offset + length;

function rootOf(text: string): Node | undefined {
  return parseTree(text, [], { allowTrailingComma: true });
}

/** Of two properties with one name, the last counts. */
function propertyOf(object: Node | undefined, key: string | undefined): Node | undefined {
  return object?.children?.findLast((property) => property.children?.[0]?.value === key);
}

function valueAt(text: string, path: string[]): Node | undefined {
  return path.reduce((node, key) => propertyOf(node, key)?.children?.[1], rootOf(text));
}

function commaAfter(text: string, property: Node): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(endOf(property));
  scanner.scan();
  const offset = scanner.getTokenOffset();
  return text[offset] === ',' ? offset : undefined;
}

/** The line ending and the indentation that the file already has. */
function styleOf(text: string) {
  const eol = text.includes('\r\n') ? '\r\n' : '\n';
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
  const newLine = (depth: number) => eol + indent.repeat(depth);
  const print = (value: unknown, depth: number) => JSON.stringify(value, null, indent).replaceAll('\n', newLine(depth));
  return { newLine, print };
}

function append(text: string, object: Node, key: string, value: unknown, depth: number): string {
  const { newLine, print } = styleOf(text);
  const closing = endOf(object) - 1;
  const offset = text.slice(0, closing).trimEnd().length;
  const last = object.children?.at(-1);
  const hasTrailingComma = last && commaAfter(text, last) !== undefined;
  const property = `${newLine(depth)}${JSON.stringify(key)}: ${print(value, depth)}${hasTrailingComma ? ',' : ''}`;
  const beforeClosing = text.slice(offset, closing).includes('\n') ? '' : newLine(depth - 1);
  const appended = text.slice(0, offset) + property + beforeClosing + text.slice(offset);
  if (!last || hasTrailingComma) return appended;
  return applyEdits(appended, [{ offset: endOf(last), length: 0, content: ',' }]);
}

/** Makes the objects on the way that are missing, or null. */
export function setValue(text: string, path: string[], value: unknown): string {
  const { newLine, print } = styleOf(text);
  const node = valueAt(text, path);
  if (node) return applyEdits(text, [{ offset: node.offset, length: node.length, content: print(value, path.length) }]);

  const key = path.at(-1);
  if (key === undefined) return (text.trim() && text.trimEnd() + newLine(0)) + print(value, 0) + newLine(0);
  const parentPath = path.slice(0, -1);
  const parent = valueAt(text, parentPath);
  if (parent?.type === 'object') return append(text, parent, key, value, path.length);
  return setValue(text, parentPath, { [key]: value });
}

/** Removes every property at that path, each with one comma, and with its lines if it has them to itself. */
export function removeValue(text: string, path: string[]): string {
  const parent = valueAt(text, path.slice(0, -1));
  const property = propertyOf(parent, path.at(-1));
  if (!property) return text;

  const previous = parent?.children?.at(-2);
  const comma = commaAfter(text, property) ?? (previous && commaAfter(text, previous));
  const endsItsLine = /^,?[ \t]*\r?\n/.test(text.slice(endOf(property)));
  const offset = endsItsLine ? text.slice(0, property.offset).trimEnd().length : property.offset;
  const edits: Edit[] = [{ offset, length: endOf(property) - offset, content: '' }];
  if (comma !== undefined) edits.push({ offset: comma, length: 1, content: '' });
  return removeValue(applyEdits(text, edits), path);
}
