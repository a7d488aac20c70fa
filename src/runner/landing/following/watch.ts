import { DeputyError, messageOf } from '../../../core/errors.ts';
import type { Proposal } from '../../../core/pull-request.ts';
import type { Hosting } from '../../../forge/hosting.ts';
import type { Store } from '../../../store/store.ts';
import type { Jobs } from '../../job/jobs.ts';
import { isEnded, taskOf } from '../../job/parts.ts';
import type { Job } from '../../job/state.ts';
import { readingPause, repositoryPause } from './pace.ts';

export type Followed = Job & { proposal: Proposal };

/** What is known of a pull request without reading it. */
export interface Glance {
  baseTip?: string;
  /** Nothing but its base has moved. */
  onlyBase: boolean;
}

export interface WatchNeeds {
  store: Pick<Store, 'machine' | 'runners' | 'redact' | 'db'>;
  jobs: Jobs;
  pollMs(): number;
  hostingFor(job: Followed): Promise<Hosting>;
  look(job: Followed, hosting: Hosting, glance: Glance): Promise<void>;
}

/** A runner that has not reported for this long leaves its pull requests to the others. */
const GONE_MS = 60_000;

/** Decides when to look at which pull request. It keeps only times: what has been dealt with is on the job. */
export class Watch {
  readonly #needs: WatchNeeds;
  readonly #repositories = new Map<string, { askedAt: number; failures: number }>();
  /** By job: when it was last read, and in which of its runs. */
  readonly #readings = new Map<string, { at: number; run: number }>();
  /** A slow repository holds up no other. */
  readonly #underWay = new Set<string>();

  constructor(needs: WatchNeeds) {
    this.#needs = needs;
  }

  start(): void {
    setTimeout(() => {
      this.round().catch(console.error);
      this.start();
    }, this.#needs.pollMs() / 4);
  }

  async round(): Promise<void> {
    const ours = await this.#ours();
    for (const id of this.#readings.keys()) if (!ours.some((job) => job.id === id)) this.#readings.delete(id);
    const groups = Map.groupBy(ours, ({ project, proposal }) => JSON.stringify([project.path, proposal.remote]));
    const visits = [...groups]
      .filter(([key]) => !this.#underWay.has(key))
      .map(([key, jobs]) => {
        this.#underWay.add(key);
        return this.#visit(key, jobs).finally(() => this.#underWay.delete(key));
      });
    await Promise.all(visits);
  }

  async #ours(): Promise<Followed[]> {
    const { jobs, store } = this.#needs;
    const followed = (await jobs.list({ followed: 1 })) as Followed[];
    const runners = store.db.shared && followed.length > 0 ? await store.runners.all() : [];
    const alive = runners.filter(({ seenAt }) => Date.now() - Date.parse(seenAt) < GONE_MS).map((one) => one.machine);
    const watcherOf = ({ project, machine }: Job) =>
      project.url && !alive.includes(machine ?? '') ? (alive[0] ?? store.machine) : machine;
    return followed.filter((job) => watcherOf(job) === store.machine);
  }

  async #visit(key: string, all: Followed[]): Promise<void> {
    const { pollMs, hostingFor, look } = this.#needs;
    const now = Date.now();
    const state = this.#repositories.get(key) ?? { askedAt: 0, failures: 0 };
    this.#repositories.set(key, state);
    const jobs = all.filter((job) => isEnded(job) && !(job.busy && job.busy.until > now));
    const quietMs = Math.min(...jobs.map(({ proposal }) => now - Date.parse(proposal.looked?.at ?? '') || 0));
    const isAsked =
      now - state.askedAt >= repositoryPause(pollMs(), state.failures ? 10 * state.failures * pollMs() : quietMs);
    const [first] = jobs;
    if (!first || !(isAsked || (state.failures === 0 && jobs.some((job) => this.#isDue(job, now))))) return;
    state.askedAt = now;

    const troubles = new Map<Followed, unknown>();
    try {
      const { forge } = await hostingFor(first);
      const changes = await forge.changes();
      const tips = new Map<string, string | undefined>();
      for (const base of new Set(jobs.map(({ proposal }) => proposal.base))) tips.set(base, await forge.tipOf(base));
      for (const job of jobs) {
        const { number, base, looked } = job.proposal;
        const [stamp, baseTip] = [changes.get(number) ?? looked?.stamp, tips.get(base)];
        const onlyBase = stamp === looked?.stamp && !job.proposal.problem && !this.#isDue(job, now);
        if (onlyBase && baseTip === looked?.baseTip) continue;
        try {
          await look(job, await hostingFor(job), { baseTip, onlyBase });
          if (!onlyBase) this.#readings.set(job.id, { at: now, run: job.run.number });
        } catch (error) {
          troubles.set(job, error);
        }
      }
    } catch (error) {
      for (const job of jobs) troubles.set(job, error);
    }
    state.failures = troubles.size > 0 ? state.failures + 1 : 0;
    // One failure may be a blip, or a person's command that got in first.
    if (state.failures > 1) for (const [job, error] of troubles) await this.#report(job, error);
  }

  #isDue({ id, run, proposal: { looked } }: Followed, now: number): boolean {
    if (!looked) return true;
    const pause = readingPause(this.#needs.pollMs(), looked, now);
    // After a restart, those that have long been quiet are read one by one.
    const reading = this.#readings.get(id) ?? { at: now - Math.random() * pause, run: looked.run };
    this.#readings.set(id, reading);
    return reading.run !== run.number || now - reading.at >= pause;
  }

  /** Once for a code host in each conversation, however many pull requests it has there. */
  #report(job: Followed, error: unknown): Promise<void> {
    const { jobs, store } = this.#needs;
    if (!(error instanceof DeputyError)) console.error(error);
    const placeOf = (one: Job) => `${one.proposal?.from.host} ${taskOf(one).from.conversation}`;
    return store.redact(messageOf(error)).then((problem) =>
      store.db.atomically(async () => {
        const followed = await jobs.list({ followed: 1 });
        const isTold = followed.some((one) => one.proposal?.problem && placeOf(one) === placeOf(job));
        if (!isTold && followed.some(({ id }) => id === job.id))
          await jobs.apply(job.id, { type: 'troubled', problem });
      }),
    );
  }
}
