import { fileURLToPath } from 'node:url';
import { startDeputy } from '../../e2e/rig/deputy.ts';
import { followJob } from '../../src/client/follow.ts';
import { LOCAL } from '../../src/core/job.ts';

const light = { command: process.execPath, args: [fileURLToPath(new URL('light-agent.ts', import.meta.url))] };

/** A Deputy that also has the agent `light`, on a project with no checks. */
export async function startLightDeputy(settings = {}, files = { 'a.txt': 'a' }) {
  const deputy = await startDeputy({ ...settings, agents: { acp: { light } } }, files);
  return {
    ...deputy,
    order: async (task: string, project = 'shop', agent = 'light'): Promise<string> =>
      (await deputy.call('start', { task, project, agent, method: 'simple' })).job.id,
    /** Waits as `deputy run` does, and throws unless the job went well. */
    async follow(job: string): Promise<void> {
      for await (const _ of followJob(deputy.client, job, { ...LOCAL, via: 'person' }, { wait: true }));
      const { outcome } = await deputy.call('show', { job });
      if (!['success', 'no-change'].includes(outcome.status)) throw new Error(JSON.stringify(outcome));
    },
  };
}
