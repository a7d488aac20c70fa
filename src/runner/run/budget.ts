import type { Outcome } from '../../core/job.ts';
import type { Job } from '../job/state.ts';
import type { CloneNeeds } from './clone.ts';
import { stillRunning } from './step.ts';

export interface Allowance {
  usd: number;
  /** The budget that is spent once `usd` is. Absent if this is only the job's share of the day, and more is left. */
  cap?: Outcome['cap'];
}

interface Funds {
  job: { budgetUsd: number; leftUsd: number };
  day: { budgetUsd: number; leftUsd: number };
  /** What each of the other jobs that are in a turn may still spend. */
  heldUsd: number[];
  /** Among how many jobs the day is shared. */
  ways: number;
}

/** Jobs side by side never have more between them than the day has left. Undefined while others hold all of that. */
export function allowanceOf({ job, day, heldUsd, ways }: Funds): Allowance | undefined {
  const free = day.leftUsd - heldUsd.reduce((sum, usd) => sum + usd, 0);
  const share = free / Math.max(1, ways - heldUsd.length);
  if (job.leftUsd <= Math.max(share, 0)) return { usd: job.leftUsd, cap: { scope: 'job', usd: job.budgetUsd } };
  if (share >= day.leftUsd || day.leftUsd <= 0) return { usd: day.leftUsd, cap: { scope: 'day', usd: day.budgetUsd } };
  return share > 0 ? { usd: share } : undefined;
}

/** `share` leaves room for the other slots, `all` does not, and `none` is for an agent that reports no cost. */
export type Draw = 'share' | 'all' | 'none';

/** Sets money aside for as long as `work` runs. */
export async function withAllowance<T>(
  { store, jobs, settings }: Pick<CloneNeeds, 'store' | 'jobs' | 'settings'>,
  job: Job,
  { draw, signal }: { draw: Draw; signal: AbortSignal },
  work: (allowance: Allowance) => Promise<T>,
): Promise<T> {
  const hold = (usd: number): Promise<Job> => jobs.apply(job.id, { type: 'hold', run: job.run.number, usd });
  async function tryToHold(): Promise<Allowance | undefined> {
    const { budget, jobs: limits } = settings.lastGood().config;
    const { budgetUsd, spentUsd, pastDayBudget } = (await stillRunning(jobs, job)).usage;
    const others = (await jobs.runs(['running'])).filter((row) => String(row.id) !== job.id && row.heldMicroUsd > 0);
    const dayLeft = pastDayBudget ? Infinity : budget.perDayUsd - (await store.spending.today());
    const allowance = allowanceOf({
      job: { budgetUsd, leftUsd: budgetUsd - (spentUsd ?? 0) },
      day: { budgetUsd: budget.perDayUsd, leftUsd: dayLeft },
      heldUsd: draw === 'none' ? [] : others.map(({ heldMicroUsd }) => heldMicroUsd / 1e6),
      ways: draw === 'share' ? limits.maxConcurrent : 1,
    });
    if (allowance && draw !== 'none') await hold(Math.max(0, allowance.usd));
    return allowance;
  }

  const allowance = await store.db.until(() => store.db.atomically(tryToHold), { topic: 'runs', signal });
  try {
    return await work(allowance as Allowance);
  } finally {
    await hold(0);
  }
}
