import { z } from 'zod';
import { describeDatabase } from '../../store/backend.ts';
import { ACTIVE } from '../job/table.ts';
import { operation } from './operation.ts';

export const upkeep = {
  'runner.status': operation({
    description: 'The runner: its process, its load, and what agents get from it.',
    access: 'surface',
    passive: true,
    input: z.object({}),
    async handle(_, { runner }) {
      const { store } = runner;
      const { env, config } = runner.settings.lastGood();
      const active = await runner.jobs.list({ states: ACTIVE });
      const queued = active.filter((job) => job.run.state === 'queued');
      return {
        pid: process.pid,
        startedAt: runner.startedAt,
        version: runner.version,
        machine: store.machine,
        database: describeDatabase(config.database),
        activeJobs: active.length,
        queuedJobs: queued.length,
        oldestQueuedAt: queued.at(-1)?.createdAt ?? null,
        pendingAsks: (await store.asks.pending()).length,
        slots: config.jobs.maxConcurrent,
        memoryMb: Math.round(process.memoryUsage.rss() / 2 ** 20),
        log: runner.paths.log,
        diskFull: runner.disk.isFull(),
        /** The runners that share the database, this one among them. */
        fleet: await store.runners.all(),
        agentVariables: Object.keys(env),
        agentPath: env.PATH ?? null,
      };
    },
  }),

  'runner.stop': operation({
    description: 'End the runner. Jobs that are under way go on when it next starts.',
    access: 'surface',
    input: z.object({}),
    async handle(_, { runner }) {
      runner.exit();
      return { pid: process.pid };
    },
  }),
};
