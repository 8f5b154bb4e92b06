import { attribute, isElement, selectAll } from '../dom/nodes.ts';

const TABLES = /^(?:table|(?:tree)?grid)$/;
const ROW_HOLDERS = /^(?:table|(?:tree)?grid|rowgroup)$/;

/** A virtual grid reuses its rows and cells in any order, and numbers them as they are shown. */
export function inShownOrder(children: Node[], role: string): Node[] {
  if (role !== 'row' && !ROW_HOLDERS.test(role)) return children;
  const numbering = role === 'row' ? 'aria-colindex' : 'aria-rowindex';
  const placeOf = (element: Element) => Number(attribute(element, numbering));
  const first = children.find(isElement);
  if (!first || !placeOf(first)) return children;
  const elements = children.filter(isElement);
  return elements.every(placeOf) ? elements.sort((a, b) => placeOf(a) - placeOf(b)) : children;
}

export function sortStateOf(header: Element): string | undefined {
  const order = attribute(header, 'aria-sort');
  return order === 'ascending' || order === 'descending' ? `sorted ${order}` : undefined;
}

export function undrawnRowsOf(element: Element, role: string): string | undefined {
  const total = TABLES.test(role) ? Number(attribute(element, 'aria-rowcount')) : 0;
  if (total === -1) return 'not all rows drawn';
  return total && total > selectAll(element, 'tr, [role=row]').length ? `${total} rows, not all drawn` : undefined;
}
