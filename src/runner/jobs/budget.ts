import type { Outcome } from '../../core/job.ts';
import type { JobRecord } from '../../store/jobs.ts';
import type { Services } from '../services.ts';
import { costOf } from './job-view.ts';

/** The tighter of the job's budget and the day's. */
export async function budgetLeft(
  { store, settings }: Services,
  job: JobRecord,
): Promise<{ left: number; cap: Outcome['cap'] }> {
  const { perDayUsd } = settings.lastGood().config.budget;
  const forJob = job.budgetUsd - (costOf(job) ?? 0);
  const forDay = job.pastDayBudget ? Infinity : perDayUsd - (await store.spending.today());
  return forDay < forJob
    ? { left: forDay, cap: { scope: 'day', usd: perDayUsd } }
    : { left: forJob, cap: { scope: 'job', usd: job.budgetUsd } };
}

/** What changes in the row of a job that stopped at a budget, for it to go on. */
export function pastCap({ settings }: Services, job: JobRecord): Partial<JobRecord> {
  const cap = job.outcome?.cap;
  if (!cap) return {};
  const { perJobUsd } = settings.current().config.budget;
  return { budgetUsd: (costOf(job) ?? 0) + perJobUsd, pastDayBudget: cap.scope === 'day' };
}
