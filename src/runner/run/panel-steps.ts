import { allAgents } from '../../agents/registry.ts';
import type { DeputyPaths } from '../../core/paths.ts';
import type { Lineup, PanelSteps } from '../../methods/panel-steps.ts';
import { currentOf, headOf, taskOf } from '../job/parts.ts';
import type { Job } from '../job/state.ts';
import type { Settings } from '../settings.ts';
import { type CheckNeeds, checkWork } from './check-step.ts';
import { readDocument, saveDocument } from './documents.ts';
import { JobEnd, type Step, storeResult } from './step.ts';
import { locateCitations, showSubject } from './subject-text.ts';

export interface PanelNeeds extends CheckNeeds {
  paths: DeputyPaths;
}

const UNKNOWN = {
  state: 'absent',
  detail: 'Deputy has no agent of that name. Correct "seats.agents" in config.json.',
} as const;

export function panelSteps(needs: PanelNeeds, running: Job, step: Step, signal: AbortSignal): PanelSteps {
  const { store, settings, workspaces } = needs;
  return {
    async lineup(name, also) {
      const lineup = await step(
        name,
        async (job) => store.redact(await lineupOf(settings.lastGood(), job, also)),
        // A job that fails for want of an agent must look again once it is resumed.
        ({ ready }) => (also ? ready.includes(also) : ready.length > 0),
      );
      // The job may have been handed to another agent since.
      return { ...lineup, author: running.agent.name };
    },
    show: (name, subject) => step(name, (job) => showSubject(needs, job, subject)),
    locate: (name, citations) => step(name, (job) => locateCitations(workspaces.of(job), job, citations)),
    revision: (name) => step(name, headOf),
    checkAsItStands: (name) => step(name, (job) => checkWork(needs, job, signal, { evenUnchanged: true })),
    save: (name, document) => step(name, (job) => saveDocument(needs, job, document)),
    saved: (name) => step(name, (job) => (job.documents ? readDocument(store, job) : '')),
    halt: (name) =>
      step(name, async (job) => {
        await storeResult(store, job, name, null);
        throw new JobEnd({ status: 'stopped', panel: currentOf(job).panel });
      }),
  };
}

async function lineupOf({ config, env }: Settings, job: Job, also?: string): Promise<Lineup> {
  const names = [...new Set([...(also ? [also] : []), ...config.seats.agents])];
  const known = allAgents(config.agents);
  const statuses = await Promise.all(
    names.map(async (agent) => {
      const { state, detail } = (await known.get(agent)?.status(env)) ?? UNKNOWN;
      return { agent, state, detail };
    }),
  );
  return {
    ready: statuses.filter(({ state }) => state === 'ready').map(({ agent }) => agent),
    skipped: statuses.filter(({ state }) => state !== 'ready'),
    author: job.agent.name,
    timeoutMs: config.seats.timeoutMinutes * 60_000,
    autonomy: config.autonomyMode,
    language: taskOf(job).from.language,
  };
}
