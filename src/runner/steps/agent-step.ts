import { DeputyError } from '../../core/errors.ts';
import { head } from '../../core/text.ts';
import type { AgentStep } from '../../methods/context.ts';
import { readPrompt } from '../../process/prompt.ts';
import type { JobRecord } from '../../store/jobs.ts';
import { budgetLeft } from '../jobs/budget.ts';
import { JobEnd } from '../jobs/job-end.ts';
import type { Services } from '../services.ts';
import { briefingFor, withoutSession } from './briefing.ts';
import { standInsFor } from './stand-ins.ts';
import { MAIN_SESSION, runTurn } from './turn.ts';
import { storeWork } from './work-steps.ts';

const RECAP_LENGTH = 8000;
/** How long to park, time after time, when the service names no reset time or one that has passed. */
const UNKNOWN_RESET_SECONDS = [10, 30, 90, 300, 900];

export type AgentStepResult = { text: string } | { parkedUntil: string };

/** Runs turns in the job's session until the step's prompt and every follow-up have been dealt with. */
export async function runAgentStep(
  services: Services,
  id: string,
  name: string,
  step: AgentStep,
  signal: AbortSignal,
): Promise<AgentStepResult> {
  const { store, desk, settings } = services;
  for (;;) {
    const job = await store.jobs.get(id);
    const turn = job.turns[name];
    if (turn?.state === 'finished' && job.unsaved) await storeWork(services, job);
    if (turn?.state === 'finished' && job.inbox.length === 0) return { text: turn.text };

    const budget = await budgetLeft(services, job);
    const order = {
      name,
      session: MAIN_SESSION,
      agent: job.agent,
      prompt: await promptFor(services, job, name, step),
      instructions: await instructionsFor(services, job, step),
      writesOnly: step.writesOnly,
      followUps: job.inbox.length,
      limitMs: settings.lastGood().config.jobs.timeoutMinutes * 60_000 - job.workedMs,
      budgetUsd: budget.left,
    };
    const end = await runTurn(services, job, order, signal);
    await store.jobs.update(id, ({ workedMs }) => ({ workedMs: workedMs + end.workedMs }));
    switch (end.outcome) {
      case 'finished':
        // An approval that this turn did not use must not wait around for a later one.
        await desk.lapseAll(id);
        break;
      case 'failed':
        if (end.sessionGone) {
          await store.jobs.update(id, withoutSession);
          break;
        }
        if (end.passing) throw new DeputyError('unavailable', end.message);
        throw new JobEnd({ status: 'failed', problem: end.message });
      case 'budget':
        throw new JobEnd({ status: 'stopped', cap: budget.cap });
      case 'limit':
        await storeWork(services, await store.jobs.get(id));
        return park(services, job, end.resetAt);
      case 'aborted':
        signal.throwIfAborted();
        throw new JobEnd({ status: 'timeout' });
    }
  }
}

async function promptFor({ store }: Services, job: JobRecord, name: string, step: AgentStep): Promise<string> {
  const followUps = job.inbox.map((sealed) => store.vault.open(sealed));
  const turn = job.turns[name];
  const hasHeard = turn?.state === 'finished' || (turn && job.sessions[MAIN_SESSION]);
  const parts = [await briefingFor(store, job), hasHeard ? '' : step.prompt, ...followUps];
  return parts.filter(Boolean).join('\n\n') || readPrompt('continue');
}

async function instructionsFor({ store }: Services, job: JobRecord, step: AgentStep): Promise<string> {
  const recap = job.sessions[MAIN_SESSION]
    ? readPrompt('recap', { request: head(store.vault.open(job.request), RECAP_LENGTH) })
    : '';
  const waiting = (await store.asks.open(job.id)).flatMap((ask) =>
    ask.kind === 'approval' ? readPrompt('waiting-call', { action: head(ask.approval.action, RECAP_LENGTH) }) : [],
  );
  return [readPrompt('job'), step.instructions, recap, ...waiting].filter(Boolean).join('\n\n');
}

async function park(services: Services, job: JobRecord, resetAt: string | undefined): Promise<AgentStepResult> {
  const { store } = services;
  const { id } = job;
  const steps = UNKNOWN_RESET_SECONDS.length;
  const latest = await store.events.latest(
    id,
    ['agent.ended', 'agent.said', 'action.judged', 'job.handed-over'],
    steps + 1,
  );
  const lastWork = latest.findIndex(({ event }) => event.type !== 'agent.ended' || event.outcome !== 'limit');
  const inARow = lastWork < 0 ? latest.length : lastWork;
  const standIns = (inARow > 1 && job.standIns) || (await standInsFor(services, job));
  const isKnown = resetAt !== undefined && Date.parse(resetAt) > Date.now();
  const seconds = UNKNOWN_RESET_SECONDS[Math.min(inARow, steps) - 1] ?? 0;
  const until = isKnown ? resetAt : new Date(Date.now() + seconds * 1000).toISOString();
  await store.db.atomically(async () => {
    await store.jobs.update(id, () => ({ parkedUntil: until, standIns }));
    // A limit that is still in force when we look again is no news, until it is plain that it will last.
    if (isKnown || inARow === 1 || inARow === steps)
      await store.events.append(id, { type: 'job.parked', until, standIns });
  });
  return { parkedUntil: until };
}
