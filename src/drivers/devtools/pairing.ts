import { keepNewest } from '../../core/newest.ts';

const MAX_WAITING = 200;

/** Joins two events about one id that the browser sends in either order, or of which only one may ever come. */
export class Pairing<First, Second> {
  readonly #waiting = new Map<string, { first?: First; second?: Second }>();

  constructor(private readonly onBoth: (first: First, second: Second) => void) {}

  get hasLoneFirst(): boolean {
    return [...this.#waiting.values()].some(({ first }) => first !== undefined);
  }

  add(id: string, half: { first: First } | { second: Second }): void {
    const { first, second } = { ...this.#waiting.get(id), ...half };
    this.#waiting.delete(id);
    if (first !== undefined && second !== undefined) this.onBoth(first, second);
    else this.#waiting.set(id, half);
    keepNewest(this.#waiting, MAX_WAITING);
  }
}
