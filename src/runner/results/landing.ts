import { DeputyError, messageOf } from '../../core/errors.ts';
import type { MergeRefusal, Notice } from '../../core/events.ts';
import { isActive, type JobView } from '../../core/job.ts';
import type { CheckReport } from '../../core/work.ts';
import { readPrompt } from '../../process/prompt.ts';
import type { JobRecord } from '../../store/jobs.ts';
import { restoreCheckpoint } from '../../workspace/checkpoint.ts';
import { discardWorkspace, removeClone } from '../../workspace/cleanup.ts';
import { landMerge, offerTarget, prepareMerge, undoMerge } from '../../workspace/merge.ts';
import { readPatch } from '../../workspace/patch.ts';
import { openPullRequest } from '../../workspace/pull-request.ts';
import { cloneExists } from '../../workspace/workspace.ts';
import { PRESENCE_MS } from '../jobs/fleet.ts';
import { JobSite } from '../jobs/job-site.ts';
import { headOf, startOf, viewOf } from '../jobs/job-view.ts';
import type { Services } from '../services.ts';
import { storeWork } from '../steps/work-steps.ts';
import { pullRequestBody, titleOf } from './pull-request-text.ts';

/** What came of a person's command. The job's chat gets the same event as a notice. */
export interface Announced {
  job: JobView;
  event: Notice;
}

/** A target that moves this often while we check it is being worked on; the user should try later. */
const MERGE_ATTEMPTS = 3;

/** What happens to a result: merge, pull request, undo, discard. One at a time for each job, and only once it has ended. */
export class Landing {
  readonly #services: Services;
  readonly #busy = new Set<string>();

  constructor(services: Services) {
    this.#services = services;
  }

  assertAtRest(job: JobRecord): void {
    const elsewhere = job.busy && job.busy.machine !== this.#services.store.machine && job.busy.until > Date.now();
    if (this.#busy.has(job.id) || elsewhere) {
      throw new DeputyError('conflict', `#${job.id} is still busy with your last command. Try again when it reports.`);
    }
    if (job.landing?.state === 'discarded') throw new DeputyError('conflict', `#${job.id} was discarded.`);
  }

