import { NAME, UNKNOWN } from '../value.ts';
import { unescaped } from './builtins.ts';

export type Language = 'python' | 'javascript' | 'ruby' | 'perl' | 'php' | 'other';

// Each pattern gives up early on a token that never ends, or a text full of them would take quadratic time.
const QUOTED = String.raw`(?<!\\)(?:"(?:[^"\\\n]|\\[^])*"|'(?:[^'\\\n]|\\[^])*')`;
const BACKTICKS = '(?<!\\\\)`(?:[^`\\\\]|\\\\[^])*`';
/** Perl's `s/old/new/`, which is all text unless its `e` flag makes the new part code. */
const SUBSTITUTION = String.raw`\bs([/|#])(?:(?!\1|\(\?\??\{|[@$]\{\W)[^\\]|\\[^])*\1(?:(?!\1|[@$]\{\W)[^\\]|\\[^])*\1(?![a-z]*e)`;
const TOKENS: Record<Language, RegExp> = {
  python: new RegExp(String.raw`#.*|(?:\b[rbfRBF]{1,2})?(?:"""[^]*?"""|'''[^]*?'''|${QUOTED})`, 'g'),
  javascript: new RegExp(String.raw`\/\/.*|\/\*(?:(?!\/\*)[^])*?\*\/|${QUOTED}|${BACKTICKS}`, 'g'),
  ruby: new RegExp(`#.*|${QUOTED}|${BACKTICKS}|%x[({][^)}]{0,200}[)}]`, 'g'),
  perl: new RegExp(String.raw`${SUBSTITUTION}|${QUOTED}|${BACKTICKS}|\bq[qx]?[({][^)}]{0,200}[)}]`, 'g'),
  php: new RegExp(`${QUOTED}|${BACKTICKS}`, 'g'),
  other: new RegExp(QUOTED, 'g'),
};
/** Encloses the number of a string literal that was taken out of the code. */
const MARK = '\uFDD6';
const PIECE = /\uFDD6(\d+)\uFDD6|\$?[A-Za-z_][\w.]*(?!\w*\s*=[^=])|[,/]/g;
const HOME = /(?:^|\.)(?:home|homedir|HOME)(?:\.|$)/;
const TEMP = /tempfile|te?mp_?(?:dir|path)|mk[ds]temp|Temporary/i;
const HERE = /^(?:__file__|__dirname|import\.meta)|(?:getcwd|\bcwd|Dir\.pwd)$/;
const ALIAS = /\b(os|shutil|subprocess|rmtree|system|unlink\w*|rmSync|execSync)(?: as |: ?)(\w+)/g;
const ASSIGNMENT = /\bwith (?=.{1,100}? as (\w+))|(?<![\w.$])(\$?[A-Za-z_][\w.]*) ?(?:=(?![=>])| (?:in|of) )/g;
const FUNCTION = /\b(?:def|function) (\w+)\((?!self\b)(\w+)/g;
const MAX_FUNCTIONS = 32;
const MAX_EXPRESSION = 400;
const MAX_LOOKUPS = 3;

/** A program in another language, read just far enough to find calls and the strings that they get. */
export class SourceCode {
  /** The code without its comments and string literals. */
  readonly code: string;
  readonly literals: string[] = [];
  /** Literals that the language hands to a shell. */
  readonly commands: string[] = [];
  #assignments: Map<string, number> | undefined;
  #parameters: Map<string, string[]> | undefined;

  constructor(text: string, language: Language) {
    const code = text.replace(TOKENS[language], (token, at: unknown) => {
      if (/^s?[#/|]/.test(token)) return '';
      const [, prefix = '', quote = ''] = /^(%x|q[qx]?|[a-zA-Z]*)("""|'''|.)/.exec(token) ?? [];
      let value = unescaped(token.slice(prefix.length + quote.length, -quote.length).replace(/\\(["'`])/g, '$1'));
      if (/f/i.test(prefix) || quote === '`' || language === 'ruby')
        value = value.replace(/[$#]?\{[^{}]*\}/g, (part) => (/home/i.test(part) ? '~' : NAME));
      if (prefix.endsWith('x') || (quote === '`' && (language !== 'javascript' || text[Number(at) - 1] === '$')))
        this.commands.push(value);
      return `${MARK}${this.literals.push(value.replace(/^\$ENV\{HOME\}/, '~')) - 1}${MARK}`;
    });
    this.code = withoutAliases(code);
  }

  /** The arguments of each call that `names`, a global pattern, finds. */
  *calls(names: RegExp): Generator<{ name: string; args: string[]; receiver: string }> {
    for (const { 0: name, index } of this.code.matchAll(names)) {
      const before = this.code.slice(Math.max(0, index - 80), index);
      const receiver = before.endsWith('.') ? (/(?:^|[\s;=:])((?:\(.*\)|[^\s;=:])*)\.$/.exec(before)?.[1] ?? '') : '';
      const [first, ...rest] = this.#argumentsAt(index + name.length);
      if (first === undefined) yield { name, args: [], receiver };
      else for (const given of this.#passedAs(first)) yield { name, args: [given, ...rest], receiver };
    }
  }

  /** The strings in an expression, in order, with a stand-in for each name that cannot be followed. */
  strings(expression: string, depth = 0): string[] {
    const found: string[] = [];
    for (const { 0: piece, 1: literal, index } of expression.matchAll(PIECE)) {
      const next = expression[index + piece.length];
      if (literal) found.push(this.#literal(Number(literal), expression.slice(0, index)));
      else if (piece === ',' || piece === '/') found.push(piece === ',' ? '\0' : '/');
      else if (HOME.test(piece)) found.push('~/');
      else if (TEMP.test(piece)) found.push(`/tmp/${NAME}/`);
      else if (HERE.test(piece)) found.push('./');
      else if (next !== '(' && !/environ$|^\$?ENV$|^glob$/.test(piece)) found.push(...this.#lookUp(piece, depth));
    }
    return found;
  }

  /** An expression as one path: `join(a, b)`, `a / b` and `a + b` alike. */
  path(expression: string): string {
    const path = this.strings(expression).join('').replaceAll('\0', '/').replaceAll(`/${UNKNOWN}`, `/${NAME}`);
    return path || UNKNOWN;
  }

  /** For the first parameter of the code's own function, what its callers pass. Any other expression stands for itself. */
  #passedAs(expression: string): string[] {
    if (!/^\w+$/.test(expression)) return [expression];
    this.#parameters ??= this.#findParameters();
    const passed = this.#parameters.get(expression) ?? [];
    return passed.length === 0 || this.#assigned().has(expression) ? [expression] : passed;
  }

  #findParameters(): Map<string, string[]> {
    const parameters = new Map<string, string[]>();
    for (const [, name, parameter = ''] of [...this.code.matchAll(FUNCTION)].slice(0, MAX_FUNCTIONS)) {
      const sites = [...this.code.matchAll(new RegExp(`(?<![\\w.]|def |function )${name}\\b`, 'g'))];
      const passed = sites.map(({ 0: { length }, index }) =>
        sites.length <= MAX_FUNCTIONS && this.code[index + length] === '('
          ? (this.#argumentsAt(index + length)[0] ?? parameter)
          : parameter,
      );
      parameters.set(parameter, [...new Set([...(parameters.get(parameter) ?? []), ...passed])]);
    }
    return parameters;
  }

  #literal(number: number, before: string): string {
    const text = this.literals[number] ?? '';
    if (/(?:environ(?:\.get)?|getenv|ENV|env)[[({]$/.test(before)) return text === 'HOME' ? '~/' : UNKNOWN;
    return /(?:require|__import__)\($/.test(before) ? '' : text;
  }

  /** Where the value of each name starts in the code. */
  #assigned(): Map<string, number> {
    this.#assignments ??= new Map(
      [...this.code.matchAll(ASSIGNMENT)].map(({ 0: whole, 1: opened, 2: name, index }) =>
        opened ? [opened, index + 'with '.length] : [name ?? '', index + whole.length],
      ),
    );
    return this.#assignments;
  }

  #lookUp(name: string, depth: number): string[] {
    const start = this.#assigned().get(name) ?? this.#assigned().get(name.split('.')[0] ?? '');
    if (start === undefined || depth >= MAX_LOOKUPS) return [UNKNOWN];
    const found = this.strings(
      this.code.slice(start, start + MAX_EXPRESSION / 4).split(/[\n;:]| as /, 1)[0] ?? '',
      depth + 1,
    );
    return found.length > 0 ? found : [UNKNOWN];
  }

  /** Perl and Ruby need no brackets, so the statement's end closes a call too. */
  #argumentsAt(start: number): string[] {
    const text = this.code.slice(start, start + MAX_EXPRESSION).replace(/^ *\(?/, '');
    const bracketed = /^ *\(/.test(this.code.slice(start, start + 4));
    const args = [''];
    let depth = 0;
    for (const character of text) {
      if ('([{'.includes(character)) depth++;
      if (')]}'.includes(character) && --depth < 0) break;
      if (!bracketed && depth === 0 && '\n;'.includes(character)) break;
      if (character === ',' && depth === 0) args.push('');
      else args[args.length - 1] += character;
    }
    return args.map((arg) => arg.trim()).filter(Boolean);
  }
}

/** The code without its comments and its strings of plain text. Names, and strings with code inside, stay. */
export function withoutProse(text: string, language: Language): string {
  const interpolates = language === 'python' ? /^r?fr?['"]/i : language === 'javascript' ? /^`/ : /^(?:["`%]|q[qx])/;
  return text.replace(TOKENS[language], (token) =>
    interpolates.test(token) || /^['"]\w*['"]$/.test(token) ? token : "''",
  );
}

/** Undoes `import rmtree as r` and `{ rmSync: r }` for the names that matter. */
function withoutAliases(code: string): string {
  const aliases = new Map([...code.matchAll(ALIAS)].map(([, name = '', alias = '']) => [alias, name]));
  return aliases.size === 0 ? code : code.replace(/(?<![.\w])\w+(?=[.(])/g, (word) => aliases.get(word) ?? word);
}
