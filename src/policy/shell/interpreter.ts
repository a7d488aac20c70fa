import {
  type AndOr,
  type Command,
  type CompoundList,
  type ParsedScript,
  type PipelineNode,
  parse,
  type Statement,
} from 'unbash';
import type { Effects } from '../effects.ts';
import { isKnownProgram, judgeProgram } from '../programs/dispatch.ts';
import { BREAK, DOWNLOAD, FILE_SECRET, NAME, UNKNOWN } from '../value.ts';
import { assign } from './assignment.ts';
import { Budget } from './budget.ts';
import { Call, type Context, type Runner } from './call.ts';
import { Expansion, type Substitutions } from './expansion.ts';
import { redirect } from './redirection.ts';
import { Variables } from './variables.ts';

type Node = Statement | AndOr | PipelineNode | CompoundList;

/** In characters of text that take as long to follow. */
const WORD_COST = 64;
/** Commands that often fail by design. After any other, `&&` is taken to go on. */
const TESTS = new Set(['[', 'test', 'false', 'grep', 'which', 'command']);
/** A folder such as Next.js's `app/(shop)/`, with its quotes forgotten. */
const BRACKETED_FOLDER = /(?<=\/)\\{0,2}\(([\w.-]{1,64})\\{0,2}\)(?=\/)/g;

/** Follows a shell command without running it. Each step returns what is known of its standard output. */
export class Interpreter implements Runner, Substitutions {
  readonly effects: Effects;
  readonly budget = new Budget();
  readonly #functions = new Map<string, Node[]>();
  readonly #uncalled = new Set<Node>();
  readonly #running = new Set<Node>();

  constructor(effects: Effects) {
    this.effects = effects;
  }

  judge(command: string, cwd: string): void {
    const { home, deputyHome, temp } = this.effects.place;
    const variables = new Variables();
    variables.set('PWD', cwd);
    variables.set('HOME', home);
    variables.set('XDG_CONFIG_HOME', `${home}/.config`);
    variables.set('DEPUTY_HOME', deputyHome);
    variables.set('TMPDIR', `${temp[0] ?? '/tmp'}/${NAME}`);
    // Claude Code gives this to hooks only. GSD appends to it, if it is set, before each of its calls.
    variables.set('CLAUDE_ENV_FILE', '');
    this.runText(command, { variables });
    // A shell may live on, and its functions with it.
    for (const body of this.#uncalled) this.#callFunction(body, [NAME, NAME, NAME], { variables });
  }

  knows(program: string): boolean {
    return isKnownProgram(program);
  }

  runText(text: string, context: Context): string {
    this.budget.admit(text);
    if (text.includes(DOWNLOAD)) this.effects.findings.raise('code.download');
    const script = parse(text);
    // Bash refuses such a path and zsh takes it for a pattern. Neither runs what is in the brackets.
    const isSlip = script.errors?.length && this.effects.place.sandbox;
    return this.effects.show(this.#script(isSlip ? parse(text.replace(BRACKETED_FOLDER, '$1')) : script, context));
  }

  runProgram(argv: string[], cwd: string, context: Context): string {
    this.budget.spend(argv.length * WORD_COST);
    return judgeProgram(new Call(this, argv, cwd, context));
  }

  substitute(script: ParsedScript | undefined, variables: Variables): string {
    if (script) this.budget.spend(script.end - script.pos);
    const output = this.#script(script, { variables: new Variables(variables) });
    // A file's secrets are followed to where they are used.
    this.effects.show(output.replaceAll(FILE_SECRET, ''));
    return output;
  }

  pipeOf(output: string): string {
    const path = `/dev/fd/${this.effects.contents.size + 10}`;
    this.effects.contents.set(path, output);
    return path;
  }

  #script(script: ParsedScript | undefined, context: Context): string {
    if (!script || script.errors?.length) this.effects.findings.raise('shell.syntax', script?.errors?.[0]?.message);
    return script ? this.#list(script.commands, context) : UNKNOWN;
  }

  #list(nodes: readonly Node[], context: Context): string {
    return this.budget.nested(() => {
      let output = '';
      for (const node of nodes) output += this.#node(node, context);
      return output;
    });
  }

