import { env, whole } from './helpers.ts';
import { enter, offeredOption, pickOption, shownAmong, waysToOption, widgetMeantBy } from './list-helpers.ts';

type Helper = (...args: never[]) => unknown;

const FOR_LISTS = [pickOption, widgetMeantBy, waysToOption, shownAmong, offeredOption, whole];
/** The other helpers that a helper needs beside it. */
const NEEDS = new Map<Helper, Helper[]>([
  [enter, FOR_LISTS],
  [pickOption, FOR_LISTS],
]);

/** Stands around the name of a variable or a secret while a step is taken apart. */
const MARK = '\0';

export const marked = (name: string) => `${MARK}${name}${MARK}`;

/** Writes pieces of an exported test, and remembers which helpers they call. */
export class Source {
  readonly helpers = new Set<Helper>();

  call(helper: Helper, ...args: (string | undefined)[]): string {
    for (const needed of [helper, ...(NEEDS.get(helper) ?? [])]) this.helpers.add(needed);
    return `${helper.name}(${args.filter((arg) => arg !== undefined).join(', ')})`;
  }

  /** The only way by which a flow's text gets into the code. */
  text(value: unknown): string {
    const pieces = String(value)
      .split(MARK)
      .map((piece, index) =>
        index % 2 === 1 ? this.call(env, JSON.stringify(piece)) : piece && JSON.stringify(piece),
      );
    return pieces.filter(Boolean).join(' + ') || '""';
  }
}

/** An object literal of the entries that are set, whose values are code already; nothing if none is. */
export function optionsOf(entries: Record<string, string | number | boolean | undefined>): string | undefined {
  const set = Object.entries(entries).filter(([, value]) => value !== undefined);
  return set.length > 0 ? `{ ${set.map(([name, value]) => `${name}: ${value}`).join(', ')} }` : undefined;
}

export function method(subject: string, name: string, ...args: (string | undefined)[]): string {
  return `${subject}.${name}(${args.filter((arg) => arg !== undefined).join(', ')})`;
}
