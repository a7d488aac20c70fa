import { Argument, type Command } from 'commander';
import { approvalCard, questionCard } from '../cards/ask.ts';
import { en } from '../cards/en.ts';
import { describeEvent } from '../cards/event-line.ts';
import { dollars } from '../cards/words.ts';
import { followJob } from '../client/follow.ts';
import type { Verb } from '../commands/command.ts';
import type { LoggedEvent } from '../core/events.ts';
import { isActive } from '../core/job.ts';
import { oneLine } from '../core/text.ts';
import { printCheckLog } from './checks-command.ts';
import { goesOn, ifInterrupted } from './exit.ts';
import { StatusLine } from './status-line.ts';
import { type JsonOption, print, type Terminal, table, wholeNumber } from './terminal.ts';
import { watchToEnd } from './watch.ts';

/** A card is cut to fit a phone. These commands print all of it instead, for a pager or a pipe. */
export const LISTINGS: Partial<Record<Verb, (command: Command, terminal: Terminal) => void>> = {
  jobs: (command, terminal) =>
    command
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
      }),

  logs: (command, terminal) =>
    command
      .option('-f, --follow', 'keep watching until it ends')
      .option('--checks', 'all that its latest checks printed')
      .option('--full', "the agent's whole transcript, with what its commands printed")
      .action((job: string, options: JsonOption) => logs(terminal, job, options)),

  diff: (command, terminal) =>
    command.action(async (job: string, options: JsonOption) => {
      const { patch, job: view } = await terminal.call('diff', { job });
      // Into a pipe it goes byte for byte, so that `git apply` takes it.
      if (options.json || process.stdout.isTTY) print(options, { id: view.id, patch }, patch);
      else process.stdout.write(patch);
    }),

  document: (command, terminal) =>
    command
      .option('--sarif', "a security audit's findings as SARIF")
      .action(async (job: string, options: JsonOption & { sarif?: boolean }) => {
        const saved = await terminal.call('document', { job, format: options.sarif ? 'sarif' : 'md' });
        print(options, saved, saved.document.trimEnd());
      }),

  check: (command, terminal) =>
    command.action(async (job: string, options: JsonOption) => {
      const since = new Date().toISOString();
      await watchToEnd(terminal, await terminal.call('check', { job }), options, since);
    }),

  checkpoints: (command, terminal) =>
    command.action(async (job: string, options: JsonOption) => {
      const checkpoints = await terminal.call('checkpoints', { job });
      const rows = checkpoints.map((one) => [`${one.checkpoint}`, one.at, `before: ${oneLine(one.before, 80)}`]);
      print(options, checkpoints, table(rows) || 'No checkpoints: nothing destructive has run in this job.');
    }),

  grants: (command, terminal) =>
    command
      .addArgument(new Argument('[action]', 'take one back').choices(['revoke']))
      .argument('[id]', 'the grant to take back')
      .action(async (action: string | undefined, id: string | undefined, options: JsonOption) => {
        if (action) {
          const grant = await terminal.call('revoke', { id: id ?? '' });
          return print(options, grant, en.grants.revoked(grant.allows));
        }
        const grants = await terminal.call('grants', {});
        const rows = grants.map((one) => [one.id, one.project, one.allows, one.by, one.at.slice(0, 10)]);
        print(options, grants, table(rows) || en.grants.none);
      }),

  approvals: (command, terminal) =>
    command.action(async (options: JsonOption) => {
      const approvals = await terminal.call('approvals', {});
      if (options.json || approvals.length === 0) return print(options, approvals, 'Nothing waits for approval.');
      for (const approval of approvals) print(options, approval, approvalCard(approval, 'en'));
    }),
};

/** A chat gets these with its approvals. */
export function addQuestionsCommand(program: Command, terminal: Terminal): void {
  program
    .command('questions')
    .description("list agents' questions that wait for you")
    .action(async (options: JsonOption) => {
      const { questions } = await terminal.call('overview', {});
      if (options.json || questions.length === 0) return print(options, questions, 'No question waits for you.');
      for (const question of questions) print(options, question, questionCard(question, 'en'));
    });
}

async function logs(
  terminal: Terminal,
  name: string,
  options: JsonOption & { follow?: boolean; full?: boolean; checks?: boolean },
): Promise<void> {
  if (options.checks) return printCheckLog(terminal, name, options);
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
  const follow = () => read(process.stdout.isTTY ? new StatusLine(terminal, job) : undefined);
  await (wait && isActive(job.status) ? ifInterrupted(goesOn(job.id), follow) : read());
  if (options.json) print(options, events, '');
}
