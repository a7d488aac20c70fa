import { text as readAll } from 'node:stream/consumers';
import type { Command } from 'commander';
import { describeEvent } from '../cards/event-line.ts';
import { startCard, statusCard } from '../cards/job.ts';
import { dollars, wordsIn } from '../cards/words.ts';
import { followJob } from '../client/follow.ts';
import { DeputyError } from '../core/errors.ts';
import type { LoggedEvent } from '../core/events.ts';
import { isActive, type JobView } from '../core/job.ts';
import { typedOptions } from '../core/method-options.ts';
import { oneLine } from '../core/text.ts';
import { goesOn, ifInterrupted } from './exit.ts';
import { StatusLine } from './status-line.ts';
import { isInteractive, type JsonOption, print, type Terminal, table, tell, wholeNumber } from './terminal.ts';
import { watchToEnd } from './watch.ts';

interface RunOptions extends JsonOption {
  project?: string;
  method?: string;
  agent?: string;
  option?: string[];
  detach?: boolean;
}

/** The arguments as one text, or standard input for "-": Linux takes no argument over 128 KB. */
export function textOf(parts: string[]): Promise<string> | string {
  return parts.length === 1 && parts[0] === '-' ? readAll(process.stdin) : parts.join(' ');
}

export function addJobCommands(program: Command, terminal: Terminal): void {
  const show = (options: JsonOption, job: JobView): void => print(options, job, statusCard(job, job.language));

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
      const watch = { label: wordsIn(job.language).button.logs, command: `logs -f ${job.id}` };
      if (options.detach) return print(options, job, { ...card, buttons: [watch] });
      tell(card);
      await watchToEnd(terminal, job, options);
    });

  program
    .command('jobs')
    .description('list jobs, newest first')
    .option('-n, --limit <count>', 'how many; by default 20, or all with --json', wholeNumber)
    .action(async (options: JsonOption & { limit?: number }) => {
      const jobs = await terminal.call('jobs', { limit: options.limit ?? (options.json ? 10_000 : 20) });
      const rows = jobs.map((job) => [
        `#${job.id}`,
        job.landing?.state ?? job.status,
        job.project.name,
        job.costUsd === null ? '-' : dollars(job.costUsd),
        oneLine(job.task, 60),
      ]);
      print(options, jobs, table(rows) || 'No jobs yet. Start one: deputy run "fix the failing test"');
    });

  program
    .command('show <job>')
    .description("a job's progress or result")
    .action(async (job: string, options: JsonOption) => show(options, await terminal.call('show', { job })));

  program
    .command('logs <job>')
    .description('what happened in a job')
    .option('-f, --follow', 'keep watching until it ends')
    .option('--full', "the agent's whole transcript, with what its commands printed")
    .action((job: string, options: JsonOption & { follow?: boolean; full?: boolean }) => logs(terminal, job, options));

  program
    .command('reply <job> <text...>')
    .description('send a follow-up to the same agent session and branch')
    .action(async (name: string, parts: string[], options: JsonOption) => {
      const job = await terminal.call('reply', { job: name, text: await textOf(parts) });
      print(options, job, `${wordsIn(job.language).added(job.id)} Watch: deputy logs -f ${job.id}`);
    });

  for (const [name, description] of [
    ['stop', 'stop a job, keeping its work'],
    ['resume', 'go on with a job that was stopped, failed or reached its budget'],
    ['update', "have the agent merge in the base's newer commits"],
  ] as const) {
    program
      .command(`${name} <job>`)
      .description(description)
      .action(async (job: string, options: JsonOption) => show(options, await terminal.call(name, { job })));
  }
}

async function start(terminal: Terminal, task: string, given: RunOptions): Promise<JobView> {
  const { project, method, agent, option = [] } = given;
  const started = await ifInterrupted('If the job had started, it goes on. `deputy jobs` says whether it did.', () =>
    terminal.call('start', { task, project, method, agent, options: typedOptions(option) }),
  );
  if ('job' in started) return started.job;
  const choose = async (): Promise<string | undefined> => (await import('./prompts.ts')).promptProject(started.choices);
  const chosen = isInteractive() && started.choices.length > 0 && (await ifInterrupted('No job was started.', choose));
  if (chosen) return start(terminal, task, { ...given, project: chosen });
  const paths = started.choices.map((choice) => choice.path).join(', ') || 'none was found';
  throw new DeputyError('input', `Which project? Pass --project with one of: ${paths}.`);
}

async function logs(
  terminal: Terminal,
  name: string,
  options: JsonOption & { follow?: boolean; full?: boolean },
): Promise<void> {
  if (options.full) {
    const transcript = await terminal.call('transcript', { job: name, bytes: 64_000_000 });
    return print(options, transcript, transcript.text);
  }
  const job = await terminal.call('show', { job: name });
  const wait = Boolean(options.follow);
  const events: LoggedEvent[] = [];
  async function read(status?: StatusLine): Promise<void> {
    using live = status;
    for await (const logged of followJob(terminal.client, job.id, terminal.caller, { wait })) {
      const shown = describeEvent(logged.event, job);
      if (options.json) events.push(logged);
      else if (shown && live) await live.makeWay(() => print(options, logged, shown));
      else if (shown) print(options, logged, shown);
    }
  }
  // Output that goes through a pipe may reach the same terminal at any moment, so it gets no status line.
  if (!wait || !isActive(job.status)) await read();
  else
    await ifInterrupted(goesOn(job.id), () => read(process.stdout.isTTY ? new StatusLine(terminal, job) : undefined));
  if (options.json) print(options, events, '');
}
