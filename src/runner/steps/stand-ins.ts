import { allAgents } from '../../agents/registry.ts';
import type { JobRecord } from '../../store/jobs.ts';
import type { Services } from '../services.ts';

/** The other agents that are ready to take this job over. */
export async function standInsFor({ settings }: Services, job: JobRecord): Promise<string[]> {
  const { config, env } = settings.lastGood();
  // The two Claude drivers share one quota, and GSD runs on no other agent.
  if (job.queue) return [];
  const own = [job.agent.replace(/^claude-tui$/, 'claude'), 'claude-tui'];
  const others = [...allAgents(config.agents)].filter(([name]) => !own.includes(name));
  const statuses = await Promise.all(others.map(([, agent]) => agent.status(env)));
  return others.flatMap(([name], index) => (statuses[index]?.state === 'ready' ? name : []));
}
