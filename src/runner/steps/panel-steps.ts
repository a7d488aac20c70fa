import { allAgents } from '../../agents/registry.ts';
import type { Lineup, PanelSteps } from '../../methods/panel-steps.ts';
import type { JobRecord } from '../../store/jobs.ts';
import { JobEnd } from '../jobs/job-end.ts';
import { headOf } from '../jobs/job-view.ts';
import { readDocument, saveDocument } from '../results/documents.ts';
import type { Services } from '../services.ts';
import type { Step } from './durable-step.ts';
import { remember } from './memo.ts';
import { locateCitations, showSubject } from './subject-text.ts';
import { finishTurn } from './turn.ts';
import { checkWork } from './work-steps.ts';

const UNKNOWN = {
  state: 'absent',
  detail: 'Deputy has no agent of that name. Correct "seats.agents" in config.json.',
} as const;

/** `step` must run its body with the job's clone in place. */
export function panelSteps(services: Services, job: JobRecord, step: Step): PanelSteps {
  const once = <T>(name: string, body: (now: JobRecord) => T | Promise<T>): Promise<T> =>
    step(
      name,
      async (now) => (now.memos?.[name] as T | undefined) ?? remember(services, now.id, name, await body(now)),
    );

  return {
    options: job.options ?? {},
    subject: job.subject ?? { kind: 'job' },
    canBuild: !job.project.none && !job.start?.beneath,
    lineup: (name, also) =>
      step(name, async (now) => {
        const earlier = now.memos?.[name] as Lineup | undefined;
        // The job may have been handed to another agent since.
        if (earlier) return { ...earlier, author: now.agent };
        const lineup = await lineupOf(services, now, also);
        // The job fails for want of an agent, and must look again once it is resumed.
        const isWanting = also ? !lineup.ready.includes(also) : lineup.ready.length === 0;
        return isWanting ? lineup : remember(services, now.id, name, lineup);
      }),
    show: (name, subject) => step(name, (now) => showSubject(services, now, subject)),
    locate: (name, citations) => once(name, (now) => locateCitations(services, now, citations)),
    revision: (name) => once(name, headOf),
    checkAsItStands: (name) => step(name, (now, signal) => checkWork(services, now, signal, { evenUnchanged: true })),
    save: (name, document) =>
      step(name, async (now) => finishTurn(services, now.id, name, await saveDocument(services, now, document))),
    saved: (name) => step(name, async (now) => (now.documents ? readDocument(services, now) : '')),
    halt: (name) =>
      step(name, async ({ id, memos, panel }) => {
        if (memos?.[name]) return;
        await remember(services, id, name, true);
        // The last words so far are the user's own answer, which must not pass for the agent's.
        await finishTurn(services, id, name, '');
        throw new JobEnd({ status: 'stopped', panel });
      }),
  };
}

async function lineupOf(services: Services, job: JobRecord, also?: string): Promise<Lineup> {
  const { config, env } = services.settings.lastGood();
  const names = [...new Set([...(also ? [also] : []), ...config.seats.agents])];
  const known = allAgents(config.agents);
  const statuses = await Promise.all(
    names.map(async (agent) => {
      const { state, detail } = (await known.get(agent)?.status(env)) ?? UNKNOWN;
      return { agent, state, detail };
    }),
  );
  return services.redact({
    ready: statuses.filter(({ state }) => state === 'ready').map(({ agent }) => agent),
    skipped: statuses.filter(({ state }) => state !== 'ready'),
    author: job.agent,
    timeoutMs: config.seats.timeoutMinutes * 60_000,
    autonomy: config.autonomyMode,
    language: job.language,
  });
}
