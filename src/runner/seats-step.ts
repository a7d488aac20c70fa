import { messageOf } from '../core/errors.ts';
import type { Seat, SeatResult } from '../methods/context.ts';
import type { JobRecord } from '../store/jobs.ts';
import { JobEnd } from './job-end.ts';
import type { Services } from './services.ts';
import { budgetLeft, runTurn } from './turn.ts';

/** Runs the seats side by side. Those that had finished before a restart or a stop are not asked again. */
export async function runSeatsStep(
  services: Services,
  job: JobRecord,
  step: string,
  seats: Seat[],
  signal: AbortSignal,
): Promise<SeatResult[]> {
  const budget = await budgetLeft(services, job);
  const nameOf = (index: number): string => `${step}/seat-${index}`;
  const unfinished = seats.filter((_, index) => job.turns[nameOf(index)]?.state !== 'finished');

  const ends = await Promise.all(
    seats.map(async (seat, index) => {
      const name = nameOf(index);
      const earlier = job.turns[name];
      if (earlier?.state === 'finished') return { outcome: 'finished', text: earlier.text } as const;
      const share = { limitMs: seat.timeoutMs, budgetUsd: budget.left / unfinished.length };
      return runTurn(services, job, { ...seat, ...share, name, session: name, followUps: 0 }, signal).catch(
        (error) => ({ outcome: 'failed', message: messageOf(error) }) as const,
      );
    }),
  );
  signal.throwIfAborted();
  if (ends.some(({ outcome }) => outcome === 'budget')) throw new JobEnd({ status: 'stopped', cap: budget.cap });
  await services.desk.lapseAll(job.id);
  return services.redact(
    ends.map((end) => {
      if (end.outcome === 'finished') return { text: end.text };
      if (end.outcome === 'failed') return { problem: end.message };
      return { problem: end.outcome === 'limit' ? 'It is at its rate or quota limit.' : 'It ran out of time.' };
    }),
  );
}
