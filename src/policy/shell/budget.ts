export const MAX_COMMAND_BYTES = 4 * 1024 * 1024;
const MAX_DEPTH = 64;
/** Loops, functions and variables can multiply a short command, so work is counted: about one unit a character. */
const MAX_WORK = 8 * MAX_COMMAND_BYTES;
const STEP = 200;
const LONG_TEXT = 2048;
/** A word or an operator costs the parser far more than its length, so that some 40,000 use up the budget. */
const PIECE_COST = 600;
/** Comments, quoted strings and the bodies of heredocs, which the parser skips quickly, and what else it must look at. */
const PIECES =
  /(?<!<)<<-?[ \t]*(['"\\]?)([\w.-]+)['"]?(.*)[\s\S]*?(?:\n\t*\2$|(?![\s\S]))|'[^']*'|"[^"]*"|#.*|\\[\s\S]|[^\s;&|<>(){}$`'",\\]+|\S/gm;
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
    if (text.length > 4 * LONG_TEXT) this.#countPieces(text);
    let depth = 0;
    for (const [mark] of text.matchAll(/\$[({]|[)}]+/g)) {
      depth = mark.startsWith('$') ? depth + 1 : Math.max(0, depth - mark.length);
      if (depth > MAX_DEPTH) throw new OverBudget(TOO_DEEP);
    }
  }

  #countPieces(text: string): void {
    for (const [piece, quote, , restOfLine = ''] of text.matchAll(PIECES)) {
      // The rest of a heredoc's line may open more of them, and the parser's time grows with their square.
      this.spend(PIECE_COST + restOfLine.length ** 2);
      if (quote !== '' && !piece.startsWith('"')) continue;
      for (const _ of piece.matchAll(/[$`]/g)) this.spend(PIECE_COST);
    }
  }

  nested<T>(step: () => T): T {
    if (++this.#depth > MAX_DEPTH) throw new OverBudget(TOO_DEEP);
    const result = step();
    this.#depth--;
    return result;
  }
}
