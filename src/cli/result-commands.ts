import type { Command } from 'commander';
import { statusCard } from '../cards/job.ts';
import { noticeCard } from '../cards/notice.ts';
import { oneLine } from '../core/text.ts';
import type { Announced } from '../runner/results/landing.ts';
import { EXIT, ifInterrupted } from './exit.ts';
import { type JsonOption, print, type Terminal, table, tell } from './terminal.ts';

export function addResultCommands(program: Command, terminal: Terminal): void {
  program
    .command('diff <job>')
    .description("the patch on a job's branch")
    .action(async (job: string, options: JsonOption) => {
      const { patch, job: view } = await terminal.call('diff', { job });
      // Into a pipe it goes byte for byte, so that `git apply` takes it.
      if (options.json || process.stdout.isTTY) print(options, { id: view.id, patch }, patch);
      else process.stdout.write(patch);
    });

  program
    .command('document <job>')
    .description('the document that a panel saved, with every answer')
    .option('--sarif', "a security audit's findings as SARIF")
    .action(async (job: string, options: JsonOption & { sarif?: boolean }) => {
      const saved = await terminal.call('document', { job, format: options.sarif ? 'sarif' : 'md' });
      print(options, saved, saved.document.trimEnd());
    });

  program
    .command('merge <job>')
    .description('merge the result into the branch that it started from')
    .option('--force', 'merge even though the checks fail')
    .action(async (job: string, options: JsonOption & { force?: boolean }) =>
      announce(options, job, () => terminal.call('merge', { job, force: options.force })),
    );

  for (const [name, description] of [
    ['pr', 'push the branch and open a pull request with gh'],
    ['discard', "delete the job's clone and branch"],
    ['undo', "revert the job's merge with a new commit"],
  ] as const) {
    program
      .command(`${name} <job>`)
      .description(description)
      .action(async (job: string, options: JsonOption) => announce(options, job, () => terminal.call(name, { job })));
  }

  program
    .command('checkpoints <job>')
    .description('list the snapshots taken before destructive actions')
    .action(async (job: string, options: JsonOption) => {
      const checkpoints = await terminal.call('checkpoints', { job });
      const rows = checkpoints.map(({ checkpoint, at, before }) => [
        `${checkpoint}`,
        at,
        `before: ${oneLine(before, 80)}`,
      ]);
      print(options, checkpoints, table(rows) || 'No checkpoints: nothing destructive has run in this job.');
    });

  program
    .command('restore <job> <checkpoint>')
    .description("put the job's files back as they were at a checkpoint")
    .action(async (name: string, checkpoint: string, options: JsonOption) => {
      const job = await terminal.call('restore', { job: name, checkpoint });
      print(options, job, statusCard(job, job.language));
    });
}

async function announce(options: JsonOption, name: string, call: () => Promise<Announced>): Promise<void> {
  const { job, event } = await ifInterrupted(`The runner finishes what it has begun. See: deputy show ${name}`, call);
  const card = noticeCard(event, job, job.language);
  if (event.type !== 'job.merge-refused') {
    print(options, job, card);
    return;
  }
  tell(card);
  if (options.json) print(options, { error: { code: 'conflict', cause: event.cause, message: event.detail } }, '');
  process.exitCode = EXIT.failed;
}
