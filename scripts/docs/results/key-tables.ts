import { code, plain, table } from '../markdown.ts';
import type { Key, Shape } from './shapes.ts';

/** A longer list of choices, such as the error codes, is told as `string`. */
const MAX_CHOICES = 8;
/** Smaller objects are quicker to read again than to look up. */
const MIN_LINKED_KEYS = 4;

const OR = new Intl.ListFormat('en-GB', { type: 'disjunction' });

/** The shared keys are linked to by the end of their heading, as in "the keys of every action". */
export function linkTo(heading: string): string {
  return `[${heading.replace(/^Keys of /, '')}](#${heading.toLowerCase().replaceAll(' ', '-')})`;
}

function typeOf({ scalars, items, keys, values }: Shape): string {
  const isLiteral = (scalar: string) => /^(?:"|true$|false$)/.test(scalar);
  const named =
    scalars.length > MAX_CHOICES ? ['string'] : scalars.map((each) => (isLiteral(each) ? code(each) : each));
  const innerTypeOf = (inner: Shape) => typeOf(inner).replace(/.* or .*/, '($&)');
  const array = items && `array of ${innerTypeOf(items)}`;
  const map = values && `object of ${innerTypeOf(values)}`;
  return OR.format([keys && 'object', array, map, ...named].filter(Boolean));
}

/** Equal for two lists of keys whose tables would say the same. */
export function signatureOf(keys: Key[]): string {
  const signatures = keys.map(({ name, isAlways, shape }) => {
    return `${name} ${isAlways} ${typeOf(shape)} {${signatureOf(shape.keys ?? shape.items?.keys ?? [])}}`;
  });
  return signatures.sort().join();
}

/** Writes the tables of one page. An object that an earlier table has told is given as a link to it. */
export class KeyTables {
  readonly #told = new Map<string, string>();

  /** Where these keys were told, or nothing if `place` is the first to tell them. */
  #earlierPlaceOf(keys: Key[], place: string): string | undefined {
    if (keys.length < MIN_LINKED_KEYS) return undefined;
    const signature = signatureOf(keys);
    const earlier = this.#told.get(signature);
    if (!earlier) this.#told.set(signature, place);
    return earlier;
  }

  #rowsOf(keys: Key[], heading: string, prefix = ''): string[][] {
    const alwaysFirst = keys.toSorted((a, b) => Number(b.isAlways) - Number(a.isAlways));
    return alwaysFirst.flatMap(({ name, shape, isAlways, meaning }) => {
      const path = prefix + name;
      const inner = shape.keys ?? shape.items?.keys ?? [];
      const earlier = this.#earlierPlaceOf(inner, `${code(path)} in ${linkTo(heading)}`);
      const reference = earlier ? `It has the same keys as ${earlier.replace(` in ${linkTo(heading)}`, '')}.` : '';
      const row = [code(path), typeOf(shape), isAlways ? 'yes' : '', `${plain(meaning)} ${reference}`.trim()];
      return earlier ? [row] : [row, ...this.#rowsOf(inner, heading, shape.keys ? `${path}.` : `${path}[].`)];
    });
  }

  describe(keys: Key[], heading: string): string {
    const earlier = this.#earlierPlaceOf(keys, linkTo(heading));
    if (earlier) return `Its own keys are those of ${earlier}.`;
    const rows = this.#rowsOf(keys, heading);
    const columns = rows.some((row) => row.at(-1)) ? 4 : 3;
    const [header, ...body] = [['Key', 'Type', 'Always', 'Notes'], ...rows].map((row) => row.slice(0, columns));
    return table(header, body);
  }
}
