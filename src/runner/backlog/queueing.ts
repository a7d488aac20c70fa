import type { Caller } from '../../core/job.ts';
import type { Job } from '../job/state.ts';
import { accept } from '../requests/acceptance.ts';
import type { TargetNeeds } from '../requests/target.ts';
import type { Listed } from './admission.ts';

/** Queues the tasks of a list. Call it in a transaction, so that a refusal of one leaves none. */
export async function acceptList(needs: TargetNeeds, listed: Listed[], caller: Caller): Promise<Job[]> {
  const jobs: Job[] = [];
  for (const { afterListed, ...admitted } of listed) {
    const after = [...(admitted.after ?? []), ...afterListed.flatMap((place) => jobs[place]?.id ?? [])];
    jobs.push(await accept(needs, { ...admitted, after }, caller));
  }
  return jobs;
}
