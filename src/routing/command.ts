import { typedOptions } from '../core/method-options.ts';

const JOB_VERBS = [
  'show',
  'diff',
  'logs',
  'document',
  'checkpoints',
  'stop',
  'resume',
  'update',
  'pr',
  'discard',
  'undo',
] as const;

type JobVerb = (typeof JOB_VERBS)[number];

/** What a person in a chat can have Deputy do, by a button, a typed command or a plain message. */
export type Command =
  | { verb: 'overview' | 'jobs' | 'help' }
  | {
      verb: 'start';
      task: string;
      project?: string;
      method?: string;
      agent?: string;
      options?: Record<string, unknown>;
    }
  | { verb: 'choose'; project: string }
  | { verb: 'approve'; id: string; forJob: boolean }
  | { verb: 'deny'; id: string; reason?: string }
  | { verb: 'answer'; id: string; text: string }
  | { verb: JobVerb; job: string }
  | { verb: 'merge'; job: string; force: boolean }
  | { verb: 'reply'; job: string; text: string }
  | { verb: 'method'; job: string; method: string }
  | { verb: 'handover'; job: string; agent: string }
  | { verb: 'restore'; job: string; checkpoint: number }
  /** Shows the cards of what waits: all of them, or those that a plain answer could not settle, and why. */
  | { verb: 'approvals'; ids?: string[]; because?: 'several' | 'press-needed' }
  /** A stop that names no job. `jobs` are those that it could mean. */
  | { verb: 'stop-which'; jobs?: string[] };

const ALONE = new Map<string, Command>([
  ['', { verb: 'overview' }],
  ['status', { verb: 'overview' }],
  ['jobs', { verb: 'jobs' }],
  ['stop', { verb: 'stop-which' }],
  ...['approvals', 'approve', 'deny', 'answer'].map((word): [string, Command] => [word, { verb: 'approvals' }]),
]);

const NEEDS_MORE = [...JOB_VERBS, 'merge', 'reply', 'method', 'handover', 'restore', 'choose', 'run', 'help', '--help'];

/**
 * Reads what follows `/deputy`. Words that do not have the shape of a command are a task, whatever they begin with.
 * `isAskId` tells "deny qkmtxa too risky" from "deny guests the admin page".
 */
export function parseCommand(args: string, isAskId: (word: string) => boolean): Command {
  const text = args.trim();
  const [first, afterVerb] = splitWord(text);
  const [target, rest] = splitWord(afterVerb);
  const verb = first.toLowerCase();
  if (!target) return ALONE.get(verb) ?? (NEEDS_MORE.includes(verb) ? { verb: 'help' } : taskOf(text));
  const job = /^#?(\d+)[:,]?$/.exec(target)?.[1];
  const id = target.toLowerCase();
  if (verb === 'run' && target.startsWith('--')) return taskOf(afterVerb);
  if (verb === 'choose' && !rest) return { verb, project: target };
  // OpenClaw's own spelling, which its users' fingers know.
  if (verb === 'approve' && rest === 'allow-once') return { verb, id, forJob: false };
  if (verb === 'approve' && rest === 'deny') return { verb: 'deny', id };
  if (verb === 'approve' && (!rest || isAskId(id) || isFlag(rest))) {
    return !rest || isFlag(rest, 'job') ? { verb, id, forJob: rest !== '' } : { verb: 'help' };
  }
  if (verb === 'deny' && (!rest || isAskId(id))) return { verb, id, reason: rest || undefined };
  if (verb === 'answer' && isAskId(id)) return rest ? { verb, id, text: rest } : { verb: 'help' };
  return (job && jobCommand(verb, job, rest)) || taskOf(text);
}

/** The command that this word makes of a job, if it makes one. */
export function jobCommand(word: string, job: string, rest = ''): Command | undefined {
  if (word === 'reply') return rest ? { verb: word, job, text: rest } : { verb: 'help' };
  if (word === 'method' && !/\s/.test(rest)) return rest ? { verb: word, job, method: rest } : { verb: 'help' };
  if (word === 'handover') {
    const agent = /^(?:to )?(\S+)$/.exec(rest)?.[1];
    return agent ? { verb: word, job, agent } : { verb: 'help' };
  }
  if (word === 'restore' && /^\d*$/.test(rest)) {
    return rest ? { verb: word, job, checkpoint: Number(rest) } : { verb: 'checkpoints', job };
  }
  if (word === 'merge' && isFlag(rest, 'force')) return { verb: word, job, force: true };
  const verb = word === 'status' ? 'show' : [...JOB_VERBS, 'merge' as const].find((known) => known === word);
  if (!verb) return undefined;
  if (isFlag(rest)) return { verb: 'help' };
  if (!/^(now|please|pls)?$/i.test(rest)) return undefined;
  return verb === 'merge' ? { verb, job, force: false } : { verb, job };
}

function taskOf(text: string): Command {
  const options: { project?: string; method?: string; agent?: string } = {};
  const pairs: string[] = [];
  let task = text;
  for (;;) {
    const [flag, afterFlag] = splitWord(task);
    const name = (['project', 'method', 'agent', 'option'] as const).find((option) => isFlag(flag, option));
    if (!name) return { verb: 'start', task, ...options, ...(pairs.length > 0 && { options: typedOptions(pairs) }) };
    const [value, rest] = splitWord(afterFlag);
    if (name === 'option') pairs.push(value);
    else options[name] = value;
    task = rest;
  }
}

/** Phones turn two hyphens into a dash. */
function isFlag(text: string, name?: string): boolean {
  const flag = /^(?:--|—|–)(\S+)$/.exec(text)?.[1];
  return flag !== undefined && (name ?? flag) === flag;
}

function splitWord(text: string): [string, string] {
  const end = text.search(/\s|$/);
  return [text.slice(0, end), text.slice(end).trimStart()];
}
