import { foldSpace } from '../../core/text.ts';
import { selectAll, textContentOf } from '../dom/nodes.ts';
import { scopesIn } from '../dom/roots.ts';
import { isSemanticRow } from './rows.ts';

/** The words that we add to lines, such as roles and states. A row's markup need not contain them. */
const GENERATED_WORDS = `article banner button cell checkbox clickable columnheader combobox complementary contentinfo dialog
  form group heading iframe img link listbox listitem main meter navigation option progressbar radio region row search
  searchbox separator slider spinbutton status table textbox unchecked mixed expanded collapsed pressed selected
  current disabled readonly required invalid options more hidden unreadable submit reset h1 h2 h3 h4 h5 h6`;
/** The lines of these elements can have text that is not in their markup. */
const HAS_OUTSIDE_TEXT = 'input:not([type=checkbox]), input[id], textarea, iframe, frame, [aria-labelledby]';

/** Returns a test for rows that cannot contain the query, so that searching a long table need not outline it all. */
export function skipRowsWithout(query: string): ((element: Element) => boolean) | undefined {
  const words = (query.match(/[\p{L}\p{N}]+/gu) ?? []).filter((word) => !GENERATED_WORDS.includes(word));
  if (words.length === 0 || scopesIn().length > 1) return undefined;
  return (element) => {
    if (!isSemanticRow(element) || selectAll(element, HAS_OUTSIDE_TEXT).length > 0) return false;
    const source = `${foldSpace(textContentOf(element))} ${element.outerHTML}`.toLowerCase();
    return !words.every((word) => source.includes(word));
  };
}
