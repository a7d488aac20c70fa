import type { Command } from 'commander';
import { DeputyError } from '../core/errors.ts';
import type { OutputOf } from '../runner/operations/table.ts';
import { type JsonOption, print, type Terminal } from './terminal.ts';

export function addRunnerCommands(program: Command, terminal: Terminal): void {
  const runner = program.command('runner').description('the background process that owns the jobs');

  runner
    .command('start')
    .description('start it now; any other command starts it when needed')
    .action(async (options: JsonOption) => describe(options, await terminal.call('runner.status', {})));

  runner
    .command('status')
    .description('whether it runs, and what agents get from it')
    .action(async (options: JsonOption) => {
      const status = await terminal.client.callIfRunning('runner.status', {}, terminal.caller);
      if (status) describe(options, status.result);
      else print(options, { pid: null }, 'The runner is not running. It starts when it is needed.');
    });

  runner
    .command('stop')
    .description('end it; unfinished jobs go on when it next starts')
    .action(async (options: JsonOption) => {
      assertPerson(terminal, 'stop the runner');
      const pid = await (await import('../client/stop-runner.ts')).stopRunner(terminal.client);
      print(options, { pid }, pid ? `Stopped the runner (pid ${pid}).` : 'The runner was not running.');
    });

  runner
    .command('import')
    .description('move this machine\'s SQLite history into the Postgres that "database" names')
    .action(async (options: JsonOption) => {
      assertPerson(terminal, 'move the history');
      await (await import('./fleet-import.ts')).importHistory(terminal.client, options);
    });
}

export function assertPerson({ caller }: Terminal, what: string): void {
  if (caller.via === 'person') return;
  throw new DeputyError(
    'refused',
    `Only a person can ${what}, from their own terminal. This runs beneath an assistant or an agent.`,
  );
}

function describe(options: JsonOption, status: OutputOf<'runner.status'>): void {
  const lines = [
    `Deputy ${status.version} on ${status.machine}: pid ${status.pid}, since ${status.startedAt}, ${status.memoryMb} MB.`,
    `Database: ${status.database}`,
    `Jobs: ${status.activeJobs} active, ${status.queuedJobs} of them queued. Slots here: ${status.slots}. Waiting for a person: ${status.pendingAsks}.`,
    ...(status.oldestQueuedAt ? [`The oldest in the queue came at ${status.oldestQueuedAt}.`] : []),
    ...(status.diskFull ? ['The disk is full. Jobs wait until there is room.'] : []),
    ...status.fleet.map(({ machine, version, jobs, slots, seenAt }) => {
      const seconds = Math.max(0, Math.round((Date.now() - Date.parse(seenAt)) / 1000));
      return `Runner ${machine} (${version}): ${jobs} of ${slots} slots, seen ${seconds} s ago`;
    }),
    `Log: ${status.log}`,
    `Agents get: ${status.agentVariables.join(', ')}`,
    `Their PATH: ${status.agentPath ?? 'none'}`,
  ];
  print(options, status, lines.join('\n'));
}
