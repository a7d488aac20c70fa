import { setTimeout as sleep } from 'node:timers/promises';
import type { Standing } from '../../methods/gsd/standing.ts';
import type { Workflow } from '../../methods/workflows/workflow.ts';
import { currentOf, taskOf } from '../job/parts.ts';
import type { Job } from '../job/state.ts';
import type { CloneNeeds } from './clone.ts';

type Needs = Omit<CloneNeeds, 'sandboxes'>;

const LOOK_MS = 1000;

/** For a workflow that keeps its progress in files: follows them during `work`, and sends cards if that takes long. */
export async function watchingProgress(
  needs: Needs,
  job: Job,
  { standing }: Workflow,
  work: () => Promise<void>,
): Promise<void> {
  if (!standing) return work();
  const over = new AbortController();
  const watch = async (): Promise<void> => {
    while (!over.signal.aborted) {
      await sleep(LOOK_MS, undefined, over).catch(() => {});
      const found = await needs.store.redact(standing(needs.workspaces.of(job).clone));
      await note(needs, job, found, !over.signal.aborted).catch(console.error);
    }
  };
  const watching = watch();
  await work().finally(() => {
    over.abort();
    return watching;
  });
}

async function note(needs: Needs, running: Job, standing: Standing | null, mayTell: boolean): Promise<void> {
  const { store, jobs, settings } = needs;
  const job = await jobs.get(running.id);
  const { id, run, usage } = job;
  if (run.number !== running.run.number || run.state !== 'running') return;
  const { reached: phase = null, progress } = standing ?? {};
  if (phase !== job.gsdPhaseReached || JSON.stringify(progress) !== JSON.stringify(currentOf(job).progress)) {
    await jobs.apply(id, { type: 'progress', run: run.number, progress, phase });
  }
  if (!mayTell || !usage.since || run.terminal?.attached || (await store.asks.pending(id)).length > 0) return;

  const { gsd, jobs: limits } = settings.lastGood().config;
  const [last] = await store.events.latest(id, ['job.progress', 'question.answered']);
  const due =
    last && last.at > usage.since
      ? Date.parse(last.at) + limits.progressMinutes * 60_000
      : Date.parse(usage.since) + gsd.answerSeconds * 1000;
  if (Date.now() < due) return;
  await store.events.append(id, { type: 'job.progress', done: 0, total: 0, phase: taskOf(job).text, ...progress });
}
