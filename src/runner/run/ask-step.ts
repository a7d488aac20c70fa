import type { Question } from '../../core/agent.ts';
import type { Inbox } from '../../gate/inbox.ts';
import type { Store } from '../../store/store.ts';
import type { Jobs } from '../job/jobs.ts';
import { taskOf } from '../job/parts.ts';
import type { Job } from '../job/state.ts';
import { beginWait, RunOver, stillRunning, storeResult } from './step.ts';

/** Puts a method's question to the user. The run ends meanwhile, so that a pause holds up no other job. */
export async function askUser(
  { store, jobs, inbox }: { store: Store; jobs: Jobs; inbox: Inbox },
  job: Job,
  step: string,
  question: Question,
): Promise<string> {
  const answer = await store.db.atomically(async () => {
    await stillRunning(jobs, job);
    const ask = await inbox.put(job.id, taskOf(job).from.name, question);
    if (!ask.words) return beginWait(jobs, job, { cause: 'person', until: null });
    const words = await store.redact(store.vault.open(ask.words));
    await inbox.close(ask);
    await storeResult(store, job, step, words);
    return words;
  });
  if (answer === undefined) throw new RunOver();
  return answer;
}
