import { MASK } from '../../core/text.ts';
import { bodyOf, is, type Root, rootOf, textContentOf, viewOf } from '../dom/nodes.ts';
import type { Selection } from '../reading/content.ts';
import { library } from './library.ts';

const UNBOUNDED =
  'display: block; position: static; overflow: visible; height: auto; max-height: none; transform: none;'.replaceAll(
    ';',
    ' !important;',
  );
/** If the host never ends the print, the person's own printing must not stay changed. */
const ABANDONED_MS = 60_000;

const adopted = new Map<Root, CSSStyleSheet>();

/** Has the element print alone and at its full height. The rules go by position, so the page's DOM is not touched. */
function printOnly(element: Element): void {
  const root = rootOf(element);
  const path: Element[] = [];
  for (let step: Element | null = element; step; step = step.parentElement) path.unshift(step);
  const host = 'host' in root ? root.host : undefined;
  let selector = host ? ':host' : ':root';
  const rules: string[] = [];
  for (const step of host ? path : path.slice(1)) {
    const place = `:nth-child(${[...(step.parentNode as ParentNode).children].indexOf(step) + 1})`;
    rules.push(
      `${selector} { ${UNBOUNDED} visibility: hidden }`,
      `${selector} > :not(${place}) { display: none !important }`,
    );
    selector += ` > ${place}`;
  }
  rules.push(`${selector} { visibility: visible; overflow: visible !important; max-height: none !important }`);
  const sheet = new (viewOf(element).CSSStyleSheet)({ media: 'print' });
  sheet.replaceSync(rules.join('\n'));
  root.adoptedStyleSheets = [...root.adoptedStyleSheets, sheet];
  adopted.set(root, sheet);
  const outer = host ?? viewOf(element).frameElement;
  if (outer) printOnly(outer);
}

export function endPrint(): null {
  for (const [root, sheet] of adopted)
    root.adoptedStyleSheets = root.adoptedStyleSheets.filter((each) => each !== sheet);
  adopted.clear();
  return null;
}

/** Gives the text that would be printed, for the host to look for secrets in. */
export function preparePrint(request: Selection) {
  const { elements, matched } = library.selected({ ...request, firstOnly: true });
  const top = elements[0] ?? bodyOf(document);
  if (library.isInHiddenSubtree(top)) {
    throw new library.ToolError('not_actionable', `${request.selector} is hidden, so there is nothing to print.`, {
      matched,
    });
  }
  const fields = [top, ...library.selectEverywhere('input, textarea', top)].filter(
    (field) => (is(field, 'input') && !/^(?:password|hidden)$/.test(field.type)) || is(field, 'textarea'),
  ) as HTMLInputElement[];
  const shown = library.visibleTextOf(top);
  const showsPassword =
    fields.some((field) => field.value && library.isSensitive(field)) ||
    (shown.includes(MASK) && !textContentOf(top).includes(MASK));
  if (request.selector !== undefined) printOnly(top);
  setTimeout(endPrint, ABANDONED_MS);
  return { text: [shown, ...fields.map(({ value }) => value)].join('\n'), showsPassword, matched };
}
