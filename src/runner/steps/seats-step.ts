import { messageOf } from '../../core/errors.ts';
import type { Seat, SeatResult } from '../../methods/context.ts';
import { readPrompt } from '../../process/prompt.ts';
import type { JobRecord } from '../../store/jobs.ts';
import { budgetLeft } from '../jobs/budget.ts';
import { JobEnd } from '../jobs/job-end.ts';
import { JobSite } from '../jobs/job-site.ts';
import type { Services } from '../services.ts';
import { remember } from './memo.ts';
import { runTurn } from './turn.ts';

const CAUSES = { limit: 'limit', budget: 'budget', aborted: 'timeout' } as const;

/** Runs the seats side by side. Those that had answered before a restart or a stop are not asked again. */
export async function runSeatsStep(
  services: Services,
  job: JobRecord,
  step: string,
  seats: Seat[],
  signal: AbortSignal,
): Promise<SeatResult[]> {
  const { store, desk, redact } = services;
  const nameOf = (index: number): string => `${step}/seat-${index}`;
  const settled = job.memos?.[step] as (string | null)[] | undefined;
  const earlier = seats.map((_, index): SeatResult | undefined => {
    const turn = job.turns[nameOf(index)];
    const problem = settled?.[index];
    return problem ? { problem } : turn?.state === 'finished' ? { text: turn.text } : undefined;
  });
  if (earlier.every((result) => result !== undefined)) return earlier;

  const budget = await budgetLeft(services, job);
  const budgetUsd = budget.left / earlier.filter((result) => !result).length;
  await store.events.append(job.id, { type: 'seats.asked', step, agents: seats.map(({ agent }) => agent) });
  const results = await Promise.all(
    seats.map(async (seat, index) => {
      const known = earlier[index];
      if (known) return known;
      const result = await redact(await askSeat(services, job, { ...seat, name: nameOf(index), budgetUsd }, signal));
      const problem = 'problem' in result ? result.problem : undefined;
      if (!signal.aborted) await store.events.append(job.id, { type: 'seat.ended', step, agent: seat.agent, problem });
      return result;
    }),
  );
  signal.throwIfAborted();
  // A seat that was ended for one of these causes has not failed, and must be asked again.
  await services.governance.assertFitForJobs();
  new JobSite(services, job).assertClone();
  await desk.lapseAll(job.id);

  const problems = results.map((result) => ('problem' in result ? result.problem : null));
  const noneAnswered = problems.every((problem) => problem !== null);
  if (problems.includes('budget')) {
    const { left } = await budgetLeft(services, await store.jobs.get(job.id));
    if (left <= 0 || noneAnswered) throw new JobEnd({ status: 'stopped', cap: budget.cap });
  }
  // Later steps build on who answered, so a resumed job must find the same. A whole panel that failed is asked anew.
  if (!noneAnswered || seats.length === 1) await remember(services, job.id, step, problems);
  return results;
}

async function askSeat(
  services: Services,
  job: JobRecord,
  seat: Seat & { name: string; budgetUsd: number },
  signal: AbortSignal,
): Promise<SeatResult> {
  const { name } = seat;
  // One seat that waited for the user would hold up the whole round.
  const standingAnswer = readPrompt('seats/no-questions');
  const order = { ...seat, limitMs: seat.timeoutMs, session: name, followUps: 0, standingAnswer };
  const end = await runTurn(services, job, order, signal).catch(
    (error) => ({ outcome: 'failed', message: messageOf(error) }) as const,
  );
  if (end.outcome === 'finished' && (seat.isSense?.(end.text) ?? true)) return { text: end.text };
  if (!signal.aborted) {
    await services.store.jobs.update(job.id, ({ turns: { [name]: _turn, ...turns }, sessions }) => {
      const { [name]: _session, ...others } = sessions;
      return { turns, sessions: others };
    });
  }
  if (end.outcome === 'finished') return { problem: 'nonsense' };
  return { problem: end.outcome === 'failed' ? end.message : CAUSES[end.outcome] };
}
