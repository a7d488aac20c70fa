export const MAX_COMMAND_BYTES = 4 * 1024 * 1024;
const MAX_DEPTH = 64;
/** Loops, functions and variables can multiply a short command, so work is counted: about one unit a character. */
const MAX_WORK = 8 * MAX_COMMAND_BYTES;
const STEP = 200;
const LONG_TEXT = 2048;
const TOO_DEEP = `over ${MAX_DEPTH} levels of nesting`;

export class OverBudget extends Error {}

/** Bounds the work spent on one action. */
export class Budget {
  #depth = 0;
  #work = 0;

  spend(characters = 0): void {
    this.#work += STEP + characters;
    if (this.#work > MAX_WORK) throw new OverBudget('too much to follow');
  }

  /** Counts text that is about to be parsed. The parser rereads it at each level, so plain nesting is refused first. */
  admit(text: string): void {
    this.spend(text.length);
    if (text.length < LONG_TEXT) return;
    let depth = 0;
    for (const [mark] of text.matchAll(/\$[({]|[)}]/g)) {
      depth = mark.length === 2 ? depth + 1 : Math.max(0, depth - 1);
      if (depth > MAX_DEPTH) throw new OverBudget(TOO_DEEP);
    }
  }

  nested<T>(step: () => T): T {
    if (++this.#depth > MAX_DEPTH) throw new OverBudget(TOO_DEEP);
    const result = step();
    this.#depth--;
    return result;
  }
}
