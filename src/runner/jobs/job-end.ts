import { existsSync } from 'node:fs';
import { messageOf } from '../../core/errors.ts';
import { type EndStatus, isActive, type Outcome } from '../../core/job.ts';
import { reap } from '../../process/reap.ts';
import type { JobRecord } from '../../store/jobs.ts';
import { cloneExists } from '../../workspace/workspace.ts';
import { beginNextOrder } from '../lasting/queue.ts';
import type { Services } from '../services.ts';
import { storeWork } from '../steps/work-steps.ts';
import type { RunKey } from './engine.ts';
import { JobSite } from './job-site.ts';
import { viewOf } from './job-view.ts';

/** Thrown through a method to end its job early. */
export class JobEnd extends Error {
  readonly outcome: Outcome;

  constructor(outcome: Outcome) {
    super(outcome.problem ?? outcome.status);
    this.outcome = outcome;
  }
}

/** Ends a job whose method ran to its end. False, and nothing changes, if a follow-up came in meanwhile. */
export async function finishJob(services: Services, key: RunKey): Promise<boolean> {
  const ended = await services.store.db.atomically(async () => {
    const job = await services.store.jobs.update(key.job, () => ({ methodDone: true, errand: undefined }));
    if (job.inbox.length > 0) return false;
    await recordEnd(services, key, outcomeSeen(job));
    if (job.run === key.run) await beginNextOrder(services, key.job);
    return true;
  });
  if (ended) await afterEnd(services, key);
  return ended;
}

/** Ends a job early, keeping on its branch whatever the agent had done. */
export async function cutJobShort(services: Services, key: RunKey, outcome: Outcome): Promise<void> {
  const job = await services.store.jobs.get(key.job);
  const isHere = job.machine === services.store.machine;
  if (isHere) await reap(job.uuid);
  let { problem } = outcome;
  const site = new JobSite(services, job);
  const { workspace } = site;
  try {
    if (isHere && job.hasClone) {
      // Of a project that is gone, this says so better than git does.
      if (!existsSync(workspace.project.path)) site.assertReachable();
      await storeWork(services, job);
    }
  } catch (error) {
    const unsaved = messageOf(error);
    if (unsaved !== problem) problem = `${problem ?? ''} Its latest work is not on the branch: ${unsaved}`.trim();
    if (cloneExists(workspace)) problem = `${problem} The job's files are kept in ${workspace.clone}.`;
  }
  await recordEnd(services, key, await services.redact({ ...outcome, problem }));
  await afterEnd(services, key);
}

async function afterEnd({ store, evidence, log }: Services, key: RunKey): Promise<void> {
  const { status, outcome } = await store.jobs.get(key.job);
  void log(status === 'failed' ? 'warning' : 'info', 'job ended', { ...key, status, problem: outcome?.problem });
  await evidence.trySave(key.job);
}

function outcomeSeen(job: JobRecord): Outcome {
  const status = statusSeen(job);
  const problem = job.panel?.shortfall;
  return { status: problem && status !== 'checks-failed' ? 'failed' : status, problem, panel: job.panel };
}

/** From git and from Deputy's own checks, never from the agent's words. */
function statusSeen({ work, checks }: JobRecord): EndStatus {
  if (checks?.status === 'failed') return 'checks-failed';
  return work?.files.length ? 'success' : 'no-change';
}

function recordEnd({ store, desk }: Services, key: RunKey, outcome: Outcome): Promise<void> {
  return store.db.atomically(async () => {
    const { run, status, turns } = await store.jobs.get(key.job);
    if (run !== key.run || !isActive(status)) return;
    // A seat's words, often raw JSON, are no report.
    const lastTurn = Object.entries(turns).findLast(([name]) => !/\/seat-\d+$/.test(name))?.[1];
    const job = await store.jobs.update(key.job, () => ({
      status: outcome.status,
      outcome: { ...outcome, report: lastTurn?.state === 'finished' ? lastTurn.text : undefined },
      stopping: false,
      takeover: undefined,
      parkedUntil: null,
      endedAt: new Date().toISOString(),
    }));
    await desk.lapseAll(job.id);
    await store.events.append(job.id, { type: 'job.ended', job: await viewOf(store, job) });
  });
}
