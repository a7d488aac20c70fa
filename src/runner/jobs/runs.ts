import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { DeputyError } from '../../core/errors.ts';
import { ACTIVE_STATUSES, isActive } from '../../core/job.ts';
import { reap } from '../../process/reap.ts';
import type { JobRecord } from '../../store/jobs.ts';
import type { Services } from '../services.ts';
import { type Engine, openFleetEngine, openLocalEngine, type RunKey, type Steps } from './engine.ts';
import { dropStaleSteps, isDealtOut, leftBehind, underLease } from './fleet.ts';
import { cutJobShort } from './job-end.ts';
import { runJob } from './job-run.ts';

/** How long a stop waits for the machine that has the job. */
const STOP_WAIT_MS = 20_000;
const TEND_RETRY_MS = 1000;

/** Keeps the engines in step with the jobs' rows. A row changes first and an engine follows, so a crash loses nothing. */
export class Runs {
  readonly #services: Services;
  readonly #local: Engine;
  readonly #fleet: Engine | undefined;
  readonly #stopping = new Map<string, Promise<void>>();

  private constructor(services: Services, local: Engine, fleet: Engine | undefined) {
    this.#services = services;
    this.#local = local;
    this.#fleet = fleet;
  }

  static async open(services: Services): Promise<Runs> {
    const { store, paths, settings } = services;
    const { database, jobs } = settings.current().config;
    const work = (key: RunKey, steps: Steps): Promise<void> =>
      underLease(services, key, steps.lease, () => runJob(services, key, steps));
    // Job numbers mean something in one database only.
    const fleetId = (await store.notes.get('keys', 'fleet'))?.salt;
    const file = join(paths.state, fleetId ? `engine-${fleetId}.db` : 'engine.db');
    const fleet = database ? await openFleetEngine(database, jobs.maxConcurrent, work) : undefined;
    return new Runs(services, openLocalEngine(file, jobs.maxConcurrent, work), fleet);
  }

  /** Takes up what this machine's last runner left. Call it holding the runner's lock, before `start`. */
  async recover(): Promise<void> {
    const { jobs, events, asks, machine } = this.#services.store;
    for (const job of (await jobs.list({ statuses: ACTIVE_STATUSES })).reverse()) {
      if (job.machine !== machine) continue;
      if (job.status === 'running') await reap(job.uuid);
      const wasWorking = job.status === 'running' && !job.parkedUntil && (await asks.pending(job.id)).length === 0;
      if (wasWorking) await events.append(job.id, { type: 'job.recovered' });
      if (job.engineRun && (await this.#engineOf(job).recover(job.engineRun, job.lease?.number))) continue;
      await this.enqueue(await jobs.update(job.id, ({ run }) => ({ run: run + 1, engineRun: null })));
    }
  }

  async start(): Promise<void> {
    await Promise.all([this.#local.start(), this.#fleet?.start()]);
    void this.#keepTending();
  }

  close(): void {
    this.#local.stop();
    this.#fleet?.stop();
  }

  async enqueue(job: JobRecord): Promise<JobRecord> {
    const { id, run } = job;
    const { store } = this.#services;
    // A job in another machine's folder: that machine's runner sees the row.
    if (!isDealtOut(this.#services, job) && job.machine !== store.machine) return job;
    const engineRun = await this.#engineOf(job).enqueue({ job: id, run });
    return store.jobs.update(id, (now) => (now.run === run ? { engineRun } : {}));
  }

  /** Takes the job from its present run, and waits until that has let go of the clone, if it is on this machine. */
  async retire(id: string, changes: Partial<JobRecord>): Promise<JobRecord> {
    let retired: string | null = null;
    const job = await this.#services.store.jobs.update(id, ({ status, run, engineRun, stopping }) => {
      if (!isActive(status)) throw new DeputyError('conflict', `#${id} is not running: it ended as ${status}.`);
      if (stopping) throw new DeputyError('conflict', `#${id} is already stopping.`);
      retired = engineRun;
      return { ...changes, run: run + 1, engineRun: null };
    });
    await this.#services.live.halt(id);
    if (retired) await this.#engineOf(job).cancel(retired);
    return job;
  }

  async stop(id: string): Promise<void> {
    const { db, jobs, machine } = this.#services.store;
    const job = await this.retire(id, { stopping: true });
    if (job.machine !== null && job.machine !== machine) {
      const hasEnded = async () => (await jobs.get(id)).stopping === false || undefined;
      if (await db.until(hasEnded, { topic: id, deadline: Date.now() + STOP_WAIT_MS })) return;
      if (!isDealtOut(this.#services, job)) {
        throw new DeputyError('unavailable', `${job.machine} does not answer. #${id} stops when its runner is back.`);
      }
      await jobs.update(id, (now) => (now.stopping ? { ...leftBehind(now), machine: null } : {}));
    }
    await this.#finishStop(job);
  }

  #finishStop({ id, run }: JobRecord): Promise<void> {
    const finish = async (): Promise<void> => {
      if (!(await this.#services.store.jobs.get(id)).stopping) return;
      await this.#services.live.halt(id);
      await cutJobShort(this.#services, { job: id, run }, { status: 'stopped' });
    };
    const finishing = this.#stopping.get(id) ?? finish().finally(() => this.#stopping.delete(id));
    this.#stopping.set(id, finishing);
    return finishing;
  }

  /** Acts on what another machine did to a row, and on what a failure between the row and the engine left undone. */
  async #keepTending(): Promise<never> {
    const { db, jobs, machine } = this.#services.store;
    const tend = async (): Promise<undefined> => {
      this.#fleet?.wake();
      await dropStaleSteps(this.#services);
      for (const job of (await jobs.withoutRun()).reverse()) {
        const isOurs = job.machine === machine || job.machine === null;
        if (job.stopping && isOurs) this.#finishStop(job).catch(console.error);
        else if (job.status === 'queued' && !job.stopping) await this.enqueue(job);
      }
    };
    for (;;) {
      await db.until(tend, { topic: 'runs' }).catch(console.error);
      await sleep(TEND_RETRY_MS);
    }
  }

  #engineOf(job: JobRecord): Engine {
    return (isDealtOut(this.#services, job) && this.#fleet) || this.#local;
  }
}
