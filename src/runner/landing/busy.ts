import type { Store } from '../../store/store.ts';
import type { Jobs } from '../job/jobs.ts';
import { BUSY_MS } from '../job/landing.ts';
import type { Job } from '../job/state.ts';

/** Work on jobs that have ended, such as a merge. One thing at a time for each job, across the fleet. */
export class Busy {
  readonly #jobs: Jobs;
  readonly #machine: string;
  readonly #closing = new AbortController();
  readonly #underWay = new Set<Promise<unknown>>();

  constructor({ machine }: Pick<Store, 'machine'>, jobs: Jobs) {
    this.#jobs = jobs;
    this.#machine = machine;
  }

  /** Frees the jobs that this machine's last runner was busy with. Call it holding the runner's lock. */
  async recover(): Promise<void> {
    const machine = this.#machine;
    for (const { id } of await this.#jobs.list({ busyOn: machine })) {
      await this.#jobs.apply(id, { type: 'release', machine });
    }
  }

  async with<T>(id: string, work: (job: Job, signal: AbortSignal) => Promise<T>): Promise<T> {
    const machine = this.#machine;
    const job = await this.#jobs.apply(id, { type: 'occupy', machine });
    const renew = (): Promise<unknown> => this.#jobs.apply(id, { type: 'stillBusy', machine }).catch(console.error);
    const renewal = setInterval(renew, BUSY_MS / 3);
    const done = work(job, this.#closing.signal);
    this.#underWay.add(done);
    try {
      return await done;
    } finally {
      clearInterval(renewal);
      this.#underWay.delete(done);
      await this.#jobs.apply(id, { type: 'release', machine });
    }
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await Promise.allSettled(this.#underWay);
  }
}
