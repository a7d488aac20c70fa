import { setTimeout as sleep } from 'node:timers/promises';
import { OpenWorkflow } from 'openworkflow';
import type { Backend } from 'openworkflow/internal';
import { BackendSqlite } from 'openworkflow/sqlite';

/** One run of one job. A job has a new run each time that it is resumed or followed up. */
export interface RunKey {
  job: string;
  run: number;
}

export interface Steps {
  /** Counts the times that the engine has dealt this run out. A higher number is a later lease. */
  lease: number;
  /** Runs once; a replay gets the stored JSON result. */
  run<T>(name: string, work: () => Promise<T>): Promise<T>;
  /** Gives up the worker's slot until then. It throws to do so, and the caller must let that pass. */
  sleepUntil(name: string, time: string): Promise<void>;
  /** The same, until `wake` is called, this machine's runner restarts or the time is up. */
  idle(name: string, limitMs: number): Promise<void>;
  wake(): Promise<void>;
}

export interface Engine {
  /** Returns the engine's id for the run. Asking twice starts it once. */
  enqueue(key: RunKey): Promise<string>;
  /** Drops the run if it is queued or asleep. It does not stop a step that is running. */
  cancel(engineRun: string): Promise<void>;
  /**
   * Frees a run that this machine's last runner held, without waiting out its lease. With `lease`, only if it has not
   * been dealt out since. False if the run will never go on.
   */
  recover(engineRun: string, lease?: number): Promise<boolean>;
  start(): Promise<void>;
  /** Takes no more work. A run that a closing runner took would wait out its lease. */
  stop(): void;
  /** Looks for work now, since another runner may have queued some. */
  wake(): void;
}

type Work = (key: RunKey, steps: Steps) => Promise<void>;

/** Our steps return their failures as values, so what throws is the machine or the database, and is worth retrying. */
const FOREVER = { maximumAttempts: 0, maximumInterval: '30s' } as const;
/** The worker frees a slot once it has recorded the run's end. */
const SLOT_FREED_MS = 25;
const WAKE_TRIES = 20;
const WAKE_RETRY_MS = 250;

/** A run has room for 1,000 attempts at steps. The engine throws this at the next, and would end the run unseen. */
export function isOutOfSteps(error: unknown): boolean {
  return error instanceof Error && error.name === 'StepLimitExceededError';
}

/** For jobs that stay on this machine. Only the holder of the runner's lock opens its file. */
export function openLocalEngine(file: string, concurrency: number, work: Work): Engine {
  return engineOn(BackendSqlite.connect(file), concurrency, work);
}

/** For jobs that any runner of the fleet can take. */
export async function openFleetEngine(url: string, concurrency: number, work: Work): Promise<Engine> {
  const { BackendPostgres } = await import('openworkflow/postgres');
  return engineOn(await BackendPostgres.connect(url), concurrency, work);
}

/** The durable engine. No other file knows OpenWorkflow. */
function engineOn(backend: Backend, concurrency: number, work: Work): Engine {
  const leases = new Map<string, number>();
  const claim = backend.claimWorkflowRun.bind(backend);
  let claiming: Promise<unknown> = Promise.resolve();
  let isEmpty = false;
  let started = false;
  // The worker asks once for each free slot, all at once. In turn, they can stop at the first that finds nothing.
  backend.claimWorkflowRun = (params) => {
    const claimed = claiming.then(async () => {
      const run = isEmpty || !started ? null : await claim(params).catch(tellOnce);
      if (run) leases.set(run.id, run.attempts);
      isEmpty = !run;
      return run;
    });
    claiming = claimed;
    return claimed;
  };

  let told = '';
  function tellOnce(error: unknown): null {
    if (told !== String(error)) console.error(error);
    told = String(error);
    return null;
  }

  const client = new OpenWorkflow({ backend });
  const workflow = client.defineWorkflow<RunKey, void>(
    { name: 'job', retryPolicy: FOREVER },
    ({ input, step, run }) => {
      const lease = leases.get(run.id) ?? 0;
      leases.delete(run.id);
      return work(input, {
        lease,
        // As text, since Postgres would reorder a JSON value's keys and refuse a NUL in it.
        run: async (name, body) =>
          JSON.parse(
            await step.run({ name, retryPolicy: FOREVER }, async () => JSON.stringify({ value: await body() })),
          ).value,
        sleepUntil: (name, time) => step.sleep(name, `${Math.max(1, Date.parse(time) - Date.now())}ms`),
        idle: async (name, limitMs) =>
          void (await step.waitForSignal({ name, signal: run.id, timeout: `${limitMs}ms` })),
        wake: () => wake(run.id),
      }).finally(() => tickIn(SLOT_FREED_MS));
    },
  );
  const worker = client.newWorker({ concurrency });

  let ticking: Promise<unknown> = Promise.resolve();
  const tick = worker.tick.bind(worker);
  // Two ticks at once both see the same free slots, and would run more jobs than the limit.
  worker.tick = () => {
    const claimed = ticking.then(() => {
      isEmpty = false;
      return tick();
    });
    ticking = claimed.catch(() => {});
    return claimed;
  };
  // The worker's own poll can be a second away.
  const tickIn = (ms: number): void => void setTimeout(() => worker.tick().catch(console.error), ms);

  /** The engine drops a signal that nothing waits for, and the run may still be on its way to waiting. */
  async function wake(signal: string): Promise<void> {
    for (let tries = 0; tries < WAKE_TRIES; tries++) {
      if ((await client.sendSignal({ signal })).workflowRunIds.length > 0) return tickIn(0);
      await sleep(WAKE_RETRY_MS, undefined, { ref: false });
    }
  }

  async function unfinished(workflowRunId: string) {
    const run = await backend.getWorkflowRun({ workflowRunId });
    return run?.finishedAt === null ? run : undefined;
  }

  return {
    async enqueue(key) {
      const { workflowRun } = await workflow.run(key, { idempotencyKey: `${key.job}/${key.run}` });
      tickIn(0);
      return workflowRun.id;
    },
    async cancel(engineRun) {
      // The engine refuses to cancel a run that has ended, and one that was just halted may end at any moment.
      await client.cancelWorkflowRun(engineRun).catch(async (error) => {
        if (await unfinished(engineRun)) throw error;
      });
    },
    async recover(engineRun, lease) {
      const run = await unfinished(engineRun);
      if (run?.workerId && (lease ?? run.attempts) === run.attempts) {
        // It fails if another runner has just taken the run. At worst the lease runs out by itself.
        await backend
          .sleepWorkflowRun({ workflowRunId: run.id, workerId: run.workerId, availableAt: new Date() })
          .catch(tellOnce);
      }
      // Whatever was to wake it ended with that runner.
      if (run) await client.sendSignal({ signal: run.id });
      return run !== undefined;
    },
    stop() {
      started = false;
    },
    wake: () => tickIn(0),
    start() {
      started = true;
      return worker.start();
    },
  };
}
