import { setTimeout as sleep } from 'node:timers/promises';
import { OpenWorkflow, type OpenWorkflowOptions } from 'openworkflow';
import { BackendSqlite } from 'openworkflow/sqlite';

/** One run of one job. */
export interface RunKey {
  job: string;
  run: number;
}

/** Deals runs out to free slots, each at its time and under a lease. No other file knows OpenWorkflow. */
export interface Engine<Key = RunKey> {
  /** Asking twice starts it once. Of the runs that are due, the one that was due first goes first. */
  enqueue(key: Key, dueAt: Date): Promise<void>;
  /** Takes work until `signal` aborts. */
  serve(signal: AbortSignal): Promise<void>;
  /** Looks for work now, since another runner may have queued some. */
  wake(): void;
}

type Work<Key> = (key: Key) => Promise<void>;

/** A run records its own failures, so what throws is the machine or the database, and is worth retrying. */
const FOREVER = { maximumAttempts: 0, maximumInterval: '30s' } as const;
/** The worker frees a slot once it has recorded the run's end. */
const SLOT_FREED_MS = 25;
/** How late a timer or a lapsed lease may be noticed. */
const POLL_MS = 1000;

/** For schedules, and for jobs that stay on this machine. It needs no file, since each start of the runner queues them anew. */
export function openLocalEngine<Key>(slots: number, work: Work<Key>): Engine<Key> {
  return engineOn(BackendSqlite.connect(':memory:'), slots, work);
}

/** For jobs that any runner of the fleet can take. */
export async function openFleetEngine(url: string, slots: number, work: Work<RunKey>): Promise<Engine> {
  const { BackendPostgres } = await import('openworkflow/postgres');
  return engineOn(await BackendPostgres.connect(url), slots, work);
}

function engineOn<Key>(backend: OpenWorkflowOptions['backend'], slots: number, work: Work<Key>): Engine<Key> {
  let doorbell = Promise.withResolvers<void>();
  const wake = (): void => doorbell.resolve();
  const client = new OpenWorkflow({ backend });
  const workflow = client.defineWorkflow<Key, void>({ name: 'job', retryPolicy: FOREVER }, ({ input }) =>
    work(input as Key).finally(() => setTimeout(wake, SLOT_FREED_MS)),
  );
  const worker = client.newWorker({ concurrency: slots });

  return {
    wake,
    async enqueue(key, dueAt) {
      await workflow.run(key as never, { idempotencyKey: JSON.stringify(key), availableAt: dueAt });
      wake();
    },
    // The worker's own loop cannot be woken, and a tick beside it would fill the same free slots twice.
    async serve(signal) {
      for (let told = ''; !signal.aborted; ) {
        doorbell = Promise.withResolvers();
        await worker.tick().catch((error) => {
          if (told !== String(error)) console.error(error);
          told = String(error);
        });
        await Promise.race([doorbell.promise, sleep(POLL_MS)]);
      }
    },
  };
}
