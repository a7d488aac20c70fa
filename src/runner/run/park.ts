import { allAgents } from '../../agents/registry.ts';
import type { Job } from '../job/state.ts';
import type { Settings } from '../settings.ts';
import type { CloneNeeds } from './clone.ts';
import { beginWait } from './step.ts';

/** How long to park, time after time, when the service names no reset time or one that has passed. */
const UNKNOWN_RESET_SECONDS = [10, 30, 90, 300, 900];

/** Has a job that met a rate or quota limit wait until that is lifted. */
export async function park(
  { store, jobs, settings }: Pick<CloneNeeds, 'store' | 'jobs' | 'settings'>,
  job: Job,
  resetAt: string | undefined,
): Promise<void> {
  const longest = UNKNOWN_RESET_SECONDS.length;
  const kinds = ['agent.ended', 'agent.said', 'action.judged', 'job.handed-over'] as const;
  const latest = await store.events.latest(job.id, kinds, longest + 1);
  const lastWork = latest.findIndex(({ event }) => event.type !== 'agent.ended' || event.outcome !== 'limit');
  const inARow = lastWork < 0 ? latest.length : lastWork;
  const isKnown = resetAt !== undefined && Date.parse(resetAt) > Date.now();
  const seconds = UNKNOWN_RESET_SECONDS[Math.min(inARow, longest) - 1] ?? 0;
  const until = isKnown ? resetAt : new Date(Date.now() + seconds * 1000).toISOString();
  // GSD, whose session such a job is, runs on no other agent.
  const standIns = job.takesTasks ? [] : await otherReadyAgents(settings.lastGood(), job.agent.name);
  await store.db.atomically(async () => {
    await beginWait(jobs, job, { cause: 'limit', until, standIns });
    // A limit that is still in force when we look again is no news, until it is plain that it will last.
    const isNews = isKnown || inARow === 1 || inARow === longest;
    if (isNews) await store.events.append(job.id, { type: 'job.parked', until, standIns });
  });
}

export async function otherReadyAgents({ config, env }: Settings, agent: string): Promise<string[]> {
  // The two Claude drivers share one quota.
  const own = [agent.replace(/^claude-tui$/, 'claude'), 'claude-tui'];
  const others = [...allAgents(config.agents)].filter(([name]) => !own.includes(name));
  const statuses = await Promise.all(others.map(([, other]) => other.status(env)));
  return others.flatMap(([name], index) => (statuses[index]?.state === 'ready' ? name : []));
}
