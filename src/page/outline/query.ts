import { foldSpace } from '../../core/text.ts';
import { selectAll, textContentOf } from '../dom/nodes.ts';
import { scopesIn } from '../dom/roots.ts';
import { isMarkedRow } from './rows.ts';

/** Every word that a line can have without the page having it: roles, states and the like. */
const OUR_WORDS = `article banner button cell checkbox clickable columnheader combobox complementary contentinfo dialog
  form group heading iframe img link listbox listitem main meter navigation option progressbar radio region row search
  searchbox separator slider spinbutton status table textbox unchecked mixed expanded collapsed pressed selected
  current disabled readonly required invalid options more hidden unreadable submit reset h1 h2 h3 h4 h5 h6`;
/** What these say is not all in their own markup. */
const SAYS_MORE = 'input:not([type=checkbox]), input[id], textarea, iframe, frame, [aria-labelledby]';

/** Tells the rows that cannot hold a query, so that a long table need not be outlined to be searched. */
export function rowsWithout(query: string): ((element: Element) => boolean) | undefined {
  const words = (query.match(/[\p{L}\p{N}]+/gu) ?? []).filter((word) => !OUR_WORDS.includes(word));
  if (words.length === 0 || scopesIn().length > 1) return undefined;
  return (element) => {
    if (!isMarkedRow(element) || selectAll(element, SAYS_MORE).length > 0) return false;
    const source = `${foldSpace(textContentOf(element))} ${element.outerHTML}`.toLowerCase();
    return !words.every((word) => source.includes(word));
  };
}
