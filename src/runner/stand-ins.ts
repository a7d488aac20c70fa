import { allAgents } from '../agents/registry.ts';
import type { JobRecord } from '../store/jobs.ts';
import type { Services } from './services.ts';

/** The other agents that are ready to take this job over. */
export async function standInsFor({ settings }: Services, job: JobRecord): Promise<string[]> {
  const { config, env } = settings.lastGood();
  const others = [...allAgents(config.agents)].filter(([name]) => name !== job.agent);
  const statuses = await Promise.all(others.map(([, agent]) => agent.status(env)));
  return others.flatMap(([name], index) => (statuses[index]?.state === 'ready' ? name : []));
}
