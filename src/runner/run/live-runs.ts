import type { RunKey } from './engine.ts';

interface LiveRun extends RunKey {
  controller: AbortController;
  done: Promise<void>;
}

/** The runs that are at work in this process, one at most for each job. The engine can neither see nor stop them. */
export class LiveRuns {
  readonly #runs = new Map<string, LiveRun>();
  #closing = false;

  list(): RunKey[] {
    return [...this.#runs.values()].map(({ job, run }) => ({ job, run }));
  }

  has({ job, run }: RunKey): boolean {
    return this.#runs.get(job)?.run === run;
  }

  start(key: RunKey, work: (signal: AbortSignal) => Promise<void>): Promise<void> {
    if (!this.#closing && !this.#runs.has(key.job)) {
      const controller = new AbortController();
      const done = work(controller.signal).finally(() => this.#runs.delete(key.job));
      this.#runs.set(key.job, { ...key, controller, done });
    }
    return this.join(key);
  }

  async join({ job }: RunKey): Promise<void> {
    const done = this.#runs.get(job)?.done;
    await Promise.allSettled([done]);
    // A run that shutdown cut short is not done. Its lease must run out, so that another runner can take it.
    return this.#closing ? new Promise(() => {}) : done;
  }

  /** Aborts the job's run, or only the one with this number, and waits until it has ended. */
  async halt(job: string, run?: number): Promise<void> {
    const live = this.#runs.get(job);
    if (!live || live.run !== (run ?? live.run)) return;
    live.controller.abort();
    await Promise.allSettled([live.done]);
  }

  async close(): Promise<void> {
    this.#closing = true;
    await Promise.all([...this.#runs.keys()].map((job) => this.halt(job)));
  }
}
