import { head } from '../../core/text.ts';
import type { Inbox } from '../../gate/inbox.ts';
import { readPrompt } from '../../process/prompt.ts';
import { type Ask, isAnswerable } from '../../store/asks.ts';
import type { Store } from '../../store/store.ts';
import type { Jobs } from '../job/jobs.ts';
import { unheardFollowUps } from '../job/parts.ts';
import type { Job } from '../job/state.ts';
import { beginWait, RunOver, stillRunning } from './step.ts';

// An ask that nobody answered in time is deferred: it stays open, and the agent goes on with whatever else it can do.

interface Needs {
  store: Store;
  jobs: Jobs;
  inbox: Inbox;
}

const QUOTED_LENGTH = 8000;

/** The deferred asks that have been answered since, or have expired. */
export async function lateAnswers({ asks }: Store, { id }: Job): Promise<Ask[]> {
  return (await asks.open(id)).filter((ask) => ask.deferred && !isAnswerable(ask));
}

export function lateAnswerPrompt({ vault }: Store, ask: Ask): string {
  const words = ask.words ? vault.open(ask.words) : '';
  if (ask.kind === 'question') return readPrompt('late/answered', { question: ask.question.text, words });
  const action = head(ask.approval.action, QUOTED_LENGTH);
  if (!ask.decision) return readPrompt('late/expired', { action });
  return readPrompt(ask.decision === 'deny' ? 'late/denied' : 'late/allowed', { action, words });
}

/** After a finished turn. An approval that the agent knew of and did not use must not wait around for a later call. */
export async function closeAsks({ store, inbox }: Needs, job: Job, told: Ask[]): Promise<void> {
  for (const ask of await store.asks.open(job.id)) {
    if (!ask.deferred || told.some(({ id }) => id === ask.id)) await inbox.close(ask);
  }
}

/**
 * For an agent that has nothing else left to do. While an ask is open, this ends the run, and an answer or an expiry
 * starts the next. Otherwise it returns whether there is news for the agent after all.
 */
export async function waitForAnswers({ store, jobs }: Needs, running: Job): Promise<boolean> {
  if (!(await store.asks.open(running.id)).some(({ deferred }) => deferred)) return false;
  const hasNews = await store.db.atomically(async () => {
    const job = await stillRunning(jobs, running);
    if (unheardFollowUps(job).length > 0 || (await lateAnswers(store, job)).length > 0) return true;
    const expiries = (await store.asks.open(job.id)).flatMap((ask) =>
      'approval' in ask ? ask.approval.expiresAt : [],
    );
    await beginWait(jobs, job, { cause: 'person', until: expiries.sort()[0] ?? null });
    return false;
  });
  if (!hasNews) throw new RunOver();
  return true;
}