  /** Lands only a commit whose checks Deputy has seen pass, unless `force`. */
  merge(id: string, by: string, force: boolean): Promise<Announced> {
    return this.#withResult(id, 'merge', async (job, site, signal) => {
      const start = startOf(job);
      const refuse = (cause: MergeRefusal, detail: string, checks?: CheckReport): Promise<Announced> =>
        this.#announce(id, {}, { type: 'job.merge-refused', cause, detail, checks });
      const message = `Merge #${id}: ${titleOf(job)}\n\nDeputy-Evidence: ${await this.#rootHash(id)}`;
      const prepare = () => site.locked(() => prepareMerge(site.workspace, start, message, headOf(job)));

      let prepared = await prepare();
      for (let attempt = 1; ; attempt++) {
        if ('refused' in prepared) return refuse(prepared.refused, prepared.detail);
        const ready = prepared;
        if (!force) {
          const checks = (!ready.baseMoved && job.checks) || (await site.check(start, ready.commit, signal));
          if (checks.status === 'failed') {
            const what = ready.baseMoved ? 'The base has moved, and the merged result fails' : 'The result fails';
            return refuse('checks-failed', `${what} its checks (${checks.command}). Nothing was merged.`, checks);
          }
        }
        const landed = await site.locked(() => landMerge(site.workspace, start, ready));
        if ('merged' in landed) {
          const merge = { commit: landed.commit, target: start.target };
          const changes = {
            landing: { state: 'merged', ...merge },
            lastMerge: merge.commit,
            hasClone: Boolean(job.queue) && job.hasClone,
          } as const;
          const announced = await this.#announce(id, changes, { type: 'job.merged', ...merge, by });
          if (!job.queue) await removeClone(site.workspace);
          return announced;
        }
        prepared = await prepare();
        const targetMoved = 'refused' in prepared || prepared.onto !== ready.onto;
        if (!targetMoved || attempt === MERGE_ATTEMPTS) return refuse(landed.refused, landed.detail);
      }
    });
  }

  pullRequest(id: string, by: string): Promise<Announced> {
    return this.#withResult(id, 'pr', async (job, site) => {
      const start = startOf(job);
      const text = { title: titleOf(job), body: pullRequestBody(job, await this.#rootHash(id)) };
      const url = await openPullRequest(
        site.workspace,
        { ...start, target: job.brief?.shipsInto ?? start.target },
        text,
      );
      return this.#announce(id, { pullRequest: url }, { type: 'job.pull-request', url, by });
    });
  }

  undo(id: string, by: string): Promise<Announced> {
    return this.#withEnded(id, async (job, site) => {
      const { lastMerge } = job;
      if (!lastMerge) throw new DeputyError('conflict', `#${id} has no merge to undo.`);
      site.assertReachable();
      const start = startOf(job);
      const undone = await site.locked(() =>
        undoMerge(site.workspace, start, lastMerge, `Undo #${id}: ${titleOf(job)}`),
      );
      if ('refused' in undone) throw new DeputyError('conflict', `#${id} was not undone. ${undone.detail}`);
      const landing = job.landing && ({ state: 'undone', commit: undone.commit, target: start.target } as const);
      return this.#announce(id, { landing, lastMerge: null }, { type: 'job.undone', commit: undone.commit, by });
    });
  }

  discard(id: string, by: string): Promise<Announced> {
    return this.#withEnded(id, async (job, site) => {
      if (job.landing) throw new DeputyError('conflict', `#${id} is already ${job.landing.state}.`);
      if (job.machine !== this.#services.store.machine) site.assertReachable();
      await site.locked(() => discardWorkspace(site.workspace, job.start));
      await this.#services.store.branches.remove(id);
      return this.#announce(id, { landing: { state: 'discarded' }, hasClone: false }, { type: 'job.discarded', by });
    });
  }

  /** Puts the clone's files back as they were at a checkpoint, after saving them as they are now. */
  restore(id: string, checkpoint: number, by: string): Promise<void> {
    return this.#withEnded(id, async (job, site) => {
      if (job.hasClone && job.machine !== this.#services.store.machine) {
        throw new DeputyError('conflict', `The checkpoints of #${id} are on ${job.machine}. Do this on that machine.`);
      }
      if (!job.hasClone || checkpoint > job.checkpoints) {
        const why = job.hasClone ? `\`deputy checkpoints ${id}\` lists those that it has.` : 'Its clone is gone.';
        throw new DeputyError('not-found', `#${id} has no checkpoint ${checkpoint}. ${why}`);
      }
      await site.checkpoint(`restoring checkpoint ${checkpoint}`);
      await restoreCheckpoint(site.workspace, startOf(job), checkpoint);
      await storeWork(this.#services, job);
      // Nobody has checked what is there now, so the job cannot keep its verdict.
      await this.#services.store.jobs.update(id, () => ({ status: 'stopped', outcome: { status: 'stopped' } }));
      await this.#services.store.events.append(id, { type: 'checkpoint.restored', checkpoint, by });
    });
  }

  /** Gives the clone the target's newest commit, and returns the follow-up that asks the agent to merge it. */
  offerBase(id: string): Promise<string> {
    return this.#withResult(id, 'merge', async (job, site) => {
      const ref = await site.locked(() => offerTarget(site.workspace, startOf(job)).finally(() => site.shareBranch()));
      if (typeof ref !== 'string') throw new DeputyError('conflict', ref.detail);
      return readPrompt('conflict', { ref });
    });
  }

  async patch(job: JobRecord): Promise<string> {
    if (job.landing?.state === 'discarded') throw new DeputyError('conflict', `#${job.id} was discarded.`);
    const site = new JobSite(this.#services, job);
    site.assertReachable();
    if (job.project.url) await site.locked(() => site.fetchBranch());
    return readPatch(site.workspace, startOf(job), headOf(job));
  }

  /** Removes clones that have been idle for long, once all their work is on their branch, which stays. */
  async sweep(): Promise<void> {
    const { store, settings } = this.#services;
    const cutoff = Date.now() - settings.lastGood().config.jobs.keepClonesDays * 86_400_000;
    const isOld = (job: JobRecord): boolean => job.hasClone && job.endedAt !== null && Date.parse(job.endedAt) < cutoff;
    const { machine } = store;
    const all = await store.jobs.list({});
    for (const { id } of all.filter((job) => job.machine === machine && isOld(job) && !job.queue)) {
      await this.#withEnded(id, async (job, site) => {
        await storeWork(this.#services, job);
        await store.jobs.update(id, () => ({ hasClone: false }));
        await removeClone(site.workspace);
      }).catch((error) => console.error(`Kept the clone of #${id}: ${messageOf(error)}`));
    }
    // In a fleet, a job may have been merged or taken up elsewhere.
    const isLeftover = (job: JobRecord): boolean => !isActive(job.status) && (job.machine !== machine || !job.hasClone);
    for (const job of store.db.shared ? all.filter(isLeftover) : []) {
      const { workspace } = new JobSite(this.#services, job);
      if (cloneExists(workspace) && isLeftover(await store.jobs.get(job.id))) await removeClone(workspace);
    }
  }

  async #rootHash(id: string): Promise<string> {
    return (await this.#services.evidence.save(id)).bundle.immutability_proof.root_hash;
  }

  #withResult<T>(
    id: string,
    way: 'merge' | 'pr',
    work: (job: JobRecord, site: JobSite, signal: AbortSignal) => Promise<T>,
  ): Promise<T> {
    return this.#withEnded(id, async (job, site, signal) => {
      if (job.landing) throw new DeputyError('conflict', `#${id} is already ${job.landing.state}.`);
      const hasResult = job.work?.files.length || (way === 'pr' && job.brief?.shipsInto);
      if (!hasResult) throw new DeputyError('conflict', `#${id} changed nothing, so nothing can land.`);
      site.assertReachable();
      await site.locked(() => site.fetchBranch());
      return work(job, site, signal);
    });
  }

  async #withEnded<T>(
    id: string,
    work: (job: JobRecord, site: JobSite, signal: AbortSignal) => Promise<T>,
  ): Promise<T> {
    const { store, live } = this.#services;
    const busy = () => ({ busy: { machine: store.machine, until: Date.now() + 3 * PRESENCE_MS } });
    let isOurs = false;
    const renewal = setInterval(() => isOurs && store.jobs.update(id, busy).catch(console.error), PRESENCE_MS);
    try {
      const job = await store.jobs.update(id, (found) => {
        if (!isOurs) this.assertAtRest(found);
        if (isActive(found.status))
          throw new DeputyError('conflict', `#${id} is still at work. Wait, or stop it first.`);
        isOurs = true;
        this.#busy.add(id);
        return busy();
      });
      return await live.run({ job: id }, 'landing', (signal) => work(job, new JobSite(this.#services, job), signal));
    } finally {
      clearInterval(renewal);
      if (isOurs) await store.jobs.update(id, () => ({ busy: null })).finally(() => this.#busy.delete(id));
    }
  }

  async #announce(id: string, changes: Partial<JobRecord>, raw: Notice): Promise<Announced> {
    const { store, redact } = this.#services;
    const event = await redact(raw);
    return store.db.atomically(async () => {
      const job = await store.jobs.update(id, () => changes);
      await store.events.append(id, event);
      return { job: await viewOf(store, job), event };
    });
  }
}
