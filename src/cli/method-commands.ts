import type { Command } from 'commander';
import { type JsonOption, print, type Terminal, table } from './terminal.ts';

export function addMethodCommands(program: Command, terminal: Terminal): void {
  program
    .command('methods')
    .description('the ways of working that a job can use, your own included')
    .action(async (options: JsonOption) => {
      const methods = await terminal.call('methods', {});
      const rows = methods.map((method) => [
        method.name,
        'problem' in method ? 'broken' : method.source,
        'problem' in method ? method.problem : method.description.replace(/\s+/g, ' '),
      ]);
      print(options, methods, `${table(rows)}\n\nTo add one, put a Markdown file in ${terminal.client.paths.methods}.`);
    });

  program
    .command('retro')
    .description("a repository's recent work in figures, from git, beside the period before")
    .argument('[window]', 'how far back: 24h, 7d, 2w', '7d')
    .option('--project <project>', 'a folder, or the name of a project; by default, the one that you are in')
    .option('--branch <branch>', 'by default, the main branch')
    .action(async (window: string, options: JsonOption & { project?: string; branch?: string }) =>
      (await import('./retro.ts')).printRetro(terminal.client.paths, window, options),
    );
}
