import type { Access } from '../access.ts';
import type { Effects } from '../effects.ts';
import type { RuleId } from '../rules/catalog.ts';
import { baseName } from '../value.ts';
import type { Budget } from './budget.ts';
import { Variables } from './variables.ts';

/** Judges one run of a program. Returns its standard output, if anything is known about it. */
export type Model = ((call: Call) => string | undefined) | ((call: Call) => void);

/** Models by the names of their programs, with spaces between. */
export type Models = Record<string, Model>;

export interface Context {
  variables: Variables;
  /** Missing when nothing is piped or redirected in. */
  stdin?: string | undefined;
}

export interface Runner {
  effects: Effects;
  budget: Budget;
  knows(program: string): boolean;
  runText(text: string, context: Context): string;
  runProgram(argv: string[], cwd: string, context: Context): string;
}

/** One run of a program, with its words expanded, and all that a model may do about it. */
export class Call {
  readonly path: string;
  /** Lower case, since macOS finds `RM` too. */
  readonly name: string;
  readonly args: string[];
  readonly cwd: string;
  readonly context: Context;
  readonly effects: Effects;
  readonly #runner: Runner;

  constructor(runner: Runner, argv: string[], cwd: string, context: Context) {
    const path = argv[0] ?? '';
    const name = baseName(path).toLowerCase();
    this.#runner = runner;
    this.effects = runner.effects;
    this.path = path;
    this.name = name.endsWith('.exe') ? name.slice(0, -4) : name;
    this.args = argv.slice(1);
    this.cwd = cwd;
    this.context = context;
  }

  get stdin(): string | undefined {
    return this.context.stdin;
  }

  asksForHelp(): boolean {
    const { args } = this;
    if (args.length === 1 && /^(?:--version|-version|version|help|-help)$/.test(args[0] ?? '')) return true;
    // After a flag, `--help` may be that flag's value.
    return args.at(-1) === '--help' && !args.slice(0, -1).some((arg) => arg.startsWith('-'));
  }

  raise(id: RuleId, detail: string = [this.name, ...this.args.slice(0, 4)].join(' ')): void {
    this.effects.findings.raise(id, detail);
  }

  touch(access: Access, ...paths: string[]): void {
    for (const path of paths) {
      this.#runner.budget.spend(this.effects.links.size);
      this.effects.touch(access, path, this.cwd);
    }
  }

  /** Reads files for a program whose output is followed. Returns whether one holds the project's secrets. */
  load(paths: string[]): boolean {
    const { effects } = this;
    const before = effects.secretFile;
    effects.secretFile = undefined;
    this.touch('load', ...paths);
    const isSecret = effects.secretFile !== undefined;
    effects.secretFile ??= before;
    return isSecret;
  }

  resolve(path: string): string {
    return this.effects.resolve(path, this.cwd);
  }

  /** Writes a file, and remembers its text in case it is run. */
  save(path: string, content: string): void {
    this.touch('write', path);
    this.effects.contents.set(this.resolve(path), this.effects.show(content));
  }

  /** A file's text, if this same action wrote it. */
  contentOf(path: string): string | undefined {
    if (path === '-' || path === '/dev/stdin') return this.stdin;
    return this.effects.contents.size === 0 ? undefined : this.effects.contents.get(this.resolve(path));
  }

  /** The same call, made from another folder. */
  at(folder: string | undefined): Call {
    return folder === undefined
      ? this
      : new Call(this.#runner, [this.path, ...this.args], this.resolve(folder), this.context);
  }

  /** Another program in this one's place, for a model to look at. */
  as(argv: string[]): Call {
    return new Call(this.#runner, argv, this.cwd, this.context);
  }

  /** The same call, once it has read all its input. */
  drained(): Call {
    return new Call(this.#runner, [this.path, ...this.args], this.cwd, { ...this.context, stdin: undefined });
  }

  /** Whether the policy has a model or a rule for a program. */
  knows(program: string): boolean {
    return this.#runner.knows(program);
  }

  /** The same call, with variables of its own. */
  subshell(): Call {
    const variables = new Variables(this.context.variables);
    return new Call(this.#runner, [this.path, ...this.args], this.cwd, { ...this.context, variables });
  }

  /** Counts a model's own work, where it can grow faster than the command. */
  spend(characters: number): void {
    this.#runner.budget.spend(characters);
  }

  /** A command with `item` in the place of each `mark`. */
  filled(command: string[], mark: string, item: string): string[] {
    return command.map((arg) => {
      const parts = arg.split(mark);
      this.spend(arg.length + (parts.length - 1) * item.length);
      return parts.join(item);
    });
  }

  /** Judges a program that this one starts. */
  run(argv: string[], stdin = this.stdin): string {
    if (argv.length === 0) return '';
    return this.#runner.budget.nested(() =>
      this.#runner.runProgram(argv, this.cwd, { variables: this.context.variables, stdin }),
    );
  }

  /** Judges text that a new shell runs, with `args` as $1 and so on. */
  shell(text: string, args: string[] = []): string {
    const variables = new Variables(this.context.variables);
    variables.set('PWD', this.cwd);
    variables.setArguments(args);
    return this.#runner.runText(text, {
      ...this.context,
      variables,
      stdin: text === this.stdin ? undefined : this.stdin,
    });
  }

  /** Judges text that this very shell runs. */
  evaluate(text: string): string {
    return this.#runner.runText(text, this.context);
  }
}
