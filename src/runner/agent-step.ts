import { describeAction } from '../core/action.ts';
import type { TurnEnd } from '../core/agent.ts';
import type { Outcome } from '../core/job.ts';
import { head, tail } from '../core/text.ts';
import type { AgentStep } from '../methods/context.ts';
import { readPrompt } from '../process/prompt.ts';
import type { JobRecord } from '../store/jobs.ts';
import { JobEnd } from './job-end.ts';
import { JobSite } from './job-site.ts';
import { costOf } from './job-view.ts';
import type { Services } from './services.ts';
import { TurnClock } from './turn-clock.ts';
import { TurnRecord } from './turn-record.ts';

const SESSION = 'main';
const RECAP_LENGTH = 8000;
const REPORT_LENGTH = 16_000;
/** How long to park when the service names no reset time, or one that has passed. */
const UNKNOWN_RESET_MS = 5 * 60_000;

export type AgentStepResult = { text: string } | { parkedUntil: string };

/** Runs turns in the job's session until the step's prompt and every follow-up have been dealt with. */
export async function runAgentStep(
  services: Services,
  id: string,
  name: string,
  step: AgentStep,
  signal: AbortSignal,
): Promise<AgentStepResult> {
  const { store, redact } = services;
  for (;;) {
    const job = await store.jobs.get(id);
    const turn = job.turns[name];
    if (turn?.state === 'finished' && job.inbox.length === 0) return { text: turn.text };

    const budget = await budgetLeft(services, job);
    const end: TurnEnd = budget.left > 0 ? await runTurn(services, job, name, step, budget.left, signal) : BUDGET_SPENT;
    switch (end.outcome) {
      case 'finished': {
        const finished = { state: 'finished', text: tail(await redact(end.text), REPORT_LENGTH) } as const;
        await store.jobs.update(id, ({ turns }) => ({ turns: { ...turns, [name]: finished } }));
        break;
      }
      case 'failed':
        throw new JobEnd({ status: 'failed', problem: end.message });
      case 'budget':
        throw new JobEnd({ status: 'stopped', cap: budget.cap });
      case 'limit':
        return park(services, id, end.resetAt);
      case 'aborted':
        signal.throwIfAborted();
        throw new JobEnd({ status: 'timeout' });
    }
  }
}

const BUDGET_SPENT: TurnEnd = { outcome: 'budget' };

async function runTurn(
  services: Services,
  job: JobRecord,
  name: string,
  step: AgentStep,
  budgetUsd: number,
  stop: AbortSignal,
): Promise<TurnEnd> {
  const { store, desk, settings } = services;
  const { config, env } = settings.lastGood();
  const site = new JobSite(services, job);
  const record = new TurnRecord(services, job, SESSION);
  const instructions = await instructionsFor(services, job, step);
  const timeUp = new AbortController();
  const clock = new TurnClock({
    limitMs: config.jobs.timeoutMinutes * 60_000 - job.workedMs,
    stallMs: config.jobs.stallMinutes * 60_000,
    onLimit: () => timeUp.abort(),
    onStall: () => {
      store.events.append(job.id, { type: 'job.stalled', minutes: config.jobs.stallMinutes }).catch(console.error);
    },
  });

  // Only the model's first move shows that it has the prompt. Until then a retry must send it, follow-ups and all.
  let begun: Promise<unknown> | undefined;
  const begin = (): Promise<unknown> =>
    (begun ??= store.jobs.update(job.id, ({ turns, inbox }) => ({
      turns: { ...turns, [name]: { state: 'begun' } },
      inbox: inbox.slice(job.inbox.length),
    })));

  let end: TurnEnd = { outcome: 'failed', message: 'The agent ended without a result. Resume the job to try again.' };
  try {
    const prompt = promptFor(services, job, name, step);
    const events = services.agent(job.agent).run({
      cwd: site.workspace.clone,
      prompt,
      verbatim: !(await clock.paused(() => site.permitMentions(prompt, stop))),
      instructions,
      session: job.sessions[SESSION],
      interrupted: job.turns[name]?.state === 'begun',
      env,
      containment: site.containment,
      budgetUsd,
      marker: job.uuid,
      signal: AbortSignal.any([stop, timeUp.signal]),
      permit: (action, signal) =>
        clock.paused(async () => {
          await begin();
          await record.transcribe(`$ ${head(describeAction(action), RECAP_LENGTH)}`);
          return site.permit(action, signal);
        }),
      ask: (question, signal) =>
        clock.paused(async () => {
          await begin();
          return desk.question(job.id, job.requester, question, signal);
        }),
    });
    for await (const event of events) {
      clock.heard();
      if (event.type === 'done') end = event;
      if (event.type === 'text' || end.outcome === 'finished') await begin();
      await record.add(event);
    }
  } finally {
    clock.stop();
    await store.jobs.update(job.id, ({ workedMs }) => ({ workedMs: workedMs + clock.workedMs }));
  }
  // An approval that this turn did not use must not wait around for a later one.
  if (end.outcome === 'finished') await desk.lapseAll(job.id);
  return end;
}

function promptFor({ store }: Services, job: JobRecord, name: string, step: AgentStep): string {
  const followUps = job.inbox.map((sealed) => store.vault.open(sealed));
  const parts = job.turns[name] ? followUps : [step.prompt, ...followUps];
  return parts.filter(Boolean).join('\n\n') || readPrompt('continue');
}

async function instructionsFor({ store }: Services, job: JobRecord, step: AgentStep): Promise<string> {
  const recap = job.sessions[SESSION]
    ? readPrompt('recap', { request: head(store.vault.open(job.request), RECAP_LENGTH) })
    : '';
  const waiting = (await store.asks.open(job.id)).flatMap((ask) =>
    ask.kind === 'approval' ? readPrompt('waiting-call', { action: head(ask.approval.action, RECAP_LENGTH) }) : [],
  );
  return [readPrompt('job'), step.instructions, recap, ...waiting].filter(Boolean).join('\n\n');
}

/** The tighter of the job's budget and the day's. */
async function budgetLeft(
  { store, settings }: Services,
  job: JobRecord,
): Promise<{ left: number; cap: Outcome['cap'] }> {
  const { perDayUsd } = settings.lastGood().config.budget;
  const forJob = job.budgetUsd - (costOf(job) ?? 0);
  const forDay = job.pastDayBudget ? Infinity : perDayUsd - (await store.spending.today());
  return forDay < forJob
    ? { left: forDay, cap: { scope: 'day', usd: perDayUsd } }
    : { left: forJob, cap: { scope: 'job', usd: job.budgetUsd } };
}

async function park({ store }: Services, id: string, resetAt: string | undefined): Promise<AgentStepResult> {
  const until =
    resetAt && Date.parse(resetAt) > Date.now() ? resetAt : new Date(Date.now() + UNKNOWN_RESET_MS).toISOString();
  await store.db.atomically(async () => {
    // A limit that is still in force when we look again is no news.
    const [previous, before] = await store.events.latest(id, ['agent.ended', 'agent.said', 'action.judged'], 2);
    const again = [previous, before].every((one) => one?.event.type === 'agent.ended' && one.event.outcome === 'limit');
    await store.jobs.update(id, () => ({ parkedUntil: until }));
    if (!again) await store.events.append(id, { type: 'job.parked', until });
  });
  return { parkedUntil: until };
}
