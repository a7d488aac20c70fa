import type { Command } from 'commander';
import { wordsIn } from '../cards/words.ts';
import { type JsonOption, print, type Terminal, table } from './terminal.ts';

export function addAgentCommands(program: Command, terminal: Terminal): void {
  program
    .command('agents')
    .description('each coding agent, and whether it is absent, logged out or ready')
    .action(async (options: JsonOption) => {
      const agents = await terminal.call('agents', {});
      print(
        options,
        agents,
        table(
          agents.map(({ name, state, version, detail, warning }) => [
            name,
            state,
            version ?? '',
            warning ? `${detail} ${warning}` : detail,
          ]),
        ),
      );
    });

  program
    .command('handover <job> <agent>')
    .description('give an unfinished job to another agent, with its workspace and a brief')
    .action(async (name: string, agent: string, options: JsonOption) => {
      const job = await terminal.call('handover', { job: name, agent });
      print(options, job, `${wordsIn(job.language).handedOver(job.id, job.agent)} Watch: deputy logs -f ${job.id}`);
    });
}
