import { setTimeout as sleep } from 'node:timers/promises';
import { isActive } from '../../core/job.ts';
import { readStanding } from '../../methods/gsd/standing.ts';
import { JobSite } from '../jobs/job-site.ts';
import type { Services } from '../services.ts';
import type { Step } from '../steps/durable-step.ts';

const LOOK_MS = 1000;

/** While any step of a lasting job runs, its phase follows the state files, and a long order sends progress cards. */
export function withProgress(services: Services, step: Step): Step {
  return (name, body) =>
    step(name, async (job, signal) => {
      if (!job.queue) return body(job, signal);
      const over = new AbortController();
      const watching = (async (): Promise<void> => {
        while (!over.signal.aborted) {
          await sleep(LOOK_MS, undefined, over).catch(() => {});
          await look(services, job.id, job.run, !over.signal.aborted).catch(console.error);
        }
      })();
      return body(job, signal).finally(() => {
        over.abort();
        return watching;
      });
    });
}

async function look(services: Services, id: string, run: number, mayTell: boolean): Promise<void> {
  const { jobs, events, asks } = services.store;
  const job = await jobs.get(id);
  if (job.run !== run || !isActive(job.status)) return;
  const standing = await services.redact(readStanding(new JobSite(services, job).workspace.clone));
  const seen = { gsdPhaseReached: standing?.reached ?? null, progress: standing?.progress ?? null };
  if (JSON.stringify([seen.gsdPhaseReached, seen.progress]) !== JSON.stringify([job.gsdPhaseReached, job.progress])) {
    await jobs.update(id, () => seen);
  }
  if (!mayTell || !job.startedAt || job.terminal?.attached || (await asks.pending(id)).length > 0) return;

  const { gsd, jobs: limits } = services.settings.lastGood().config;
  const [last] = await events.latest(id, ['job.progress', 'question.answered']);
  const due =
    last && last.at > job.startedAt
      ? Date.parse(last.at) + limits.progressMinutes * 60_000
      : Date.parse(job.startedAt) + gsd.answerSeconds * 1000;
  if (Date.now() < due) return;
  await events.append(id, { type: 'job.progress', done: 0, total: 0, phase: job.task, ...seen.progress });
}
