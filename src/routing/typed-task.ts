import type { Command } from '../commands/command.ts';
import { typedOptions } from '../core/method-options.ts';

const SWITCHES = ['--urgent', '--with-uncommitted'];
const FLAGS = [
  ...['--project', '--new', '--base', '--method', '--option', '--agent', '--model', '--effort'],
  ...['--after', '--at', '--every', '--attempts', ...SWITCHES],
];

/** A task with its flags before it. After a lone `--`, all is the task. */
export function taskOf(text: string): Command {
  const given: Record<string, string[]> = {};
  let task = text;
  for (;;) {
    const [word, afterWord] = splitWord(task);
    if (/^(?:--|—|–)$/.test(word)) return commandFor(afterWord, given);
    const [flag, joined] = flagIn(word)?.split(/=(.*)/) ?? [];
    if (!flag) break;
    if (!FLAGS.includes(flag)) return { verb: 'unsure', flag, flags: FLAGS };
    const [value, rest] = joined || SWITCHES.includes(flag) ? [joined ?? '', afterWord] : splitValue(afterWord);
    given[flag.slice(2)] = [...(given[flag.slice(2)] ?? []), value];
    task = rest;
  }
  const lastWords = task.slice(-200).split(/\s+/).slice(-2);
  const late = lastWords.map(flagIn).find((flag) => FLAGS.includes(flag ?? ''));
  return late ? { verb: 'unsure', flag: late, flags: FLAGS } : commandFor(task, given);
}

function commandFor(task: string, given: Record<string, string[]>): Command {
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
export function flagIn(text: string): string | undefined {
  const name = /^(?:--|—|–)([a-z]\S*)$/i.exec(text)?.[1];
  return name && `--${name}`;
}

export function splitWord(text: string): [string, string] {
  const end = text.search(/\s|$/);
  return [text.slice(0, end), text.slice(end).trimStart()];
}
