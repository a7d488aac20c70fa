import type { TurnEnd } from '../../core/agent.ts';
import { messageOf } from '../../core/errors.ts';
import type { Seat, SeatResult } from '../../methods/context.ts';
import { readPrompt } from '../../process/prompt.ts';
import type { Job } from '../job/state.ts';
import type { Governance } from '../oversight/governance.ts';
import { withAllowance } from './budget.ts';
import { JobEnd, storedResult, storeResult } from './step.ts';
import { runTurn, type TurnNeeds } from './turn.ts';

export interface SeatsNeeds extends TurnNeeds {
  governance: Pick<Governance, 'assertFitForJobs'>;
}

const CAUSES = { limit: 'limit', budget: 'budget', aborted: 'timeout' } as const;

/** Runs the seats side by side. Those that had answered before a restart or a stop are not asked again. */
export async function runSeatsStep(
  needs: SeatsNeeds,
  job: Job,
  step: string,
  seats: Seat[],
  signal: AbortSignal,
): Promise<SeatResult[]> {
  const { store, jobs, inbox, workspaces, governance } = needs;
  const nameOf = (index: number): string => `${step}/seat-${index}`;
  const stored = await Promise.all(seats.map((_, index) => storedResult<SeatResult>(store, job, nameOf(index))));
  const earlier = stored.map((result) => result?.value);
  if (earlier.every((result) => result !== undefined)) return earlier;

  return withAllowance(needs, job, { draw: 'all', signal }, async ({ usd, cap }) => {
    const spentBefore = (await jobs.get(job.id)).usage.spentUsd ?? 0;
    const budgetUsd = usd / earlier.filter((result) => !result).length;
    await store.events.append(job.id, { type: 'seats.asked', step, agents: seats.map(({ agent }) => agent) });
    async function ask(seat: Seat, index: number): Promise<SeatResult> {
      const result = await store.redact(await askSeat(needs, job, { ...seat, name: nameOf(index), budgetUsd }, signal));
      const problem = 'problem' in result ? result.problem : undefined;
      if (!signal.aborted) await store.events.append(job.id, { type: 'seat.ended', step, agent: seat.agent, problem });
      return result;
    }
    const results = await Promise.all(seats.map((seat, index) => earlier[index] ?? ask(seat, index)));
    signal.throwIfAborted();
    // A seat that was ended for one of these causes has not failed, and must be asked again.
    await governance.assertFitForJobs();
    workspaces.assertClone(job);
    await inbox.closeAll(job.id);

    const problems = results.flatMap((result) => ('problem' in result ? result.problem : []));
    const isSpent = ((await jobs.get(job.id)).usage.spentUsd ?? 0) - spentBefore >= usd;
    if (problems.includes('budget') && (isSpent || problems.length === seats.length)) {
      throw new JobEnd({ status: 'stopped', cap });
    }
    return results;
  });
}

async function askSeat(
  needs: TurnNeeds,
  job: Job,
  seat: Seat & { name: string; budgetUsd: number },
  signal: AbortSignal,
): Promise<SeatResult> {
  function resultOf(end: TurnEnd): SeatResult {
    if (end.outcome !== 'finished') return { problem: end.outcome === 'failed' ? end.message : CAUSES[end.outcome] };
    return (seat.isSense?.(end.text) ?? true) ? { text: end.text } : { problem: 'nonsense' };
  }
  async function onEnd(end: TurnEnd): Promise<void> {
    const result = resultOf(end);
    if ('text' in result) await storeResult(needs.store, job, seat.name, result);
  }
  // One seat that waited for the user would hold up the whole round.
  const standingAnswer = readPrompt('seats/no-questions');
  return runTurn(needs, job, { ...seat, limitMs: seat.timeoutMs, standingAnswer, onEnd }, signal).then(
    resultOf,
    (error) => ({ problem: messageOf(error) }),
  );
}
