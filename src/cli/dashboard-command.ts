import type { Command } from 'commander';
import { assertPerson } from './runner-commands.ts';
import { isInteractive, type JsonOption, print, type Terminal } from './terminal.ts';

export function addDashboardCommand(program: Command, terminal: Terminal): void {
  program
    .command('dashboard')
    .description('open a page with what needs you, live jobs, diffs and evidence')
    .option('--no-open', 'only print its address')
    .action(async (options: JsonOption & { open: boolean }) => {
      assertPerson(terminal, 'open the dashboard');
      const { url } = await terminal.call('dashboard', {});
      print(options, { url }, url);
      if (!options.open || options.json || !isInteractive()) return;
      const { spawn } = await import('node:child_process');
      // With no browser, as over SSH, the address has been printed.
      spawn(process.platform === 'darwin' ? 'open' : 'xdg-open', [url], { detached: true, stdio: 'ignore' })
        .on('error', () => {})
        .unref();
    });
}
