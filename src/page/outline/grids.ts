import { attribute, isElement, selectAll } from '../dom/nodes.ts';

const TABLES = /^(?:table|(?:tree)?grid)$/;
const ROW_HOLDERS = /^(?:table|(?:tree)?grid|rowgroup)$/;

/** A virtual grid recycles its rows and cells in any DOM order, and gives the displayed order in ARIA indexes. */
export function inDisplayOrder(children: Node[], role: string): Node[] {
  if (role !== 'row' && !ROW_HOLDERS.test(role)) return children;
  const numbering = role === 'row' ? 'aria-colindex' : 'aria-rowindex';
  const indexOf = (element: Element) => Number(attribute(element, numbering));
  const first = children.find(isElement);
  if (!first || !indexOf(first)) return children;
  const elements = children.filter(isElement);
  return elements.every(indexOf) ? elements.sort((a, b) => indexOf(a) - indexOf(b)) : children;
}

export function sortStateOf(header: Element): string | undefined {
  const order = attribute(header, 'aria-sort');
  return order === 'ascending' || order === 'descending' ? `sorted ${order}` : undefined;
}

export function virtualRowsStateOf(element: Element, role: string): string | undefined {
  const total = TABLES.test(role) ? Number(attribute(element, 'aria-rowcount')) : 0;
  if (total === -1) return 'not all rows drawn';
  return total && total > selectAll(element, 'tr, [role=row]').length ? `${total} rows, not all drawn` : undefined;
}
