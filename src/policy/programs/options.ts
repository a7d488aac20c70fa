/** A program's arguments, split the way getopt would. Lists of flags are written with spaces between. */
export class Options {
  readonly operands: string[] = [];
  readonly #flags: { flag: string; value: string | undefined }[] = [];

  /** `valued` lists the flags that take a value. With `leading`, all from the first operand on is left as it is. */
  constructor(args: string[], valued = '', leading = false) {
    let index = 0;
    for (; index < args.length; index++) {
      const arg = args[index] ?? '';
      if (arg === '--') {
        index++;
        break;
      }
      if (!arg.startsWith('-') || arg === '-') {
        if (leading) break;
        this.operands.push(arg);
      } else if (arg.startsWith('--') || lists(valued, arg)) {
        const equals = arg.indexOf('=');
        if (equals > 0) this.#flags.push({ flag: arg.slice(0, equals), value: arg.slice(equals + 1) });
        else this.#flags.push({ flag: arg, value: lists(valued, arg) ? args[++index] : undefined });
      } else {
        index += this.#cluster(arg, valued, args[index + 1]);
      }
    }
    for (; index < args.length; index++) this.operands.push(args[index] ?? '');
  }

  has(flags: string): boolean {
    return this.#flags.some(({ flag }) => lists(flags, flag));
  }

  values(flags: string): string[] {
    const found: string[] = [];
    for (const { flag, value } of this.#flags) if (value !== undefined && lists(flags, flag)) found.push(value);
    return found;
  }

  value(flags: string): string | undefined {
    return this.values(flags).at(-1);
  }

  /** Reads `-abc`. Returns how many more arguments it took. */
  #cluster(arg: string, valued: string, next: string | undefined): number {
    for (let at = 1; at < Math.min(arg.length, MAX_CLUSTER); at++) {
      const flag = `-${arg[at]}`;
      if (lists(valued, flag)) {
        const attached = arg.slice(at + 1);
        this.#flags.push({ flag, value: attached || next });
        return attached ? 0 : 1;
      }
      this.#flags.push({ flag, value: undefined });
    }
    return 0;
  }
}

const MAX_CLUSTER = 256;

/** Whether `word` is one of a list that is written with white space between. */
export function lists(list: string, word: string | undefined): boolean {
  if (!word) return false;
  for (let at = list.indexOf(word); at >= 0; at = list.indexOf(word, at + 1)) {
    if (!(list.charCodeAt(at - 1) > 32) && !(list.charCodeAt(at + word.length) > 32)) return !/\s/.test(word);
  }
  return false;
}
