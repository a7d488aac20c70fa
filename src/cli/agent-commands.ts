import type { Command } from 'commander';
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
}
