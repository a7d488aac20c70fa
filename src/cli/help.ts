import type { Command } from 'commander';
import { isVerb, usageOf } from '../commands/command.ts';
import { EXAMPLES } from './examples.ts';
import { EXIT } from './exit.ts';

const EXIT_CODES = `${EXIT.done} done, ${EXIT.failed} failed or refused, ${EXIT.usage} wrong usage or configuration, ${EXIT.interrupted} interrupted`;

/** The words that follow `deputy`: "gate check". */
export function pathOf(command: Command): string {
  return command.parent ? `${pathOf(command.parent)} ${command.name()}`.trim() : '';
}

/** Gives the command, and all below it, examples and a pointer to them after a mistake. */
export function addHelp(command: Command): void {
  const path = pathOf(command);
  const examples = examplesOf(command);
  command.addHelpText('after', `\nExamples:\n  ${examples.join('\n  ')}`);
  if (command.parent) {
    command.showHelpAfterError(`See \`deputy ${path} --help\`.`);
  } else {
    command.addHelpText('after', `\nEach command has its own --help.\nExit codes: ${EXIT_CODES}.`);
    command.showHelpAfterError('`deputy --help` lists the commands. A task goes after `deputy run`.');
  }
  command.commands.forEach(addHelp);
}

export function examplesOf(command: Command): string[] {
  const path = pathOf(command);
  if (EXAMPLES[path]) return EXAMPLES[path];
  if (isVerb(path)) return [`deputy ${usageOf(path, 'example')}`];
  return command.commands.flatMap((below) => examplesOf(below).slice(0, 1));
}
