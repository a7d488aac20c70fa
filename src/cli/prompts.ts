import { confirm, isCancel, select, text } from '@clack/prompts';
import { visible } from '../cards/visible.ts';
import { wordsIn } from '../cards/words.ts';
import type { Approval, PendingQuestion } from '../core/job.ts';
import type { Project } from '../core/work.ts';
import { EXIT } from './exit.ts';
import type { Terminal } from './terminal.ts';

const output = process.stderr;

/** A prompt swallows Ctrl-C, which should mean here what it means everywhere else. */
function answered<T>(value: T | symbol, signal?: AbortSignal): value is T {
  if (isCancel(value) && !signal?.aborted && !process.emit('SIGINT')) process.exit(EXIT.interrupted);
  return !isCancel(value);
}

/** `signal` closes the prompt when someone has answered elsewhere, from their phone say. */
export async function promptApproval(
  terminal: Terminal,
  { id, grantable, always }: Approval,
  signal: AbortSignal,
): Promise<void> {
  const { button, grants } = wordsIn('en');
  // Deny comes first, so that a stray Enter allows nothing.
  const options = [
    { value: 'deny', label: button.deny },
    { value: 'once', label: button.allow },
    ...(grantable ? [{ value: 'job', label: button.allowForJob }] : []),
    ...(always ? [{ value: 'always', label: grants.always }] : []),
  ];
  const choice = await select({ message: 'Your decision', options, signal, output });
  if (!answered<string>(choice, signal)) return;
  if (choice !== 'deny') {
    await terminal.call('approve', { id, forJob: choice === 'job', always: choice === 'always' });
    return;
  }
  const reason = await text({ message: 'Anything to tell the agent? (Enter to skip)', signal, output });
  if (answered<string>(reason, signal)) await terminal.call('deny', { id, reason });
}

export async function promptAnswer(terminal: Terminal, { id }: PendingQuestion, signal: AbortSignal): Promise<void> {
  const validate = (value = ''): string | undefined => (value.trim() ? undefined : 'Type a number, or your own words.');
  const answer = await text({ message: 'Your answer', validate, signal, output });
  if (answered<string>(answer, signal)) await terminal.call('answer', { id, text: answer });
}

export async function promptYesNo(message: string, initialValue = true): Promise<boolean> {
  const answer = await confirm({ message, initialValue, output });
  return answered<boolean>(answer) && answer;
}

export async function promptProject(projects: Project[]): Promise<string | undefined> {
  const options = projects.map(({ name, path }) => ({ value: path, label: visible(name), hint: visible(path) }));
  const choice = await select({ message: 'Which project?', options, output });
  return answered<string>(choice) ? choice : undefined;
}
