import { NO_SUCH_OBJECT } from '../../error-numbers.ts';
import { Aborted } from '../errors.ts';
import type { Id } from './dictionary.ts';

/** Chrome's ids may be used again after a restart, so the ids that leave the worker name the process too. */
export class Ids {
  constructor(private readonly prefix: string) {}

  readonly qualify = (id: Id): string => `${this.prefix}-${id}`;

  /** An id from any other process is that of something that has gone. */
  toChrome(qualified: string): string {
    const id = qualified.slice(this.prefix.length + 1);
    if (!/^[1-9]\d*$/.test(id) || this.qualify(id) !== qualified) throw new Aborted(NO_SUCH_OBJECT);
    return id;
  }
}
