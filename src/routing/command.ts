import { ARGUMENTS } from '../commands/arguments.ts';
import { type Command, entryOf, isVerb, type Verb } from '../commands/command.ts';
import { typedOptions } from '../core/method-options.ts';

const HELP: Command = { verb: 'help' };

/** Words that mean something else with nothing after them. */
const ALONE = new Map<string, Command>([
  ['', { verb: 'overview' }],
  ['status', { verb: 'overview' }],
  ['stop', { verb: 'stop-which' }],
  ['approve', { verb: 'approvals' }],
  ['deny', { verb: 'approvals' }],
  ['answer', { verb: 'approvals' }],
  ['run', HELP],
  ['--help', HELP],
]);

/**
 * Reads what follows `/deputy`. Words that do not have the shape of a command are a task, whatever they begin with.
 * `isAskId` tells "deny qkmtxa too risky" from "deny guests the admin page".
 */
export function parseCommand(args: string, isAskId: (word: string) => boolean): Command {
  const text = args.trim();
  const [first, afterVerb] = splitWord(text);
  const word = first.toLowerCase();
  const alone = afterVerb ? undefined : ALONE.get(word);
  if (alone) return alone;
  if (word === 'run' && afterVerb.startsWith('--')) return taskOf(afterVerb);
  const verb = verbOf(word);
  if (!verb) return taskOf(text);
  if (entryOf(verb).args?.[0] !== 'id') return commandOf(verb, afterVerb) ?? taskOf(text);

  const [target, rest] = splitWord(afterVerb);
  const id = target.toLowerCase();
  // OpenClaw's own spelling, which its users' fingers know.
  if (verb === 'approve' && rest === 'allow-once') return { verb, id, forJob: false };
  if (verb === 'approve' && rest === 'deny') return { verb: 'deny', id };
  const isId = isAskId(id) || flagIn(rest) !== undefined || (!rest && verb !== 'answer');
  return isId ? (commandOf(verb, `${id} ${rest}`) ?? HELP) : taskOf(text);
}

/** The command that this word makes of a job, if it makes one. */
export function jobCommand(word: string, job: string): Command | undefined {
  const verb = verbOf(word);
  return verb && entryOf(verb).args?.[0] === 'job' ? commandOf(verb, job) : undefined;
}

function verbOf(word: string): Verb | undefined {
  if (word === 'status') return 'show';
  return isVerb(word) && !entryOf(word).implied ? word : undefined;
}

/** Undefined if the text is not what this verb takes. Help, if it is only incomplete or has a wrong flag. */
function commandOf(verb: Verb, text: string): Command | undefined {
  const { args = [], flags = {} } = entryOf(verb);
  const given: Record<string, unknown> = {};
  let rest = text.trim();
  for (const name of args) {
    const { pattern, usage } = ARGUMENTS[name];
    if (!rest && usage.startsWith('[')) continue;
    if (!rest) return name === 'checkpoint' ? commandOf('checkpoints', text) : HELP;
    const [typed, value] = pattern.exec(rest) ?? [];
    if (!typed) return undefined;
    given[name] = name === 'checkpoint' ? Number(value) : value;
    rest = rest.slice(typed.length).trimStart();
  }
  const raised = rest.split(/\s+/).map(flagIn);
  const known = Object.entries(flags);
  for (const [name, { flag }] of known) given[name] = raised.includes(flag);
  const command = { verb, ...given } as Command;
  if (/^(now|please|pls)?$/i.test(rest)) return command;
  if (raised.includes(undefined)) return undefined;
  return raised.every((typed) => known.some(([, { flag }]) => flag === typed)) ? command : HELP;
}

const TASK_FLAGS = [
  'base',
  'with-uncommitted',
  'new',
  'project',
  'method',
  'agent',
  'option',
  'after',
  'at',
  'every',
  'attempts',
  'urgent',
] as const;

function taskOf(text: string): Command {
  const given: Partial<Record<(typeof TASK_FLAGS)[number], string[]>> = {};
  let task = text;
  for (;;) {
    const [flag, afterFlag] = splitWord(task);
    const name = TASK_FLAGS.find((one) => flagIn(flag) === `--${one}`);
    if (!name) break;
    const [value, rest] = name === 'urgent' || name === 'with-uncommitted' ? ['', afterFlag] : splitValue(afterFlag);
    given[name] = [...(given[name] ?? []), value];
    task = rest;
  }
  const { option, after, attempts, urgent, 'with-uncommitted': uncommitted, new: fresh, ...single } = given;
  const { every, ...named } = Object.fromEntries(Object.entries(single).map(([name, values]) => [name, values.at(-1)]));
  const asked = {
    task,
    ...named,
    ...(option && { options: typedOptions(option) }),
    ...(after && { after }),
    ...(attempts && { attempts: Number(attempts.at(-1)) }),
    ...(urgent && { urgent: true }),
    ...(uncommitted && { withUncommitted: true }),
    ...(fresh && { newProject: fresh.at(-1) }),
  };
  return every === undefined ? { verb: 'start', ...asked } : { verb: 'schedule', ...asked, every };
}

/** A value of several words is in quotes, which phones curl. */
function splitValue(text: string): [string, string] {
  const [quoted, value] = /^["“”'‘’]([^"“”'‘’]*)["“”'‘’]\s*/.exec(text) ?? [];
  return quoted ? [value ?? '', text.slice(quoted.length)] : splitWord(text);
}

/** Phones turn two hyphens into a dash. */
function flagIn(text: string): string | undefined {
  const name = /^(?:--|—|–)(\S+)$/.exec(text)?.[1];
  return name && `--${name}`;
}

function splitWord(text: string): [string, string] {
  const end = text.search(/\s|$/);
  return [text.slice(0, end), text.slice(end).trimStart()];
}
