import { AsyncLocalStorage } from 'node:async_hooks';
import { dirname } from 'node:path';
import { describeAction } from '../../core/action.ts';
import type { TurnEnd } from '../../core/agent.ts';
import { DeputyError } from '../../core/errors.ts';
import { head, tail } from '../../core/text.ts';
import type { AgentStep } from '../../methods/context.ts';
import { gsdPath } from '../../methods/gsd/installation.ts';
import { gsdCommandIn } from '../../routing/gsd-command.ts';
import type { JobRecord } from '../../store/jobs.ts';
import { JobSite } from '../jobs/job-site.ts';
import type { Services } from '../services.ts';
import { TurnClock } from './turn-clock.ts';
import { TurnRecord } from './turn-record.ts';

/** The session of the job's own agent, as opposed to a seat's. */
export const MAIN_SESSION = 'main';

/** Tells gstack, and skills like it, that nobody sits at this session. Set here, no allowlist can strip it. */
const UNATTENDED = { OPENCLAW_SESSION: '1', GSTACK_SESSION_KIND: 'spawned' };

const TRANSCRIBED_ACTION = 8000;
const REPORT_LENGTH = 32_000;

export interface TurnOrder extends AgentStep {
  /** The turn's key in `job.turns`. */
  name: string;
  /** Its key in `job.sessions`. */
  session: string;
  agent: string;
  limitMs: number;
  budgetUsd: number;
  /** How many of the job's follow-ups the prompt carries. */
  followUps: number;
  takeover?: boolean;
  /** What every question gets at once, in place of the user's answer. */
  standingAnswer?: string;
}

/** One turn of one agent, gated, timed and recorded. A finished turn is stored, so that no later run pays for it again. */
export async function runTurn(
  services: Services,
  job: JobRecord,
  order: TurnOrder,
  stop: AbortSignal,
): Promise<TurnEnd & { workedMs: number }> {
  if (order.budgetUsd <= 0) return { outcome: 'budget', workedMs: 0 };
  const { store, desk, settings, redact } = services;
  const { config, env } = settings.lastGood();
  const { name, prompt, writesOnly } = order;
  const agent = services.agent(order.agent);
  const site = new JobSite(services, job);
  const record = new TurnRecord(services, job, order.session);
  const timeUp = new AbortController();
  const clock = new TurnClock({
    limitMs: order.limitMs,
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
      inbox: inbox.slice(order.followUps),
      ...(agent.unpriced && { unpriced: true }),
      ...(order.session === MAIN_SESSION && { unsaved: name, lost: null }),
    })));

  // A fault of ours must not reach the agent as a denial, which it would work around. The turn ends, and is retried.
  const broken = new AbortController();
  // A driver may call back from anywhere, and what it sets off must still be under this run's lease.
  const inThisRun = AsyncLocalStorage.snapshot();
  const onOurSide = <T>(signal: AbortSignal, work: () => Promise<T>): Promise<T> =>
    clock
      .paused(() => inThisRun(() => begin().then(work)))
      .catch((error) => {
        if (!signal.aborted) broken.abort(error);
        throw error;
      });

  let end: TurnEnd = { outcome: 'failed', message: 'The agent ended without a result. Resume the job to try again.' };
  try {
    const verbatim = !(await clock.paused(() => site.permitMentions(prompt, stop)));
    // Held to its text, the command would reach the model as prose.
    if (verbatim && gsdCommandIn(prompt)) {
      throw new DeputyError(
        'refused',
        'The gate refused a file that the command names with "@". Send it without that.',
      );
    }
    const events = agent.run({
      cwd: site.workspace.clone,
      prompt,
      verbatim,
      instructions: order.instructions,
      session: job.sessions[order.session],
      interrupted: job.turns[name]?.state === 'begun',
      env: { ...env, ...(!order.takeover && UNATTENDED), ...(job.queue && gsdPath(env)) },
      containment: site.containment,
      budgetUsd: order.budgetUsd,
      marker: job.uuid,
      takeover: order.takeover,
      privateFolder: dirname(services.paths.socket),
      signal: AbortSignal.any([stop, timeUp.signal, broken.signal]),
      permit: (action, signal) =>
        onOurSide(signal, async () => {
          await record.transcribe(`$ ${head(describeAction(action), TRANSCRIBED_ACTION)}`);
          return site.permit(action, signal, writesOnly);
        }),
      ask: async (question, signal) =>
        order.standingAnswer ?? onOurSide(signal, () => desk.question(job.id, job.requester, question, signal)),
    });
    for await (const event of events) {
      clock.heard();
      if (event.type === 'terminal') clock.attended = event.terminal.attached;
      if (event.type === 'done') end = event;
      if (event.type === 'text' || end.outcome === 'finished') await begin();
      if (event.type !== 'done') await record.add(event);
    }
  } finally {
    clock.stop();
  }
  if (broken.signal.aborted) end = { outcome: 'aborted' };
  if (end.outcome === 'finished') end = { ...end, text: tail(await redact(end.text), REPORT_LENGTH) };
  const done = { type: 'done', ...end } as const;
  await store.db.atomically(async () => {
    await record.add(done);
    if (done.outcome === 'finished') await finishTurn(services, job.id, name, done.text);
  });
  broken.signal.throwIfAborted();
  return { ...end, workedMs: clock.workedMs };
}

export async function finishTurn({ store }: Services, id: string, name: string, text: string): Promise<void> {
  await store.jobs.update(id, ({ turns }) => ({ turns: { ...turns, [name]: { state: 'finished', text } } }));
}