  #node(node: Node, context: Context): string {
    const { variables } = context;
    switch (node.type) {
      case 'Statement':
        return this.#node(node.command, node.background ? subshell(context) : context);
      case 'Command':
        return this.#eachChoice(variables, (words) => this.#command(node, words, context));
      case 'CompoundList':
        return this.#list(node.commands, context);
      case 'Pipeline': {
        if (node.commands.length === 1) return node.commands.map((only) => this.#node(only, context)).join('');
        let { stdin } = context;
        for (const command of node.commands)
          stdin = this.#node(command, { variables: new Variables(variables), stdin });
        return stdin ?? '';
      }
      case 'AndOr':
        return this.#andOr(node, context);
      case 'Subshell':
        return this.#node(node.body, subshell(context));
      case 'BraceGroup':
        return this.#node(node.body, context);
      case 'Coproc':
        return this.#node(node.body, subshell(context));
      case 'Redirected':
        return this.#eachChoice(variables, (words) =>
          redirect(this.effects, node.redirects, words, context, (inner) => this.#node(node.command, inner)),
        );
      case 'If': {
        const arms = [node, ...node.elif];
        for (const { clause } of arms) this.#node(clause, context);
        return this.#branches([...arms.map((arm) => arm.then), node.else], context);
      }
      case 'Case':
        for (const word of [node.word, ...node.items.flatMap((item) => item.pattern)])
          new Expansion(this, variables).scan(word);
        return this.#branches([...node.items.map((item) => item.body), undefined], context);
      case 'While':
        return this.#node(node.clause, context) + this.#branches([node.body, undefined], context);
      case 'For':
      case 'Select':
        return this.#eachChoice(variables, (words) => {
          const items = node.wordlist?.flatMap((word) => words.fields(word)) ?? [words.variable('@')];
          const outputs = (items.length > 0 ? items : [UNKNOWN]).map((item) => {
            variables.set(node.name.value, item);
            return this.#node(node.body, context);
          });
          return outputs.join('');
        });
      case 'ArithmeticFor':
        for (const part of [node.initialize, node.test, node.update])
          if (part) new Expansion(this, variables).scan(part);
        if (node.initialize?.type === 'ArithmeticBinary' && node.initialize.left.type === 'ArithmeticWord') {
          variables.set(node.initialize.left.value, NAME);
        }
        return this.#node(node.body, context);
      case 'Function':
        // Which definition holds may depend on a branch, so a call is judged by all of them.
        this.#functions.set(node.name.value, [...new Set(this.#functions.get(node.name.value)).add(node.body)]);
        this.budget.spend(this.#functions.get(node.name.value)?.length);
        this.#uncalled.add(node.body);
        return '';
      case 'TestCommand':
      case 'ArithmeticCommand':
        new Expansion(this, variables).scan(node);
        return '';
    }
  }

  #andOr({ commands, operators }: AndOr, context: Context): string {
    let current = context;
    let output = '';
    commands.forEach((command, index) => {
      if (operators[index - 1] === '||') {
        output += this.#branches([command, undefined], current);
        return;
      }
      const previous = commands[index - 1];
      const tested =
        previous?.type === 'TestCommand' || (previous?.type === 'Command' && TESTS.has(previous.name?.value ?? ''));
      if (tested && current === context) current = subshell(context);
      output += this.#node(command, current);
    });
    if (current !== context) context.variables.merge([current.variables, new Variables(context.variables)]);
    return output;
  }

  /** Exactly one of `bodies` runs; a missing one does nothing. */
  #branches(bodies: (Node | undefined)[], context: Context): string {
    const branches = bodies.map((body) => ({ body, inner: subshell(context) }));
    const outputs = branches.map(({ body, inner }) => (body ? this.#node(body, inner) : ''));
    context.variables.merge(branches.map(({ inner }) => inner.variables));
    return outputs.filter(Boolean).join('\n');
  }

  /** Repeats a step for each candidate of the variables that it uses. */
  #eachChoice(variables: Variables, step: (words: Expansion) => string): string {
    let output = '';
    for (let choice = 0, choices = 1; choice < choices; choice++) {
      this.budget.spend();
      const words = new Expansion(this, variables, choice);
      output += step(words);
      choices = Math.max(choices, words.choices);
    }
    return output;
  }

  #command(node: Command, words: Expansion, outer: Context): string {
    const argv = node.name ? words.fields(node.name) : [];
    const cwd = words.folder();
    for (const arg of node.args) {
      if (arg.type !== 'Word') argv.push(assign(arg, words, new Call(this, [], cwd, outer)));
      else if (arg.parts) for (const field of words.fields(arg)) argv.push(field);
      else argv.push(arg.value);
    }
    // Most commands are nothing but words.
    if (node.prefix.length === 0 && node.args.length === node.suffix.length) return this.#invoke(argv, cwd, outer);
    const assignments = node.prefix.filter((item) => item.type === 'Assignment');
    const context = argv.length > 0 && assignments.length > 0 ? subshell(outer) : outer;
    for (const assignment of assignments) assign(assignment, words, new Call(this, [], cwd, context));
    // `IFS= read line` sets its variable in this shell.
    return redirect(this.effects, node.redirects, words, argv[0] === 'read' ? outer : context, (inner) =>
      this.#invoke(argv, cwd, inner),
    );
  }

  #invoke(argv: string[], cwd: string, context: Context): string {
    const name = argv[0];
    if (name === undefined) return context.stdin ?? '';
    const bodies = this.#functions.get(name);
    if (!bodies) return this.runProgram(argv, cwd, context);
    if (isKnownProgram(name)) this.runProgram(argv, cwd, context);
    return bodies.map((body) => this.#callFunction(body, argv.slice(1), context)).join('');
  }

  #callFunction(body: Node, args: string[], context: Context): string {
    if (this.#running.has(body)) {
      this.effects.findings.raise('shell.limit', 'a function that calls itself');
      return UNKNOWN;
    }
    const { variables } = context;
    const outerArgs = variables.candidates('@')[0]?.split(BREAK) ?? [];
    this.#uncalled.delete(body);
    variables.setArguments(args);
    this.#running.add(body);
    const output = this.#node(body, context);
    this.#running.delete(body);
    variables.setArguments(outerArgs);
    return output;
  }
}

function subshell(context: Context): Context {
  return { variables: new Variables(context.variables), stdin: context.stdin };
}
