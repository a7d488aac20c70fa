import { readPrompt } from '../../process/prompt.ts';
import type { JobRecord } from '../../store/jobs.ts';
import { budgetLeft } from '../jobs/budget.ts';
import { JobEnd } from '../jobs/job-end.ts';
import type { Services } from '../services.ts';
import { MAIN_SESSION, runTurn } from './turn.ts';

/** A turn in the live terminal with no prompt, which lasts until the person hands the job back. */
export async function runTakeover(services: Services, job: JobRecord, signal: AbortSignal): Promise<void> {
  const budget = await budgetLeft(services, job);
  const order = {
    name: `takeover-${job.run}`,
    session: MAIN_SESSION,
    agent: 'claude-tui',
    takeover: true,
    prompt: '',
    instructions: readPrompt('takeover'),
    followUps: 0,
    limitMs: services.settings.lastGood().config.jobs.timeoutMinutes * 60_000,
    budgetUsd: budget.left,
  };
  const end = await runTurn(services, job, order, signal);
  signal.throwIfAborted();
  // An interrupted turn goes on from where the person left off, not from before they came.
  await services.store.jobs.update(job.id, ({ sessions, turns }) => {
    const main = sessions[MAIN_SESSION];
    // The last turn is the job's report, which this one is only if it said something and nothing follows.
    const { [order.name]: _, ...others } = turns;
    const isReport = job.takeover === 'then-check' && end.outcome === 'finished' && end.text !== '';
    return {
      takeover: undefined,
      turns: isReport ? turns : others,
      sessions: main ? { ...sessions, [MAIN_SESSION]: { id: main.id } } : sessions,
    };
  });
  if (end.outcome === 'failed') throw new JobEnd({ status: 'failed', problem: end.message });
  if (end.outcome === 'budget') throw new JobEnd({ status: 'stopped', cap: budget.cap });
  if (end.outcome === 'aborted') throw new JobEnd({ status: 'timeout' });
}
