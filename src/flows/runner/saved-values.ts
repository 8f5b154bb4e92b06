import { randomBytes, randomInt } from 'node:crypto';
import { ToolError } from '../../core/errors.ts';
import type { Unmasked } from '../../core/result.ts';
import { abbreviate, MASK } from '../../core/text.ts';
import type { Masker } from '../../privacy/masker.ts';
import { SECRET_REFERENCE } from '../../privacy/secrets.ts';
import type { Session } from '../../session/session.ts';
import type { Step } from '../format.ts';
import { fillVariables, UNIQUE } from '../variables.ts';

/** A letter first, so that it can begin a user name. Then a digit, by which a fingerprint knows it for an id. */
const newUniqueValue = () => `u${randomInt(10)}${randomBytes(5).toString('hex')}`;

/** The keys of a `saveAs` path. A result has its headers in lower case, and people write `headers.Location`. */
export function keysOfPath(path: string): string[] {
  const dotted = path.startsWith('headers.') ? path.toLowerCase() : path;
  return dotted.replace(/\[(\d+)\]/g, '.$1').split('.');
}

function valueAt(result: object, path: string, name: string, secrets: Masker): string {
  const refuse = (why: string) => new ToolError('not_found', `${name} cannot be saved from ${path}: ${why}.`);
  const keysOf = (value: object) => abbreviate(Object.keys(value).join(', '), 200) || 'nothing';
  let value: unknown = result;
  for (const key of keysOfPath(path)) {
    const holder: Record<string, unknown> = Object(value);
    if (!Object.hasOwn(holder, key)) {
      throw refuse(`there is no "${key}"${value === holder ? `, only ${keysOf(holder)}` : ''}`);
    }
    value = holder[key];
  }
  if (value === null) throw refuse('it is null');
  if (typeof value === 'object') throw refuse(`it is not a single value, but holds ${keysOf(value)}`);
  const text = String(value);
  // A secret that a server repeats must not come free of its origins.
  if (text.includes(MASK) || secrets.mask(text) !== text) throw refuse('it holds something that is masked');
  // Otherwise a page could have one of the secrets entered where it likes.
  if (text.search(SECRET_REFERENCE) >= 0) throw refuse('it names a secret');
  return text;
}

/** The variables that get their value while a flow runs. */
export class SavedValues extends Map<string, string> {
  constructor(inherited: Iterable<[string, string]> = [], unique = newUniqueValue()) {
    super([...inherited, [UNIQUE, unique]]);
  }

  fill(step: Step): Step {
    return fillVariables(step, (name) => {
      const value = this.get(name);
      if (value === undefined) throw new ToolError('not_found', `No earlier step has saved ${name}.`);
      return value;
    });
  }

  /** A credential that only `unmasked` has is saved too, and the session masks it from then on. */
  saveFrom(result: object, { saveAs = {} }: Step, session: Session, unmasked?: Unmasked): void {
    for (const [name, path] of Object.entries(saveAs)) {
      const value = valueAt(unmasked?.result ?? result, path, name, session.host.secrets);
      if (unmasked?.isPrivate(value)) session.keepPrivate([value]);
      this.set(name, value);
    }
  }
}
