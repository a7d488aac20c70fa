import type { Command } from 'commander';
import { DeputyError } from '../core/errors.ts';
import { isInteractive, type JsonOption, print, type Terminal, tell } from './terminal.ts';

export function addAttachCommand(program: Command, terminal: Terminal): void {
  program
    .command('attach <job>')
    .description("take over a job's Claude Code at this terminal; Ctrl-b d hands it back")
    .action(async (name: string, options: JsonOption) => {
      if (!isInteractive()) {
        throw new DeputyError(
          'input',
          'Attaching needs a terminal. From a script, use `deputy reply` and `deputy logs -f`.',
        );
      }
      tell('Opening the session. A job that is queued opens when its turn comes.');
      const { job, socket } = await terminal.call('attach', { job: name });
      await (await import('../agents/claude-tui/tmux.ts')).attachTo(socket);
      print(options, { job }, `#${job} is Deputy's again. Watch: deputy logs -f ${job}`);
    });
}
