import {
  forEachChild,
  type ParameterExpansionPart,
  type ParsedScript,
  parse,
  type SyntaxNode,
  type Word,
  type WordPart,
} from 'unbash';
import { BREAK, blur, isOpaque, matchesGlob, NAME, UNKNOWN } from '../value.ts';
import { type Budget, OverBudget } from './budget.ts';
import type { Variables } from './variables.ts';

const MAX_BRACE_FIELDS = 1024;
const MAX_TRIM_LENGTH = 256;
const NUMERIC = /^(?:[$?#]|RANDOM|PPID|BASHPID|UID|SECONDS|LINENO|EPOCHSECONDS)$/;

export interface Substitutions {
  budget: Budget;
  /** Judges a nested script, and gives its output. */
  substitute(script: ParsedScript | undefined, variables: Variables): string;
  /** The path of a pipe that carries `output`. */
  pipeOf(output: string): string;
}

/** Expands words with the `choice`th candidate of each variable, and judges the commands inside them. */
export class Expansion {
  /** The most candidates that any variable had: how many choices there are to try. */
  choices = 1;
  readonly #shell: Substitutions;
  readonly #variables: Variables;
  readonly #choice: number;

  constructor(shell: Substitutions, variables: Variables, choice = 0) {
    this.#shell = shell;
    this.#variables = variables;
    this.#choice = choice;
  }

  variable(name: string): string {
    if (NUMERIC.test(name)) return NAME;
    if (name === 'IFS' && !this.#variables.get(name)) return ' ';
    // A job of this very shell, which `kill` may signal.
    if (name === '!') return `%${NAME}`;
    return this.#chosen(name === '*' ? '@' : name);
  }

  folder(): string {
    return this.#chosen('PWD');
  }

  #chosen(name: string): string {
    const candidates = this.#variables.candidates(name);
    this.choices = Math.max(this.choices, candidates.length);
    const value = candidates[this.#choice % candidates.length] ?? UNKNOWN;
    this.#shell.budget.spend(value.length);
    return value;
  }

  /** The arguments that a word becomes. */
  fields(word: Word): string[] {
    const { parts } = word;
    if (!parts) return [word.value];
    const only = parts.length === 1 ? parts[0] : undefined;
    if (only?.type === 'SingleQuoted' && !only.value.includes(BREAK)) return [only.value];
    let values = [''];
    for (const part of parts) {
      const endings = part.type === 'BraceExpansion' ? braces(this.#part(part)) : [this.#splitPart(part)];
      if (values.length * endings.length > MAX_BRACE_FIELDS) throw new OverBudget('too many words');
      values = values.length + endings.length === 2 ? [`${values[0]}${endings[0]}`] : product(values, endings);
    }
    const quoted = parts.some((part) => part.type.endsWith('Quoted'));
    if (values.length === 1 && !values[0]?.includes(BREAK)) return values[0] || quoted ? values : [];
    return values.flatMap((value) => value.split(BREAK)).filter(Boolean);
  }

  /** A word as one value, as in an assignment. */
  text(word: Word): string {
    return word.parts ? this.join(word.parts).replaceAll(BREAK, ' ') : word.value;
  }

  join(parts: readonly WordPart[]): string {
    let text = '';
    for (const part of parts) text += this.#part(part);
    return text;
  }

  /** Judges the commands inside a node whose value does not matter. */
  scan(node: SyntaxNode): void {
    this.#shell.budget.spend();
    if (node.type === 'Script') this.#shell.substitute(node, this.#variables);
    else forEachChild(node, (child) => this.scan(child));
  }

  #splitPart(part: WordPart): string {
    const value = this.#part(part);
    if (!part.type.endsWith('Expansion')) return value;
    const separators = this.#variables.get('IFS')?.[0] ?? '';
    return [...separators.slice(0, 8)].reduce(
      (text, mark) => text.replaceAll(mark, BREAK),
      value.replace(/\s+/g, BREAK),
    );
  }

  #part(part: WordPart): string {
    switch (part.type) {
      case 'Literal':
      case 'SingleQuoted':
      case 'AnsiCQuoted':
        return part.value;
      case 'DoubleQuoted':
      case 'LocaleString':
        return this.join(part.parts);
      case 'SimpleExpansion':
        return this.variable(part.text.slice(1));
      case 'ParameterExpansion':
        return this.#shell.budget.nested(() => this.#parameter(part));
      case 'CommandExpansion':
        return this.#shell.substitute(part.script, this.#variables).trimEnd();
      case 'ProcessSubstitution':
        return this.#shell.pipeOf(this.#shell.substitute(part.script, this.#variables));
      case 'BraceExpansion': {
        const text = part.parts ? this.join(part.parts) : part.text;
        return text.startsWith('{') ? text : `{${text}}`;
      }
      case 'Glob':
        this.scan(part);
        return part.value;
      case 'ExtendedGlob':
        this.scan(part);
        return '*';
      case 'ArithmeticExpansion':
        this.scan(part);
        return NAME;
    }
  }

  #parameter({ parameter, prefix, index, operation }: ParameterExpansionPart): string {
    let value = this.variable(parameter);
    if (index) {
      const position = this.text(index);
      if (/^\d+$/.test(position)) value = value.split(BREAK)[Number(position)] ?? UNKNOWN;
    }
    if (prefix === '#') return NAME;
    if (prefix === '!') value = /^\w+$/.test(value) ? this.variable(value) : blur(value);
    if (!operation) return value;
    if (operation.type === 'Default') {
      const operand = this.text(operation.operand);
      if (operation.operator.endsWith('?')) return value;
      if (operation.operator.endsWith('+')) return operand;
      // Agents get a scrubbed environment, so a variable that the command did not set takes its default.
      const result = value === '' || (value === UNKNOWN && !this.#variables.get(parameter)) ? operand : value;
      if (operation.operator.endsWith('=')) this.#variables.set(parameter, result);
      return result;
    }
    if (operation.type === 'Remove') return trim(value, operation.operator, this.text(operation.operand));
    if (operation.type === 'Replace' && !isOpaque(value) && operation.operator.replaceAll('/', '') === '') {
      const [pattern, replacement] = [this.text(operation.pattern), this.text(operation.replacement)];
      this.#shell.budget.spend(value.length * replacement.length);
      if (/[*?[]/.test(pattern)) return UNKNOWN;
      return value[operation.operator === '/' ? 'replace' : 'replaceAll'](pattern, () => replacement);
    }
    // `${value@P}` runs the commands in the value, as a prompt does.
    if (operation.type === 'Transform' && operation.operand.value === 'P')
      this.#shell.substitute(parse(`: "${value}"`), this.#variables);
    this.scan(operation);
    return blur(value);
  }
}

function product(starts: string[], endings: string[]): string[] {
  return starts.flatMap((start) => endings.map((ending) => start + ending));
}

/** Innermost braces first, which gives the same set of words as the shell's order. */
function braces(text: string): string[] {
  const pending = [text];
  const done: string[] = [];
  for (let word = pending.pop(); word !== undefined; word = pending.pop()) {
    if (pending.length + done.length > MAX_BRACE_FIELDS || word.length > 4 * MAX_BRACE_FIELDS) {
      throw new OverBudget('too many words');
    }
    const group = /\{([^{}]*)\}/.exec(word);
    if (!group) {
      done.push(word.replace(/["'\\]/g, ''));
      continue;
    }
    const [whole, inner = ''] = group;
    const options = /^\w+\.\.\w+(?:\.\.\d+)?$/.test(inner) ? [/^\d/.test(inner) ? NAME : '?'] : inner.split(',');
    const [before, after] = [word.slice(0, group.index), word.slice(group.index + whole.length)];
    pending.push(...options.reverse().map((option) => before + option + after));
  }
  return done;
}

/** `${value#pattern}` and its three relatives. */
function trim(value: string, operator: string, pattern: string): string {
  if (isOpaque(pattern) || value.length + pattern.length > MAX_TRIM_LENGTH) return blur(value);
  for (let step = 0; step <= value.length; step++) {
    const length = operator.length === 2 ? value.length - step : step;
    const cut = operator.startsWith('#') ? length : value.length - length;
    const [start, end] = [value.slice(0, cut), value.slice(cut)];
    if (matchesGlob(pattern, operator.startsWith('#') ? start : end)) return operator.startsWith('#') ? end : start;
  }
  return value;
}
