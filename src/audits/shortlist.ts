/** The first `size` items in some order, of any number that are added. */
export class Shortlist<T> {
  readonly #size: number;
  readonly #compare: (a: T, b: T) => number;
  readonly #items: T[] = [];
  #worst: T | undefined;

  constructor(size: number, compare: (a: T, b: T) => number) {
    this.#size = size;
    this.#compare = compare;
  }

  add(item: T): void {
    if (this.#worst !== undefined && this.#compare(item, this.#worst) >= 0) return;
    if (this.#items.push(item) >= 2 * this.#size) this.#worst = this.best().at(-1);
  }

  best(): T[] {
    this.#items.sort(this.#compare).splice(this.#size);
    return this.#items;
  }
}
