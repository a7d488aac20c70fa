import { OpenWorkflow } from 'openworkflow';
import { BackendSqlite } from 'openworkflow/sqlite';

/** One run of one job. A job has a new run each time that it is resumed or followed up. */
export interface RunKey {
  job: string;
  run: number;
}

export interface Steps {
  /** Runs once; a replay gets the stored JSON result. */
  run<T>(name: string, work: () => Promise<T>): Promise<T>;
  /** Gives up the worker's slot until then. It throws to do so, and the caller must let that pass. */
  sleepUntil(name: string, time: string): Promise<void>;
}

export interface Engine {
  /** Returns the engine's id for the run. Asking twice starts it once. */
  enqueue(key: RunKey): Promise<string>;
  /** Drops the run if it is queued or asleep. It does not stop a step that is running. */
  cancel(engineRun: string): Promise<void>;
  /** Frees a run that a dead runner held, without waiting out its lease. False if the run will never go on. */
  recover(engineRun: string): Promise<boolean>;
  start(): Promise<void>;
}

/** The durable engine. No other file knows OpenWorkflow, and only the holder of the runner's lock opens its file. */
export function openEngine(
  file: string,
  concurrency: number,
  work: (key: RunKey, steps: Steps) => Promise<void>,
): Engine {
  const backend = BackendSqlite.connect(file);
  const client = new OpenWorkflow({ backend });
  // Our steps return their failures as values, so what throws here is the machine (a full disk), and is worth retrying.
  const workflow = client.defineWorkflow<RunKey, void>(
    { name: 'job', retryPolicy: { maximumAttempts: 0 } },
    ({ input, step }) =>
      work(input, {
        run: (name, body) => step.run({ name }, body),
        sleepUntil: (name, time) => step.sleep(name, `${Math.max(1, Date.parse(time) - Date.now())}ms`),
      }),
  );
  const worker = client.newWorker({ concurrency });

  async function unfinished(workflowRunId: string) {
    const run = await backend.getWorkflowRun({ workflowRunId });
    return run?.finishedAt === null ? run : undefined;
  }

  let ticking: Promise<unknown> = Promise.resolve();
  const tick = worker.tick.bind(worker);
  // Two ticks at once both see the same free slots, and would run more jobs than the limit.
  worker.tick = () => {
    const claimed = ticking.then(tick);
    ticking = claimed.catch(() => {});
    return claimed;
  };

  return {
    async enqueue(key) {
      const { workflowRun } = await workflow.run(key, { idempotencyKey: `${key.job}/${key.run}` });
      // The worker's own poll can be a second away.
      setImmediate(() => worker.tick().catch(console.error));
      return workflowRun.id;
    },
    async cancel(engineRun) {
      if (await unfinished(engineRun)) await client.cancelWorkflowRun(engineRun);
    },
    async recover(engineRun) {
      const run = await unfinished(engineRun);
      if (run?.workerId) {
        await backend.sleepWorkflowRun({ workflowRunId: run.id, workerId: run.workerId, availableAt: new Date() });
      }
      return run !== undefined;
    },
    start: () => worker.start(),
  };
}
