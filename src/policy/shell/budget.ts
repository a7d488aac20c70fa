export const MAX_COMMAND_BYTES = 4 * 1024 * 1024;
const MAX_DEPTH = 64;
/** Loops, functions and variables can multiply a short command, so work is counted: about one unit a character. */
const MAX_WORK = 8 * MAX_COMMAND_BYTES;
const STEP = 200;

export class OverBudget extends Error {}

/** Bounds the work spent on one action. */
export class Budget {
  #depth = 0;
  #work = 0;

  spend(characters = 0): void {
    this.#work += STEP + characters;
    if (this.#work > MAX_WORK) throw new OverBudget('too much to follow');
  }

  nested<T>(step: () => T): T {
    if (++this.#depth > MAX_DEPTH) throw new OverBudget(`over ${MAX_DEPTH} levels of nesting`);
    const result = step();
    this.#depth--;
    return result;
  }
}
