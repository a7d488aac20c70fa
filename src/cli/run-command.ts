import type { Command } from 'commander';
import { startCard } from '../cards/job.ts';
import { DeputyError } from '../core/errors.ts';
import type { JobView } from '../core/job.ts';
import { typedOptions } from '../core/method-options.ts';
import { ifInterrupted } from './exit.ts';
import { isInteractive, type JsonOption, print, printAnswer, type Terminal, tell, textOf } from './terminal.ts';
import { watchToEnd } from './watch.ts';

interface RunOptions extends JsonOption {
  project?: string;
  method?: string;
  agent?: string;
  option?: string[];
  detach?: boolean;
}

export function addRunCommand(program: Command, terminal: Terminal): void {
  program
    .command('run <task...>')
    .description('start a job and watch it; the task "-" is read from standard input')
    .option('-p, --project <dir>', 'its folder or name; by default the project that you are in')
    .option('-m, --method <name>', 'simple, medium, heavy, full or plan; by default picked from the task')
    .option('-a, --agent <name>', 'claude, codex, gemini or another that `deputy agents` lists; by default claude')
    .option(
      '-o, --option <name=value>',
      "one of the method's options, such as rounds=3",
      (pair: string, earlier: string[] = []) => [...earlier, pair],
    )
    .option('-d, --detach', 'print the job and return at once')
    .action(async (parts: string[], options: RunOptions) => {
      const job = await start(terminal, await textOf(parts), options);
      const card = startCard({ ...job, methodReason: '' }, { detached: options.detach });
      if (options.json && options.detach) return print(options, job, '');
      if (options.detach) return printAnswer([card], job);
      tell(card);
      await watchToEnd(terminal, job, options);
    });
}

async function start(terminal: Terminal, task: string, given: RunOptions): Promise<JobView> {
  const { project, method, agent, option = [] } = given;
  const started = await ifInterrupted('If the job had started, it goes on. `deputy jobs` says whether it did.', () =>
    terminal.call('start', { task, project, method, agent, options: typedOptions(option) }),
  );
  if ('job' in started) return started.job;
  if (isInteractive() && started.choices.length > 0) {
    const { promptProject } = await import('./prompts.ts');
    const chosen = await ifInterrupted('No job was started.', () => promptProject(started.choices));
    if (chosen) return start(terminal, task, { ...given, project: chosen });
  }
  const paths = started.choices.map((choice) => choice.path).join(', ') || 'none was found';
  throw new DeputyError('input', `Which project? Pass --project with one of: ${paths}.`);
}
