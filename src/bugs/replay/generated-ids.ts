import { anyOf, UUID } from '../../core/text.ts';

const LONG_HEXADECIMAL = /\b[\da-f]{16,}\b/;
const ID_IN_JSON = /(?<="\w{0,30}(?:id|Id|ID)":\s?")[\w.-]{6,}(?=")/;
const ID = anyOf([UUID, LONG_HEXADECIMAL, ID_IN_JSON], 'g');

const idsIn = (data: Buffer): string[] => data.toString('latin1').match(ID) ?? [];

export const withoutIds = (data: Buffer) => data.toString('latin1').replace(ID, '*');

/** A page makes up new ids in each run, and expects its server to repeat them. */
export class GeneratedIds {
  readonly #recorded: Set<string>;
  /** By recorded id, the one that the page has made up this time. */
  readonly #renewed = new Map<string, string>();

  /** An id that is anywhere in the recorded data was not made up in this run. */
  constructor(recordedData: Buffer[]) {
    this.#recorded = new Set(recordedData.flatMap(idsIn));
  }

  /** Compares what the page has sent with what it sent in its place in the recording. */
  learn(recorded: Buffer, now: Buffer): void {
    const [before, after] = [idsIn(recorded), idsIn(now)];
    if (before.length !== after.length) return;
    for (const [index, id] of after.entries()) {
      if (!this.#recorded.has(id)) this.#renewed.set(before[index] as string, id);
    }
  }

  /** Binary data holds lengths and offsets, so there an id is replaced only by one of the same length. */
  renewIn(data: Buffer, isBinary = false): Buffer {
    if (this.#renewed.size === 0) return data;
    const renewed = data.toString('latin1').replace(ID, (id) => {
      const now = this.#renewed.get(id) ?? id;
      return isBinary && now.length !== id.length ? id : now;
    });
    return Buffer.from(renewed, 'latin1');
  }
}
